"""The data of a fit: a private copy, since errors and intervals are worked out when they are asked for."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.blocks import blocks
from symstat.data.tables import Column, Table, read_column, read_table
from symstat.data.tables.cells import Floats
from symstat.data.tables.table import listed

CACHED = 2**16


class Observations:
    __slots__ = ("censored", "dropped", "greatest", "least", "name", "tails", "values", "where", "x")

    def __init__(self, values: Floats, censored: Any = None, column: Column | None = None) -> None:
        """`censored` is None, or is true in the rows that are."""
        self.values, self.censored = values, censored
        self.name, self.dropped = (column.name, column.dropped) if column else ("x", 0)
        self.where: Callable[[int], str] = column.where if column else _row
        self.x: Floats
        self.tails: Floats | None
        self.x, self.tails = (values, None) if censored is None else (values[~censored], values[censored])
        if not len(self.x):
            raise DataError("every observation is censored, so the likelihood has no maximum")
        self.least, self.greatest = _extremes(self.x)
        """Of `x`, the values that are not censored."""

    def blame(self, faulty: Any, problem: str) -> DataError:
        """For the first of these uncensored values."""
        first, count = int(np.argmax(faulty)), int(faulty.sum())
        row = first if self.censored is None else int(np.flatnonzero(~self.censored)[first])
        others = f" (so {'are' if count > 2 else 'is'} {count - 1:,} more)" * (count > 1)
        return DataError(f"{self.where(row)} has {self.x[first]:.15g}, which is {problem}{others}")


def _row(index: int) -> str:
    return f"row {index + 1}"


def _extremes(x: Floats) -> tuple[float, float]:
    """NaN if any value is."""
    if len(x) > CACHED:
        return _extremes(np.ravel([*map(_extremes, blocks(x, CACHED))]))
    return x.item(x.argmin()), x.item(x.argmax())


def observed(data: Any, name: str | None, censored: Any) -> Observations:
    if censored is not None:
        column, flags = _with_flags(read_table(data), name, censored)
        return Observations(column.values.copy(), flags, column)
    if type(data) is np.ndarray and data.ndim == 1 and data.dtype.char == "d" and name is None and len(data):
        # Reading it as a table would take longer than a fit in closed form does.
        found = Observations(data.copy())
        if math.isfinite(found.greatest - found.least):
            return found
    column = read_column(data, name)
    return Observations(column.values.copy(), None, column)


def _with_flags(table: Table, name: str | None, censored: Any) -> tuple[Column, Any]:
    """The values, and which are censored; or None if none is."""
    if not isinstance(censored, str | Iterable):
        raise DataError("`censored` is a column's name, or has a truth value for each row")
    source = table if isinstance(censored, str) else read_table(censored)
    marker = table.require(censored) if isinstance(censored, str) else source.names[0]
    if len(source) != len(table) or (source is not table and source.names[1:]):
        raise DataError(f"`censored` needs one truth value for each of the {len(table)} rows")
    others = [own for own in table.names if table.is_numeric(own) and not (source is table and own == marker)]
    if name is None and len(others) > 1:
        raise DataError(f"several columns hold numbers; choose one of {listed(others)}")
    column = table.column(name or next(iter(others), None))
    flags = source.numbers(marker)
    present = ~np.isnan(table.numbers(column.name))
    if (odd := present & (flags != 0) & (flags != 1)).any():
        row = int(odd.argmax())
        found = "nothing" if np.isnan(flags[row]) else f"{flags[row]:g}"
        raise DataError(
            f"{table.where(row)} has {found} for censored, which must be 1 or 0, or true or false"
        )
    marked = flags[present] == 1
    return column, marked if marked.any() else None
