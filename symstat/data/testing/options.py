"""Checks of the numbers and keywords that a test or a plan is given."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.tables import read_column
from symstat.data.tables.cells import Floats
from symstat.data.testing.laws import Law

ALTERNATIVES = ("two-sided", "less", "greater")
LARGEST = 1e70
"""The fourth powers of numbers up to this, and down to its reciprocal, fit a float."""
MOST_COUNTED = 10**15
ROUNDING = 1e-6


def _is_real(value: Any) -> bool:
    return isinstance(value, float | int | Real | Decimal) and not isinstance(value, bool) and value == value


def number(name: str, value: Any, lo: float = -math.inf, hi: float = math.inf) -> float:
    """Strictly between the limits."""
    if value is None:
        raise DataError(f"give a value for {name}")
    if not _is_real(value):
        raise DataError(f"{name} must be a number, not {value!r}")
    if not abs(value if isinstance(value, int) else float(value)) < LARGEST:
        raise DataError(f"{name} must be smaller in size than {LARGEST:g}")
    if not lo < value < hi:
        allowed = f"above {lo:g}" if hi == math.inf else f"between {lo:g} and {hi:g}"
        raise DataError(f"{name} must be {allowed}, not {value}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if (found := number(name, value, 0)) < 1 / LARGEST:
        raise DataError(f"{name} must be at least {1 / LARGEST:g}; use other units")
    return found


def count(name: str, value: Any, least: int) -> int:
    if not (found := number(name, value)).is_integer() or not least <= found <= MOST_COUNTED:
        raise DataError(f"{name} must be a whole number from {least} to {MOST_COUNTED:g}, not {value}")
    return int(found)


def numbers(name: str, values: Any) -> Floats:
    if values is None or np.isscalar(values):
        raise DataError(f"{name} must be a list of numbers")
    try:
        column = read_column(values)
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    if column.dropped:
        raise DataError(f"{name} has a missing value")
    return column.values


def shares(name: str, values: Floats) -> Floats:
    """Probabilities that add up to 1."""
    if values.min() < 0 or abs(values.sum() - 1) > ROUNDING:
        raise DataError(f"{name} must not be negative, and must add up to 1; the sum is {values.sum():.9g}")
    return values / values.sum()


def allow(kind: str, options: Mapping[str, Any], allowed: Collection[str]) -> None:
    for word in options:
        if word not in allowed:
            raise DataError(f"{word} does not apply to the {kind} test, which takes {', '.join(allowed)}")


@dataclass(frozen=True)
class Setup:
    """What every test has, whatever its data."""

    kind: str
    alternative: str
    alpha: float
    timeout: float | None

    @classmethod
    def of(cls, kind: Any, kinds: Collection[str], alternative: Any, alpha: Any, timeout: Any) -> "Setup":
        if not isinstance(kind, str) or kind.lower() not in kinds:
            named = repr(kind) if isinstance(kind, str) else "the first argument"
            raise DataError(f"{named} is not a kind of test: use one of {', '.join(kinds)}")
        if not isinstance(alternative, str) or alternative not in ALTERNATIVES:
            raise DataError(f"alternative must be one of {', '.join(ALTERNATIVES)}; not {alternative!r}")
        limit = None if timeout is None else number("timeout", timeout, 0)
        return cls(kind.lower(), alternative, positive("alpha", number("alpha", alpha, 0, 1)), limit)

    @property
    def tails(self) -> tuple[float, float]:
        """The share of alpha in the lower tail and in the upper."""
        if self.alternative == "two-sided":
            return self.alpha / 2, self.alpha / 2
        return (self.alpha, 0.0) if self.alternative == "less" else (0.0, self.alpha)

    def region(self, law: Law) -> tuple[float, float]:
        """A continuous statistic is rejected at or below the first, and at or above the second."""
        low, high = self.tails
        return law.ppf(low) if low else -math.inf, law.isf(high) if high else math.inf

    def pvalue(self, law: Law, statistic: float) -> float:
        if self.alternative == "two-sided":
            return min(1.0, 2 * min(law.cdf(statistic), law.sf(statistic)))
        return law.cdf(statistic) if self.alternative == "less" else law.sf(statistic)

    def need_no_side(self) -> None:
        if self.alternative != "two-sided":
            raise DataError(
                f"the {self.kind} test looks for a departure in any direction; leave alternative out"
            )
