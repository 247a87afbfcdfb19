"""What a growing sample does: its running mean, and its empirical distribution function."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np

from symstat.core.errors import DataError, TimeLimit
from symstat.core.step import Message
from symstat.derivation import Derivation
from symstat.plots.chart import Chart, Panel, Series
from symstat.plots.curves import Curve, totals
from symstat.plots.laws import gap_table, shape_of
from symstat.plots.settings import only_setting, titled
from symstat.plots.shapes import Drawn, greatest_gap, view_of
from symstat.plots.simulating import affordable, single
from symstat.plots.style import COLOURS, MARK
from symstat.render.outline import Grid
from symstat.sampling.arguments import Values, generator, number
from symstat.sampling.base import Target

PATHS, POINTS, LONGEST = 5, 400, 10**6


def means_chart(target: Target, size: int, values: Mapping[str, Any], rng: Any = 0) -> Chart:
    """Several runs of independent draws, with the expectation if it is finite."""
    law, (size,) = target.compile(), _sizes([size], 2)
    setting, random = only_setting(values, law.parameters), generator(rng)
    affordable(law, [setting], PATHS * size)
    marks = [*(10**power for power in range(1, len(str(size - 1)))), size]
    n = np.union1d(np.geomspace(1, size, POINTS).round().astype(int), marks)
    runs = (single(law.sample(size, random, **setting), target.of) for _ in range(PATHS))
    paths = np.array([np.cumsum(run, dtype=float)[n - 1] / n for run in runs])
    series = [Series(f"run {i + 1}", "line", n, path, COLOURS[i]) for i, path in enumerate(paths)]
    if np.isfinite(mean := _expectation(target, setting)):
        label = f"E[{target.of}] = {mean:.4g}"
        series.append(Series(label, "line", n[[0, -1]], np.full(2, mean), MARK, dashed=True))
    panel = Panel("number of draws, n", f"running mean of {target.of}", series, (1, size), logarithmic=True)
    rows: list[list[Any]] = [
        [f"n = {mark:,}", *(float(f"{y:.4g}") for y in paths[:, n == mark].flat)] for mark in marks
    ]
    header = [Message("caption run", number=str(i + 1)) for i in range(PATHS)]
    return Chart(titled(target.given, setting), [panel], summary=[Grid(["", *header], rows)])


def ecdf_chart(target: Target, sizes: Sequence[int], values: Mapping[str, Any], rng: Any = 0) -> Chart:
    """The first draws of one run, for each size."""
    law, sizes = target.compile(), _sizes(sizes, 1)
    setting, random = only_setting(values, law.parameters), generator(rng)
    affordable(law, [setting], max(sizes))
    draws = single(law.sample(max(sizes), random, **setting), target.of)
    curves = [Curve(f"n = {n:,}", Drawn(draws[:n]), COLOURS[i]) for i, n in enumerate(sizes)]
    truth = shape_of(law, setting, random)
    gaps = gap_table(
        [curve.label for curve in curves], [greatest_gap(curve.shape, truth) for curve in curves]
    )
    curves.append(Curve("the law" + ", simulated" * isinstance(truth, Drawn), truth, MARK, dashed=True))
    panel = totals(curves, view_of([truth]), target.of)
    return Chart(titled(target.given, setting), [panel], [gaps])


def _sizes(given: Any, least: int) -> list[int]:
    sizes = np.ravel(np.asarray(given, object)).tolist()
    if not 0 < len(sizes) <= len(COLOURS):
        raise DataError(f"give from 1 to {len(COLOURS)} sample sizes")
    for size in sizes:
        if not (isinstance(size, Integral) and least <= int(size) <= LONGEST):
            raise DataError(f"a sample size must be a whole number from {least} to {LONGEST:,}, not {size!r}")
    return sizes


def _expectation(target: Target, values: Values) -> float:
    """nan if it does not exist, or was not found."""
    with suppress(TimeLimit):
        derivation = Derivation.of(f"E[{target.of}]", target.given, target.timeout)
        if derivation.solved:
            return number(derivation.result, values)
    return np.nan
