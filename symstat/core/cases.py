"""Splitting work into cases, and joining the results into one formula."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeVar, cast

import sympy as sp
from sympy import Basic, Expr

from symstat.core.build import piecewise, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.integers import whole_of
from symstat.core.signs import ANY, NONZERO, ZERO, Fact, narrowed

T = TypeVar("T")

MOST_CASES = 64


@dataclass(frozen=True, eq=False)
class Case(Generic[T]):
    facts: Facts
    path: tuple[Fact, ...]
    """What this case adds to the facts that the work began with."""
    value: T


def by_cases(work: Callable[[Facts], T], facts: Facts, about: Set[Basic] | None = None) -> list[Case[T]]:
    """Do the work, starting again on both sides of each fact that it needs and does not have.

    With `about`, a fact that mentions none of those symbols is left for the caller to split on.
    """
    done: list[Case[T]] = []
    pending: list[tuple[Facts, tuple[Fact, ...]]] = [(facts, ())]
    while pending:
        if len(done) + len(pending) > MOST_CASES:
            raise Declined("too many cases")
        local, path = pending.pop()
        try:
            done.append(Case(local, path, work(local)))
        except Split as split:
            if about is not None and not about & symbols_in(split.fact.expr):
                raise
            pending += [(local.add(fact), (*path, fact)) for fact in _sides(split.fact, local)]
    return done


def _sides(unknown: Fact, facts: Facts) -> list[Fact]:
    """The fact and its negation, with that of the lower values last, since that is taken up first."""
    possible = facts.signs(unknown.expr) if whole_of(unknown) is None else ANY
    sides = [Fact(expr, narrowed(signs, possible)) for expr, signs in (unknown, unknown.negated())]
    if symbols_in(unknown.expr) & facts.generic and _is_smooth(unknown.expr):
        sides = [Fact(expr, signs - ZERO) for expr, signs in sides if signs != ZERO]
    return sorted(sides, key=lambda fact: facts.condition(fact).func in (sp.Lt, sp.Le, sp.Ne))


def _is_smooth(expr: Expr) -> bool:
    """Whether it has no steps or corners, and so vanishes at single points only."""
    return not expr.has(sp.floor, sp.ceiling, sp.Mod, sp.Abs, sp.sign, sp.Max, sp.Min, sp.Piecewise)


def tried_by_cases(work: Callable[[Facts], T], facts: Facts) -> tuple[list[Case[T]], list[Case[ModelError]]]:
    """The cases in which the work is done, and those in which it raises `ModelError`. One must be done."""

    def attempt(local: Facts) -> T | ModelError:
        try:
            return work(local)
        except ModelError as error:
            return error

    cases = by_cases(attempt, facts)
    failed = cast(list[Case[ModelError]], [case for case in cases if isinstance(case.value, ModelError)])
    if len(failed) == len(cases):
        raise min(reversed(failed), key=lambda case: len(case.facts.values)).value
    return cast(list[Case[T]], [case for case in cases if not isinstance(case.value, ModelError)]), failed


def where_meaningful(work: Callable[[Facts], T], facts: Facts) -> tuple[Basic, list[Case[T]]]:
    """The condition under which the work raises no `ModelError`, and its results in the cases there."""
    done, failed = tried_by_cases(work, facts)
    condition = region(done, failed, facts) if failed else sp.true
    if isinstance(condition, sp.Or):  # proofs cannot use that, so add what its alternatives share
        condition = sp.And(*map(facts.condition, _shared(done, failed)), condition)
    return condition, done


def region(inside: Sequence[Case[T]], outside: Sequence[Case[Any]], facts: Facts) -> Basic:
    """A short condition that holds in some cases and fails in others."""
    if (shared := _separating(inside, outside, facts)) is not None:
        return shared
    groups: list[list[Case[T]]] = []
    for case in inside:
        home = next((g for g in groups if _separating([*g, case], outside, facts) is not None), None)
        if home is None:
            groups.append([case])
        else:
            home.append(case)
    parts = (_separating(group, outside, facts) for group in groups)
    return sp.Or(*parts)


def _shared(inside: Sequence[Case[T]], outside: Sequence[Case[Any]]) -> list[Fact]:
    """Of the facts on which these cases were split, those that hold in all the cases inside."""
    candidates = [fact for case in inside for fact in case.path]
    candidates += [fact.negated() for case in outside for fact in case.path]
    candidates += [Fact(fact.expr, fact.signs | ZERO) for fact in candidates if not fact.signs >= NONZERO]
    return [fact for fact in dict.fromkeys(candidates) if all(_true_in(case, fact) for case in inside)]


def _separating(inside: Sequence[Case[T]], outside: Sequence[Case[Any]], facts: Facts) -> Basic | None:
    """The fewest facts, true in all the cases inside, that rule out each case outside."""
    shared = _shared(inside, outside)

    def separates(chosen: list[Fact]) -> bool:
        return all(any(_true_in(case, fact.negated()) for fact in chosen) for case in outside)

    if not separates(shared):
        return None
    for fact in sorted(shared, key=lambda fact: len(fact.signs))[::-1]:  # the weakest and latest first
        if separates(fewer := [other for other in shared if other != fact]):
            shared = fewer
    if len(shared) > 1:
        for fact in list(shared):
            fewer = [other for other in shared if other != fact]
            if reduce(Facts.add, fewer, facts).holds(fact):
                shared = fewer
    return sp.And(*map(facts.condition, shared))


def _true_in(case: Case[T], fact: Fact) -> bool:
    return fact in case.path or (fact.negated() not in case.path and case.facts.holds(fact) is True)


def _is_scattered(condition: Basic) -> bool:
    """Whether it is better left as "otherwise"."""
    excludes = isinstance(condition, sp.And) and all(isinstance(part, sp.Ne) for part in condition.args)
    return excludes or isinstance(condition, sp.Or)


def join(cases: Sequence[Case[Expr]], facts: Facts, agrees: Callable[[Expr, Case[Expr]], bool]) -> Expr:
    """One formula for all the cases. `agrees` tells whether a formula also gives another case's value."""
    groups: dict[Expr, list[Case[Expr]]] = {}
    for case in sorted(cases, key=lambda case: len(case.facts.values)):
        home = case.value
        if home not in groups:
            home = next((value for value in groups if agrees(value, case)), home)
        groups.setdefault(home, []).append(case)
    ranks = {sp.oo: 1, -sp.oo: 1, sp.nan: 2}
    order = sorted(groups, key=lambda value: (ranks.get(value, 0), cases.index(groups[value][0])))
    if len(order) == 2 and order[0] in (0, 1) and not order[1].is_Number:
        order.reverse()
    conditions = {
        value: region(groups[value], [case for case in cases if case not in groups[value]], facts)
        for value in order
    }
    scattered = [value for value in order if _is_scattered(conditions[value])]
    last = (scattered or order)[-1]
    return piecewise([*((value, conditions[value]) for value in order if value != last), (last, sp.true)])
