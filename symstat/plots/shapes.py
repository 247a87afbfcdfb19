"""A law at given values of its parameters, as much as a picture needs: from its formulas, or from draws."""

from abc import ABC, abstractmethod
from functools import cached_property, partial
from typing import Any

import numpy as np

from symstat.numeric.floats import Array
from symstat.plots.chart import Range

LEVELS = np.arange(1, 500) / 500
POINTS, MOST_ATOMS, MOST_BINS = 401, 2000, 48
THINNEST, THINNEST_IF_HEAVY = 0.02, 0.08
"""A tail is in view while it is this dense, as a share of the typical density."""
HEAVY = 20
"""Heavy tails spread the landmarks over more than this many interquartile ranges."""
NOTABLE = 0.01
"""An atom of this mass is in view wherever it is."""


class Shape(ABC):
    @abstractmethod
    def cdf(self, x: Array) -> Array: ...

    @abstractmethod
    def quantile(self, u: Array) -> Array:
        """At 0 and 1, the ends of the range."""

    @abstractmethod
    def atoms(self, view: Range) -> tuple[Array, Array]:
        """The places in view that have a probability of their own, and those probabilities."""

    @abstractmethod
    def density(self, view: Range) -> tuple[Array, Array]:
        """That of the rest: points on a curve, or the edges and heights of bars."""

    @cached_property
    def landmarks(self) -> Array:
        return (x := self.quantile(LEVELS))[np.isfinite(x)]

    @cached_property
    def masses(self) -> tuple[Array, Array]:
        """The atoms of all but the far tails."""
        return self.atoms((self.landmarks[0], self.landmarks[-1]))

    @cached_property
    def discrete(self) -> bool:
        return bool(np.isin(self.landmarks, self.masses[0]).mean() > 0.99)

    @cached_property
    def window(self) -> Range:
        """The part worth seeing: the quartiles, notable atoms, and tails for as long as they show."""
        marks = self.landmarks
        places, masses = self.masses
        if self.discrete and marks[-1] - marks[0] > HEAVY * len(shown := places[masses > masses.max() / 200]):
            return float(shown[0]), float(shown[-1])  # the quartiles of a heavy tail may be far out
        x, counts = np.unique(marks, return_counts=True)
        kept = [marks[len(marks) // 4], marks[3 * len(marks) // 4], *x[counts > NOTABLE * len(marks)]]
        if len(x) > 1:
            with np.errstate(over="ignore"):
                density = counts[1:] / np.diff(x)
            heavy = x[-1] - x[0] > HEAVY * (kept[1] - kept[0])
            dense = density >= (THINNEST_IF_HEAVY if heavy else THINNEST) * np.median(
                np.repeat(density, counts[1:])
            )
            kept += [*x[1:][dense], *x[:-1][dense]]
        low, high = float(min(kept)), float(max(kept))
        least, greatest = self.quantile(np.array([0.0, 1.0])).tolist()
        reach = (high - low) / 4
        return least if low - least <= reach else low, greatest if greatest - high <= reach else high

    def grid(self, view: Range) -> Array:
        """Even points, more where the probability is, and both sides of each end of the range."""
        ends = self.quantile(np.array([0.0, 1.0]))
        ends, hair = ends[np.isfinite(ends)], (view[1] - view[0]) * 1e-9
        x = np.concatenate([np.linspace(*view, POINTS), self.landmarks[4::5], ends - hair, ends + hair])
        return np.unique(x[within(x, view)])


class Exact(Shape):
    def __init__(self, functions: Any, values: dict[str, float]) -> None:
        self.continuous = hasattr(functions, "pdf")
        self._cdf, self._ppf, self.height = (
            partial(getattr(functions, name), **values)
            for name in ("cdf", "ppf", "pdf" if self.continuous else "pmf")
        )

    def cdf(self, x: Array) -> Array:
        return self._cdf(x)

    def quantile(self, u: Array) -> Array:
        return np.asarray(self._ppf(u), float)

    def atoms(self, view: Range) -> tuple[Array, Array]:
        if self.continuous:
            return np.empty(0), np.empty(0)
        first = np.ceil(self.landmarks[0]) + np.arange(-100, 100)
        x = np.unique(np.concatenate([self.landmarks, first, np.linspace(*view, MOST_ATOMS).round()]))
        x = x[within(x, view)]
        masses = self.height(x)
        return x[masses > 0], masses[masses > 0]

    def density(self, view: Range) -> tuple[Array, Array]:
        if self.continuous:
            return (x := self.grid(view)), self.height(x)
        # A law with atoms has no pdf, so this is the slope of what they leave of its cdf.
        edges, (places, masses) = np.linspace(*view, POINTS), self.atoms(view)
        jumps = np.append(0.0, np.cumsum(masses))[np.searchsorted(places, edges, "right")]
        return (edges[1:] + edges[:-1]) / 2, np.maximum(np.diff(self.cdf(edges) - jumps), 0) / np.diff(edges)


class Drawn(Shape):
    def __init__(self, draws: Array) -> None:
        self.draws = np.sort(draws).astype(float)
        # Rounding may part two draws of one atom, as when the terms of a sum come in another order.
        apart = np.diff(self.draws) > 1e-13 * np.abs(self.draws[1:])
        starts = np.flatnonzero(np.append(True, apart))
        self._values, self._counts = self.draws[starts], np.diff(starts, append=len(draws))
        self.draws = np.repeat(self._values, self._counts)
        mostly_repeats = (self._counts == 1).sum() < 0.01 * len(draws)
        whole = bool((self.draws == self.draws.round()).all())
        self._atomic = (self._counts > max(2, 1e-3 * len(draws))) | mostly_repeats | whole

    def cdf(self, x: Array) -> Array:
        return np.searchsorted(self.draws, x, "right") / len(self.draws)

    def quantile(self, u: Array) -> Array:
        return np.quantile(self.draws, u, method="inverted_cdf")

    def atoms(self, view: Range) -> tuple[Array, Array]:
        chosen = self._atomic & within(self._values, view)
        return self._values[chosen], self._counts[chosen] / len(self.draws)

    def density(self, view: Range) -> tuple[Array, Array]:
        span = max(view[0], self.draws[0]), min(view[1], self.draws[-1])
        bins = min(MOST_BINS, int(2 * len(self.draws) ** (1 / 3)) + 1)  # Rice's rule
        rest = ~self._atomic
        counts, edges = np.histogram(self._values[rest], bins, span, weights=self._counts[rest])
        return edges, counts / len(self.draws) / np.diff(edges)


def within(x: Array, view: Range) -> Array:
    return (view[0] <= x) & (x <= view[1])


def view_of(shapes: list[Shape]) -> Range:
    """Room for all their windows, and a margin."""
    low, high = min(shape.window[0] for shape in shapes), max(shape.window[1] for shape in shapes)
    margin = (high - low) / 16 or max(1.0, abs(low) * 1e-6)
    steps = [np.diff(shape.atoms((low, high))[0]) for shape in shapes if shape.discrete]
    margin = max([margin, *(0.6 * gaps.min() for gaps in steps if len(gaps))])  # for half a bar
    return low - margin, high + margin


def greatest_gap(one: Shape, other: Shape) -> float:
    """Between their distribution functions, looking on both sides of every jump."""
    marks = [shape.draws if isinstance(shape, Drawn) else shape.landmarks for shape in (one, other)]
    x = np.unique(np.concatenate([*marks, one.masses[0], other.masses[0]]))
    x = np.concatenate([x, np.nextafter(x, -np.inf)])
    return float(np.abs(one.cdf(x) - other.cdf(x)).max())
