"""The least upper bound of a function that is not negative, by search."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from flint import arb, ctx

from symstat.numeric.numbers import (
    INF,
    WORKING_BITS,
    Function,
    Infinite,
    Unevaluable,
    Value,
    accurately,
    ball,
    real,
    size,
    widened,
)
from symstat.numeric.search import place

GRID = [arb(i / 60).sinh().mid() for i in range(-300, 301)]
CORE = 4
"""Within this of the grid's middle, the function must have a value."""
FEWEST_CLIMBED = 24
MOST_STEPS = 8000
GOLDEN = arb(0.381966)
DISTANCES = (3, 4, 5, 6, 8, 16, 32, 64, 128, 256, 512, 1024)
"""In bits: how near to a finite end, or how far towards an infinite one."""


def supremum(f: Function, edges: Sequence[Value], step: arb | None = None) -> Value:
    """The function is smooth between the edges. If it oscillates, `step` is short beside its period."""
    ends = [_approach(f, *ends) for lo, hi in pairwise(edges) for ends in ((lo, hi), (hi, lo))]
    if any(value is INF for value, _ in ends):
        return INF
    heights = [height for lo, hi in pairwise(edges) for _, height in summits(f, lo, hi, step)]
    top = max([*heights, *(value for value, settled in ends if settled)], key=arb.mid, default=arb(0))
    if not top > 0 or any(value > top * (1 + arb(2) ** -36) for value, _ in ends):
        raise Unevaluable("a supremum that is approached too slowly")
    return top


def summits(f: Function, lo: Value, hi: Value, step: arb | None = None) -> Iterator[tuple[arb, arb]]:
    """The places and the heights of the highest peaks inside an interval."""
    with ctx.workprec(2 * WORKING_BITS):
        places = [(place(lo, hi, y), abs(y) < CORE) for y in GRID]
        places += [] if step is None else [(x, True) for x in _evenly(lo, hi, step)]
        heights = ((x, _height(f, x, needed)) for x, needed in sorted(places))
        points = [(x, height) for x, height in heights if height is not None]
        peaks, foot = [], None
        for (a, left), (b, right) in pairwise(points):
            if right > left:
                foot = a, b, right
            elif right < left and foot is not None:
                peaks.append((*foot, b))
                foot = None
    peaks.sort(key=lambda peak: -peak[2].mid())
    for rank, (a, x, height, b) in enumerate(peaks):
        if rank < FEWEST_CLIMBED or height > 0.9 * peaks[0][2]:
            yield _climb(f, a, x, height, b)


def _evenly(lo: Value, hi: Value, step: arb) -> list[arb]:
    """Points a step apart, across a finite interval or along the near part of an infinite one."""
    reach = MOST_STEPS * step
    if isinstance(lo, Infinite):
        start = -reach / 2 if isinstance(hi, Infinite) else hi - reach
    elif not isinstance(hi, Infinite) and hi - lo > reach:
        raise Unevaluable("a supremum over too many waves")
    else:
        start = lo
    points = ((start + n * step).mid() for n in range(1, MOST_STEPS))
    return [x for x in points if isinstance(hi, Infinite) or x < hi]


def _height(f: Function, x: arb, needed: bool) -> arb | None:
    try:
        if (value := real(ball(f(x)))).is_finite():
            return value
    except (Unevaluable, ZeroDivisionError):
        pass
    if needed:
        raise Unevaluable("a supremum of what has no value in places")
    return None


def _climb(f: Function, a: arb, x: arb, height: arb, b: arb) -> tuple[arb, arb]:
    """A golden-section search, which keeps the highest point so far between the ends."""
    with ctx.workprec(4 * WORKING_BITS):
        heights = []
        for _ in range(150):
            heights.append(height)
            trial = (x + GOLDEN * (b - x if b - x > x - a else a - x)).mid()
            value = real(ball(f(trial)))
            if value.mid() > height.mid():
                a, b = (x, b) if trial > x else (a, x)
                x, height = trial, value
            else:
                a, b = (a, trial) if trial > x else (trial, b)
        # At a pole it is still rising, and the ball is then too wide to be used.
        return x, widened(height, size(height - heights[100]))


def _approach(f: Function, end: Value, other: Value) -> tuple[Value, bool]:
    """The limit at an end; or, if the function does not settle there, the greatest value on the way."""
    values = []
    for bits in DISTANCES:
        try:
            value = accurately(partial(_near, f, end, other, bits), WORKING_BITS + 4 * bits)
        except (Unevaluable, ZeroDivisionError):
            break
        if value is INF:
            return INF, True
        if ball(value).rad() > size(value) / 2**40 + arb(2) ** -200:
            break
        values.append(real(ball(value)))
    if len(values) < 4:
        raise Unevaluable("an end that cannot be approached")
    # Even a logarithm doubles each time, and no wave keeps that up.
    if all(b > 1.25 * a > 0 for a, b in pairwise(values[-7:])):
        return INF, True
    if (change := size(values[-1] - values[-2])) <= size(values[-1]) / 2**40:
        return widened(values[-1], change), True
    return max(values, key=arb.mid), False


def _near(f: Function, end: Value, other: Value, bits: int) -> Value:
    """At a point between the ends, and near the first."""
    far = arb(2) ** bits
    if isinstance(end, Infinite):
        return f(end.sign * far + (0 if isinstance(other, Infinite) else other))
    return f(end + (other.sign if isinstance(other, Infinite) else other - end) / far)
