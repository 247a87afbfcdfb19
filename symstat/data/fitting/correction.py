"""What a small sample adds to the signed root r of the likelihood ratio, so that it is nearer to normal.

Barndorff-Nielsen's r* is r + log(u/r)/r. The derivatives in u along the sample space are taken from the
covariances of the observations' own scores, as Severini takes them; in an exponential family that is exact.
"""

import math

import numpy as np

from symstat.data.fitting.model import Values
from symstat.data.fitting.objective import information
from symstat.data.fitting.problem import Problem
from symstat.data.tables.cells import Floats

STEP = 1e-4
"""In standard errors."""
LEAST_SPREAD = 1e-4
"""Of the scores, as a share of the information. With less, as among tied values, u is rounding noise."""
LARGEST = 2.0
"""Past this the expansion has broken down."""


class Correction:
    def __init__(self, problem: Problem, estimates: Values, covariance: Floats) -> None:
        """All is in units of the standard errors, so that no determinant overflows."""
        self.problem, self.errors = problem, np.sqrt(covariance.diagonal())
        self.correlation = covariance / self.errors / self.errors[:, None]
        self.logs, self.scores = problem.logs(estimates), self._scores(estimates)
        self.spread = self.scores @ self.scores.T

    def _scores(self, theta: Values) -> Floats:
        """A row for each parameter, and a column for each observation."""
        rows = []
        for i, error in enumerate(self.errors.tolist()):
            up, down = ([*theta[:i], theta[i] + way * STEP * error, *theta[i + 1 :]] for way in (1, -1))
            rows.append((self.problem.logs(up) - self.problem.logs(down)) * error / (up[i] - down[i]))
        return np.array(rows)

    def __call__(self, theta: Values, index: int, root: float) -> float:
        """`theta` is best for its parameter `index`, whose excess over the estimate has the root's sign."""
        count = len(self.errors)
        others = [i for i in range(count) if i != index]
        lower = information(self.problem.terrain.objective(theta, others), count, others)
        rest = np.array([[lower[max(i, j)][min(i, j)] for j in range(count - 1)] for i in range(count - 1)])
        rest = rest * self.errors[others] * self.errors[others, None]
        crossed = self.scores @ self._scores(theta).T
        crossed[:, index] = self.scores @ (self.problem.logs(theta) - self.logs)
        if not np.isfinite(crossed.sum() + rest.sum() + self.spread.sum()):
            return 0.0
        if np.linalg.eigvals(self.correlation @ self.spread).real.min() < LEAST_SPREAD:
            return 0.0
        det = np.linalg.det
        ratio = det(crossed) / det(self.spread) / np.sqrt(det(self.correlation) * det(rest)) / root
        return float(np.clip(math.log(ratio) / root, -LARGEST, LARGEST)) if 0 < ratio < math.inf else 0.0
