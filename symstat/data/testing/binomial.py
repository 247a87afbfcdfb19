"""The exact p-value and rejection region of a number of successes."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from symstat.data.testing.laws import Law
from symstat.data.testing.options import Setup

TIE = 1e-7
"""Two outcomes whose probabilities differ by less than this share are equally likely."""


def _first(holds: Callable[[int], bool], counts: range, guess: float) -> int:
    """The first count at which something holds that goes on holding, or the one past their end.

    It looks ever further from the guess, so a good guess needs few tries.
    """
    start = min(max((int(guess) - counts.start) * counts.step, 0), len(counts))
    low, high = start, start
    while low > 0 and holds(counts[low - 1]):
        low, high = max(2 * low - start - 1, 0), low - 1
    while start <= high < len(counts) and not holds(counts[high]):
        low, high = high + 1, min(2 * high - start + 1, len(counts))
    return counts.start + counts.step * bisect_left(counts, True, low, high, key=holds)


def _tail(law: Law, outwards: int) -> range:
    """The counts from the mode to one end."""
    n = int(law.parameters["n"])
    return range(min(math.floor((n + 1) * law.parameters["p"]), n), n + 1 if outwards > 0 else -1, outwards)


def pvalue(law: Law, k: int, alternative: str) -> float:
    """If it is two-sided, the probability of all the outcomes that are no more likely than k."""
    if alternative != "two-sided":
        return law.cdf(k) if alternative == "less" else law.sf(k - 1)
    mode, level = _tail(law, 1).start, law.logpmf(k) + TIE
    opposite = _tail(law, 1 if k < mode else -1)
    low, high = sorted((k, _first(lambda j: law.logpmf(j) <= level, opposite, 2 * mode - k)))
    return 1.0 if mode in (low, high) else min(1.0, law.cdf(low) + law.sf(high - 1))


def region(law: Law, setup: Setup) -> tuple[float, float]:
    """The counts at or below the first, and at or above the second, have p-values within alpha."""
    chance, n = partial(pvalue, law, alternative=setup.alternative), int(law.parameters["n"])

    def end(guess: float, outwards: int) -> float:
        if math.isinf(guess):
            return guess
        counts = _tail(law, outwards) if setup.alternative == "two-sided" else range(n + 1)[::outwards]
        k = _first(lambda k: chance(k) <= setup.alpha, counts, guess)
        return k if k in counts else outwards * math.inf

    low, high = map(end, setup.region(law), (-1, 1))
    return low, high
