"""The leading term of an expression, as a variable w grows without bound."""

from dataclasses import dataclass
from enum import IntEnum

from sympy import Expr, S


class Wave(IntEnum):
    NONE = 0
    SWINGS = 1
    """It is this large, with both signs, for ever."""
    BOUNDED = 2
    """It is at most this large."""


@dataclass(frozen=True)
class Lead:
    """coefficient * w^power * log(w)^logs * exp(rate), as w grows. A nonzero rate outgrows log(w)."""

    coefficient: Expr = S.One
    power: Expr = S.Zero
    logs: Expr = S.Zero
    rate: Expr = S.Zero
    wave: Wave = Wave.NONE
