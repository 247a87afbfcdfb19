"""Histograms, box plots, ECDFs and the correlation matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.data.tables.cells import Floats
from symstat.plots.style import DATA, TWO_PANELS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from symstat.data.description.sample import Description

MOST_DRAWN = 8
MOST_POINTS = 2000
ROW_HEIGHT, WIDTH = 2.8, TWO_PANELS[0]


def draw_samples(figure: "Figure", samples: Sequence["Description"]) -> None:
    if len(samples) == 1:
        figure.figure.set_size_inches(TWO_PANELS)
    grid = figure.add_gridspec(2 * len(samples), 2, height_ratios=[1, 5] * len(samples))
    for i, sample in enumerate(samples):
        bars, steps = figure.add_subplot(grid[2 * i + 1, 0]), figure.add_subplot(grid[2 * i : 2 * i + 2, 1])
        counts, edges = sample.histogram()
        bars.stairs(counts, edges, fill=True, color=DATA)
        bars.set_ylabel("count")
        bars.locator_params(axis="y", integer=True)
        _box(figure.add_subplot(grid[2 * i, 0], sharex=bars), sample)
        _ecdf(steps, sample, edges)
        for axes in (bars, steps):
            axes.set_xlabel(sample.name, parse_math=False)
            axes.locator_params(axis="x", nbins=5)


def draw_table(figure: "Figure", samples: Sequence["Description"], correlation: Floats) -> None:
    if len(samples) == 1:
        draw_samples(figure, samples)
        return
    heights = [ROW_HEIGHT * min(len(samples), MOST_DRAWN), 2 * ROW_HEIGHT]
    figure.set_size_inches(WIDTH, sum(heights))
    upper, lower = figure.subfigures(2, 1, height_ratios=heights)
    draw_samples(upper, samples[:MOST_DRAWN])
    if len(samples) > MOST_DRAWN:
        upper.suptitle(f"The first {MOST_DRAWN} of {len(samples)} columns")
    axes = lower.add_subplot()
    lower.colorbar(axes.imshow(correlation, vmin=-1, vmax=1, cmap="RdBu_r"), label="correlation")
    if len(samples) <= 4 * MOST_DRAWN:
        places, names = range(len(samples)), [sample.name for sample in samples]
        axes.set_xticks(places, names, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(places, names, parse_math=False)
    if len(samples) <= MOST_DRAWN:
        for (i, j), r in np.ndenumerate(correlation):
            axes.text(j, i, f"{r:.2f}", ha="center", va="center", color="white" if abs(r) > 0.6 else "black")


def _box(axes: "Axes", sample: "Description") -> None:
    box = sample.box()
    line: dict[str, Any] = {"color": "C0", "linewidth": 1.2}
    axes.hlines([0, 0], [box.low, box.q3], [box.q1, box.high], **line)
    axes.hlines([-1, 1], box.q1, box.q3, **line)
    axes.vlines([box.low, box.q1, box.q3, box.high], [-0.5, -1, -1, -0.5], [0.5, 1, 1, 0.5], **line)
    axes.vlines(box.median, -1, 1, color="C1")
    spaced = np.linspace(0, len(box.outliers) - 1, min(len(box.outliers), MOST_POINTS)).astype(int)
    axes.plot(box.outliers[spaced], np.zeros(len(spaced)), "o", color="C0", markersize=3, fillstyle="none")
    axes.set_ylim(-1.3, 1.3)
    axes.set_axis_off()


def _ecdf(axes: "Axes", sample: "Description", edges: Floats) -> None:
    margin = (edges[-1] - edges[0]) / 20
    values = np.unique(sample.quantile(np.linspace(0, 1, MOST_POINTS), "inverted_cdf"))
    points = np.concatenate([[edges[0] - margin], values, [edges[-1] + margin]])
    axes.step(points, sample.ecdf(points), where="post", label="ECDF")
    label = f"{100 * sample.level:g}% band"
    axes.fill_between(points, *sample.band(points), step="post", alpha=0.25, linewidth=0, label=label)
    axes.set_ylabel("share at or below")
    axes.legend(loc="lower right")
