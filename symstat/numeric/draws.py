"""Weighted draws of several variables: every outcome of a small space, or seeded quasi-random points."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp

from symstat.core.build import INDEX, symbols_in
from symstat.core.law import Atom, Lattice, Law, Part
from symstat.core.network import Laws, parents
from symstat.numeric.floats import Array, Columns, floats, large_product
from symstat.numeric.numbers import Unevaluable

REPEATS = 8
MOST_ROWS = 2**17
MOST_ENTRIES = 2**21
LARGEST_RANDOM_SIZE = 100
STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19]) % 1
"""Multiples of these, one for each dimension, fill the unit cube evenly."""


class Cube:
    """Gives one coordinate after another. Each of `REPEATS` blocks has its own random shift."""

    def __init__(self, rows: int) -> None:
        self.rows, self.random, self.strides = rows, np.random.default_rng(0), iter(STRIDES)

    def coordinate(self) -> Array:
        if (stride := next(self.strides, None)) is None:
            return self.random.random(self.rows)
        return ((np.arange(self.rows // REPEATS) * stride + self.random.random((REPEATS, 1))) % 1).ravel()


def placed(u: Array, lo: Any, hi: Any) -> tuple[Array, Array]:
    """Points of a range, on a logarithmic scale from each end, and the length that each stands for."""
    z, slope = 2 * np.log(u / (1 - u)), 2 / (u * (1 - u))
    below, above = np.isinf(lo).any(), np.isinf(hi).any()
    if below and above:
        return np.sinh(z), np.cosh(z) * slope
    if below or above:
        return hi - np.exp(z) if below else lo + np.exp(z), np.exp(z) * slope
    share = 1 / (1 + np.exp(-z))
    return lo + (hi - lo) * share, np.maximum(hi - lo, 0) * share * (1 - share) * slope


@dataclass
class Draws:
    """A sample has one row of `columns` for each observation, with NaN past a random size."""

    columns: Columns
    weights: Array
    exact: bool

    def taking(self, rows: Any) -> Columns:
        return {name: column[..., rows] if column.ndim else column for name, column in self.columns.items()}


def drawn(laws: Laws, constants: Columns, pinned: Mapping[str, float]) -> Draws:
    """A variable that is pinned has that value, and its density or mass there joins the weight."""
    with np.errstate(all="ignore"):
        sizes = (
            floats(law.size, constants) for law in laws.values() if law.size is not None and not parents(law)
        )
        rows = REPEATS * (int(min(MOST_ROWS, MOST_ENTRIES / max([*sizes, 1]))) // REPEATS)
        if any(law.size is not None and parents(law) for law in laws.values()):
            rows //= 4
        finite = all(law.discrete and not law.formulas.has(sp.oo, -sp.oo) for law in laws.values())
        found = _built(laws, Draws(dict(constants), np.ones(1), True), pinned, None) if finite else None
        if found is None and rows >= 256:
            found = _built(laws, Draws(dict(constants), np.ones(rows), False), pinned, Cube(rows))
    if found is None:
        raise Unevaluable("a sample too large to simulate")
    return found


def _built(laws: Laws, draws: Draws, pinned: Mapping[str, float], cube: Cube | None) -> Draws | None:
    """With no cube, it goes through the outcomes, and gives None if they are too many."""
    for variable, law in laws.items():
        name, sizes = variable.name, np.asarray(1 if law.size is None else floats(law.size, draws.columns))
        count = max(int(min(sizes.max(), LARGEST_RANDOM_SIZE) if sizes.ndim else sizes), 1)
        if draws.weights @ np.broadcast_to(sizes > count, draws.weights.shape) > 1e-4 * draws.weights.sum():
            raise Unevaluable("a sample too large to simulate")
        if cube is None and (sizes.ndim or count > 20):
            return None
        sampler, members = None, list[Array]()
        value: Any
        for index in range(1, count + 1):
            if law.indexed:
                draws.columns[INDEX.name] = np.float64(index)
            own = name if law.size is None else f"{name}[{index}]"
            if own in pinned:
                value, weight = np.float64(pinned[own]), _density(law, pinned[own], draws.columns)
            elif cube is not None:
                sampler = sampler if sampler and not law.indexed else _Sampler(law, draws, count)
                value, weight = sampler.sample(cube.coordinate())
            elif (listed := _listed(law, draws)) is None:
                return None
            else:
                rows, value, weight = listed
                draws = Draws(draws.taking(rows), draws.weights[rows], True)
                members = [member[rows] for member in members]
            draws.weights = draws.weights * np.where(index <= sizes, weight, 1)
            members.append(np.broadcast_to(np.where(index <= sizes, value, np.nan), draws.weights.shape))
        draws.columns[name] = (
            members[0] if law.size is None else np.reshape(members, (count, len(draws.weights)))
        )
    return draws


def _density(law: Law, value: float, columns: Columns) -> Any:
    return np.nan_to_num(floats(law.density, {**columns, law.x.name: np.float64(value)}))


def _listed(law: Law, draws: Draws) -> tuple[Array, Array, Array] | None:
    """For each row and each value that it can take next: the row, the value and its mass."""
    found, shape = [], draws.weights.shape
    for part in law.parts:
        lo, hi = (np.broadcast_to(floats(end, draws.columns), shape) for end in (part.lo, part.hi))
        counts = np.where(
            floats(part.when, draws.columns), np.nan_to_num(np.maximum(hi - lo + 1, 0)), 0
        ).astype(int)
        if counts.sum() > MOST_ROWS:
            return None
        rows = np.repeat(np.arange(len(counts)), counts)
        values = lo[rows] + np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        masses = floats(part.formula, {**draws.taking(rows), law.x.name: values})
        found.append((rows, values, np.broadcast_to(masses, rows.shape)))
    rows, values, masses = map(np.concatenate, zip(*found, strict=True))
    return (rows, values, masses) if len(rows) <= MOST_ROWS else None


class _Sampler:
    """Draws from a histogram of the law, and weights by the ratio. Rows with like parents share one."""

    def __init__(self, law: Law, draws: Draws, count: int) -> None:
        self.law, self.draws, rows = law, draws, len(draws.weights)
        causes = [draws.columns[parent.name] for parent in sorted(parents(replace(law, size=None)), key=str)]
        groups, members, bins = (32, 4, 1024) if causes else (1, 1, 2**15)
        atoms_only = all(isinstance(part, Atom) for part in law.parts)
        self.bins = 1 if atoms_only else max(bins // len(law.parts), 16)
        order = np.lexsort(causes) if causes else np.arange(rows)
        self.group = np.empty(rows, int)
        self.group[order] = np.arange(rows) * groups // rows
        cells, random = self.bins * len(law.parts), np.random.default_rng(1)
        shape = (groups, cells, members)
        picked = order[
            ((np.arange(groups)[:, None, None] + random.random(shape)) * rows / groups).astype(int)
        ]
        places = np.broadcast_to((np.arange(cells)[:, None] + 0.5) / self.bins, shape)
        heights = np.abs(self._at(places.ravel(), picked.ravel())[1]).reshape(shape).mean(axis=2)
        spare = 0.2 / (count + 1) if causes else 0.02 / count  # so that no part of the range is missed
        shares = np.nan_to_num(heights / heights.sum(axis=1, keepdims=True)) + spare / cells
        self.shares = (shares / shares.sum(axis=1, keepdims=True)).ravel()
        self.cumulative, self.cells = np.cumsum(self.shares), cells

    def _at(self, places: Array, rows: Array) -> tuple[Array, Array]:
        """The whole part of a place picks a part of the law, and its fraction a point in that."""
        values, weights = np.zeros(len(places)), np.zeros(len(places))
        needed = {symbol.name for symbol in symbols_in(self.law.formulas)}
        for i, part in enumerate(self.law.parts):
            chosen = np.flatnonzero(places.astype(int) == i)
            columns = {
                n: c[rows[chosen]] if c.ndim else c for n, c in self.draws.columns.items() if n in needed
            }
            x, length = _point(part, np.clip(places[chosen] - i, 1e-12, 1 - 1e-12), columns)
            height = large_product(part.formula, {**columns, self.law.x.name: x}) * length
            weights[chosen] = np.where(floats(part.when, columns) & np.isfinite(height), height.real, 0)
            values[chosen] = x
        return values, weights

    def sample(self, u: Array) -> tuple[Array, Array]:
        level = self.group + u
        cell = np.clip(
            np.searchsorted(self.cumulative, level),
            self.group * self.cells,
            (self.group + 1) * self.cells - 1,
        )
        within = np.clip(1 - (self.cumulative[cell] - level) / self.shares[cell], 1e-9, 1 - 1e-9)
        values, weights = self._at((cell % self.cells + within) / self.bins, np.arange(len(u)))
        return values, weights / (self.shares[cell] * self.bins)


def _point(part: Part, u: Array, columns: Columns) -> tuple[Any, Any]:
    lo, hi = floats(part.lo, columns), floats(part.hi, columns)
    if isinstance(part, Atom):
        return lo, np.float64(1)
    if not isinstance(part, Lattice):
        return placed(u, lo, hi)
    x, length = placed(u, lo, hi + 1)
    return np.minimum(np.floor(x), hi), length
