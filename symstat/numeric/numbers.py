"""The values that evaluation gives: exact fractions, real and complex balls, and the three non-numbers."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

Value = Any
Function = Callable[[Value], Value]

WORKING_BITS = 128
WANTED_BITS = 64
MOST_BITS = 8192


class Unevaluable(Exception):
    """No value can be vouched for."""


class Infinite:
    """+oo, -oo, or with sign 0 a quantity that does not exist. Unlike a ball's NaN, this is an answer."""

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __add__(self, other: Value) -> "Infinite":
        return NAN if isinstance(other, Infinite) and other is not self else self

    def __mul__(self, other: Value) -> "Infinite":
        return infinity(self.sign * sign(other))

    def __neg__(self) -> "Infinite":
        return infinity(-self.sign)

    def __sub__(self, other: Value) -> "Infinite":
        return self + -other

    def __rsub__(self, other: Value) -> "Infinite":
        return -self + other

    def __abs__(self) -> "Infinite":
        return infinity(abs(self.sign))

    def __float__(self) -> float:
        return self.sign * float("inf")

    def __repr__(self) -> str:
        return ("nan", "oo", "-oo")[self.sign]

    __radd__, __rmul__ = __add__, __mul__


NAN, INF, NEG_INF = Infinite(0), Infinite(1), Infinite(-1)
ZERO = fmpq(0)


def infinity(sign: int) -> Infinite:
    return (NAN, INF, NEG_INF)[sign]


def ball(value: Value) -> Value:
    if isinstance(value, Infinite):
        raise Unevaluable("a function of an infinite value")
    return value if isinstance(value, arb | acb) else arb(value)


def real(value: Value) -> Value:
    """The real part of a value that should have no other."""
    if isinstance(value, acb):
        if not value.imag.contains(0):
            raise Unevaluable("a complex value where a real one is needed")
        return value.real
    return value


def sign(value: Value) -> int:
    """A ball around 0 counts as 0."""
    if isinstance(value, Infinite):
        return value.sign
    value = real(value)
    if isinstance(value, arb) and not value.is_finite():
        raise Unevaluable("an undefined value")
    if value > 0:
        return 1
    return -1 if value < 0 else 0


def size(value: Value) -> arb:
    return abs(ball(value).mid()).mid()


def widened(value: Value, error: arb) -> Value:
    margin = arb(0, error.abs_upper())
    return value + (acb(margin, margin) if isinstance(value, acb) else margin)


def accurately(compute: Callable[[], Value], bits: int = WORKING_BITS, negligible: Value = 0) -> Value:
    """Raise the precision until the ball is narrow, or narrows no more."""
    previous = None
    while bits <= MOST_BITS:
        with ctx.workprec(bits):
            value = compute()
        if not isinstance(value, arb | acb):
            return value
        if value.is_finite():
            radius = value.rad()
            stalled = previous is not None and radius * 1024 > previous
            if stalled or radius <= negligible or value.rel_accuracy_bits() >= WANTED_BITS:
                return value
            previous = radius
        bits *= 4
    if previous is None:
        raise Unevaluable("an undefined value")
    return value
