"""Refuses a number that would be too long to work out."""

import math

from sympy import Expr

from symstat.core.special import HeldPower
from symstat.notation.limits import MOST_DIGITS_IMPLIED
from symstat.notation.syntax import Node


def digits_of(number: Expr) -> float:
    """About how many digits a number takes to write."""
    if number.is_Rational:
        return math.log10(max(abs(number.p), number.q))
    if isinstance(number, HeldPower):
        return digits_of(number.args[0]) * abs(float(number.args[1]))
    return 1.0 + sum(map(digits_of, number.args))


def check_size(node: Node, digits: float, exponent: Expr) -> None:
    if not digits or (not exponent.is_finite and not exponent.has(HeldPower)):
        return
    if digits * abs(exponent.evalf(5)) > MOST_DIGITS_IMPLIED:
        raise node.error(f"this number would have more than {MOST_DIGITS_IMPLIED:,} digits")
