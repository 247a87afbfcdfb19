"""The rows that a regression uses."""

from collections.abc import Callable, Collection
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from symstat.core.errors import DataError
from symstat.data.tables import Table, read_table
from symstat.data.tables.table import listed
from symstat.numeric.floats import Array

FLOAT = np.dtype(float)


class Rows(NamedTuple):
    values: Array
    """A copy, since much is worked out later, by when the caller may have changed its arrays."""
    dropped: int
    where: Callable[[int], str]
    success: str = "1"


class Source:
    """Clean arrays are taken as they are: making a table of a thousand rows takes as long as fitting it."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._arrays = type(data) is dict and all(
            type(name) is str and type(values) is np.ndarray and values.dtype == FLOAT and values.ndim == 1
            for name, values in data.items()
        )
        self._arrays = self._arrays and len({*map(len, data.values())}) == 1
        self.header = tuple(data if self._arrays else self._table.names)

    @cached_property
    def _table(self) -> Table:
        return read_table(self._data)

    def rows(self, names: Collection[str], outcome: str | None = None) -> Rows:
        """Those with a value in each of these columns. An `outcome` of two words becomes 0 and 1."""
        if self._arrays:
            values = np.array([self._data[name] for name in names])
            if isfinite(np.vdot(values, values)):
                return Rows(values, 0, lambda index: self._table.where(index))
        table, dropped = self._table.complete(names)
        if outcome is None or table.is_numeric(outcome) or not len(table):
            return Rows(np.array([*map(table.numbers, names)]), dropped, table.where)
        levels = table.levels(outcome)
        if len(levels.labels) > 2:
            raise DataError(f"column {outcome!r} must have two outcomes, not {listed(levels.labels)}")
        success = max(levels.labels, key=lambda label: str(label).casefold())
        happened = levels.codes == levels.labels.index(success)
        columns = [happened if name == outcome else table.numbers(name) for name in names]
        return Rows(np.array(columns, dtype=float), dropped, table.where, str(success))
