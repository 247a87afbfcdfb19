"""Expectations and probabilities, from their definitions."""

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import evaluate, evaluate_case
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law
from symstat.core.nodes import Quantity, outermost, random_variables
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
    if len(random_variables(quantity.subject)) > 1:
        raise Declined("several variables")
    variable, law = solver.variable(quantity)
    if quantity.given is sp.true and not quantity.subject.has(Quantity):
        weight = substitute(quantity.subject, {variable: law.x})
        if not (line := law.expectation(weight)).has(S.ComplexInfinity, S.NaN) and not (
            line.has(sp.I) and not weight.has(sp.I)
        ):
            work.then(line, "definition")
            evaluate(work)
            return
        raise ModelError(f"{text(quantity.subject)} has no real value at a point of positive probability")

    def by_definition(work: Working) -> None:
        facts = work.facts
        weight = substitute(settled_inside(solver, quantity.subject, facts), {variable: law.x})
        key = "definition" if quantity.given is sp.true else "conditional expectation"
        work.then(conditional_law(solver, quantity, facts).expectation(weight), key, given=quantity.given)
        evaluate_case(work)

    work.cases(by_definition)


def probability(solver: Solver, work: Working, quantity: Quantity, special: bool = False) -> None:
    if quantity.given is not sp.true:
        both, given = (
            Quantity.of("P", sp.And(quantity.subject, quantity.given)),
            Quantity.of("P", quantity.given),
        )
        solver.value(given)
        solver.value(both, partial(probability, special=special))
        work.then(both / given if both != given else S.One, "conditional probability")

        def divide(work: Working) -> None:
            chance(solver, quantity.given, work.facts)
            solver.use_in_case(work)

        work.cases(divide)
        return
    variable, law = solver.variable(quantity)

    def by_definition(work: Working) -> None:
        event = substitute(settled_inside(solver, quantity.subject, work.facts), {variable: law.x})
        kept = restricted(law, event, work.facts)
        if _spans(kept) == _spans(Law(law.x, tuple(present(law, work.facts)))):
            work.then(S.One, "certain")
        elif not kept.parts:
            work.then(S.Zero, "impossible")
        else:
            stated = any(part.primitive is not None for part in kept.parts)
            work.then(
                mass(kept),
                "probability by the cdf"
                if stated
                else "probability of masses"
                if kept.discrete
                else "probability",
            )
            evaluate_case(work, special)

    work.cases(by_definition)


def _spans(law: Law) -> list[tuple[Expr, ...]]:
    return [(part.formula, part.lo, part.hi) for part in law.parts]
