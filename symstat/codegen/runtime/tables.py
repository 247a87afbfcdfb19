"""Tables that pay for themselves on many points. Each leaves NaN where it cannot serve, and counts those."""

from collections.abc import Callable
from typing import Any

import numpy as np

DEGREE = 8
OCTAVES = 15
LEVELS = 2**12


class Polynomials:
    """A function of t = x - origin, with 16 pieces to each octave of t. The leading bits of t pick the piece.

    With `folded`, the origin is 1 for the x above one half, which resolves both ends of the unit interval.
    """

    def __init__(
        self, function: Callable[[Any], Any], origin: float, reach: float, folded: bool = False
    ) -> None:
        top = int(np.float64(reach).view(np.uint64) >> np.uint64(48))
        codes = np.arange(top - 16 * OCTAVES, top + (not folded), dtype=np.uint64)
        codes = np.concatenate([codes, codes | np.uint64(0x8000)])
        starts, ends = ((c << np.uint64(48)).view(np.float64)[:, None] for c in (codes, codes + np.uint64(1)))
        nodes = np.cos(np.pi * (np.arange(DEGREE + 1) + 0.5) / (DEGREE + 1))
        shift = np.where(starts < 0, 1.0, 0.0) if folded else origin
        x = shift + (starts + ends) / 2 + (ends - starts) / 2 * np.append(nodes, 0.47)
        local = (x - shift - (starts + ends) / 2) / (ends - starts) * 2  # where rounding has put each node
        values = function(x.ravel()).reshape(x.shape)
        centre, powers = values[:, [DEGREE // 2]], local[..., None] ** np.arange(DEGREE + 1)
        usable = np.isfinite(values).all(axis=1) & (np.abs(local[:, :-1] - nodes).max(axis=1) < 0.01)
        found = np.full((len(codes) + 1, DEGREE + 1), np.nan)
        found[:-1][usable] = np.linalg.solve(powers[usable, :-1], (values - centre)[usable, :-1, None])[
            ..., 0
        ]
        found[:-1, 0] += centre[:, 0]
        error = np.abs((found[:-1] * powers[:, -1]).sum(axis=1) - values[:, -1])
        rounding = np.abs(found[:-1, 1] * x[:, 0] / (ends - starts)[:, 0]) * (
            starts[:, 0] > 0 if folded else 1
        )
        found[:-1][~(error <= 2e-14 * np.abs(values).min(axis=1) + 2e-15 * rounding)] = np.nan
        self.coefficients = found * 32.0 ** np.arange(DEGREE + 1)
        self.columns = np.ascontiguousarray(self.coefficients.T)
        self.rows = np.full(2**16, len(codes), np.intp)
        self.rows[codes] = np.arange(len(codes))
        self.origin, self.folded = origin, folded

    def __call__(self, x: Any, out: Any) -> int:
        bits = (x - (x >= 0.5 if self.folded else self.origin)).view(np.uint64)
        rows = self.rows.take((bits >> np.uint64(48)).view(np.intp))
        local = ((bits & np.uint64(2**48 - 1)) | np.uint64(0x3FF << 52)).view(np.float64) - 1.03125
        self.columns[DEGREE].take(rows, out=out, mode="clip")
        for column in self.columns[DEGREE - 1 :: -1]:
            out *= local
            out += column.take(rows, mode="clip")
        if self.folded:
            out[(x > 1) | (x < 0)] = np.nan
        return int(np.isnan(out.max()))


class LookUp:
    """A function at the integers from `first` on. With `between`, that is its value at all other points."""

    def __init__(self, first: float, values: Any, between: float | None) -> None:
        self.first, self.values, self.between = first, values, between

    def __call__(self, x: Any, out: Any) -> int:
        whole = np.floor(x)
        self.values.take((whole - self.first).astype(np.intp), out=out, mode="clip")
        if self.between is not None:
            out[whole != x] = self.between
        return 0


class Guide:
    """Quantiles of a law on the integers from `first` on, whose tails rise with `side` -1 or fall with 1."""

    def __init__(self, first: float, tails: Any, side: float) -> None:
        self.first, self.levels, self.sign = first, -side * tails, -side
        edges = self.search(np.arange(LEVELS + 1) / LEVELS)
        self.cells = np.append(np.where(edges[:-1] == edges[1:], edges[1:], np.nan), np.nan)
        self.cells[0] = np.nan

    def search(self, u: Any) -> Any:
        places = np.searchsorted(self.levels, self.sign * u)
        return np.where(
            (places > 0) & (places < len(self.levels)) & (u > 0) & (u < 1), self.first + places, np.nan
        )

    def __call__(self, u: Any, out: Any) -> int:
        self.cells.take((u * LEVELS).astype(np.intp), out=out, mode="clip")
        unsure = np.flatnonzero(np.isnan(out))
        out[unsure] = found = self.search(u[unsure])
        return int(np.isnan(found).any())
