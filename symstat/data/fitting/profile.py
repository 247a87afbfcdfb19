"""Intervals from the profile likelihood: the greatest likelihood at each value of one parameter."""

import math

import numpy as np

from symstat.core.errors import DataError, NoClosedForm
from symstat.data.fitting.correction import Correction
from symstat.data.fitting.model import Values
from symstat.data.fitting.newton import Peak, moved, stretch
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.search import LARGE, greatest
from symstat.data.searching import first
from symstat.data.tables.cells import Floats

MOST_DOUBLINGS = 24
FARTHEST = 18.0
"""An interval that is still open at this many e-foldings from the estimate reaches the bound."""


class Profile:
    def __init__(self, problem: Problem, peak: Peak, index: int, covariance: Floats) -> None:
        plan, self.estimate, self.bounds = problem.model.plan, peak.theta[index], problem.box[index]
        self.problem, self.peak, self.index, self.covariance = problem, peak, index, covariance
        self.error = math.sqrt(covariance[index, index])
        fixed = set(plan.formulas.indices if problem.tails is None else ()) & {*plan.edges, *plan.corners}
        if plan.jumps and index in plan.corners:
            raise NoClosedForm(
                f"{plan.unknown[index]} places a jump of the density, for which there is no interval"
            )
        if index in fixed & plan.edges and not any(math.isclose(self.estimate, end) for end in self.bounds):
            raise NoClosedForm("for an interval, give each end of the support a parameter of its own")
        self.free = [i for i in range(problem.model.count) if i != index and i not in fixed]
        self.ends_support = index in plan.edges and (index in fixed or index in peak.edges)
        self.top = problem.terrain.objective(peak.theta, ())[0]
        self.roots, self.best = {self.estimate: 0.0}, {self.estimate: peak.theta}

    def interval(self, level: float, normal_point: float) -> tuple[float, float]:
        problem, plan, root = self.problem, self.problem.model.plan, normal_point
        if self.ends_support:
            # The gap to the nearest observation is exponential, and so is the fall in the log-likelihood.
            root = math.sqrt(
                -2 * math.log1p(-level) * problem.size / (problem.size - problem.model.count + 1)
            )
        roots = [-root, root]
        ends = [*map(self._reaching, roots)]
        regular = not (plan.edges or plan.mixture) and np.isfinite(self.covariance).all()
        if regular and problem.size <= LARGE:
            correction = Correction(problem, self.peak.theta, self.covariance)
            for k, (end, root) in enumerate(zip(ends, roots, strict=True)):
                if end in self.best:
                    ends[k] = self._reaching(root - correction(self.best[end], self.index, root))
        return min(ends), max(ends)

    def _root(self, value: float) -> float:
        """Of twice the fall from the peak. It is nearly a straight line on each side."""
        if value not in self.roots:
            found = greatest(self.problem, guess := self._guess(value), self.free, guess)
            fall = min(max(self.top - found.value, 0.0), 1e6)
            if found.converged:
                self.best[value] = found.theta
            elif self.problem.model.plan.mixture and found.value > self.top:  # a spike says nothing
                fall = 1e6
            self.roots[value] = math.sqrt(2 * fall)
        return self.roots[value]

    def _guess(self, value: float) -> Values:
        nearest = min(self.best, key=lambda known: abs(known - value))
        guess = self.best[nearest].copy()
        if self.problem.size > LARGE:  # the ridge is then straight, and each step along it is dear
            slopes = np.nan_to_num(self.covariance[self.index] / self.error**2).tolist()
            for i in self.free:
                guess[i] += slopes[i] * (value - nearest)
        guess[self.index] = value
        return guess

    def _reaching(self, signed_root: float) -> float:
        """Where the root is so large, below the estimate if it is negative; or else the bound."""
        from scipy.optimize import brentq  # slow to import

        way, root = 1 if signed_root > 0 else -1, abs(signed_root)
        inner, bound = self.estimate, self.bounds[way > 0]
        for outer in self._outwards(way, root) if inner != bound else ():
            if outer != inner and self._root(outer) > root:
                break
            inner = outer
        else:
            return bound
        if self.index in self.problem.model.plan.integers:
            counts = range(int(inner), int(outer) + way, way)
            return float(first(lambda k: self._root(float(k)) > root, counts, outer) - way)
        tolerance = max(1e-10, 1e-12 * self.problem.size) * abs(outer - inner)  # rounding grows with the size
        try:
            return brentq(lambda value: self._root(value) - root, inner, outer, xtol=tolerance, rtol=1e-15)
        except ValueError:
            raise DataError("the profile likelihood is too irregular to give an interval") from None

    def _outwards(self, way: int, root: float) -> Values:
        """Ever longer strides from the estimate, within the bounds."""
        (lo, hi), problem, estimate = self.bounds, self.problem, self.estimate
        if self.index in problem.model.plan.integers:
            return [
                float(np.clip(estimate + way * 2**k, np.ceil(lo), np.floor(hi)))
                for k in range(MOST_DOUBLINGS)
            ]
        rough = ((problem.greatest - problem.least) or abs(estimate) or 1.0) / problem.size
        stride = 1.05 * root * self.error if self.error > 0 else rough
        if not self.error > 0:  # the estimate may rest on the bound behind it
            lo, hi = (-math.inf, hi) if way > 0 else (lo, math.inf)
        if math.isinf(lo) and math.isinf(hi):
            return [estimate + way * stride * 2**k for k in range(2 * MOST_DOUBLINGS)]
        step = min(stride / stretch(estimate, lo, hi)[0], 0.5)
        steps = [length for k in range(2 * MOST_DOUBLINGS) if (length := step * 2**k) < FARTHEST]
        return [moved(estimate, way * length, lo, hi) for length in (*steps, FARTHEST)]
