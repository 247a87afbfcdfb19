"""Covariance, correlation and independence."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import sympy as sp
from sympy import Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, vanishes
from symstat.core.build import NOT_FINITE, symbols_in
from symstat.core.cases import by_cases, region
from symstat.core.errors import Declined, ModelError, as_a_detour
from symstat.core.facts import Facts
from symstat.core.network import sources, unrelated
from symstat.core.nodes import Quantity, Statistic, is_condition, random_variables
from symstat.core.signs import POSITIVE, ZERO, Fact
from symstat.core.text import text
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import Unevaluable, sign
from symstat.numeric.points import points
from symstat.quantities.samples.laws import by_listing, by_their_laws
from symstat.quantities.samples.moments import covariance_of_sums
from symstat.quantities.several.counting import table
from symstat.quantities.several.gaussian import Gaussians
from symstat.quantities.several.structure import by_bilinearity
from symstat.quantities.several.unspecified import as_stated
from symstat.quantities.several.values import has_atoms, is_discrete
from symstat.quantities.solver import Method, Solver

TRIALS = 5
BY_STRUCTURE: tuple[Method, ...] = (as_stated, by_bilinearity, covariance_of_sums)
"""The routes that a variance and a covariance share."""


def covariance(solver: Solver, work: Working, quantity: Quantity) -> None:
    if not random_variables(quantity.options[0]):
        work.then(S.Zero, "bilinearity")
    else:
        routes = BY_STRUCTURE if quantity.given is sp.true else ()
        solver.first_of([*routes, _from_means], work, quantity)


def _from_means(solver: Solver, work: Working, quantity: Quantity) -> None:
    first, (second,) = quantity.subject, quantity.options
    means = [quantity.another("E", factor) for factor in (first, second)]
    product = quantity.another("E", first * second) if random_variables(first * second) else first * second

    def in_case(work: Working) -> None:
        if any(solver.closed(mean, work.facts) in NOT_FINITE for mean in means):
            work.then(S.NaN, "no mean")
        else:
            work.then(product - sp.Mul(*means), "covariance")
            solver.use_in_case(work)

    work.cases(in_case)


def correlation(solver: Solver, work: Working, quantity: Quantity) -> None:
    first, (second,) = quantity.subject, quantity.options
    spreads = [quantity.another("Var", variable) for variable in (first, second)]

    def in_case(work: Working) -> None:
        values = [solver.closed(spread, work.facts) for spread in spreads]
        if any(value in NOT_FINITE for value in values):
            work.then(S.NaN, "no finite variance")
        elif any(vanishes(value, work.facts) for value in values):
            work.then(S.NaN, "zero variance")
        else:
            work.then(quantity.another("Cov", first, second) / sp.sqrt(sp.Mul(*spreads)), "correlation")
            for value in values:
                work.know(Fact(value, POSITIVE))
            solver.use_in_case(work)

    work.cases(in_case)


def independent(solver: Solver, work: Working, quantity: Quantity) -> None:
    first, (second,) = quantity.subject, quantity.options
    if any(map(is_condition, (first, second))):
        _of_events(solver, work, quantity)
    elif quantity.given is sp.true and unrelated(first, second, solver.laws):
        work.then(sp.true, "no common source")
    elif _lie_on_one_curve(solver, quantity):
        work.then(sp.false, "one curve")
    else:
        routes = (
            [by_their_laws, _by_covariance, by_listing]
            if quantity.has(Statistic)
            else [_by_table, _by_covariance]
        )
        solver.first_of([*routes, _by_factorising], work, quantity)


def _lie_on_one_curve(solver: Solver, quantity: Quantity) -> bool:
    """Whether both sides are functions of one variable, and have no atoms even under the condition."""
    sides = sp.Tuple(quantity.subject, *quantity.options)
    return (
        len(sources(sides, solver.laws)) == 1
        and all(map(random_variables, sides))
        and symbols_in(sides) == random_variables(sides)
        and not (sides.has(Statistic) or quantity.given.has(sp.Eq) or has_atoms(solver, sides))
    )


def conclude(work: Working, holds: Callable[[Facts], bool], why: str) -> None:
    """One step to the condition on the parameters under which something holds."""
    cases = by_cases(holds, work.facts)
    true, false = ([case for case in cases if case.value is truth] for truth in (True, False))
    work.then(region(true, false, work.facts) if true and false else sp.sympify(bool(true)), why)


def _of_events(solver: Solver, work: Working, quantity: Quantity) -> None:
    events = (quantity.subject, *quantity.options)
    if not all(map(is_condition, events)):
        raise ModelError(f"{text(quantity)} needs two variables or two events")
    both, first, second = (quantity.another("P", event) for event in (sp.And(*events), *events))

    def holds(facts: Facts) -> bool:
        gap = solver.closed(both, facts) - solver.closed(first, facts) * solver.closed(second, facts)
        return facts.decide(tidy(gap, facts), ZERO)

    conclude(work, holds, "product of probabilities")


def _by_table(solver: Solver, work: Working, quantity: Quantity) -> None:
    if quantity.given is not sp.true or symbols_in(quantity.arguments) - set(solver.laws):
        raise Declined("not a plain table")
    joint, rows, columns = (
        table(solver, *sides)
        for sides in ((quantity.subject, *quantity.options), [quantity.subject], quantity.options)
    )
    if any(symbols_in(sp.Tuple(*cell)) for cell in joint):
        raise Declined("values that may coincide")
    gaps = [joint.get(a + b, 0) - p * q for a, p in rows.items() for b, q in columns.items()]
    conclude(
        work, lambda facts: all(facts.decide(tidy(gap, facts), ZERO) for gap in gaps), "product of masses"
    )


def _by_covariance(solver: Solver, work: Working, quantity: Quantity) -> None:
    sides = sp.Tuple(quantity.subject, *quantity.options)
    if not all(side.is_polynomial(*random_variables(side)) or side.has(Statistic) for side in sides):
        raise Declined("the covariance may be hard to find")
    spread, normal = quantity.another("Cov", *sides), False
    with suppress(Declined):
        normal = quantity.given is sp.true and all(map(Gaussians(solver, sides).is_linear, sides))

    def holds(facts: Facts) -> bool:
        if (value := solver.closed(spread, facts)) in NOT_FINITE:
            raise Declined("no finite covariance")
        return facts.decide(value, ZERO) and (normal or _factorises(solver, quantity, facts))

    if not normal and solver.value(spread) == 0:
        raise Declined("the covariance does not tell")
    key = "correlated" if work.facts.nonzero(solver.value(spread)) else "perhaps correlated"
    conclude(work, holds, "uncorrelated normals" if normal else key)


def _by_factorising(solver: Solver, work: Working, quantity: Quantity) -> None:
    conclude(work, lambda facts: _factorises(solver, quantity, facts), "product of marginals")


def _on_a_detour(solver: Solver, quantity: Quantity, facts: Facts) -> Expr:
    with as_a_detour():
        return solver.apart(quantity, facts)


def _describing_function(solver: Solver, subject: Expr) -> str:
    if is_discrete(solver, subject):
        return "pmf"
    return "cdf" if has_atoms(solver, subject) else "pdf"


def _factorises(solver: Solver, quantity: Quantity, facts: Facts) -> bool:
    solver.require_laws(quantity)
    sides = (quantity.subject, *quantity.options)
    kinds = {_describing_function(solver, side) for side in sides}
    name = kinds.pop() if len(kinds) == 1 else "cdf"
    u = solver.symbol("uxa", quantity)
    v = solver.symbol("vyb", quantity, u)
    facts = facts.naming(u).naming(v)
    if name != "pmf":
        facts = facts.almost_everywhere(u).almost_everywhere(v)
    joint, *marginals = (
        _on_a_detour(solver, quantity.another(name, *pair), facts)
        for pair in ((sp.Tuple(*sides), sp.Tuple(u, v)), *zip(sides, (u, v), strict=True))
    )
    if not is_closed(sp.Tuple(joint, *marginals)):
        raise Declined("the joint law has no closed form")
    cases = by_cases(lambda local: (chosen(joint, local), chosen(sp.Mul(*marginals), local)), facts, {u, v})
    doubtful = [case for case in cases if tidy(case.value[0] - case.value[1], case.facts) != 0]
    for case in doubtful:
        gap = case.value[0] - case.value[1]
        # A point shows a difference for all the parameters only if none matters, or if just one side is 0.
        if (0 in case.value and name == "pdf") or symbols_in(gap if name == "pdf" else joint) <= {u, v}:
            conditions = [*map(case.facts.condition, case.facts.stated)]
            for point in islice(points(conditions, symbols_in(gap)), TRIALS):
                with suppress(Unevaluable):
                    if sign(evaluate(gap, point)):
                        return False
    if doubtful:
        raise Declined("the two sides could not be compared")
    return True
