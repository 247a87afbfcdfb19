"""The functions that describe a distribution: density, mass, distribution function and hazard."""

import sympy as sp
from sympy import Expr

from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import relation, substitute
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Stretch
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.text import text
from symstat.model.transform import image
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
    sides = (side if isinstance(side, sp.Tuple) else [side] for side in (quantity.subject, *quantity.options))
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
