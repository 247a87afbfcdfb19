"""Descriptive statistics."""

from typing import Any

from symstat.data.description.sample import Description
from symstat.data.description.table import TableDescription
from symstat.data.tables import read_table

__all__ = ["Description", "TableDescription", "describe"]


def describe(data: Any, column: str | None = None, *, level: float = 0.95) -> Description | TableDescription:
    """Of one column, or of each column of a table. `level` is that of the band around the ECDF."""
    table = read_table(data)
    if column is not None or len(table.names) == 1:
        return Description(table.column(column), level)
    return TableDescription(table, level)
