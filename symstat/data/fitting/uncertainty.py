"""Standard errors and confidence intervals."""

import math

import numpy as np
from scipy.special import ndtri

from symstat.data.fitting.model import Values, function
from symstat.data.fitting.newton import Peak, solved, stretch
from symstat.data.fitting.objective import information
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.profile import Profile
from symstat.data.tables.cells import Floats
from symstat.distributions import functions_of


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
    lower = information(at, count, free)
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


def interval(
    problem: Problem, peak: Peak, index: int, level: float, covariance: Floats
) -> tuple[float, float]:
    kind, tail = kind_of_interval(problem, index), (1 - level) / 2
    if kind == "profile":
        problem.spent = 0.0
        return Profile(problem, peak, index, covariance).interval(level, _normal_point(tail))
    if kind == "exact":
        ends = _by_pivot(problem, peak.theta, index, tail)
    else:
        margin = _normal_point(tail) * math.sqrt(covariance[index, index])
        ends = [peak.theta[index] - margin, peak.theta[index] + margin]
    lo, hi = problem.box[index]
    return float(max(min(ends), lo)), float(min(max(ends), hi))


def _normal_point(tail: float) -> float:
    return -float(ndtri(tail))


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
        else _normal_point(tail)
    )
    return [theta[index] + way * point * math.sqrt(formula(theta) / left) for way in (-1, 1)]
