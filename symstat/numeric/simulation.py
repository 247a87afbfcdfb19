"""Estimates from weighted draws, each as a ball of about four standard errors."""

from collections.abc import Callable, Sequence

import numpy as np
import sympy as sp
from flint import acb, arb
from numpy.typing import ArrayLike
from sympy import Basic, Expr
from sympy.core.relational import Relational

from symstat.core.build import INDEX, rebuild, relation, substitute
from symstat.core.nodes import (
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    declared,
    loose_variables,
    outermost,
)
from symstat.numeric.draws import REPEATS, Draws
from symstat.numeric.floats import Array, floats
from symstat.numeric.numbers import Unevaluable, Value

FEWEST_EFFECTIVE = 300
REGRESSION_BINS = 400
WINDOW = (0.08, 0.25)
"""The half-width, in standard deviations of a normal law, for a density in one dimension and in more."""
STATISTICS: dict[str, Callable[..., Array]] = {
    "sum": np.nansum,
    "mean": lambda x, axis: np.nansum(x, axis) / (~np.isnan(x)).sum(axis),
    "min": np.fmin.reduce,
    "max": np.fmax.reduce,
}
Snapped = sp.Function("Snapped")


def snapped(expr: Basic) -> Basic:
    """So that rounding errors do not decide a comparison of values that are equal."""
    if not expr.has(Relational, sp.floor, sp.ceiling):
        return expr
    args = [*map(snapped, expr.args)]
    if isinstance(expr, Relational) and not expr.has(sp.oo, -sp.oo):
        return relation(expr.func, Snapped(args[0] - args[1]), 0)
    return rebuild(expr, [Snapped(*args)] if isinstance(expr, sp.floor | sp.ceiling) else args)


class Experiment:
    def __init__(self, draws: Draws) -> None:
        self.draws, self.blocks = draws, 1 if draws.exact else REPEATS
        self.slack = 0.0
        """What the noise in a regression may add to a mean."""

    def values(self, expr: Basic, samples: bool = False) -> Array:
        """In each draw; with `samples`, for each observation of the samples in it."""
        columns, names = dict(self.draws.columns), dict[Basic, Basic]()
        for part in outermost(expr, (Statistic, Quantity, RandomVariable)):
            names[part] = sp.Symbol(f"#{len(names)}")
            columns[names[part].name] = self._column(part, samples)
        if samples:
            count = max(len(columns[name.name]) for name in names.values() if columns[name.name].ndim == 2)
            columns[INDEX.name] = np.arange(1.0, count + 1)[:, None]
        with np.errstate(all="ignore"):
            plain = substitute(expr, names)
            found = floats(snapped(plain) if self.draws.exact or not samples else plain, columns)
        return found if samples else np.broadcast_to(found, self.draws.weights.shape)

    def _column(self, part: Basic, samples: bool) -> Array:
        if isinstance(part, Statistic):
            return self._statistic(part)
        if isinstance(part, Quantity):
            return self._regression(part)
        column = self.draws.columns[declared(part).name]
        if isinstance(part, Observation):
            return column[self._place(part.index)]
        return column[0] if column.ndim == 2 and not samples else column

    def _place(self, index: Expr) -> int:
        return round(float(floats(index, self.draws.columns))) - 1

    def _statistic(self, statistic: Statistic) -> Array:
        columns = (self.draws.columns.get(v.name, np.empty(0)) for v in loose_variables(statistic.body))
        sample = next(column for column in columns if column.ndim == 2)
        terms = np.where(np.isnan(sample), np.nan, self.values(statistic.body, True))
        terms = np.delete(terms, [self._place(member.index) for member in statistic.without], axis=0)
        with np.errstate(all="ignore"):
            if statistic.kind == "order":
                return np.sort(terms, axis=0)[self._place(statistic.rank)]
            if statistic.kind == "samplevar":
                deviations = terms - STATISTICS["mean"](terms, 0)
                return np.nansum(deviations**2, 0) / ((~np.isnan(terms)).sum(0) - 1)
            return STATISTICS[statistic.kind](terms, axis=0)

    def _regression(self, quantity: Quantity) -> Array:
        """E[X | Y] as the mean of X over the draws whose Y is nearly the same."""
        keys, weights = np.array([self.values(part) for part in quantity.given]), self.draws.weights
        distinct, bins = np.unique(np.round(np.nan_to_num(keys), 9), axis=1, return_inverse=True)
        too_many = distinct.shape[1] > REGRESSION_BINS * 10
        if quantity.name not in ("E", "P", "Var") or (too_many and len(keys) > 1):
            raise Unevaluable("a conditional quantity that is too fine to simulate")
        if too_many:
            bins = bins * REGRESSION_BINS // distinct.shape[1]
        bins = bins.ravel()

        def mean(values: Array) -> Array:
            with np.errstate(all="ignore"):
                totals = np.bincount(bins, np.where(weights != 0, values * weights, 0))
                return (totals / np.bincount(bins, weights))[bins]

        values = self.values(quantity.subject).astype(float)
        squares = (values - mean(values)) ** 2
        spread = np.nansum(np.where(weights != 0, squares * weights, 0)) / weights.sum()
        self.slack = max(self.slack, 0.006 * spread * max(1, spread if quantity.name == "Var" else 1))
        return mean(squares if quantity.name == "Var" else values)

    def ratio(self, above: Array, below: Array) -> Value:
        """Of the weighted totals of two columns."""
        if np.iscomplexobj(above):
            return acb(self.ratio(above.real, below), self.ratio(above.imag, below))
        with np.errstate(all="ignore"):
            top, bottom = (
                np.where(self.draws.weights * below != 0, side * self.draws.weights, 0)
                for side in (above, below)
            )
        if not (np.isfinite(top).all() and bottom.sum() != 0):
            raise Unevaluable("no finite values in the simulation")
        if self.draws.exact:
            return arb(top.sum() / bottom.sum(), 1e-13 * np.abs(top).sum() / abs(bottom.sum()))
        require_spread(bottom)
        if top.any() and not np.isin(above, (0, 1)).all():
            require_spread(top)
        tops, bottoms = (side.reshape(REPEATS, -1).sum(axis=1) for side in (top, bottom))
        return mean_of_blocks(tops / bottoms, self.slack + 3 * bottom @ bottom / bottom.sum() ** 2)

    def total(self, values: Array) -> Value:
        terms = values * self.draws.weights
        if self.draws.exact:
            return arb(terms.sum(), 1e-13 * np.abs(terms).sum())
        if terms.any():
            require_spread(terms)
        return mean_of_blocks(terms.reshape(REPEATS, -1).mean(axis=1), 0 if terms.any() else 2e-3)

    def near(self, pairs: Sequence[tuple[Expr, Expr]], scale: float, crowded: bool) -> Array:
        """The weight of each draw for a density of some functions at some values."""
        weight = np.ones(len(self.draws.weights))
        for function, point in pairs:
            gap = self.values(function - point)
            low, high = self.quantiles(gap, np.abs(self.draws.weights), [0.31, 0.69])
            width = WINDOW[crowded] * scale * (high - low)
            inside = np.abs(gap) < width
            below, above = (self.draws.weights @ (inside & side) for side in (gap < 0, gap > 0))
            if not width > 0 or abs(below - above) > (0.6 if crowded else 0.3) * scale * max(below, above):
                raise Unevaluable("a density at a jump, or too steep to simulate")
            weight *= inside / (2 * width)
        return weight

    @staticmethod
    def quantiles(values: Array, weights: Array, levels: ArrayLike) -> Array:
        order = np.argsort(values)
        cumulative = np.cumsum(weights[order])
        places = np.searchsorted(cumulative, np.multiply(levels, cumulative[-1] * (1 - 1e-12)))
        return values[order[places]]

    def quantile(self, values: Array, within: Array, level: float) -> Value:
        sides = (side.reshape(self.blocks, -1) for side in (values, self.draws.weights * within))
        found = np.array([self.quantiles(x, weights, [level])[0] for x, weights in zip(*sides, strict=True)])
        return arb(found[0], 1e-13 * abs(found[0])) if self.draws.exact else mean_of_blocks(found, 1e-9)

    def are_independent(self, a: Array, b: Array, within: Array) -> bool:
        """Whether no event on one is seen to be correlated with one on the other."""
        weights, worst = np.abs(self.draws.weights) * within, 0.0
        levels = np.linspace(0.02, 0.98, 25) if self.draws.exact else [0.1, 0.3, 0.5, 0.7, 0.9]
        rows, columns = (
            [x <= cut for cut in self.quantiles(x, weights, levels)]
            for x in (a.astype(float), b.astype(float))
        )
        for row, column in ((row, column) for row in rows for column in columns):
            both, first, second = (
                (self.draws.weights * within) @ e / (self.draws.weights * within).sum()
                for e in (row & column, row, column)
            )
            worst = max(worst, abs(both - first * second))
        noise = 1e-12 if self.draws.exact else np.sqrt(weights @ weights) / weights.sum()
        if noise < worst < 2 * noise or noise > 0.01:
            raise Unevaluable("a dependence too slight to simulate")
        return bool(worst <= noise)


def require_spread(terms: Array) -> None:
    sizes = np.abs(terms) / np.abs(terms).max()
    if sizes.sum() ** 2 < FEWEST_EFFECTIVE * (sizes @ sizes) or np.abs(terms).max() > 1e100:
        raise Unevaluable("too few of the simulated points matter")


def mean_of_blocks(estimates: Array, least: float) -> arb:
    mean = estimates.mean()
    return arb(mean, 4 * estimates.std(ddof=1) / REPEATS**0.5 + least + 1e-4 * abs(mean))
