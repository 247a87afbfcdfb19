"""The fitted law over the data, beside a Q-Q plot."""

from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.data.fitting.model import Values
from symstat.data.fitting.problem import Problem
from symstat.data.tables.cells import Floats
from symstat.plots.legend import legend_below
from symstat.plots.style import DATA, THEORY, TWO_PANELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS, MOST_BINS, MOST_BARS = 1000, 60, 80


def draw_fit(figure: "Figure", problem: Problem, theta: Values) -> None:
    model, name = problem.model, problem.data.name
    theta = [float(round(v)) if i in model.plan.integers else v for i, v in enumerate(theta)]
    figure.set_size_inches(TWO_PANELS)
    over, against = figure.subplots(1, 2)
    values, before, after = _steps(problem)
    shown = np.unique(np.linspace(0, len(values) - 1, MOST_POINTS).astype(int))
    span = _bulk(problem.data.values)
    if problem.tails is not None:
        over.step(values[shown], 1 - after[shown], where="post", color=DATA, label="data (Kaplan-Meier)")
        grid = np.linspace(values[0], problem.data.values.max(), 400)
        over.plot(grid, model.call("sf", theta, grid), color=THEORY, label="fit")
        over.set(ylabel="chance of exceeding", ylim=(0, 1.02))
    elif model.plan.continuous:
        _histogram(over, problem, theta, span)
    elif model.plan.discrete and len(values) <= MOST_BARS:
        whole = np.arange(np.ceil(span[0]), min(span[1], span[0] + 4 * MOST_BARS) + 1)
        places = np.union1d(kept := values[(span[0] <= values) & (values <= span[1])], whole)
        width = 0.8 * np.diff(places).min(initial=1)
        over.bar(kept, (after - before)[np.isin(values, kept)], width, color=DATA, label="data")
        over.plot(places, model.call("pmf", theta, places), ".", color=THEORY, label="fit")
        over.set_ylabel("probability")
    else:
        over.step(values[shown], after[shown], where="post", color=DATA, label="data")
        over.step(
            values[shown], model.call("cdf", theta, values[shown]), where="post", color=THEORY, label="fit"
        )
        over.set_ylabel("distribution function")
    over.set_xlabel(name, parse_math=False)
    estimates = ", ".join(f"{p} = {value:.4g}" for p, value in zip(model.names, theta, strict=False))
    over.set_title(estimates, parse_math=False, wrap=True)
    legend_below(figure)

    count = min(len(problem.x), MOST_POINTS)
    levels = (np.arange(count) + 0.5) / count * after[-1]
    observed, expected = values[np.searchsorted(after, levels)], model.call("ppf", theta, levels)
    against.plot(expected, observed, ".")
    against.axline((observed[count // 2],) * 2, slope=1, color=THEORY, linewidth=1)
    against.set_xlabel("quantile of the fit")
    against.set_ylabel(f"quantile of {name}", parse_math=False)
    against.set_title("Q-Q plot")


def _steps(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Each observed value, and Kaplan and Meier's distribution function just before it and at it."""
    values, counts = np.unique(problem.x, return_counts=True)
    at_risk = problem.size - np.searchsorted(np.sort(problem.data.values), values)
    after = 1 - np.cumprod(1 - counts / at_risk)
    return values, np.append(0.0, after[:-1]), after


def _bulk(x: Floats) -> tuple[float, float]:
    """The range, less any tail so long that it would leave the rest in one bar."""
    least, low, high, greatest = np.quantile(x, [0, 0.1, 0.9, 1]).tolist()
    reach = 2.5 * (high - low) or greatest - least
    return max(least, low - reach), min(greatest, high + reach)


def _histogram(axes: Any, problem: Problem, theta: Values, span: tuple[float, float]) -> None:
    middle = np.ptp(np.quantile(problem.x, [0.25, 0.75])) or span[1] - span[0] or 1.0
    bins = problem.size ** (1 / 3) * max(2, (span[1] - span[0]) / middle / 2)  # Rice's, or Freedman's
    counts, edges = np.histogram(problem.x, min(MOST_BINS, int(bins) + 3), span)
    heights, hidden = counts / problem.size / np.diff(edges), problem.size - counts.sum()
    label = "data" + f" ({hidden:,} out of view)" * bool(hidden)
    axes.stairs(heights, edges, fill=True, color=DATA, label=label)
    grid = np.linspace(edges[0], edges[-1], 400)
    axes.plot(grid, density := problem.model.call("pdf", theta, grid), color=THEORY, label="fit")
    top = max(heights.max(), min(density.max(), 2 * heights.max()))
    axes.set(ylabel="density", ylim=(0, 1.08 * top))
