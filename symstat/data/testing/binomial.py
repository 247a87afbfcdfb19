"""The exact p-value and rejection region of a number of successes."""

import math
from functools import partial

from symstat.data.searching import first
from symstat.data.testing.laws import Law
from symstat.data.testing.options import Setup

TIE = 1e-7
"""Two outcomes whose probabilities differ by less than this share are equally likely."""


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
    low, high = sorted((k, first(lambda j: law.logpmf(j) <= level, opposite, 2 * mode - k)))
    return 1.0 if mode in (low, high) else min(1.0, law.cdf(low) + law.sf(high - 1))


def region(law: Law, setup: Setup) -> tuple[float, float]:
    """The counts at or below the first, and at or above the second, have p-values within alpha."""
    chance, n = partial(pvalue, law, alternative=setup.alternative), int(law.parameters["n"])

    def end(guess: float, outwards: int) -> float:
        if math.isinf(guess):
            return guess
        counts = _tail(law, outwards) if setup.alternative == "two-sided" else range(n + 1)[::outwards]
        k = first(lambda k: chance(k) <= setup.alpha, counts, guess)
        return k if k in counts else outwards * math.inf

    low, high = map(end, setup.region(law), (-1, 1))
    return low, high
