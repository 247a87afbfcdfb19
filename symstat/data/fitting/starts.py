"""Where to start a search: the best of a grid of values on the scales that the data suggest."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from symstat.core.memo import memo
from symstat.data.fitting.model import ONES, Values
from symstat.data.fitting.problem import Problem
from symstat.data.tables.cells import Floats

QUANTILES = 16
LOOKED_AT = 400
MOST_POINTS, KEPT = 1500, 6
FRACTIONS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
Score = Callable[[list[Any]], Floats]
"""Of each row, when each parameter is a column of values."""


def quantiles(x: Floats, count: int = QUANTILES) -> Floats:
    some = np.sort(x[:: max(1, len(x) // LOOKED_AT) | 1])
    return some if len(some) <= count else some[_middles(len(some), count)]


@memo
def _middles(size: int, count: int) -> Any:
    return ((np.arange(count) + 0.5) * size / count).astype(int)


def starts(problem: Problem, theta: Values, free: Sequence[int]) -> Iterator[Values]:
    """The likeliest first."""
    model = problem.model
    if model.start and len(free) == model.count:
        yield model.start(theta, problem.x, problem.least, problem.greatest)
    typical = quantiles(problem.x)
    yield from ranked(problem, theta, free, typical, lambda t: _totals(model.log_density(t, typical)))[:4]
    # An outlier may make all of those impossible.
    wide = np.array([problem.least, *typical, problem.greatest])
    yield from ranked(problem, theta, free, wide, lambda t: _totals(model.log_density(t, wide)), True)[:3]


def _totals(rows: Floats) -> Floats:
    return np.atleast_1d(rows.dot(ONES[: rows.shape[-1]]))


def ranked(
    problem: Problem, theta: Values, free: Sequence[int], typical: Floats, score: Score, wide: bool = False
) -> list[Values]:
    """The best few points of the grid; or, if that is too large, of a part of it, improved axis by axis."""
    axes = _axes(problem, free, typical.tolist(), wide)

    def best(grid: Floats) -> Floats:
        """Each column is a point."""
        columns: list[Any] = list(theta)
        for i, row in zip(free, grid, strict=True):
            columns[i] = row
        allowed = np.True_
        for (_, weak), margin in problem.margins(columns):
            allowed = allowed & (margin >= 0 if weak else margin > 0)
        if not allowed.all():
            grid = grid[:, np.broadcast_to(allowed, grid.shape[1])]
        for i, row in zip(free, grid[:, :, None], strict=True):
            columns[i] = row
        return grid.take((-score(columns)).argsort()[:KEPT], axis=1) if grid.size else grid

    shape = tuple(map(len, axes))
    top = best(np.array([*chain(*axes)]).take(_choices(shape)))
    for k in [*range(len(free))] * 2 if math.prod(shape) > MOST_POINTS and top.size else ():
        varied = np.repeat(top, len(axes[k]), axis=1)
        varied[k] = np.tile(axes[k], top.shape[1])
        top = best(np.unique(varied, axis=1))
    found = []
    for point in top.T.tolist():
        found.append(start := theta.copy())
        for i, value in zip(free, point, strict=True):
            start[i] = value
    return found


@memo
def _choices(shape: tuple[int, ...]) -> Any:
    """For each point, the places of its values in the axes joined end to end."""
    sizes = np.array(shape)[:, None]
    if math.prod(shape) <= MOST_POINTS:
        chosen = np.indices(shape).reshape(len(shape), -1)
    else:
        chosen = np.random.default_rng(0).integers(sizes, size=(len(shape), MOST_POINTS))
    return chosen + sizes.cumsum(axis=0) - sizes


def _axes(problem: Problem, free: Sequence[int], typical: Values, wide: bool) -> list[Values]:
    last = len(typical) - 1
    places = [typical[round(last * level)] for level in (0.1, 0.3, 0.5, 0.7, 0.9)]
    whole = typical[-1] - typical[0] or problem.greatest - problem.least or 1.0
    spread = whole / 4 if wide else (places[3] - places[1]) / 1.4 or whole / 2
    size = abs(places[2]) or spread
    scales = [0.3, 1.0, 3.0, 10.0, spread, spread * spread, 1 / spread, 1 / spread / spread, 1 / size]
    scales += [size / spread] + [size * size, 1 / size / size, 1 / spread / spread / spread / spread] * wide
    axes = []
    for i in free:
        lo, hi = problem.box[i]
        inside = [place for place in places if lo < place < hi]
        if math.isfinite(lo) and math.isfinite(hi):
            axis = [lo + (hi - lo) * fraction for fraction in FRACTIONS] + inside
        elif math.isfinite(lo) or math.isfinite(hi):
            axis = [lo + scale if hi == math.inf else hi - scale for scale in scales] + inside[-3:-1]
        else:
            axis = [*places, 0.0, math.log(size), 1 / spread, -1 / spread]
        axes.append([float(np.rint(v)) for v in axis] if i in problem.model.plan.integers else axis)
    return axes
