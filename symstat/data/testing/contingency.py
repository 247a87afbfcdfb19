"""A two-way table of counts: as given, or tallied from two columns of categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.tables import Table, read_table
from symstat.data.tables.cells import Floats, Levels
from symstat.data.testing.counts import counts_in, refuse_total
from symstat.data.testing.samples import Columns, names_of, only

MOST_CELLS = 10**7
YEARS = range(1900, 2100)


@dataclass(frozen=True)
class Contingency:
    rows: Sequence[Any]
    columns: Sequence[Any]
    counts: Floats
    dropped: int = 0


def _tallied(first: Levels, second: Levels) -> Contingency:
    if len(first.codes) != len(second.codes):
        raise DataError(f"the two variables differ in length: {len(first.codes)} and {len(second.codes)}")
    height, width = len(first.labels) + 1, len(second.labels) + 1
    if height * width > MOST_CELLS:
        raise DataError(f"{height - 1} by {width - 1} categories pass the limit of {MOST_CELLS:g} cells")
    places = first.codes * width + second.codes + (width + 1)  # the first row and column are the missing
    counts = np.bincount(places, minlength=height * width).reshape(height, width)[1:, 1:]
    rows, columns = np.flatnonzero(counts.any(1)), np.flatnonzero(counts.any(0))
    return Contingency(
        [first.labels[i] for i in rows],
        [second.labels[j] for j in columns],
        counts[np.ix_(rows, columns)].astype(float),
        len(places) - int(counts.sum()),
    )


def _counted(table: Table, names: Sequence[str], rows: Sequence[Any] | None) -> Contingency:
    """A first column that is not named among the counts labels the rows."""
    counts = np.column_stack([counts_in(table, name) for name in names])
    if table.names[0] not in names:
        rows = table.words(table.names[0]).tolist()
    rows = rows or range(1, len(counts) + 1)
    refuse_total(rows[-1], counts[-1], counts[:-1].sum(0))
    refuse_total(names[-1], counts[:, -1], counts[:, :-1].sum(1))
    return Contingency(rows, names, counts)


def _numbers_rows(table: Table) -> bool:
    """Whether the first column goes up in ones, as grades and years do. Two counts may well do so."""
    first = table.numbers(table.names[0])
    return bool((np.diff(first) == 1).all() and (len(first) > 2 or first[0] in (0, 1) or first[0] in YEARS))


def contingency(data: Sequence[Any], column: Columns, tally: bool) -> Contingency:
    """Columns of numbers are counts, unless `tally` says that they are codes of categories."""
    if len(data) == 2:
        tables = [*map(read_table, data)]
        if not tally and all(table.is_numeric(table.names[0]) for table in tables):
            raise DataError("give the counts as one table; or, if these are codes of categories, give tally")
        return _tallied(
            *(table.levels(only("independence", table.names, "column a variable")) for table in tables)
        )
    table = read_table(source := only("independence", data, "table"))
    names = [*map(table.require, names_of(column))] or table.names
    if len(names) == 2 and (tally or not all(map(table.is_numeric, names))):
        return _tallied(*map(table.levels, names))
    if tally:
        raise DataError("to tally, name two columns of categories")
    if not column and len(names) > 1 and not table.is_numeric(names[0]):
        names = names[1:]
    index = getattr(source, "index", None)  # a pandas frame's labels, or a list's method
    found = _counted(table, names, None if index is None or callable(index) else [*index])
    if not column and table.is_named and len(names) == len(table.names) > 2 and _numbers_rows(table):
        raise DataError(
            f"column {names[0]!r} may label the rows rather than hold counts: "
            "name each column of counts with column"
        )
    return found
