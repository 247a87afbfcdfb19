"""The ways of finding an expression's sign from the facts, the cheapest first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S

from symstat.core import signs as sg
from symstat.core.bounds import bounds, numeric_bounds, numeric_signs, same_sign
from symstat.core.build import (
    INFINITE,
    symbols_in,
)
from symstat.core.integers import as_floor, whole_of
from symstat.core.nodes import Binder
from symstat.core.prover import Prover
from symstat.core.ring import factor_list, leaves
from symstat.core.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Fact, Signs

if TYPE_CHECKING:
    from symstat.core.facts import Facts


def find_signs(facts: "Facts", expr: Expr) -> Signs:
    if not symbols_in(expr):
        found = numeric_signs(expr)
        if found != ANY or expr.has(S.NaN, S.ComplexInfinity, *INFINITE):
            return found
    if expr.is_Symbol:
        if expr not in facts.by_leaf:
            return ANY
        if Fact(expr, POSITIVE) in facts.known:
            return POSITIVE
    elif expr.has(S.ImaginaryUnit):
        return ANY
    if isinstance(expr, sp.exp) or (expr.is_Pow and facts.positive(expr.base)):
        return POSITIVE
    found = _from_its_parts(facts, expr)
    if len(found) > 1 and any(facts.integer(expr + way * f) for f in facts.fractional for way in (1, -1)):
        found -= ZERO
    if len(found) > 1 and (rounded := as_floor(facts, expr)):
        found = sg.narrowed(found, _of_a_floor(facts, *rounded))
    if len(found) > 1:
        for premises in _helpful(facts, expr):
            found = sg.narrowed(found, Prover(expr, premises).signs())
            if len(found) == 1:
                break
    if len(found) > 1 and (simpler := same_sign(expr, facts.signs)) is not None:
        found = sg.narrowed(found, facts.signs(simpler))
    return found


def _from_its_parts(facts: "Facts", expr: Expr) -> Signs:
    if expr.is_Mul:
        return sg.times(*map(facts.signs, expr.args))
    if expr.is_Pow and expr.exp.is_Integer:
        return sg.power(facts.signs(expr.base), int(expr.exp))
    if expr.is_Add:
        return sg.plus(map(facts.signs, expr.args))
    if isinstance(expr, sp.Max | sp.Min):
        pick = max if isinstance(expr, sp.Max) else min
        low, high = (pick(end(facts.signs(arg)) for arg in expr.args) for end in (min, max))
        return frozenset(range(low, high + 1))
    if isinstance(expr, sp.Piecewise):
        return frozenset().union(*(facts.assume(case).signs(value) for value, case in expr.args))
    return ANY


def _of_a_floor(facts: "Facts", way: int, y: Expr) -> Signs:
    """The signs of way*floor(y)."""
    from_zero, from_one = facts.signs(y), facts.signs(y - 1)
    possible = {-1: -1 in from_zero, 0: from_zero != NEGATIVE and -1 in from_one, 1: from_one != NEGATIVE}
    return frozenset(way * sign for sign in possible if possible[sign])


def _helpful(facts: "Facts", expr: Expr) -> Iterator[list[Fact]]:
    """The facts to prove from: first without those about other functions, which can use up the effort."""
    relevant, own = _relevant(facts, expr), set(leaves(expr))
    plain = [fact for fact in relevant if all(leaf.is_Symbol or leaf in own for leaf in leaves(fact.expr))]
    if 0 < len(plain) < len(relevant) and not any(leaf.args for leaf in own):
        yield plain
    yield relevant


def _relevant(facts: "Facts", expr: Expr) -> list[Fact]:
    """The facts and the functions' bounds that are linked to `expr` through shared leaves."""
    found: dict[Fact, None] = {}
    reached = list(leaves(expr))
    for leaf in reached:
        for fact in (*facts.by_leaf.get(leaf, ()), *_bounds(facts, leaf)):
            found[fact] = None
            reached += [other for other in leaves(fact.expr) if other not in reached]
    order = {fact: i for i, fact in enumerate(facts.known)}
    return sorted(found, key=lambda fact: order.get(fact, len(order) if symbols_in(fact.expr) else -1))


def _bounds(facts: "Facts", leaf: Expr) -> list[Fact]:
    if leaf.is_Symbol:
        return []
    if not symbols_in(leaf) and not leaf.has(Binder):
        return numeric_bounds(leaf)
    return [fact for fact in bounds(leaf, facts.signs) if fact.signs != ANY]


def simplest(facts: "Facts", fact: Fact) -> Fact:
    if fact.expr.is_Symbol or not symbols_in(fact.expr) or whole_of(fact) is not None:
        return fact
    if fact.signs not in (ZERO, NONZERO, ANY) and (rounded := as_floor(facts, fact.expr)):
        way, y = rounded
        signs = sg.times(fact.signs, frozenset({way}))
        edge = 1 if signs in (POSITIVE, NONPOSITIVE) else 0
        return simplest(facts, Fact(y - edge, NONNEGATIVE if 1 in signs else NEGATIVE))
    constant, factors = factor_list(fact.expr)
    signs, unknown = sg.times(fact.signs, facts.signs(constant)), []
    for factor, n in factors:
        sign = sg.power(facts.signs(factor), n)
        is_root = factor.is_Pow and factor.exp.is_Rational and factor.exp * n > 0
        if sign in (POSITIVE, NEGATIVE):
            signs = sg.times(signs, sign)
        elif is_root and facts.nonnegative(factor.base):
            unknown.append(factor.base)
        else:
            unknown.append(factor if n % 2 else factor**2)
    if not unknown:
        return fact
    expr = sp.Mul(*unknown)
    simpler = same_sign(expr, facts.signs)
    if simpler is not None and _functions(simpler) < _functions(expr):
        return simplest(facts, Fact(simpler, signs))
    return Fact(expr, signs)


def _functions(expr: Expr) -> int:
    return len([leaf for leaf in leaves(expr) if leaf.args and symbols_in(leaf)])
