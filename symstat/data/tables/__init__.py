"""Tables as people save them, or hold them in memory."""

import io
import os
from typing import Any

from symstat.data.tables.memory import from_memory
from symstat.data.tables.table import Column, Table

__all__ = ["Column", "Table", "read_column", "read_table"]


def read_table(data: Any) -> Table:
    """From a file, "-" for standard input, a sequence, a dict of columns, a list of dicts or a data frame."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike | io.IOBase):
        from symstat.data.tables.files import from_file  # polars is slow to import

        return from_file(os.fspath(data) if isinstance(data, os.PathLike) else data)
    return from_memory(data)


def read_column(data: Any, column: str | None = None) -> Column:
    """The numbers of the named column, or of the only column that has any."""
    return read_table(data).column(column)
