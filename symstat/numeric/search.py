"""Crossings, maxima and limits of a function of one real variable."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from flint import arb, ctx, fmpq

from symstat.numeric.numbers import (
    INF,
    NEG_INF,
    WORKING_BITS,
    Function,
    Infinite,
    Unevaluable,
    Value,
    accurately,
    ball,
    real,
    sign,
    size,
    widened,
)

GRID = [arb(i / 12).sinh().mid() for i in range(-60, 61)]
"""Places along an interval, for `place`: fine in the middle, and out to within e^-74 of the ends."""


def place(lo: Value, hi: Value, y: Value) -> arb:
    """An increasing map of the real line onto the interval."""
    if lo is NEG_INF:
        return (arb(y).sinh() if hi is INF else hi - arb(-y).exp()).mid()
    return (lo + arb(y).exp() if hi is INF else lo + (hi - lo) / (1 + arb(-y).exp())).mid()


def survey(f: Function, lo: Value, hi: Value) -> Iterator[tuple[arb, Value]]:
    """Points across an interval, with the function's value wherever it has one."""
    for y in GRID:
        x = place(lo, hi, y)
        try:
            value = real(ball(f(x)))
        except (Unevaluable, ZeroDivisionError):
            continue
        if value.is_finite():
            yield x, value


def sign_changes(f: Function, lo: Value, hi: Value) -> list[arb]:
    signed = [(x, value) for x, value in survey(f, lo, hi) if sign(value)]
    brackets = ((a, b) for a, b in pairwise(signed) if sign(a[1]) != sign(b[1]))
    return [_narrow(f, *a, *b, bits=120).mid() for a, b in brackets]


def crossing(f: Function, lo: Value, hi: Value, bits: int = 52) -> Value:
    """The first point at which a monotone function reaches 0."""

    def probe(y: int) -> tuple[arb, Value]:
        with ctx.workprec(WORKING_BITS + 2 * abs(y)):
            x = place(lo, hi, y)
            return x, real(ball(f(x)))

    inner = {-1: probe(0)}
    inner[1] = inner[-1]
    for reach in (2**n for n in range(11)):
        for side in list(inner):
            try:
                outer = probe(side * reach)
                changed = sign(outer[1]) != sign(inner[side][1])
            except Unevaluable:
                del inner[side]
                continue
            end = hi if side > 0 else lo
            if not sign(outer[1]) and not isinstance(end, Infinite) and reach > 8:
                return end  # it reaches 0 only in the limit
            left, right = (outer, inner[side])[:: side * -1]
            if changed and sign(left[1]):
                return _narrow(f, *left, *right, bits=bits)
            inner[side] = outer
    for side, (_, value) in inner.items():
        if not isinstance(end := hi if side > 0 else lo, Infinite) and size(value) < 2**-200:
            return end
    raise Unevaluable("no crossing was found")


def _narrow(f: Function, a: arb, fa: arb, b: arb, fb: arb, bits: int) -> arb:
    """The Illinois method, bisecting whenever it stalls. `fa` has a strict sign and `fb` lacks it."""
    start, before, moved, slow = a, sign(fa), 0, 0
    with ctx.workprec(max(ctx.prec, bits + 64)):
        floor = (b - a) * arb(2) ** (-3 * bits)
        for _ in range(40 * bits):
            width, tolerance = b - a, (size(a) + size(b)) * arb(2) ** -bits
            if width < 4 * tolerance or width < floor:
                break
            share = arb(0.5) if slow > 2 else (fa.mid() / (fa.mid() - fb.mid())).mid()
            x = (a + width * share).max(a + tolerance).min(b - tolerance).mid()
            fx = real(ball(f(x)))
            if sign(fx) == before:
                a, fa, fb, moved = x, fx, fb / (2 if moved < 0 else 1), -1
            else:
                b, fb, fa, moved = x, fx, fa / (2 if moved > 0 else 1), 1
            slow = 0 if b - a < width * 0.51 else slow + 1
        # The crossing is uncertain by as far as the function takes to rise clear of its own noise.
        reach, noise = b - a, 16 * real(ball(f(b))).rad()
        while a - reach > start and size(f((a - reach).mid())) < noise:
            reach *= 16
        return a.union(b + 2 * reach)


def least_integer(holds: Callable[[fmpq], bool], lo: Value, hi: Value) -> fmpq:
    """The first integer at which a condition holds that stays true from there on."""
    start = 0 if isinstance(lo, Infinite) else int(lo)
    upward = not holds(fmpq(start))
    if not upward and lo is not NEG_INF:
        return fmpq(start)
    near = start
    for n in range(64):
        far = start + (2**n if upward else -(2**n))
        if hi is not INF:
            far = min(far, int(hi))
        if holds(fmpq(far)) == upward:
            below, above = sorted((near, far))
            while above - below > 1:
                middle = (below + above) // 2
                below, above = (below, middle) if holds(fmpq(middle)) else (middle, above)
            return fmpq(above)
        near = far
    raise Unevaluable("the condition never changes")


def limit(f: Function, point: Value, side: int) -> Value:
    """The limit from above (side 1) or below, as the ball that holds two very near values."""
    values = []
    for bits in (6, 9, 100, 400, 1600):
        distance = arb(2) ** bits

        def near(distance: arb = distance) -> Value:
            return f(point.sign * distance if isinstance(point, Infinite) else point + side / distance)

        try:
            value = ball(accurately(near, WORKING_BITS + bits, negligible=arb(2) ** -200))
        except Unevaluable:
            break
        if value.rad() > (size(value) + 1) / 2**30:
            break
        values.append(value)
    if len(values) < 2:
        raise Unevaluable("a limit that cannot be approached")
    before, last = values[-2:]
    if size(last) > 2 * size(before) > 1:
        return sign(last) * INF
    return widened(last, size(last - before))


def settled(f: Function, point: Value, side: int) -> Value:
    """A limit that may not exist. It is approached through whole squares, odd and even in turn."""
    values = []
    for i, bits in enumerate((4, 8, 16, 32, 64, 128, 256)):
        far = fmpq(2**bits + i % 2) ** 2
        x = point.sign * far if isinstance(point, Infinite) else point + side / far
        try:
            value = accurately(partial(f, x), WORKING_BITS + 6 * bits, negligible=arb(2) ** -200)
            vague = not isinstance(value, Infinite) and ball(value).rad() > (size(value) + 1) / 2**50
        except (Unevaluable, ZeroDivisionError):
            vague = True
        if not vague:
            values.append(value)
        elif bits > 32:
            break
        else:
            values.clear()
    if len(values) < 3:
        raise Unevaluable("a limit that cannot be approached")
    first, second, last = values = values[-3:]
    if any(isinstance(value, Infinite) for value in values):
        if first is second is last:
            return last
        raise Unevaluable("a limit that does not settle")
    before, change = ball(second - first), ball(last - second)
    if size(change) <= (size(last) + 1) / 2**24 and size(before) <= (size(last) + 1) / 2**10:
        return widened(ball(last), 2 * size(change))
    # Even a logarithm gains twice as much each time, since the distance is squared.
    if size(change) > 1.9 * size(before) > 16 and sign(before) == sign(change) == sign(last):
        return sign(last) * INF
    raise Unevaluable("a limit that does not settle")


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
