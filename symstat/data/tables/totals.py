"""Rows of totals under a table, which would pass for data."""

import contextlib
import re

import numpy as np
import polars as pl

from symstat.core.errors import DataError
from symstat.data.tables.cells import Floats
from symstat.data.tables.table import Table

TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|合计|总计)\s*[:：]?", re.IGNORECASE)
MEAN = re.compile(r"(average|mean|mittelwert|平均值?)\s*[:：]?", re.IGNORECASE)
ADVICE = "delete it, or move it up if it is data"
LAST_ROWS = 3
FEWEST_ADDED, MOST_ADDED = 5, 10**4


def refuse_totals(table: Table, frame: pl.DataFrame) -> None:
    """`frame` has the table's cells as they were written."""
    for row in range(max(1, len(table) - LAST_ROWS), len(table)):
        for cells in frame:
            label = (cells[row] or "").strip()
            marked = TOTAL.fullmatch(label) or (MEAN.fullmatch(label) and _is_mean(_numbers(table), row))
            if marked and (cells == cells[row]).sum() == 1:
                raise DataError(f"{table.where(row)} is marked {label!r}; {ADVICE}")
    if FEWEST_ADDED < len(table) <= MOST_ADDED:
        columns = [values for values in _numbers(table) if not np.isnan(values[-1])]
        if columns and all(map(_ends_in_its_sum, columns)):
            raise DataError(f"{table.where(len(table) - 1)} is the sum of the others; {ADVICE}")


def _numbers(table: Table) -> list[Floats]:
    columns = []
    for name in table.names:
        with contextlib.suppress(DataError):  # it is reported if the column is used
            columns += [table.numbers(name)] if table.is_numeric(name) else []
    return columns


def _is_mean(columns: list[Floats], row: int) -> bool:
    """The word alone is not enough, since "average" may be a category."""
    known = [(values[:row][~np.isnan(values[:row])], values[row]) for values in columns]
    return any(len(above) > 1 and abs(above.mean() - last) < 0.01 * above.std() for above, last in known)


def _ends_in_its_sum(values: Floats) -> bool:
    above = np.nan_to_num(values[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        return abs(values[-1]) > 2 * abs(above).max() and abs(above.sum() / values[-1] - 1) < 1e-9
