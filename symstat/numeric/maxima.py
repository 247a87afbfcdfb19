"""The points at which a function of one real variable is greatest."""

from collections.abc import Sequence
from itertools import pairwise

from flint import arb, ctx

from symstat.numeric.limits import limit
from symstat.numeric.numbers import (
    INF,
    WORKING_BITS,
    Function,
    Infinite,
    Unevaluable,
    Value,
    ball,
    real,
    size,
)
from symstat.numeric.search import survey


def maximisers(f: Function, edges: Sequence[Value]) -> tuple[Value, ...]:
    """Where a function that is smooth between the edges is greatest; a level stretch gives its ends."""
    ends = [(end, side) for lo, hi in pairwise(edges) for end, side in ((lo, 1), (hi, -1))]
    found = [(end, limit(f, end, side)) for end, side in ends if not isinstance(end, Infinite)]
    for lo, hi in pairwise(edges):
        points = list(survey(f, lo, hi))
        foot = None
        for (a, left), (b, right) in pairwise(points):
            if right > left:
                foot = a
            elif right < left and foot is not None:
                found.append(_summit(f, foot, b))
                foot = None
    tops = best(found)
    level = [len(best([(a, limit(f, a, 1)), (b, f((a + b) / 2))])) > 1 for a, b in pairwise(tops)]
    return tuple(
        x
        for x, left, right in zip(tops, [False, *level], [*level, False], strict=True)
        if not (left and right)
    )


def best(candidates: Sequence[tuple[Value, Value]]) -> tuple[Value, ...]:
    """The points, in order, whose heights tie for the greatest."""
    if any(height is INF for _, height in candidates):
        winners = [x for x, height in candidates if height is INF]
    else:
        top = max((real(ball(height)) for _, height in candidates), key=arb.mid, default=None)
        if top is None:
            raise Unevaluable("no maximum was found")
        winners = [x for x, height in candidates if not real(ball(height)) < top - size(top) / 2**80]
    return distinct(winners)


def distinct(values: Sequence[Value]) -> tuple[Value, ...]:
    """In order, and with only the first of any that nearly coincide."""
    kept: list[Value] = []
    for x in values:
        if all(size(x - other) > size(x).min(arb(1)) / 2**20 + 2**-24 for other in kept):
            kept.append(x)
    return tuple(sorted(kept, key=lambda x: ball(x).mid()))


def _summit(f: Function, a: arb, b: arb) -> tuple[arb, Value]:
    with ctx.workprec(4 * WORKING_BITS):
        for _ in range(100):
            left, right = ((2 * a + b) / 3).mid(), ((a + 2 * b) / 3).mid()
            a, b = (left, b) if real(ball(f(left))).mid() < real(ball(f(right))).mid() else (a, right)
        return a.union(b), f(a)
