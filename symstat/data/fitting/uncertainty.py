"""Standard errors and confidence intervals."""

import math

import numpy as np

from symstat.core.errors import DataError, NoClosedForm
from symstat.data.fitting.model import Values, function
from symstat.data.fitting.newton import Peak, moved, solved, stretch
from symstat.data.fitting.objective import place
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.search import greatest
from symstat.data.tables.cells import Floats
from symstat.distributions import functions_of

MOST_DOUBLINGS = 24
FARTHEST = 18.0
"""An interval that is still open at this many e-foldings from the estimate reaches the bound."""


def irregular(problem: Problem, peak: Peak) -> set[int]:
    """The parameters in which the likelihood has no rounded top."""
    plan = problem.model.plan
    if problem.model.method == "mom":
        return set()
    resting = (i for i in plan.formulas.indices if peak.theta[i] in problem.box[i] or i in plan.edges)
    return {
        *peak.edges,
        *plan.integers,
        *(plan.corners if plan.jumps else ()),
        *(resting if problem.tails is None else ()),
    }


def covariance(problem: Problem, peak: Peak, at: Values) -> Floats:
    """The inverse of the observed information, or the delta method's; NaN where it has no meaning."""
    count = problem.model.count
    if problem.model.method == "mom":
        return _by_the_delta_method(problem, peak.theta)
    skipped = irregular(problem, peak)
    free, found = [i for i in range(count) if i not in skipped], np.full((count, count), np.nan)
    lower = [[-at[place(count, i, j)] for j in free if j <= i] for i in free]
    for i in free:
        for j, entry in zip(free, solved(lower, [float(i == j) for j in free]) or (), strict=False):
            found[i, j] = entry
    return found


def _by_the_delta_method(problem: Problem, theta: Values) -> Floats:
    matching, count = problem.model.matching, problem.model.count
    moments, point = function(matching.moments), np.array(theta)
    steps = [
        1e-5 * min(stretch(v, *ends)[0], abs(v)) or 1e-9 for v, ends in zip(theta, problem.box, strict=False)
    ]
    shifts = np.eye(count, len(theta)) * np.array(steps)[:, None]
    slopes = np.array([np.subtract(moments(point + h), moments(point - h)) / (2 * h.sum()) for h in shifts]).T
    try:
        influence = np.linalg.solve(slopes, np.array(function(matching.powers)(problem.x)))
    except np.linalg.LinAlgError:
        return np.full((count, count), np.nan)
    return np.atleast_2d(np.cov(influence, bias=True)) / problem.size


def kind_of_interval(problem: Problem, index: int) -> str:
    if problem.model.method == "mom":
        return "delta method"
    return "exact" if index in problem.model.plan.pivots and problem.tails is None else "profile"


def interval(problem: Problem, peak: Peak, index: int, level: float, error: float) -> tuple[float, float]:
    kind, tail = kind_of_interval(problem, index), (1 - level) / 2
    if kind == "profile":
        problem.spent = 0.0
        profile = _Profile(problem, peak, index, level, error)
        return profile.end(-1), profile.end(1)
    if kind == "exact":
        ends = _by_pivot(problem, peak.theta, index, tail)
    else:
        ends = [
            peak.theta[index] + way * _normal_point(tail, problem.model.timeout) * error for way in (-1, 1)
        ]
    lo, hi = problem.box[index]
    return float(max(min(ends), lo)), float(min(max(ends), hi))


def _normal_point(tail: float, timeout: float | None) -> float:
    return float(functions_of("Z ~ N(0, 1)", None, timeout).isf(tail))


def _by_pivot(problem: Problem, theta: Values, index: int, tail: float) -> Values:
    pivot, size, timeout = problem.model.plan.pivots[index], problem.size, problem.model.timeout
    left, formula = size - pivot.lost, function(pivot.function)
    if pivot.law == "gamma":
        law = functions_of("G ~ Gamma(shape=a, scale=1)", None, timeout)
        points = (quantile(tail, a=pivot.shape * left) for quantile in (law.ppf, law.isf))
        return [formula(theta, point / (pivot.shape * size)) for point in points]
    point = (
        functions_of("T ~ StudentT(df)", None, timeout).isf(tail, df=left)
        if pivot.lost
        else _normal_point(tail, timeout)
    )
    return [theta[index] + way * point * math.sqrt(formula(theta) / left) for way in (-1, 1)]


class _Profile:
    """The values of one parameter at which the greatest log-likelihood is within a cut-off of the peak."""

    def __init__(self, problem: Problem, peak: Peak, index: int, level: float, error: float) -> None:
        plan, size = problem.model.plan, problem.size
        self.problem, self.peak, self.index, self.error = problem, peak, index, error
        fixed = set(plan.formulas.indices if problem.tails is None else ()) & {*plan.edges, *plan.corners}
        lo, hi = problem.box[index]
        if plan.jumps and index in plan.corners:
            raise NoClosedForm(
                f"{plan.unknown[index]} places a jump of the density, for which there is no interval"
            )
        if index in fixed & plan.edges and not any(math.isclose(peak.theta[index], end) for end in (lo, hi)):
            raise NoClosedForm("for an interval, give each end of the support a parameter of its own")
        self.free = [i for i in range(problem.model.count) if i != index and i not in fixed]
        if index in plan.edges and (index in fixed or index in peak.edges):
            # The gap to the nearest observation is exponential, and so is the fall in the log-likelihood.
            drop = -math.log1p(-level) * size / (size - problem.model.count + 1)
        else:
            drop = _normal_point((1 - level) / 2, problem.model.timeout) ** 2 / 2
        self.top = problem.terrain.objective(peak.theta, ())[0]
        self.cut, self.known = self.top - drop, {peak.theta[index]: peak.theta}

    def height(self, value: float) -> float:
        """Above the cut-off."""
        guess = self.known[min(self.known, key=lambda known: abs(known - value))]
        guess = [*guess[: self.index], value, *guess[self.index + 1 :]]
        found = greatest(self.problem, guess, self.free, guess)
        if found.converged:
            self.known[value] = found.theta
        elif self.problem.model.plan.mixture and found.value > self.top:  # a spike says nothing
            return -1.0
        return max(found.value - self.cut, -1e6)

    def end(self, way: int) -> float:
        from scipy.optimize import brentq  # slow to import

        bounds, whole = self.problem.box[self.index], self.index in self.problem.model.plan.integers
        inner = estimate = self.peak.theta[self.index]
        bound = bounds[way > 0]
        for outer in self._outwards(estimate, way) if estimate != bound else ():
            if outer != inner and self.height(outer) < 0:
                break
            inner = outer
        else:
            return bound
        while whole and abs(outer - inner) > 1:
            middle = (inner + outer) // 2
            inner, outer = (inner, middle) if self.height(middle) < 0 else (middle, outer)
        if whole:
            return inner
        try:
            return brentq(self.height, inner, outer, xtol=1e-10 * abs(outer - inner), rtol=1e-15)
        except ValueError:
            raise DataError("the profile likelihood is too irregular to give an interval") from None

    def _outwards(self, estimate: float, way: int) -> Values:
        """Ever longer strides from the estimate, within the bounds."""
        (lo, hi), problem = self.problem.box[self.index], self.problem
        if self.index in problem.model.plan.integers:
            return [
                float(np.clip(estimate + way * 2**k, np.ceil(lo), np.floor(hi)))
                for k in range(MOST_DOUBLINGS)
            ]
        rough = ((problem.greatest - problem.least) or abs(estimate) or 1.0) / problem.size
        first = 1.5 * self.error if self.error > 0 else rough
        if not self.error > 0:  # the estimate may rest on the bound behind it
            lo, hi = (-math.inf, hi) if way > 0 else (lo, math.inf)
        if math.isinf(lo) and math.isinf(hi):
            return [estimate + way * first * 2**k for k in range(2 * MOST_DOUBLINGS)]
        step = min(first / stretch(estimate, lo, hi)[0], 0.5)
        steps = [length for k in range(2 * MOST_DOUBLINGS) if (length := step * 2**k) < FARTHEST]
        return [moved(estimate, way * length, lo, hi) for length in (*steps, FARTHEST)]
