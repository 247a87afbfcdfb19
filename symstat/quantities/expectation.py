"""Expectations and probabilities, from their definitions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import evaluate, evaluate_case
from symstat.calculus.stairs import period
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, substitute
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part
from symstat.core.nodes import Quantity, outermost
from symstat.core.signs import POSITIVE
from symstat.core.text import text
from symstat.model.parts import disjoint, mass, present, restricted
from symstat.quantities.solver import Solver


def chance(solver: Solver, event: Basic, facts: Facts) -> Expr:
    """The probability of a condition, which must be able to happen."""
    solver.value(Quantity.of("P", event))
    if not is_possible(solver, event, facts) or (value := solver.closed(Quantity.of("P", event), facts)) == 0:
        raise ModelError(f"the condition {text(event)} has probability 0")
    return value


def is_possible(solver: Solver, event: Basic, facts: Facts) -> bool:
    """Whether any of the law lies in the event. A formula for its probability may not show that."""
    variable, law = solver.variable(Quantity.of("P", event))
    if period(event, variable) > 1:
        return facts.decide(solver.closed(Quantity.of("P", event), facts), POSITIVE)
    kept = restricted(law, substitute(settled_inside(solver, event, facts), {variable: law.x}), facts)
    return any(isinstance(part, Atom) or disjoint(Law(law.x, (part,)), facts) for part in kept.parts)


def settled_inside(solver: Solver, expr: Basic, facts: Facts) -> Basic:
    """With the quantities inside a question's subject, such as the E[X] of E[abs(X - E[X])], put in."""
    values = {inner: solver.closed(inner, facts) for inner in outermost(expr, Quantity)}
    if any(value in NOT_FINITE for value in values.values()):
        raise ModelError(f"{text(expr)} has no value, since a quantity in it is not finite")
    return facts.reduce(substitute(expr, values))


def conditional_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    """The law of the quantity's variable, given its condition."""
    variable, law = solver.variable(quantity)
    if quantity.given is sp.true:
        return replace(law, parts=tuple(present(law, facts)))
    event = substitute(settled_inside(solver, quantity.given, facts), {variable: law.x})
    return restricted(law, event, facts).scaled(1 / chance(solver, quantity.given, facts))


def expectation(solver: Solver, work: Working, quantity: Quantity) -> None:
    variable, law = solver.variable(quantity)

    def define(work: Working, law: Law, subject: Expr) -> None:
        line = law.expectation(substitute(subject, {variable: law.x}))
        if line.has(S.ComplexInfinity, S.NaN) or (line.has(sp.I) and not subject.has(sp.I)):
            raise ModelError(f"{text(subject)} has no real value at a point of positive probability")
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


def probability(solver: Solver, work: Working, quantity: Quantity, special: bool = False) -> None:
    if quantity.given is not sp.true:
        _conditional_probability(solver, work, quantity, special)
        return
    variable, law = solver.variable(quantity)

    def in_case(work: Working) -> None:
        event = substitute(settled_inside(solver, quantity.subject, work.facts), {variable: law.x})
        kept = restricted(law, event, work.facts)
        if _spans(kept.parts) == _spans(present(law, work.facts)):
            work.then(S.One, "certain")
        elif not kept.parts:
            work.then(S.Zero, "impossible")
        else:
            stated = any(part.primitive is not None for part in kept.parts)
            key = "probability of masses" if kept.discrete else "probability"
            work.then(mass(kept), "probability by the cdf" if stated else key)
            evaluate_case(work, special)

    work.cases(in_case)


def _conditional_probability(solver: Solver, work: Working, quantity: Quantity, special: bool) -> None:
    both, given = Quantity.of("P", sp.And(quantity.subject, quantity.given)), Quantity.of("P", quantity.given)
    solver.value(given)
    solver.value(both, partial(probability, special=special))
    work.then(both / given, "conditional probability")

    def divide(work: Working) -> None:
        chance(solver, quantity.given, work.facts)
        solver.use_in_case(work)

    work.cases(divide)


def _spans(parts: Iterable[Part]) -> list[tuple[Expr, ...]]:
    return [(part.formula, part.lo, part.hi) for part in parts]
