"""Terms evaluated on a table's rows, a block at a time so that memory stays small."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr

from symstat.core.errors import DataError
from symstat.core.memo import memo
from symstat.data.regression.wide import LARGEST, Wide, widely
from symstat.numeric.floats import Array, Columns, floats

BLOCK = 4096


class Design(NamedTuple):
    """Its blocks are transposed, with a row for each term."""

    terms: Sequence[Expr]
    columns: Columns
    rows: int
    shown: Callable[[Expr], str]
    where: Callable[[int], str]

    def of(self, terms: Sequence[Expr]) -> "Design":
        return Design(terms, *self[1:])

    def thinned(self, most: int) -> "Design":
        """With evenly spaced rows."""
        step = -(-self.rows // most)
        columns = {name: np.ascontiguousarray(column[::step]) for name, column in self.columns.items()}
        return Design(self.terms, columns, -(-self.rows // step), self.shown, lambda i: self.where(i * step))

    def blocks(self) -> Iterator[Array]:
        """Each entry is right to a float's precision. Nothing says that it is finite."""
        makers = [*enumerate(map(_rounded, self.terms))]
        for _, size, columns in self._stretches():
            block = np.empty((len(makers), size))
            for k, make in makers:
                block[k] = make(columns)
            yield block

    def wide_blocks(self, precise: bool = False, jolt: float = 0.0) -> Iterator[Wide]:
        """A `jolt` moves each value that may have been rounded up or down by that share."""
        random = np.random.default_rng(0) if jolt else None
        for start, size, columns in self._stretches():
            wide = {
                name: Wide(x, jolt * _if_rounded(x) * random.choice((-1, 1), size) if random else 0.0)
                for name, x in columns.items()
            }
            high, low = np.empty((2, len(self.terms), size))
            for k, term in enumerate(self.terms):
                with np.errstate(all="ignore"):
                    value = widely(term, wide, precise)
                high[k], low[k] = value.high, value.low
            if not (finite := abs(high) < LARGEST).all():
                row, k = np.argwhere(~finite.T)[0]
                raise self._no_value(self.terms[k], start + row)
            yield Wide(high, low)

    def values(self, term: Expr) -> Array:
        if term.is_Symbol:
            return self.columns[term.name]
        return np.concatenate([block.high[0] for block in self.of([term]).wide_blocks()])

    def _stretches(self) -> Iterator[tuple[int, int, Columns]]:
        for start in range(0, self.rows, BLOCK):
            columns = self.columns
            if self.rows > BLOCK:
                columns = {name: column[start : start + BLOCK] for name, column in columns.items()}
            yield start, min(BLOCK, self.rows - start), columns

    def _no_value(self, term: Expr, row: int) -> DataError:
        used = sorted(term.free_symbols, key=str)
        at = ", ".join(f"{self.shown(symbol)} = {self.columns[symbol.name][row]:g}" for symbol in used)
        return DataError(
            f"{self.where(row)}: {self.shown(term)} is undefined or too large{' at ' * bool(at)}{at}"
        )


def _if_rounded(values: Array) -> Array:
    """With 0 for whole numbers, which a float holds exactly."""
    return np.where((values == np.rint(values)) & (abs(values) < 2.0**53), 0.0, values)


@memo
def _rounded(term: Expr) -> Callable[[Columns], Any]:
    """Plain floats serve unless a rounded value is then subtracted, or passed to a function."""
    if term.is_Symbol:
        return itemgetter(term.name)
    if term.is_Rational:
        value = np.float64(term)
        return lambda _: value
    if term.is_Pow and term.exp.is_Integer and 1 < term.exp < 17:
        base, count = _rounded(term.base), int(term.exp)
        return lambda columns: _power(base(columns), count)
    if term.is_Mul:
        first, rest = map(_rounded, term.as_two_terms())
        return lambda columns: first(columns) * rest(columns)
    if all(arg.is_Symbol or arg.is_Integer for arg in term.args) and len(term.args) < 3:
        return lambda columns: floats(term, columns)
    return lambda columns: widely(term, {name: Wide(x) for name, x in columns.items()}).high


def _power(base: Array, count: int) -> Array:
    """NumPy's own is many times slower."""
    value = base * base
    for _ in range(count - 2):
        value *= base
    return value
