"""Where a condition holds, and the pieces on which a formula with corners is smooth."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.calculus.ranges import Integers, Interval
from symstat.calculus.refine import OPAQUE, at, refine
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import cut, zeros
from symstat.core.build import INFINITE, apply, depends, relation, substitute, whole
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.nodes import Quantity
from symstat.core.relations import fact_of
from symstat.core.ring import leaves, linear_in
from symstat.core.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Fact, Signs, times
from symstat.core.text import text

CORNERS = (sp.Piecewise, sp.Abs, sp.sign, sp.Max, sp.Min)


def negation(condition: Basic) -> Basic:
    if isinstance(condition, Relational):
        return condition.negated
    if isinstance(condition, sp.And | sp.Or):
        return (sp.Or if isinstance(condition, sp.And) else sp.And)(*map(negation, condition.args))
    return sp.Not(condition)


def where_true(condition: Basic, where: Interval) -> list[Interval]:
    """Disjoint ranges. On the real line, single points are ignored."""
    if not depends(condition, where.x):
        return [where] if where.facts.settle(condition) else []
    if isinstance(condition, sp.And):
        found = [where]
        for part in sorted(condition.args, key=sp.count_ops):  # a plain range may keep the rest defined
            found = [inner for outer in found for inner in where_true(part, outer)]
        return found
    if isinstance(condition, sp.Or):
        first, others = condition.args[0], sp.Or(*condition.args[1:])
        rest = [inner for outer in where_true(negation(first), where) for inner in where_true(others, outer)]
        return _joined(where_true(first, where) + rest)
    expr, signs = fact_of(condition)
    if isinstance(where, Integers) and not linear_in(expr, where.x) and condition.free_symbols == {where.x}:
        listed = where.listed()
        if listed is not None and where.lo.is_Integer:
            holds = (k for k in listed if where.facts.settle(substitute(condition, {where.x: k})))
            return _joined([replace(where, lo=k, hi=k) for k in holds])
    return _joined([found for form, piece in pieces(expr, where) for found in _with_sign(form, signs, piece)])


def _joined(ranges: list[Interval]) -> list[Interval]:
    found: list[Interval] = []
    for new in ranges:
        gap = int(isinstance(new, Integers))
        for old in found[-4:]:
            if old.hi + gap == new.lo or new.hi + gap == old.lo:
                found.remove(old)
                new = replace(old, hi=new.hi) if old.hi + gap == new.lo else replace(new, hi=old.hi)
        found.append(new)
    return found


def _with_sign(expr: Expr, signs: Signs, where: Interval) -> list[Interval]:
    if not depends(expr, where.x):
        return [where] if where.facts.decide(expr, signs) else []
    if isinstance(where, Integers):
        _refuse_poles(expr, where)
    known = where.inside.signs(expr)
    if known <= signs or not known & signs:
        return [where] if known <= signs else []
    if (unrounded := _without_rounding(expr, signs, where)) is not None:
        return where_true(unrounded, where)
    if isinstance(where, Integers):
        return list(_integers_with_sign(*where.inside.simplest(Fact(expr, signs)), where))
    return [cell for cell in cut(where, zeros(expr, where)) if cell.sign(expr) in signs]


def _refuse_poles(expr: Expr, where: Integers) -> None:
    for power in expr.atoms(sp.Pow):
        if power.exp.is_negative and depends(power.base, where.x) and _with_sign(power.base, ZERO, where):
            raise ModelError(f"{text(power)} has no value where {text(power.base)} = 0")


def _without_rounding(expr: Expr, signs: Signs, where: Interval) -> Basic | None:
    """A comparison of floor(g) or ceil(g) with a constant, as one of g itself."""
    stairs = [
        part for part in leaves(expr) if isinstance(part, sp.floor | sp.ceiling) and depends(part, where.x)
    ]
    line = linear_in(expr, stairs[0]) if len(stairs) == 1 else None
    if not line or depends(sp.Tuple(*line), where.x) or not (way := where.facts.sign(line[1])):
        return None
    flip = 1 if isinstance(stairs[0], sp.floor) else -1  # ceil(g) is -floor(-g)
    g, level = flip * stairs[0].args[0], -flip * line[0] / line[1]
    sides = times(signs, frozenset({way * flip}))
    if sides in (ZERO, NONZERO) and not where.facts.settle(whole(level)):
        return sp.false if sides == ZERO else sp.true
    start, stop = (
        refine(edge, where.facts) for edge in (apply(sp.ceiling, level), apply(sp.floor, level) + 1)
    )
    lows = [] if -1 in sides else [relation(sp.Ge, g, start if 0 in sides else stop)]
    highs = [] if 1 in sides else [relation(sp.Lt, g, stop if 0 in sides else start)]
    return sp.And(*lows, *highs) if sides != NONZERO else relation(sp.Lt, g, start) | relation(sp.Ge, g, stop)


def _integers_with_sign(expr: Expr, signs: Signs, where: Integers) -> Iterator[Interval]:
    facts, k = where.facts, where.x
    if not depends(expr, k):
        yield from [where] if facts.decide(expr, signs) else []
        return
    if (line := linear_in(expr, k)) and (way := facts.sign(line[1])):
        yield from _beside(tidy(-line[0] / line[1], facts), times(signs, frozenset({way})), where)
        return
    if any(
        depends(power.exp, k) and facts.sign(power.base) <= 0
        for power in expr.atoms(sp.Pow)
        if not depends(power.base, k)
    ):
        raise Declined("a power that is real only at the integers")
    reals = Interval(k, where.lo, where.hi, facts)
    cells = cut(reals, zeros(expr, reals)) if facts.less(where.lo, where.hi) else []
    for cell in cells:
        if cell.sign(expr) in signs:
            for above in _beside(cell.lo, POSITIVE, where):
                yield from _beside(cell.hi, NEGATIVE, above)
    for edge in (where.lo, *(cell.hi for cell in cells)):
        if edge not in INFINITE and facts.decide(tidy(at(expr, k, edge, facts), facts), signs):
            yield from _beside(edge, ZERO, where)


def _beside(point: Expr, sides: Signs, where: Interval) -> Iterator[Interval]:
    """The integers k for which the sign of k - point is one of `sides`."""
    facts = where.facts
    if point in INFINITE:
        yield where
    elif sides == NONZERO:
        yield from (*_beside(point, NEGATIVE, where), *_beside(point, POSITIVE, where))
    elif sides == ZERO:
        if not facts.less(point, where.lo) and not facts.less(where.hi, point) and facts.settle(whole(point)):
            yield replace(where, lo=point, hi=point)
    else:
        way, slack = (1 if 1 in sides else -1), (NONNEGATIVE if 0 in sides else POSITIVE)
        near, far = (where.lo, where.hi)[::way]
        if far in INFINITE or facts.decide(way * (far - point), slack):
            if near in INFINITE or not facts.decide(way * (near - point), slack):
                rounding = sp.floor if (way > 0) != (0 in sides) else sp.ceiling
                near = refine(apply(rounding, point), facts) + (0 if 0 in sides else way)
            yield replace(where, lo=near) if way > 0 else replace(where, hi=near)


def pieces(expr: Expr, where: Interval) -> list[tuple[Expr, Interval]]:
    """Disjoint ranges that cover `where`, each with a formula that has no cases or corners there."""
    expr = refine(expr, where.inside)
    corner = _corner(expr, where.x)
    if corner is None:
        return [(expr, where)]
    condition, if_true, if_false = _branches(corner)
    return [
        piece
        for test, value in ((condition, if_true), (negation(condition), if_false))
        for part in where_true(test, where)
        for piece in pieces(substitute(expr, {corner: value}), part)
    ]


def _corner(expr: Basic, x: Expr) -> Expr | None:
    if isinstance(expr, sp.Piecewise) or (isinstance(expr, CORNERS) and depends(expr, x)):
        return expr
    inner = () if isinstance(expr, OPAQUE) else (_corner(arg, x) for arg in expr.args)
    return next((found for found in inner if found is not None), None)


def _branches(corner: Expr) -> tuple[Basic, Expr, Expr]:
    first, *rest = corner.args
    if isinstance(corner, sp.Piecewise):
        return first.cond, first.expr, sp.Piecewise(*rest, evaluate=False) if rest else S.NaN
    if isinstance(corner, sp.Abs):
        if first.has(sp.I):
            raise Declined("the modulus of a complex number")
        return relation(sp.Lt, first, 0), -first, first
    if isinstance(corner, sp.sign):
        positive = sp.Piecewise((1, relation(sp.Gt, first, 0)), (0, True), evaluate=False)
        return relation(sp.Lt, first, 0), S.NegativeOne, positive
    other = apply(corner.func, *rest) if len(rest) > 1 else rest[0]
    return relation(sp.Ge if isinstance(corner, sp.Max) else sp.Le, first, other), first, other


def chosen(expr: Basic, facts: Facts) -> Basic:
    """With each formula in cases replaced by the case that applies."""
    if isinstance(expr, sp.Piecewise):
        return next((chosen(value, facts) for value, case in expr.args if facts.settle(case)), S.NaN)
    if isinstance(expr, Quantity):
        return expr
    if isinstance(expr, OPAQUE) or not expr.has(sp.Piecewise, Quantity):
        return specialised(expr, facts)
    return apply(expr.func, *(chosen(arg, facts) for arg in expr.args))


def specialised(expr: Basic, facts: Facts) -> Basic:
    """With the fixed symbols put in. A formula that breaks down there must not pass for an answer of nan."""
    special = facts.reduce(expr)
    if special is not expr and special.has(S.NaN, S.ComplexInfinity) and not expr.has(S.NaN):
        raise Declined("a formula has no value in this case")
    return special
