"""The functions that describe a distribution: density, mass, distribution function and hazard."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr

from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import components, depends, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.law import Law, Stretch
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.step import Message, Step, almost_everywhere
from symstat.core.text import text
from symstat.model.parts import present
from symstat.model.transform import by_inverses, image
from symstat.quantities.expectation import conditional_law, is_possible, probability
from symstat.quantities.several.derived import derived_law
from symstat.quantities.several.routes import density
from symstat.quantities.several.values import has_atoms, is_discrete, settled_inside
from symstat.quantities.solver import Solver


def subject_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    """The law of a quantity's subject, which may be a function of a variable, given its condition."""
    if solver.has_several(quantity):
        return derived_law(solver, quantity, facts)
    variable, _ = solver.variable(quantity)
    law = conditional_law(solver, quantity, facts)
    if quantity.subject == variable:
        return law
    return image(law, substitute(settled_inside(solver, quantity.subject, facts), {variable: law.x}), facts)


def _at_the_point(solver: Solver, quantity: Quantity, facts: Facts) -> Expr:
    law = subject_law(solver, quantity, facts)
    if quantity.name == "pdf" and not law.continuous:
        raise ModelError(
            f"{text(quantity.subject)} has atoms, so it has no density: ask for its pmf or its cdf"
        )
    if quantity.name == "pmf" and law.continuous:
        raise ModelError(f"{text(quantity.subject)} is continuous, so it has no masses: ask for its pdf")
    point = facts.reduce(quantity.options[0])
    parts = [part for part in law.parts if law.continuous or not isinstance(part, Stretch)]
    here = [part for part in parts if facts.settle(substitute(part.support(law.x), {law.x: point}))]
    value = refine(chosen(sp.Add(*(substitute(part.formula, {law.x: point}) for part in here)), facts), facts)
    plain = isinstance(quantity.subject, RandomVariable) and quantity.given is sp.true and not point.is_number
    return value if plain else tidy(sp.oo if value.has(sp.zoo) else value, facts)


def _key(quantity: Quantity) -> str:
    if not isinstance(quantity.subject, RandomVariable):
        return "change of variable"
    return "read off" if quantity.given is sp.true else "conditional density"


def pdf(solver: Solver, work: Working, quantity: Quantity) -> None:
    if solver.has_several(quantity):
        density(solver, work, quantity)
        return
    work.look_up(lambda facts: _at_the_point(solver, quantity, facts), _key(quantity), given=quantity.given)
    if _key(quantity) == "change of variable" and quantity.given is sp.true:
        with suppress(Declined, Split):  # if the inverse comes in cases, the one step stands
            work.steps[-1:] = _through_the_inverse(solver, work.steps[-1], work.facts)


def _through_the_inverse(solver: Solver, step: Step, facts: Facts) -> list[Step]:
    """A change of variable in two steps, of which the first shows the inverse and its derivative."""
    subject, (y,) = step.before.subject, step.before.options
    variable, law = solver.variable(step.before)
    if subject.has(Quantity) or not y.is_Symbol or depends(sp.Tuple(subject, law.formulas), y):
        raise Declined("not at a general point")
    if not law.continuous or law.parts != tuple(present(law, facts)) or facts.values:
        raise Declined("not one density")
    g = substitute(subject, {variable: law.x})
    line, roots = by_inverses(law, g, y, partial(Quantity.of, "pdf", variable), facts)
    solved = Message(
        "inverse and derivative",
        equation=relation(sp.Eq, subject, y),
        solutions=sp.Or(*(relation(sp.Eq, variable, root) for root in roots)),
    )
    steps = [
        replace(step, message=solved, after=refine(line, facts)),
        replace(step, message=Message("put in the density"), before=refine(line, facts)),
    ]
    return almost_everywhere(steps, frozenset({y}))


def pmf(solver: Solver, work: Working, quantity: Quantity) -> None:
    if isinstance(quantity.subject, RandomVariable) and not solver.has_several(quantity):
        pdf(solver, work, quantity)
    elif (
        solver.has_several(quantity)
        and not is_discrete(solver, quantity.subject)
        and not has_atoms(solver, quantity.subject)
    ):
        raise ModelError(f"{text(quantity.subject)} is continuous, so it has no masses: ask for its pdf")
    else:
        _as_probability(solver, work, quantity, sp.Eq)


def _as_probability(
    solver: Solver, work: Working, quantity: Quantity, kind: type, special: bool = False
) -> None:
    sides = (components(side) for side in (quantity.subject, *quantity.options))
    event = quantity.another("P", sp.And(*(relation(kind, *pair) for pair in zip(*sides, strict=True))))
    work.then(event, quantity.name)
    probability(solver, work, event, special)


def cdf(solver: Solver, work: Working, quantity: Quantity, special: bool = False) -> None:
    _as_probability(solver, work, quantity, sp.Le, special)


def sf(solver: Solver, work: Working, quantity: Quantity) -> None:
    _as_probability(solver, work, quantity, sp.Gt)


def hazard(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject, (x,) = quantity.subject, quantity.options
    if not solver.has_several(quantity) and not (
        (law := solver.variable(quantity)[1]).continuous or law.discrete
    ):
        raise ModelError(f"{text(subject)} has both atoms and a density, so it has no hazard")
    if is_discrete(solver, subject):
        here, beyond = quantity.another("pmf", subject, x), quantity.another("P", relation(sp.Ge, subject, x))
    else:
        here, beyond = quantity.another("pdf", subject, x), quantity.another("sf", subject, x)

    def divide(work: Working) -> None:
        if not is_possible(solver, sp.And(relation(sp.Ge, subject, x), quantity.given), work.facts):
            work.then(sp.nan, "nothing left")
        else:
            work.then(here / beyond, "hazard")
            solver.use_in_case(work)

    work.cases(divide)
