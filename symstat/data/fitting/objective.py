"""A log-likelihood on data, with its gradient and the lower triangle of its Hessian, as one flat list."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import add
from typing import Any, Protocol

import numpy as np

from symstat.data.blocks import BLOCK, blocks
from symstat.data.fitting.model import ONES, Model, Part, Values
from symstat.data.tables.cells import Floats

Box = Sequence[Sequence[float]]
BEND = 2e-5
"""The second difference for each observation that a step should give: it balances rounding and truncation."""


class Objective(Protocol):
    def __call__(self, theta: Values, free: Sequence[int]) -> Values:
        """Only the derivatives in the `free` parameters need be right."""


def place(count: int, i: int, j: int) -> int:
    """Of the Hessian's entry, for j <= i."""
    return 1 + count + i * (i + 1) // 2 + j


def information(at: Values, count: int, free: Sequence[int]) -> list[Values]:
    """The lower triangle of minus the Hessian, in some of the parameters."""
    return [[-at[place(count, i, j)] for j in free if j <= i] for i in free]


def weighted(x: Floats, weights: Floats | None) -> list[tuple[Floats, Floats]]:
    if len(x) <= BLOCK:
        return [(x, ONES[: len(x)] if weights is None else weights)]
    if weights is None:
        return [(block, ONES[: len(block)]) for block in blocks(x)]
    return [*zip(blocks(x), blocks(weights), strict=True)]


class Sums:
    """For one formula. The sums that are free of the parameters are taken once."""

    def __init__(self, part: Part, x: Floats, weights: Floats | None) -> None:
        self.terms, self.combine, self.blocks = part.terms, part.combine, []
        totals = None
        for block, weight in weighted(x, weights):
            columns, terms = part.prepare(block)
            totals = _added(totals, [*map(weight.dot, terms)])
            if columns:
                dot = np.ndarray.dot if weights is None else partial(_weighted_dot, weight)
                self.blocks.append((weight, dot, *columns))
        self.fixed = [float(len(x) if weights is None else weights.sum()), *map(float, totals or ())]

    def __call__(self, theta: Values, free: Sequence[int] = ()) -> Values:
        totals = None
        for block in self.blocks:
            totals = _added(totals, self.terms(theta, *block))
        return [*map(float, self.combine(theta, *self.fixed, *map(float, totals or ())))]


def _weighted_dot(weights: Floats, a: Floats, b: Floats) -> float:
    return weights.dot(a * b)


def _added(total: list[Any] | None, more: list[Any]) -> list[Any]:
    return more if total is None else [*map(add, total, more)]


class Total:
    def __init__(self, *objectives: Objective) -> None:
        self.objectives = objectives

    def __call__(self, theta: Values, free: Sequence[int] = ()) -> Values:
        return [*map(sum, zip(*(objective(theta, free) for objective in self.objectives), strict=True))]


def shares_of(model: Model, theta: Values, x: Floats) -> tuple[Floats, Floats]:
    """The E step: each observation's log-density, and its chance of having come from each part."""
    logs = np.array([part(theta, x) for part in model.parts])
    top = logs.max(axis=0)
    scaled = np.exp(logs - top)
    total = scaled.sum(axis=0)
    return top + np.log(total), scaled / total


def completed(model: Model, x: Floats, shares: Floats) -> Total:
    """The log-likelihood if each part had given that weight of each observation."""
    kept = ((part, share, share > 0) for part, share in zip(model.parts, shares, strict=True))
    return Total(*(Sums(part, x[rows], share[rows]) for part, share, rows in kept if rows.any()))


class Blend:
    """For a law in parts. Its Hessian is the completed one plus the variance of the score among the parts."""

    def __init__(self, model: Model, x: Floats, weights: Floats | None) -> None:
        self.model, self.blocks = model, weighted(x, weights)
        self.lower = np.tril_indices(model.count)

    def __call__(self, theta: Values, free: Sequence[int] = ()) -> Values:
        model = self.model
        total = np.zeros(place(model.count, model.count, 0))
        for x, weight in self.blocks:
            logs, shares = shares_of(model, theta, x)
            if not math.isfinite(value := weight.dot(logs)):
                return [-math.inf] * len(total)
            total[0] += value
            total[1:] += completed(model, x, shares * weight)(theta)[1:]
            if model.plan.mixture:
                total[1 + model.count :] += self._spread(theta, x, weight, shares)[self.lower]
        return total.tolist()

    def _spread(self, theta: Values, x: Floats, weight: Floats, shares: Floats) -> Floats:
        mean, squares = np.zeros((self.model.count, len(x))), 0.0
        slopes = np.empty_like(mean)
        for part, share in zip(self.model.parts, shares, strict=True):
            for i, slope in enumerate(part.slopes(theta, x)):
                slopes[i] = slope
            slopes[:, share == 0] = 0.0
            mean += (shared := slopes * share)
            squares += (shared * weight) @ slopes.T
        return squares - (mean * weight) @ mean.T


class Differences:
    """For a function with no formula for its derivatives: central differences, extrapolated once."""

    def __init__(
        self,
        rows: Callable[[Values, Floats], Floats],
        x: Floats,
        weights: Floats | None,
        box: Box,
        allows: Callable[[Values], bool],
    ) -> None:
        self.rows, self.x, self.weights, self.box, self.allows = rows, x, weights, box, allows
        self.total = len(x) if weights is None else weights.sum()
        self.steps: dict[int, float] = {}

    def value(self, theta: Values) -> float:
        if not self.allows(theta):
            return -math.inf
        logs = np.concatenate([self.rows(theta, block) for block in blocks(self.x, 32 * BLOCK)])
        return float(logs.sum() if self.weights is None else logs.dot(self.weights))

    def __call__(self, theta: Values, free: Sequence[int] = ()) -> Values:
        count = len(self.box)
        found = [middle := self.value(theta)] + [0.0] * (place(count, count, 0) - 1)
        if not math.isfinite(middle):
            return found

        def along(steps: dict[int, float]) -> tuple[float, float]:
            up, down, half_up, half_down = (
                self.value([v + share * steps.get(i, 0.0) for i, v in enumerate(theta)]) - middle
                for share in (1, -1, 0.5, -0.5)
            )
            return (8 * (half_up - half_down) - up + down) / 6, (16 * (half_up + half_down) - up - down) / 3

        steps, bends = dict[int, float](), dict[int, float]()
        for i in sorted(free):
            room = min(theta[i] - self.box[i][0], self.box[i][1] - theta[i]) / 32
            step = self.steps.get(i, 0.005 * abs(theta[i]) or 0.005)
            for _ in range(8):
                steps[i] = (theta[i] + min(step, room)) - theta[i] or math.nan
                slope, bends[i] = along({i: steps[i]})
                ratio = abs(bends[i]) / (BEND * self.total) if math.isfinite(bends[i]) else 1e4
                if 0.1 < ratio < 10 or (ratio < 1 and step >= room):
                    break
                step = self.steps[i] = steps[i] / math.sqrt(max(ratio, 1e-4))
            found[1 + i], found[place(count, i, i)] = slope / steps[i], bends[i] / steps[i] / steps[i]
            for j in list(steps)[:-1]:
                both = along({i: steps[i], j: steps[j]})[1]
                found[place(count, i, j)] = (both - bends[i] - bends[j]) / (2 * steps[i]) / steps[j]
        return found
