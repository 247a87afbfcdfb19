"""The two panels of one or more laws: their densities or masses, and their distribution functions."""

from typing import NamedTuple

import numpy as np

from symstat.numeric.floats import Array
from symstat.plots.chart import Kind, Panel, Range, Series
from symstat.plots.shapes import MOST_ATOMS, Drawn, Exact, Shape
from symstat.plots.style import DATA, THEORY


class Curve(NamedTuple):
    label: str
    shape: Shape
    colour: str
    dashed: bool = False


def heights(curves: list[Curve], view: Range, across: str) -> Panel:
    """Beside a density, masses at even steps are spread over their steps, so that areas compare."""
    discrete = all(curve.shape.discrete for curve in curves)
    stemmed = [
        curve for curve in curves if curve.shape.discrete and not curve.dashed and curve.colour != DATA
    ]
    series, tops = [], []
    for curve in curves:
        (label, shape, colour, dashed), (places, masses) = curve, curve.shape.atoms(view)
        step = float(np.diff(places).min(initial=view[1] - view[0]))
        bars: Kind = "bars" if colour == DATA else "outline"
        if shape.discrete and (not discrete or colour == DATA) and (spread := _spread(places, masses, step)):
            edges, y = spread
            series.append(Series(label, bars, edges, y if discrete else y / step, colour))
            tops.append(series[-1].y.max())
            continue
        if not shape.discrete:
            x, y = shape.density(view)
            series.append(Series(label, bars if isinstance(shape, Drawn) else "line", x, y, colour, dashed))
            tops.append(top_of(shape, view))
        if len(places):
            shift = (stemmed.index(curve) + 0.5) / len(stemmed) - 0.5 if curve in stemmed else 0.0
            nudge = shift * min(0.5 * step, (view[1] - view[0]) / 30)
            if not shape.discrete and len(curves) == 1:
                label, colour = "atom, and its probability", THEORY
            series.append(Series(label, "stems", places, masses, colour, dashed, nudge))
            tops.append(masses.max())
    stems = [each.x for each in series if each.kind == "stems"]
    up = "probability" if discrete else "density, or probability" if stems else "density"
    whole = discrete and all((x == x.round()).all() for x in stems)
    return Panel(across, up, series, view, (0, 1.08 * max(tops, default=0) or 1), whole)


def totals(curves: list[Curve], view: Range, across: str, whole: bool = False) -> Panel:
    series = []
    for label, shape, colour, dashed in curves:
        places, stepped = shape.atoms(view)[0], shape.discrete
        if isinstance(shape, Drawn) and len(shape.draws) <= MOST_ATOMS:
            places, stepped = np.clip(shape.draws, *view), True
        if stepped:
            x = np.union1d(places, view)
            series.append(Series(label, "steps", x, shape.cdf(x), colour, dashed))
        else:
            x = np.union1d(shape.grid(view), [*places, *np.nextafter(places, -np.inf)])
            series.append(Series(label, "line", x, shape.cdf(x), colour, dashed))
    return Panel(across, "distribution function", series, view, (-0.02, 1.02), whole)


def both(curves: list[Curve], view: Range, across: str) -> list[Panel]:
    return [first := heights(curves, view, across), totals(curves, view, across, first.whole)]


def _spread(places: Array, masses: Array, step: float) -> tuple[Array, Array] | None:
    """The edges of a bar for each step, and its mass; or None if the places are not on such a lattice."""
    if len(places) < 2 or (places[-1] - places[0]) / step > 10 * len(places):
        return None
    index = (places - places[0]) / step
    if not np.allclose(index, index.round(), atol=1e-6):
        return None
    y = np.bincount(index.round().astype(int), masses)
    return places[0] + step * (np.arange(len(y) + 1) - 0.5), y


def top_of(shape: Shape, view: Range) -> float:
    """The height to make room for. A pole is cut off where it has become narrow."""
    density = shape.density(view)[1]
    if isinstance(shape, Exact) and shape.continuous:
        suspects = np.append(shape.quantile(np.array([0.0, 0.5, 1.0])), 0.0)
        if np.isinf(density).any() or np.isinf(shape.height(suspects)).any():
            even = shape.height(np.linspace(*shape.window, 201))
            return 1.5 * float(np.quantile(even[np.isfinite(even)], 0.93))
    return float(density.max())
