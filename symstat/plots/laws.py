"""A law at several values of its parameters, beside a second law if one is given."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from symstat.core.errors import ModelError
from symstat.core.step import Message, caption, captions
from symstat.numeric.floats import Array
from symstat.plots.chart import Chart, Panel, Series
from symstat.plots.curves import Curve, both
from symstat.plots.settings import described, settings, titled, varying
from symstat.plots.shapes import Drawn, Exact, Shape, greatest_gap, view_of
from symstat.plots.simulating import affordable, single
from symstat.plots.style import COLOURS, MARK
from symstat.render.outline import Block, Grid, Prose
from symstat.sampling.arguments import Values, taken_by
from symstat.sampling.base import Target, beside
from symstat.sampling.formats import members

MOST_DOTS = 2000


def law_chart(target: Target, values: Mapping[str, Any], against: str | None = None, rng: Any = 0) -> Chart:
    law = target.compile()
    other = target.another(*beside(target, against, "the law to compare with")).compile() if against else None
    every = settings(values, {*law.parameters, *(other.parameters if other else ())})
    words = varying(every)
    title = titled(target.given, {word: value for word, value in every[0].items() if word not in words})
    labels = [described(each, words) or target.of * bool(other) for each in every]
    if target.problem:
        count = affordable(law, every)
        draws = [law.sample(count, rng, **taken_by(law, each)) for each in every]
        if draws[0].ndim > 1 and not other:
            return scatter(title, target.of, dict(zip(labels, draws, strict=True)))
        shapes: list[Shape] = [Drawn(single(each, target.of)) for each in draws]
    else:
        shapes = [Exact(law, taken_by(law, each)) for each in every]
    curves = [Curve(*each) for each in zip(labels, shapes, COLOURS, strict=False)]
    names = [label or target.of for label in labels]
    findings: list[Block] = []
    if against and other:
        shared = not set(words) & set(other.parameters)
        limits = [shape_of(other, each, rng) for each in (every[:1] if shared else every)]
        colours = [MARK] if len(limits) == 1 else COLOURS
        curves += [Curve(against, *each, True) for each in zip(limits, colours, strict=False)]
        gaps = [greatest_gap(shape, limit) for shape, limit in zip(shapes, cycle(limits))]
        findings.append(gap_table(names, gaps))
        findings.append(Prose([Message("gap between laws", law=against)]))
    if counts := [len(curve.shape.draws) for curve in curves if isinstance(curve.shape, Drawn)]:
        title += f" ({min(counts):,} draws)"
        findings.append(Prose([Message("law simulated", count=f"{min(counts):,}")]))
    header = ["", *captions("lower quartile", "median", "upper quartile")]
    summary = Grid(header, [[name, *quartiles(shape)] for name, shape in zip(names, shapes, strict=True)])
    panels = both(curves, view_of([curve.shape for curve in curves]), target.of)
    return Chart(title, panels, findings, [summary])


def gap_table(names: list[str], gaps: list[float]) -> Grid:
    return Grid(["", *names], [[caption("greatest gap"), *(round(gap, 4) for gap in gaps)]])


def shape_of(law: Any, values: Values, rng: Any) -> Shape:
    """From the formulas of a compiled law if it has them, and otherwise from draws."""
    if law.distribution.problem:
        return Drawn(
            single(law.sample(affordable(law, [values]), rng, **taken_by(law, values)), law.distribution.of)
        )
    return Exact(law, taken_by(law, values))


def quartiles(shape: Shape) -> list[float]:
    """A median that a search puts at 1e-17, between -1 and 1, is 0."""
    low, median, high = shape.quantile(np.array([0.25, 0.5, 0.75])).tolist()
    return [low, 0.0 if abs(median) < 1e-12 * min(-low, high) else median, high]


def scatter(title: str, of: str, groups: dict[str, Array]) -> Chart:
    """Draws of a pair."""
    every = np.concatenate([draws[:MOST_DOTS] for draws in groups.values()])
    if every.shape[1] != 2:
        raise ModelError(f"a plot shows one variable or a pair, and {of} has {every.shape[1]}")
    series = [
        Series(label, "dots", draws[:MOST_DOTS, 0], draws[:MOST_DOTS, 1], colour)
        for (label, draws), colour in zip(groups.items(), COLOURS, strict=False)
    ]
    width, height = (view_of([Drawn(column)]) for column in every.T)
    across, up = members(of)
    note = Message("pair simulated", count=f"{len(series[0].x):,}")
    return Chart(title, [Panel(across, up, series, width, height, square=True)], [Prose([note])])
