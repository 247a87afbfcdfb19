"""Limits of a function of one real variable."""

from functools import partial

from flint import arb, fmpq

from symstat.numeric.numbers import (
    INF,
    WORKING_BITS,
    Function,
    Infinite,
    Unevaluable,
    Value,
    accurately,
    ball,
    sign,
    size,
    widened,
)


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
