"""The law of the greatest gap between a continuous distribution function and that of its sample.

The three formulas here are quoted: of Birnbaum and Tingey, of Durbin, and of Pelz and Good.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from symstat.data.testing.laws import Law

LARGEST_EXACT = 10_000
"""Beyond this size Durbin's matrix is slow, and the expansion is within 1e-9 of it."""
FAR = 2.0
"""Past this multiple of 1/sqrt(n), both bounds are crossed with less than 4e-11 of the chance of either."""
THETA_TERMS = 12


@dataclass(frozen=True)
class Kolmogorov:
    n: int
    two_sided: bool
    timeout: float | None

    def sf(self, x: Any) -> Any:
        return np.array([*map(self._tail, x)]) if isinstance(x, np.ndarray) else self._tail(x)

    def isf(self, chance: float) -> float:
        from scipy.optimize import brentq  # slow to import

        beyond = min(math.sqrt(math.log(2 / chance) / (2 * self.n)) + 1 / self.n, 1)  # by Massart's bound
        return brentq(lambda d: self._tail(d) - chance, 0, beyond, xtol=1e-14)

    def _tail(self, d: float) -> float:
        n = self.n
        if d >= 1 or d <= self.two_sided / (2 * n):
            return float(d < 1)
        if not self.two_sided or d >= 0.5 or d * math.sqrt(n) > FAR:
            return min((1 + self.two_sided) * self._one_sided(d), 1.0)
        if n > LARGEST_EXACT:
            return min(1 - _by_expansion(n, d), 1.0)
        return 1 - _by_matrix(n, d) / math.exp(Law("Poisson", {"lam": n}, self.timeout).logpmf(n))

    def _one_sided(self, d: float) -> float:
        """A sum over the last observation at which the gap is d."""
        n = self.n
        # For large n*d the terms are a smooth bump, which evenly spaced ones sum as well as all do.
        stride = max(int(min((n * d) ** 2 / 1000, math.sqrt(n) / 10)), 1) if d < 0.1 else 1
        j = np.arange(0, n * (1 - d), stride)
        j = j[d + j / n < 1]
        level = d + j / n
        if n > LARGEST_EXACT:
            logs = Law("Binomial", {"n": n, "p": level}, self.timeout).logpmf(j)
        else:  # far quicker, and at these sizes it keeps ten digits
            ways = -special.betaln(j + 1, n - j + 1) - math.log(n + 1)
            logs = ways + j * np.log(level) + (n - j) * np.log1p(-level)
        return float(stride * (d / level) @ np.exp(logs))

    def __str__(self) -> str:
        return f"{'Kolmogorov' if self.two_sided else 'Smirnov'}(n={self.n})"


def _by_matrix(n: int, d: float) -> float:
    """The chance that a Poisson process of rate n stays in the band, and ends with n points."""
    k = math.ceil(n * d)
    size, short = 2 * k - 1, k - n * d
    masses = special.rgamma(np.arange(size + 2.0)) / math.e  # at j + 1, that of j points in a step
    masses[masses < 1e-30] = 0  # products of these would be subnormal, and slow
    step = masses.take(np.arange(2, size + 2)[:, None] - np.arange(size), mode="clip")
    lost = short ** np.arange(1, size + 1) * masses[2:]
    step[:, 0] -= lost
    step[-1] -= lost[::-1]
    step[-1, 0] += max(2 * short - 1, 0) ** size * masses[-1]
    state, left = np.eye(1, size, k - 1)[0], n // 2
    last = step if n % 2 else None
    while left > size // 4 + 1:  # squaring pays only while many steps are left
        state = step.dot(state) if left % 2 else state
        step, left = step.dot(step), left // 2
    for _ in range(left):
        state = step.dot(state)
    # The second half of the way is the first, reversed and upside down.
    return float(state[::-1] @ (state if last is None else last @ state))


def _by_expansion(n: int, d: float) -> float:
    """In powers of 1/sqrt(n), to the third."""
    z = d * math.sqrt(n)
    w = z * z
    a, b = ((math.pi * (np.arange(THETA_TERMS) + start)) ** 2 for start in (0.5, 1))
    halves, wholes = np.exp(-a / (2 * w)), np.exp(-b / (2 * w))
    second = 6 * w**3 + 2 * w**2 + a * (2 * w**2 - 5 * w) + a**2 * (1 - 2 * w)
    third = (
        a**3 * (5 - 30 * w)
        + a**2 * (212 * w**2 - 60 * w)
        + a * (135 * w**2 - 96 * w**3)
        - 30 * w**3
        - 90 * w**4
    )
    terms = (
        halves.sum() / z,
        halves @ (a - w) / (6 * w**2),
        halves @ second / (72 * z**7) - wholes @ b / (36 * z**3),
        halves @ third / (6480 * w**5) + wholes @ (3 * b * w - b**2) / (216 * w**3),
    )
    return math.sqrt(2 * math.pi) * float(sum(term / n ** (i / 2) for i, term in enumerate(terms)))
