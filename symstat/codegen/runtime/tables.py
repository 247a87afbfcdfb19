"""Tables that pay for themselves on many points. Each leaves NaN where it cannot serve, and counts those."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial, chebyshev

FINE, COARSE = (4, 8), (1, 14)
"""How many bits of the mantissa pick a piece, and the degree of its polynomial."""


@cache
def interpolation(degree: int) -> tuple[Any, Any, Any]:
    """Nodes in [-1, 0] and a last one for a test; the map to Chebyshev's series; and the map on to powers.

    The nodes have few bits, so they are exact. They include both ends, so no kink can hide beyond them.
    """
    nodes = np.round(chebyshev.chebpts2(degree + 1) * 2**12) / 2**12
    series = (
        chebyshev.Chebyshev(row, domain=[-1, 0]).convert(kind=Polynomial).coef for row in np.eye(degree + 1)
    )
    to_powers = np.array([np.pad(row, (0, degree + 1 - len(row))) for row in series])
    return (np.append(nodes, 0.5) - 1) / 2, np.linalg.inv(chebyshev.chebvander(nodes, degree)).T, to_powers


class Polynomials:
    """A function of t = x - origin, over some octaves of t below `reach`. The leading bits of t pick a piece.

    With no origin, it is 0 or 1, whichever is nearer to x. That resolves both ends of the unit interval.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        origin: float | None,
        reach: float,
        octaves: int,
        grain: tuple[int, int],
        signed: bool = True,
    ) -> None:
        bits, degree = grain
        self.origin, self.shift, self.width = origin, 52 - bits, 2.0**-bits
        top = int(np.float64(reach).view(np.int64)) >> self.shift
        codes = np.arange(top - (octaves << bits), top)
        starts, ends = (codes << self.shift).view(float), (codes + 1 << self.shift).view(float)
        if signed:
            codes = np.concatenate([codes, codes + (2048 << bits)])
            starts, ends = np.concatenate([starts, -starts]), np.concatenate([ends, -ends])
        nodes, to_series, to_powers = interpolation(degree)
        lengths = (ends - starts)[:, None]
        x = ends[:, None] + lengths * nodes + (starts[:, None] < 0 if origin is None else origin)
        values = function(x.ravel()).reshape(x.shape)
        found = (values[:, :-1] - values[:, -2:-1]) @ to_series @ to_powers
        found[:, 0] = values[:, -2]  # so that a zero at the end of a piece costs no digits near it
        error = np.abs(found @ nodes[-1] ** np.arange(degree + 1) - values[:, -1])
        size = np.where(found[:, 0] == 0, np.abs(values[:, -1]), np.abs(values).min(axis=1))
        rounding = 0 if origin is None else np.abs(found[:, 1] * x[:, 0] / lengths[:, 0])
        found[~(error <= 2e-14 * size + 1e-15 * rounding)] = np.nan
        self.coefficients = np.full((len(codes) + 1, degree + 1), np.nan)
        self.coefficients[1:] = found / self.width ** np.arange(degree + 1)
        self.rows = np.zeros(4096 << bits, np.intp)
        self.rows[codes] = np.arange(1, len(codes) + 1)

    def __call__(self, x: Any, out: Any) -> int:
        bits = (x - (x >= 0.5 if self.origin is None else self.origin)).view(np.uint64)
        rows = self.rows.take((bits >> self.shift).view(np.intp))
        local = ((bits & 2**self.shift - 1) | 0x3FF << 52).view(float) - (1 + self.width)
        highest, *columns = np.ascontiguousarray(self.coefficients.T[::-1])
        highest.take(rows, out=out, mode="clip")
        for column in columns:
            out *= local
            out += column.take(rows, mode="clip")
        if self.origin is None:
            out[(x > 1) | (x < 0)] = np.nan
        return int(np.isnan(out.max()))


class LookUp:
    """A function at the integers from `first` on. Between them it is `between`, or a stair if that is NaN."""

    def __init__(self, first: float, values: Any, between: float) -> None:
        self.first, self.values, self.between = first, values, between

    def __call__(self, x: Any, out: Any) -> int:
        whole = np.floor(x)
        self.values.take((whole - self.first).astype(np.intp), out=out, mode="clip")
        if self.between == self.between:
            out[whole != x] = self.between
        return 0


class Guide:
    """Quantiles of a law on the integers from `first` on, whose tails rise with `side` -1 or fall with 1."""

    def __init__(self, first: float, tails: Any, side: float, cells: int) -> None:
        """`cells` is a power of two."""
        self.first, self.levels, self.sign = first, -side * tails, -1.0 * side
        edges = self.search(np.arange(cells + 1) / cells)
        self.cells = np.where(edges[:-1] == edges[1:], edges[1:], np.nan)

    def search(self, u: Any) -> Any:
        places = self.levels.searchsorted(self.sign * u)
        inside = (places > 0) & (places < len(self.levels)) & (u > 0) & (u < 1)
        return np.where(inside, self.first + places, np.nan)

    def __call__(self, u: Any, out: Any) -> int:
        self.cells.take((u * len(self.cells)).astype(np.intp), out=out, mode="clip")
        (unsure,) = np.isnan(out).nonzero()
        out[unsure] = found = self.search(u[unsure])
        return int(np.isnan(found).any())
