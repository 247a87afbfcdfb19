"""The tails and quantiles of a density, from a table of Gauss-Legendre panels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
NEGLIGIBLE = 1e-40
MOST_PANELS = 20000


class Panels:
    """`beyond(x, side)` gives the tails past the outermost panels. It is `usable` if the total is 1."""

    def __init__(
        self, density: Callable[[Any], Any], marks: Sequence[float], beyond: Callable[[float, int], float]
    ) -> None:
        self.density, lo, hi = density, min(marks), max(marks)
        anchors = np.array([mark for mark in {*marks, 0.0} if np.isfinite(mark) and lo <= mark <= hi])[
            :, None
        ]
        offsets = np.maximum(2.0 ** np.arange(-300, 300), 1e-5 * np.abs(anchors))
        edges = np.unique(np.concatenate([anchors - offsets, anchors, anchors + offsets], axis=None))
        edges = edges[(edges > lo) & (edges < hi)]
        matter = np.flatnonzero(density(edges[:-1] / 2 + edges[1:] / 2) * np.diff(edges) > NEGLIGIBLE)
        self.usable = len(matter) > 0
        if self.usable:
            self._tabulate(edges[max(matter[0] - 1, 0) : matter[-1] + 3], beyond)

    def _tabulate(self, edges: Any, beyond: Callable[[float, int], float]) -> None:
        a, b, starts, masses = edges[:-1], edges[1:], list[Any](), list[Any]()
        while 0 < len(a) < MOST_PANELS and len(starts) < 80:
            middle = a / 2 + b / 2
            whole, left, right = np.split(self.area(np.r_[a, a, middle], np.r_[b, middle, b]), 3)
            settled = np.abs(left + right - whole) <= 1e-11 * whole + NEGLIGIBLE
            starts += [a[settled], middle[settled]]
            masses += [left[settled], right[settled]]
            a, b = np.r_[a[~settled], middle[~settled]], np.r_[middle[~settled], b[~settled]]
        order = np.argsort(np.concatenate(starts))
        self.edges, areas = np.append(np.concatenate(starts)[order], edges[-1]), np.concatenate(masses)[order]
        self.tails = {}
        for side, outer in ((-1, areas), (1, areas[::-1])):
            rest = beyond(edges[0 if side < 0 else -1], side) if outer[:1].sum() > 1e3 * NEGLIGIBLE else 0.0
            self.tails[side] = np.cumsum(np.append(rest, outer), dtype=np.longdouble).astype(float)[::-side]
        self.usable = len(a) == 0 and abs(self.tails[-1][-1] + self.tails[1][-1] - 1) < 2e-13

    def area(self, a: Any, b: Any) -> Any:
        half = b / 2 - a / 2
        x = (a + half)[:, None] + half[:, None] * NODES
        return half * (self.density(x.ravel()).reshape(x.shape) @ WEIGHTS)

    def _tail(self, x: Any, panel: Any, side: int) -> Any:
        edge = panel + (side > 0)
        return self.tails[side][edge] + side * self.area(x, self.edges[edge])

    def tail(self, x: Any, side: int) -> Any:
        inside = np.clip(x, self.edges[0], self.edges[-1])
        value = self._tail(
            inside, np.clip(np.searchsorted(self.edges, inside) - 1, 0, len(self.edges) - 2), side
        )
        return np.where((inside == x) & (value > 1e17 * NEGLIGIBLE), np.minimum(value, 1), np.nan)

    def quantile(self, u: Any, side: int) -> Any:
        out, upper = np.empty(len(u)), u > 0.5
        out[~upper], out[upper] = self._root(u[~upper], side), self._root(1 - u[upper], -side)
        return out

    def _root(self, level: Any, side: int) -> Any:
        """Newton's method within the panel, which is halved instead whenever a step would leave it."""
        tails = self.tails[side]
        panel = np.clip(np.searchsorted(-side * tails, -side * level) - 1, 0, len(tails) - 2)
        a, b = self.edges[panel], self.edges[panel + 1]
        share = (level - tails[panel]) / (tails[panel + 1] - tails[panel])
        x, out = a + (b - a) * share, np.full(len(level), np.nan)
        left = np.flatnonzero((share >= 0) & (share <= 1) & (level > 1e17 * NEGLIGIBLE))
        for _ in range(60):
            if not len(left):
                break
            excess = self._tail(x[left], panel[left], side) - level[left]
            step = side * excess / self.density(x[left])
            done = (
                np.abs(excess)
                <= 1e-9 * np.minimum(level[left], np.abs(np.diff(tails))[panel[left]]) + 4e-16 * level[left]
            )
            out[left[done]] = (x[left] + np.nan_to_num(step, posinf=0, neginf=0))[done]
            a[left], b[left] = np.where(side * excess > 0, (x[left], b[left]), (a[left], x[left]))
            newton = x[left] + step
            x[left] = np.where((a[left] < newton) & (newton < b[left]), newton, a[left] / 2 + b[left] / 2)
            left = left[~done]
        return out
