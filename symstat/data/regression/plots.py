"""A regression's picture: the curve among the data if there is one predictor, and how well it fits."""

from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.regression.fitted import Regression
from symstat.data.regression.linear import Linear
from symstat.numeric.floats import Array
from symstat.plots.legend import legend_below
from symstat.plots.style import TWO_PANELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 5000
CURVE_POINTS = 300
GROUPS = 10


def draw(fit: Regression, columns: dict[str, Array], observed: Array, figure: "Figure") -> None:
    formula = fit.formula
    shown = (
        slice(None) if fit.n <= MOST_POINTS else np.random.default_rng(0).choice(fit.n, MOST_POINTS, False)
    )
    dots = {"s": 14 if fit.n < 300 else 3, "color": "0.35", "linewidths": 0}
    response = formula.shown(formula.response)
    figure.set_size_inches(TWO_PANELS)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    if len(formula.predictors) == 1:
        (symbol,) = formula.predictors
        left.scatter(columns[symbol][shown], observed[shown], **dots, zorder=3)
        _curve(fit, symbol, columns[symbol], left)
        _label(left, formula.columns[symbol], response)
    else:
        left.scatter(fit.fitted[shown], observed[shown], **dots)
        left.axline((fit.fitted.mean(),) * 2, slope=1)
        _label(left, "fitted", response)
    if isinstance(fit, Linear):
        right.scatter(fit.fitted[shown], fit.residuals[shown], **dots)
        right.axhline(0)
        _label(right, "fitted", "residual")
    else:
        groups = np.array_split(np.argsort(fit.fitted, kind="stable"), np.clip(fit.n // 10, 2, GROUPS))
        right.plot(
            *([values[group].mean() for group in groups] for values in (fit.fitted, observed)),
            "o",
            color="0.35",
        )
        right.plot([0, 1], [0, 1])
        _label(right, "fitted probability, in groups", "observed share")
    legend_below(figure)
    if fit.n > MOST_POINTS:
        left.set_title(f"{MOST_POINTS:,} of {fit.n:,} rows, at random")


def _curve(fit: Regression, symbol: str, values: Array, axes: Any) -> None:
    column, x = fit.formula.columns[symbol], np.linspace(values.min(), values.max(), CURVE_POINTS)
    try:
        fit.predict({column: x})
    except DataError:  # a term has no value somewhere between the data
        x = np.unique(values)[:: len(values) // MOST_POINTS + 1]
    axes.plot(x, fit.predict({column: x}), label="fit")
    axes.fill_between(x, *fit.mean_interval({column: x}), alpha=0.3, linewidth=0, label="95% confidence")
    if isinstance(fit, Linear):
        for edge, label in zip(fit.prediction_interval({column: x}), ("95% prediction", None), strict=True):
            axes.plot(x, edge, "C0--", linewidth=0.8, label=label)


def _label(axes: Any, across: str, up: str) -> None:
    axes.set_xlabel(across, parse_math=False)
    axes.set_ylabel(up, parse_math=False)
