"""Seeded points at which some conditions hold."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import sympy as sp
from flint import fmpq
from sympy import Basic
from sympy.core.relational import Relational

from symstat.core.build import conjuncts, relation, symbols_in, whole_subject
from symstat.core.ring import linear_in
from symstat.numeric.evaluate import COMPARISONS, Point, evaluate
from symstat.numeric.functions import floor
from symstat.numeric.numbers import Unevaluable, Value, ball, sign

ATTEMPTS = 300
REACHES = ((6, 17), (80, 130), (21, 55))
"""In nineteenths: how far from a bound, or from 0, a value lies."""


def points(conditions: Iterable[Basic], symbols: Iterable[Basic], seed: int = 0) -> Iterator[Point]:
    """Distinct points of modest size: near their bounds, then far from them, then mixed.

    Where a condition allows equality, some lie on that boundary.
    """
    parts = [part for condition in conditions for part in conjuncts(condition)]
    unknowns = sorted(set(symbols).union(*map(symbols_in, parts)), key=lambda symbol: symbol.name)
    random, seen = Random(seed), set[str]()
    for attempt in range(ATTEMPTS if unknowns else 1):
        random.shuffle(unknowns)
        chosen = [piece for part in parts for piece in _one_way(part, random)]
        point: dict[str, Value] = {}
        try:
            for symbol in unknowns:
                reach = REACHES[len(seen)] if len(seen) < 2 and attempt < 20 else random.choice(REACHES)
                offset = fmpq(random.randint(*reach), 19)
                offset *= fmpq(4) ** (attempt // 50 * random.choice((-1, 0, 1)))  # ever bolder
                point[symbol.name] = _choose(symbol, chosen, point, random, offset)
            valid = all(evaluate(part, point) for part in parts)
        except Unevaluable:
            continue
        if valid and (key := str(sorted(point.items()))) not in seen:
            seen.add(key)
            yield point


def strict(condition: Basic) -> Basic:
    """Without the boundary, if it is an inequality."""
    weak = isinstance(condition, sp.Le | sp.Ge)
    return relation(sp.Lt, condition.lts, condition.gts) if weak else condition


def described(point: Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))


def _one_way(condition: Basic, random: Random) -> Sequence[Basic]:
    return conjuncts(random.choice(condition.args)) if isinstance(condition, sp.Or) else [condition]


def _choose(symbol: Basic, parts: Sequence[Basic], point: Point, random: Random, offset: fmpq) -> Value:
    """A value within the linear bounds that the symbols chosen so far put on this one."""
    lo = hi = None
    integer = any(whole_subject(part) == symbol and isinstance(part, sp.Eq) for part in parts)
    for part in parts:
        unset = {s for s in symbols_in(part) if s.name not in point}
        if unset != {symbol} or not isinstance(part, Relational) or isinstance(part, sp.Ne):
            continue
        if not (line := linear_in(part.lhs - part.rhs, symbol)):
            continue
        intercept, slope = (evaluate(coefficient, point) for coefficient in line)
        if not sign(slope):
            continue
        edge, sides = -intercept / slope, {side * sign(slope) for side in COMPARISONS[part.func]}
        if sides == {0} or (0 in sides and isinstance(edge, fmpq) and random.random() < 0.15):
            return edge
        if 1 in sides and (lo is None or sign(edge - lo) > 0):
            lo = edge
        if -1 in sides and (hi is None or sign(edge - hi) < 0):
            hi = edge
    value = _between(lo, hi, random, offset * (2 if integer else 1))
    return floor(value + fmpq(1, 2)) if integer else value


def _between(lo: Value, hi: Value, random: Random, offset: fmpq) -> fmpq:
    lo, hi = (end if end is None or isinstance(end, fmpq) else _nearby(end) for end in (lo, hi))
    if lo is not None and hi is not None:
        return lo + (hi - lo) * fmpq(random.randint(3, 20), 23)
    if lo is None and hi is None:
        return offset * random.choice((-1, 1))
    return hi - offset if lo is None else lo + offset


def _nearby(value: Value) -> fmpq:
    return fmpq(*float(ball(value).mid()).as_integer_ratio())
