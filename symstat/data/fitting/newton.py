"""Newton's method with a line search, in coordinates that put each bound at infinity."""

import math
from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from symstat.data.fitting.model import Values
from symstat.data.fitting.objective import Box, Objective, place

# The gain that a step promises, for each observation:
CONVERGED = 1e-11
"""The step after this one would be lost in rounding."""
NOISY = 1e-7
"""Rounding may hide it."""
DRIFTING = 1e-10
LONGEST_STEP = 3.0
FARTHEST = 45.0
VAST, FLAT = 1e5, 1e4
"""A parameter so large, whose logarithm has such a variance for each observation, peaks only by rounding."""
SINGULAR, RIDGE = 1e-12, 1e-4
"""Shares of a curvature that the other parameters leave. Just beside a level ridge it is small but not 0."""
MOST_STEPS = 200
MOST_HALVINGS = 40
UNBOUNDED = (-math.inf, math.inf)


class Peak(NamedTuple):
    """Where a search ended."""

    theta: Values
    value: float
    converged: bool = False
    drift: tuple[int, float] | None = None
    """A parameter, and the bound towards which it was running."""
    edges: tuple[int, ...] = ()
    """The parameters that rest on a bound."""


class Terrain(NamedTuple):
    objective: Objective
    box: Box
    allows: Callable[[Values], bool]
    size: float


def moved(value: float, step: float, lo: float, hi: float) -> float:
    """A step is in the logarithm of the distance from a bound, or in the logit between two."""
    if lo == -math.inf:
        return value + step if hi == math.inf else hi - (hi - value) * math.exp(-step)
    above = (value - lo) * math.exp(step)
    return lo + above if hi == math.inf else lo + (hi - lo) * above / (above + hi - value)


def stretch(value: float, lo: float, hi: float) -> tuple[float, float]:
    """The slope of `moved` in its step, and the ratio of its curvature to that."""
    if lo == -math.inf:
        return (1.0, 0.0) if hi == math.inf else (hi - value, -1.0)
    if hi == math.inf:
        return value - lo, 1.0
    return (value - lo) * (hi - value) / (hi - lo), (lo + hi - 2 * value) / (hi - lo)


def summit(terrain: Terrain, start: Values, free: Sequence[int]) -> Peak:
    """A climb that runs to a bound which the model allows goes on along it."""
    peak = climb(terrain, start, free)
    if peak.drift and math.isfinite(bound := peak.drift[1]):
        i = peak.drift[0]
        along = summit(terrain, [*peak.theta[:i], bound, *peak.theta[i + 1 :]], [j for j in free if j != i])
        if abs(along.value - peak.value) < NOISY * terrain.size:
            return along._replace(edges=(*along.edges, i))
    return peak


def climb(terrain: Terrain, theta: Values, free: Sequence[int], most: int = MOST_STEPS) -> Peak:
    """It has converged only at a point where the Hessian is negative definite and the step is nil."""
    objective, box, allows, size = terrain.objective, terrain.box, terrain.allows, terrain.size
    if not allows(theta) or not math.isfinite((at := objective(theta, free))[0]):
        return Peak(theta, -math.inf)
    bounded = [k for k, i in enumerate(free) if box[i] != UNBOUNDED]
    travelled, calm = [0.0] * len(free), 0
    enough = 1 if size < 10**5 else 100  # a last step of 10^-9 is not worth a pass over so much data
    for _ in range(most):
        gradient, information = _local(at, theta, free, box)
        rounded = (step := solved(information, gradient, RIDGE)) is not None
        concave = rounded or (step := solved(information, gradient)) is not None
        if step is None and not (step := _uphill(information, gradient)):
            break
        gain, longest = sum(map(mul, gradient, step)), 0.0
        for k in bounded:
            longest = abs(step[k]) if abs(step[k]) > longest else longest
        calm = calm + 1 if concave and gain < NOISY * size and longest < 1e-3 else 0
        close = calm > 2 or (calm and gain < enough * CONVERGED * size and longest**2 < enough * 4e-10)
        if close and (rounded or calm > 5):
            for k in bounded:
                if theta[free[k]] > VAST and _variance(information, k) * size > FLAT:
                    return _drifting(theta, at[0], free, {k: 1.0}, box)
            last = _stepped(theta, free, step, 1.0, box)
            return Peak(last if allows(last) else theta, at[0] + gain / 2, True)
        if concave and gain < DRIFTING * size and longest > 0.3:
            return _drifting(theta, at[0], free, {k: step[k] for k in bounded}, box)
        share = LONGEST_STEP / longest if longest > LONGEST_STEP else 1.0
        for _ in range(MOST_HALVINGS if gain > 1e-15 * size or concave else 0):
            if allows(trial := _stepped(theta, free, step, share, box)):
                there = objective(trial, free)
                if math.isfinite(there[0]) and (calm or there[0] >= at[0] + 1e-4 * share * gain):
                    break
            share /= 2
        else:
            break
        theta, at, lost = trial, there, False
        for k in bounded:
            travelled[k] += share * step[k]
            lost |= abs(travelled[k]) > FARTHEST
        if lost:
            break
    return _drifting(theta, at[0], free, {k: travelled[k] for k in bounded if abs(travelled[k]) > 6}, box)


def _drifting(theta: Values, value: float, free: Sequence[int], moves: dict[int, float], box: Box) -> Peak:
    if not moves:
        return Peak(theta, value)
    k = max(moves, key=lambda k: abs(moves[k]))
    return Peak(theta, value, drift=(free[k], box[free[k]][moves[k] > 0]))


def _stepped(theta: Values, free: Sequence[int], step: Values, share: float, box: Box) -> Values:
    theta = theta.copy()
    for k, i in enumerate(free):
        lo, hi = box[i]
        theta[i] = moved(theta[i], share * step[k], lo, hi)
    return theta


def _local(at: Values, theta: Values, free: Sequence[int], box: Box) -> tuple[Values, list[Values]]:
    """The gradient and the lower triangle of minus the Hessian, in the coordinates of `moved`."""
    gradient, information, slopes = [], [], []
    for i in free:
        lo, hi = box[i]
        slope, bend = stretch(theta[i], lo, hi)
        slopes.append((i, slope))
        gradient.append(rise := at[1 + i] * slope)
        first, row = place(len(box), i, 0), []
        for j, other in slopes:  # a comprehension would take twice as long
            row.append(-at[first + j] * slope * other)
        row[-1] -= rise * bend
        information.append(row)
    return gradient, information


def solved(lower: list[Values], right: Values, least: float = SINGULAR) -> Values | None:
    """By an LDL factorisation, which at this size is far quicker than NumPy. None unless definite."""
    if len(right) == 2:  # the commonest size, at which the loops cost four times the arithmetic
        (a,), (b, c) = lower
        if not (0 < a < math.inf and math.inf > (pivot := c - b / a * b) > least * abs(c)):
            return None
        second = (right[1] - b / a * right[0]) / pivot
        return [(right[0] - b * second) / a, second] if math.isfinite(second) else None
    factors: list[Values] = []
    pivots: Values = []
    solution: Values = []
    for row, value in zip(lower, right, strict=True):
        own: Values = []
        pivot = row[-1]
        for j, earlier in enumerate(factors):
            entry = row[j]
            for k in range(j):
                entry -= own[k] * earlier[k] * pivots[k]
            own.append(factor := entry / pivots[j])
            pivot -= factor * entry
            value -= factor * solution[j]
        if not (math.inf > pivot > least * abs(row[-1]) and math.isfinite(value)):
            return None
        factors.append(own)
        pivots.append(pivot)
        solution.append(value)
    for i in reversed(range(len(right))):
        solution[i] /= pivots[i]
        for j in range(i + 1, len(right)):
            solution[i] -= factors[j][i] * solution[j]
    return solution


def _variance(information: list[Values], k: int) -> float:
    column = solved(information, [float(j == k) for j in range(len(information))])
    return column[k] if column else math.inf


def _uphill(lower: list[Values], gradient: Values) -> Values:
    """Newton's step with each curvature made negative; empty if the derivatives are not finite."""
    matrix = np.array([row + [0.0] * (len(lower) - len(row)) for row in lower])
    scale = np.sqrt(np.abs(np.diag(matrix)))
    scale = np.where(scale > 0, scale, np.abs(gradient) + 1e-100)
    matrix = matrix / scale / scale[:, None]
    if not np.isfinite(matrix).all() or not np.isfinite(gradient).all():
        return []
    values, vectors = np.linalg.eigh(matrix)
    return (vectors @ (vectors.T @ (gradient / scale) / np.maximum(np.abs(values), 1e-6)) / scale).tolist()
