"""The exact p-value and rejection region of a number of successes."""

import math
from bisect import bisect_left
from collections.abc import Callable

from symstat.data.testing.laws import Law
from symstat.data.testing.options import Setup

TIE = 1e-7
"""Two outcomes whose probabilities differ by less than this share are equally likely."""


def _mode(law: Law) -> int:
    return math.floor((law.parameters["n"] + 1) * law.parameters["p"])


def pvalue(law: Law, k: int, alternative: str) -> float:
    """If it is two-sided, the probability of all the outcomes that are no more likely than k."""
    if alternative != "two-sided":
        return law.cdf(k) if alternative == "less" else law.sf(k - 1)
    n, mode, level = int(law.parameters["n"]), _mode(law), law.logpmf(k) + TIE
    if law.logpmf(mode) <= level:
        return 1.0
    if k < mode:
        low, high = k, bisect_left(range(n + 1), True, mode, key=lambda j: law.logpmf(j) <= level)
    else:
        low, high = bisect_left(range(mode), True, key=lambda j: law.logpmf(j) > level) - 1, k
    return min(1.0, law.cdf(low) + law.sf(high - 1))


def _innermost(rejected: Callable[[int], bool], k: int, outwards: int, n: int) -> float:
    """The end of one tail of the region, by a walk from a guess near it."""
    while 0 <= k <= n and not rejected(k):
        k += outwards
    while 0 <= k - outwards <= n and rejected(k - outwards):
        k -= outwards
    return k if 0 <= k <= n else outwards * math.inf


def region(law: Law, setup: Setup) -> tuple[float, float]:
    """The counts at or below the first, and at or above the second, have p-values within alpha."""

    def rejected(k: int) -> bool:
        return pvalue(law, k, setup.alternative) <= setup.alpha

    n = int(law.parameters["n"])
    low, high = (
        _innermost(rejected, int(guess), outwards, n) if math.isfinite(guess) else guess
        for guess, outwards in zip(setup.region(law), (-1, 1), strict=True)
    )
    return low, high
