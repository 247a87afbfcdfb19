"""The chances that a statistic is and is not rejected. The noncentral laws come from their definitions."""

import math
from typing import Any, NamedTuple

import numpy as np

from symstat.core.errors import NoClosedForm
from symstat.data.testing.laws import Law

RAREST = 1e-300
LOWEST_SHARE = 1e-100
"""Smaller values of a chi-squared variable add nothing to any power that alpha allows."""
GRIDS = 2 ** np.arange(7, 22)
AGREEMENT = 1e-10
MOST_NONCENTRAL = 1e9
REACH = 40
"""In standard deviations: further out, a Poisson probability underflows."""


class Chances(NamedTuple):
    """Each is worked out by itself, so that both are right when small."""

    power: Any
    miss: Any


def chances(law: Law, low: Any, high: Any) -> Chances:
    """Of a value at most `low` or above `high`, and of one between them."""
    below, above = law.cdf(low), law.sf(high)
    return Chances(below + above, np.where(below < above, law.cdf(high) - below, law.sf(low) - above))


def studentised(shift: float, region: tuple[float, float], freedom: float, timeout: float | None) -> Chances:
    """For (Z + shift)/sqrt(V/freedom): the mean over V, by the trapezoidal rule in its logarithm."""
    normal, squares = (
        Law("Normal", {"mean": shift, "sd": 1.0}, timeout),
        Law("ChiSquared", {"df": freedom}, timeout),
    )
    ends = np.log(np.array([squares.ppf(LOWEST_SHARE), squares.isf(RAREST)]) / freedom)
    earlier = np.full(2, np.nan)
    for points in GRIDS:
        ratio = np.exp(np.linspace(ends[0], ends[1], points))
        weights, spread = squares.pdf(freedom * ratio) * ratio, np.sqrt(ratio)
        found = np.array(chances(normal, region[0] * spread, region[1] * spread)) @ weights / weights.sum()
        if np.allclose(found, earlier, AGREEMENT, RAREST):
            return Chances(*found)
        earlier = found
    raise NoClosedForm(
        "the noncentral t law could not be integrated for so large an effect and so small an alpha"
    )


def mixed(central: Law, critical: float, noncentrality: float) -> Chances:
    """A noncentral chi-squared variable is a central one with 2J more degrees of freedom, for a Poisson J."""
    if noncentrality > MOST_NONCENTRAL:
        raise NoClosedForm(f"a noncentrality above {MOST_NONCENTRAL:g} is too large to sum over")
    mean = max(noncentrality / 2, RAREST)
    reach = REACH * (math.sqrt(mean) + 5)
    extra = np.arange(math.floor(max(mean - reach, 0)), mean + reach)
    weights = np.exp(Law("Poisson", {"lam": mean}, central.timeout).logpmf(extra))
    word, freedom = next(iter(central.parameters.items()))
    terms = central.but(**{word: freedom + 2 * extra})
    if len(central.parameters) > 1:  # a ratio of mean squares divides its numerator by the freedom
        critical = critical * freedom / (freedom + 2 * extra)
    return Chances(weights @ terms.sf(critical), weights @ terms.cdf(critical))
