"""Expectations and probabilities, from their definitions."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import evaluate, evaluate_case
from symstat.calculus.refine import at, refine
from symstat.calculus.stairs import period
from symstat.calculus.working import Working
from symstat.core.build import only_if, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part
from symstat.core.nodes import Quantity, random_variables
from symstat.core.signs import POSITIVE
from symstat.core.text import text
from symstat.model.parts import disjoint, mass, present, restricted
from symstat.quantities.several.routes import reduce
from symstat.quantities.several.values import exact_part, settled_inside
from symstat.quantities.solver import Solver


def chance(solver: Solver, event: Basic, facts: Facts) -> Expr:
    """The probability of a condition, which must be able to happen."""
    solver.value(Quantity.of("P", event))
    if not is_possible(solver, event, facts) or (value := solver.closed(Quantity.of("P", event), facts)) == 0:
        raise ModelError(f"the condition {text(event)} has probability 0")
    return value


def is_possible(solver: Solver, event: Basic, facts: Facts) -> bool:
    """Whether any of the law lies in the event. A formula for its probability may not show that."""
    asked = Quantity.of("P", event)
    if (
        solver.has_several(asked)
        or event.has(sp.Mod)
        or any(period(event, v) > 1 for v in random_variables(event))
    ):
        return facts.decide(solver.closed(asked, facts), POSITIVE)
    variable, law = solver.variable(asked)
    kept = restricted(law, substitute(settled_inside(solver, event, facts), {variable: law.x}), facts)
    return any(isinstance(part, Atom) or disjoint(Law(law.x, (part,)), facts) for part in kept.parts)


def conditional_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    """The law of the quantity's variable, given its condition."""
    variable, law = solver.variable(quantity)
    if quantity.given is sp.true:
        return replace(law, parts=tuple(present(law, facts)))
    event = substitute(settled_inside(solver, quantity.given, facts), {variable: law.x})
    return restricted(law, event, facts).scaled(1 / chance(solver, quantity.given, facts))


def expectation(solver: Solver, work: Working, quantity: Quantity) -> None:
    if solver.has_several(quantity):
        (_mean_within_an_event if _is_given_an_event(solver, quantity) else reduce)(solver, work, quantity)
        return
    variable, law = solver.variable(quantity)

    def define(work: Working, law: Law, subject: Expr) -> None:
        line = law.expectation(substitute(subject, {variable: law.x}))
        line = refine(line, work.facts) if line.has(sp.Piecewise) else line
        if line.has(S.ComplexInfinity, S.NaN) or (line.has(sp.I) and not subject.has(sp.I)):
            raise ModelError(f"{text(subject)} has no real value at a point of positive probability")
        if quantity.given is sp.true and _is_a_table(law) and not subject.has(sp.Piecewise):
            weights = (substitute(subject, {variable: part.lo}) for part in law.parts)
            work.add_up([(w, part.formula) for w, part in zip(weights, law.parts, strict=True)], "outcomes")
        work.then(
            line,
            "definition" if quantity.given is sp.true else "conditional expectation",
            given=quantity.given,
        )

    def in_case(work: Working) -> None:
        subject = settled_inside(solver, quantity.subject, work.facts)
        define(work, conditional_law(solver, quantity, work.facts), subject)
        evaluate_case(work)

    if quantity.given is sp.true and not quantity.subject.has(Quantity):
        define(work, law, quantity.subject)
        evaluate(work)
    else:
        work.cases(in_case)


def _is_a_table(law: Law) -> bool:
    return all(isinstance(part, Atom) and part.when is sp.true for part in law.parts)


def _is_given_an_event(solver: Solver, quantity: Quantity) -> bool:
    """As against no condition, or one with probability 0 that several variables give a meaning to."""
    if quantity.given is sp.true:
        return False
    return not (solver.has_several(quantity) and exact_part(solver, quantity)[0])


def _mean_within_an_event(solver: Solver, work: Working, quantity: Quantity) -> None:
    part, whole = (
        Quantity.of("E", only_if(quantity.given, quantity.subject)),
        Quantity.of("P", quantity.given),
    )
    _require_possible(solver, work, quantity.given)
    _divide(solver, work, part, whole, "mean within an event")


def _require_possible(solver: Solver, work: Working, event: Basic) -> None:
    """Before any other work, since narrowing the assumptions starts the derivation again."""
    solver.value(Quantity.of("P", event))
    with suppress(Declined):
        work.in_every_case(partial(chance, solver, event))


def _divide(solver: Solver, work: Working, part: Quantity, whole: Quantity, key: str) -> None:
    def in_case(work: Working) -> None:
        chance(solver, whole.subject, work.facts)
        work.then(part / whole, key)
        solver.use_in_case(work)

    work.cases(in_case)


def probability(solver: Solver, work: Working, quantity: Quantity, special: bool = False) -> None:
    if _is_given_an_event(solver, quantity):
        _conditional_probability(solver, work, quantity, special)
        return
    if solver.has_several(quantity):
        reduce(solver, work, quantity)
        return
    variable, law = solver.variable(quantity)

    def in_case(work: Working) -> None:
        event = substitute(settled_inside(solver, quantity.subject, work.facts), {variable: law.x})
        kept = restricted(law, event, work.facts)
        if not kept.parts:
            work.then(S.Zero, "impossible")
        elif _spans(kept.parts) == _spans(present(law, work.facts)):
            work.then(S.One, "certain")
        elif all(part.lo == part.hi for part in kept.parts) and kept.discrete:
            work.add_up(
                [[at(part.formula, law.x, part.lo, work.facts)] for part in kept.parts],
                "probability of masses",
            )
            evaluate_case(work, special)
        else:
            stated = any(part.primitive is not None for part in kept.parts)
            key = "probability of masses" if kept.discrete else "probability"
            work.then(mass(kept), "probability by the cdf" if stated else key)
            evaluate_case(work, special)

    work.cases(in_case)


def _conditional_probability(solver: Solver, work: Working, quantity: Quantity, special: bool) -> None:
    both, given = Quantity.of("P", sp.And(quantity.subject, quantity.given)), Quantity.of("P", quantity.given)
    _require_possible(solver, work, quantity.given)
    solver.value(both, partial(probability, special=special))
    _divide(solver, work, both, given, "conditional probability")


def _spans(parts: Iterable[Part]) -> list[tuple[Expr, ...]]:
    return [(part.formula, part.lo, part.hi) for part in parts]
