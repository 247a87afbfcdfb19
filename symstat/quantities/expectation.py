"""Expectations and probabilities, from their definitions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import evaluate, evaluate_case
from symstat.calculus.refine import refine
from symstat.calculus.stairs import period
from symstat.calculus.working import Working, vanishes
from symstat.core.build import NOT_FINITE, only_if, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part, Stretch
from symstat.core.network import fixed_values, likelihood, observation, parents
from symstat.core.nodes import Quantity, outermost, random_variables
from symstat.core.signs import POSITIVE
from symstat.core.text import text
from symstat.model.parts import disjoint, mass, present, restricted
from symstat.quantities.several import average, has_several
from symstat.quantities.solver import Solver


def chance(solver: Solver, event: Basic, facts: Facts) -> Expr:
    """The probability of a condition, which must be able to happen."""
    _refuse_exact_values(solver, event)
    solver.value(Quantity.of("P", event))
    if not is_possible(solver, event, facts) or (value := solver.closed(Quantity.of("P", event), facts)) == 0:
        raise ModelError(f"the condition {text(event)} has probability 0")
    return value


def _refuse_exact_values(solver: Solver, event: Basic) -> None:
    """Such a condition has probability 0, yet with several variables it may well have a meaning."""
    exact = (variable for equation in event.atoms(sp.Eq) for variable in random_variables(equation))
    if len(solver.model.laws) > 1 and any(not solver.model.laws[variable].discrete for variable in exact):
        raise Declined("a condition on the exact value of a continuous variable")


def is_possible(solver: Solver, event: Basic, facts: Facts) -> bool:
    """Whether any of the law lies in the event. A formula for its probability may not show that."""
    asked = Quantity.of("P", event)
    if has_several(solver, asked) or any(period(event, v) > 1 for v in random_variables(event)):
        return facts.decide(solver.closed(asked, facts), POSITIVE)
    variable, law = solver.variable(asked)
    kept = restricted(law, substitute(settled_inside(solver, event, facts), {variable: law.x}), facts)
    return any(isinstance(part, Atom) or disjoint(Law(law.x, (part,)), facts) for part in kept.parts)


def settled_inside(solver: Solver, expr: Basic, facts: Facts) -> Basic:
    """With the quantities inside a question's subject, such as the E[X] of E[abs(X - E[X])], put in."""
    values = {inner: solver.closed(inner, facts) for inner in outermost(expr, Quantity)}
    if any(value in NOT_FINITE for value in values.values()):
        raise ModelError(f"{text(expr)} has no value, since a quantity in it is not finite")
    return facts.reduce(substitute(expr, values))


def _only_fixes(solver: Solver, quantity: Quantity, facts: Facts) -> bool:
    """Whether the condition, if any, just gives possible values to other variables."""
    if quantity.given is sp.true:
        return True
    laws = solver.model.laws
    fixed = fixed_values(quantity.subject, quantity.given, laws)
    for variable, value in (fixed or {}).items():
        law = laws[variable].substituted(fixed or {})
        inner = (replace(p, closed=(False, False)) if isinstance(p, Stretch) else p for p in law.parts)
        supports = (substitute(part.support(law.x), {law.x: value}) for part in inner)
        # While averaging over the variable, a value between two of its parts does no harm.
        if not solver.averaging and not parents(law) and not any(map(facts.settle, supports)):
            raise ModelError(f"{variable.name} cannot be {text(value)}")
    return fixed is not None


def conditional_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    """The law of the quantity's variable, given its condition."""
    variable, law = solver.variable(quantity)
    if _only_fixes(solver, quantity, facts):
        return replace(law, parts=tuple(present(law, facts)))
    if observed := observation(quantity.subject, quantity.given, solver.model.laws):
        return _posterior(solver, law, *observed, quantity.given, facts)
    event = substitute(settled_inside(solver, quantity.given, facts), {variable: law.x})
    return restricted(law, event, facts).scaled(1 / chance(solver, quantity.given, facts))


def _posterior(solver: Solver, prior: Law, cause: Expr, effect: Expr, given: Basic, facts: Facts) -> Law:
    """Bayes' theorem."""
    laws = solver.model.laws
    if not (laws[effect].continuous or laws[effect].discrete):
        raise Declined("an observation with both atoms and a density")
    evidence = solver.closed(
        Quantity.of("pdf" if laws[effect].continuous else "pmf", effect, given.rhs), facts
    )
    if evidence in NOT_FINITE or vanishes(evidence, facts):
        raise ModelError(f"the condition {text(given)} cannot happen")
    weight = facts.reduce(substitute(likelihood(given, laws), {cause: prior.x})) / evidence
    parts = (
        replace(
            part,
            formula=part.total(weight, prior.x) if isinstance(part, Atom) else part.formula * weight,
            primitive=None,
        )
        for part in present(prior, facts)
    )
    return Law(prior.x, tuple(parts))


def expectation(solver: Solver, work: Working, quantity: Quantity) -> None:
    if has_several(solver, quantity):
        (average if quantity.given is sp.true else _mean_within_an_event)(solver, work, quantity)
        return
    variable, law = solver.variable(quantity)

    def define(work: Working, law: Law, subject: Expr) -> None:
        line = law.expectation(substitute(subject, {variable: law.x}))
        line = refine(line, work.facts) if line.has(sp.Piecewise) else line
        if line.has(S.ComplexInfinity, S.NaN) or (line.has(sp.I) and not subject.has(sp.I)):
            raise ModelError(f"{text(subject)} has no real value at a point of positive probability")
        work.then(
            line,
            "definition" if _only_fixes(solver, quantity, work.facts) else "conditional expectation",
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


def _mean_within_an_event(solver: Solver, work: Working, quantity: Quantity) -> None:
    part, whole = (
        Quantity.of("E", only_if(quantity.given, quantity.subject)),
        Quantity.of("P", quantity.given),
    )
    _divide(solver, work, part, whole, "mean within an event")


def _divide(solver: Solver, work: Working, part: Quantity, whole: Quantity, key: str) -> None:
    def in_case(work: Working) -> None:
        chance(solver, whole.subject, work.facts)
        work.then(part / whole, key)
        solver.use_in_case(work)

    work.cases(in_case)


def probability(solver: Solver, work: Working, quantity: Quantity, special: bool = False) -> None:
    laws = solver.model.laws
    if observation(quantity.subject, quantity.given, laws):
        work.then(mean := quantity.another("E", only_if(quantity.subject)), "indicator")
        expectation(solver, work, mean)
        return
    if quantity.given is not sp.true and fixed_values(quantity.subject, quantity.given, laws) is None:
        _conditional_probability(solver, work, quantity, special)
        return
    if has_several(solver, quantity):
        average(solver, work, quantity)
        return
    variable, law = solver.variable(quantity)

    def in_case(work: Working) -> None:
        _only_fixes(solver, quantity, work.facts)
        event = substitute(settled_inside(solver, quantity.subject, work.facts), {variable: law.x})
        kept = restricted(law, event, work.facts)
        if not kept.parts:
            work.then(S.Zero, "impossible")
        elif _spans(kept.parts) == _spans(present(law, work.facts)):
            work.then(S.One, "certain")
        else:
            stated = any(part.primitive is not None for part in kept.parts)
            key = "probability of masses" if kept.discrete else "probability"
            work.then(mass(kept), "probability by the cdf" if stated else key)
            evaluate_case(work, special)

    work.cases(in_case)


def _conditional_probability(solver: Solver, work: Working, quantity: Quantity, special: bool) -> None:
    both, given = Quantity.of("P", sp.And(quantity.subject, quantity.given)), Quantity.of("P", quantity.given)
    _refuse_exact_values(solver, quantity.given)
    solver.value(given)
    solver.value(both, partial(probability, special=special))
    _divide(solver, work, both, given, "conditional probability")


def _spans(parts: Iterable[Part]) -> list[tuple[Expr, ...]]:
    return [(part.formula, part.lo, part.hi) for part in parts]
