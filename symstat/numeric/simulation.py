"""Estimates from weighted draws, each as a ball of about four standard errors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from flint import acb, arb
from numpy.typing import ArrayLike
from sympy import Basic, Expr
from sympy.core.relational import Relational

from symstat.core.build import INDEX, rebuild, relation, substitute
from symstat.core.nodes import (
    Binder,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    Sum,
    declared,
    loose_variables,
    outermost,
)
from symstat.numeric.draws import MOST_ROWS, REPEATS, Cube, Draws, placed
from symstat.numeric.floats import Array, Columns, floats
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


def _snapped(expr: Basic) -> Basic:
    """So that rounding errors do not decide a comparison of values that are equal."""
    if not expr.has(Relational, sp.floor, sp.ceiling):
        return expr
    args = [*map(_snapped, expr.args)]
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
            found = floats(_snapped(plain) if self.draws.exact or not samples else plain, columns)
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
        sample = next(
            c
            for v in loose_variables(statistic.body)
            if (c := self.draws.columns.get(v.name, np.empty(0))).ndim == 2
        )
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
        if quantity.name not in ("E", "P", "Var") or (
            distinct.shape[1] > REGRESSION_BINS * 10 and len(keys) > 1
        ):
            raise Unevaluable("a conditional quantity that is too fine to simulate")
        if distinct.shape[1] > REGRESSION_BINS * 10:
            bins = bins * REGRESSION_BINS // distinct.shape[1]
        bins = bins.ravel()

        def mean(values: Array) -> Array:
            with np.errstate(all="ignore"):
                return (
                    np.bincount(bins, np.where(weights != 0, values * weights, 0))
                    / np.bincount(bins, weights)
                )[bins]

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
        _require_spread(bottom)
        if top.any() and not np.isin(above, (0, 1)).all():
            _require_spread(top)
        tops, bottoms = (side.reshape(REPEATS, -1).sum(axis=1) for side in (top, bottom))
        return _ball(tops / bottoms, self.slack + 3 * bottom @ bottom / bottom.sum() ** 2)

    def total(self, values: Array) -> Value:
        terms = values * self.draws.weights
        if self.draws.exact:
            return arb(terms.sum(), 1e-13 * np.abs(terms).sum())
        if terms.any():
            _require_spread(terms)
        return _ball(terms.reshape(REPEATS, -1).mean(axis=1), 0 if terms.any() else 2e-3)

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
        return arb(found[0], 1e-13 * abs(found[0])) if self.draws.exact else _ball(found, 1e-9)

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


def _require_spread(terms: Array) -> None:
    sizes = np.abs(terms) / np.abs(terms).max()
    if sizes.sum() ** 2 < FEWEST_EFFECTIVE * (sizes @ sizes) or np.abs(terms).max() > 1e100:
        raise Unevaluable("too few of the simulated points matter")


def _ball(estimates: Array, least: float) -> arb:
    mean = estimates.mean()
    return arb(mean, 4 * estimates.std(ddof=1) / REPEATS**0.5 + least + 1e-4 * abs(mean))


def nested(total: Binder, constants: Columns) -> arb | None:
    """Integrals and sums that are nested too deeply for quadrature; None if every point gives 0."""
    cube = Cube(2 * MOST_ROWS)
    with np.errstate(all="ignore"):
        terms = np.broadcast_to(_sample(total, constants, [cube.coordinate() for _ in range(6)]), cube.rows)
    if np.iscomplexobj(terms):
        raise Unevaluable("a complex integrand in several variables")
    # Far out, a density of 0 times a factor that overflows is NaN.
    terms = np.where(np.isfinite(terms), terms, 0)
    if not terms.any():
        return None
    _require_spread(terms)
    return _ball(terms.reshape(REPEATS, -1).mean(axis=1), 2e-4 * np.abs(terms).mean())


def _sample(expr: Basic, columns: Columns, cube: list[Array]) -> Any:
    """One unbiased estimate at each point. Integrals and sums enter `expr` linearly."""
    if not expr.has(Binder):
        return floats(_snapped(expr), columns)
    if isinstance(expr, Binder):
        variable, lo, hi = expr.span
        steps = int(isinstance(expr, Sum))
        x, weight = placed(cube[0], floats(lo, columns), floats(hi, columns) + steps)
        return weight * _sample(expr.body, {**columns, variable.name: np.floor(x) if steps else x}, cube[1:])
    if isinstance(expr, sp.Piecewise):
        cases = np.broadcast_arrays(*(floats(case, columns) for _, case in expr.args))
        return np.select(cases, [_sample(value, columns, cube) for value, _ in expr.args], np.nan)
    if not (expr.is_Add or expr.is_Mul):
        raise Unevaluable("an integral inside a function")
    parts = np.broadcast_arrays(*(_sample(arg, columns, cube) for arg in expr.args))
    return (np.sum if expr.is_Add else np.prod)(parts, axis=0)
