"""Where a function of one real variable crosses 0, or a condition begins to hold."""

from collections.abc import Callable, Iterator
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
    ball,
    real,
    sign,
    size,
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
            left, right = (inner[side], outer) if side > 0 else (outer, inner[side])
            if changed and sign(left[1]):
                return _narrow(f, *left, *right, bits=bits)
            inner[side] = outer
    for side, (_, value) in inner.items():
        end = hi if side > 0 else lo
        if not isinstance(end, Infinite) and size(value) < 2**-200:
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
