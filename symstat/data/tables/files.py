"""Tables from files and from standard input."""

import io
import sys
from pathlib import Path

import numpy as np
import polars as pl

from symstat.core.errors import DataError
from symstat.core.files import SHEET, in_utf8
from symstat.data.tables.cells import Indices
from symstat.data.tables.delimited import FIRST_ROWS, Delimited, frame_of
from symstat.data.tables.layout import Layout, Row, find_layout
from symstat.data.tables.table import Table, numbered
from symstat.data.tables.text import Text
from symstat.data.tables.totals import refuse_totals
from symstat.data.tables.workbooks import sheet_rows

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def from_file(file: str | io.IOBase) -> Table:
    """A path, "-" or an open file. The content tells the format, whatever the suffix."""
    sheet = None
    if isinstance(file, str) and (named := SHEET.fullmatch(file)):
        file, sheet = named.groups()
    source = "standard input" if file == "-" else file if isinstance(file, str) else "the file"
    try:
        opened = sys.stdin.buffer if file == "-" else file
        content = Path(opened).expanduser().read_bytes() if isinstance(opened, str) else opened.read()
        content = content.encode() if isinstance(content, str) else content
    except (OSError, ValueError, RuntimeError) as error:
        raise DataError(f"cannot read {source[:200]}: {getattr(error, 'strerror', None) or error}") from None
    if content.startswith(WORKBOOK_SIGNATURES):
        rows = sheet_rows(content, source, sheet)
        layout = find_layout(rows[:FIRST_ROWS], source)
        return _table(frame_of(rows[layout.start :]), layout, source)
    text = Delimited(_in_utf8(content, source), source)
    del content
    layout = find_layout(text.head, source, spaced=text.separator == " ")
    return _table(text.body(layout.start), layout, source, semicolons=text.separator == ";")


def _in_utf8(content: bytes, source: str) -> bytes:
    if (utf8 := in_utf8(content)) is None:
        raise DataError(f"{source} is not text or a spreadsheet: it has NUL or other binary characters")
    return utf8


def _table(frame: pl.DataFrame, layout: Layout, source: str, semicolons: bool = False) -> Table:
    frame, places = _without_empty_rows(frame, layout.start)
    if frame.is_empty():
        raise DataError(f"{source} has no rows of data")
    if not layout.header and frame.height == 1:  # a sample typed on one line
        frame, places = frame.transpose().drop_nulls(), places.repeat(frame.width)
    neighbours: list[Text] = []
    columns = []
    for name, cells in _named(frame, layout.header, places, source):
        neighbours.append(Text(cells, neighbours, semicolons))
        columns.append((name, neighbours[-1]))
    table = Table(columns, source, places, is_named=bool(layout.header))
    refuse_totals(table, frame)
    return table


def _is_blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("") == ""


def _without_empty_rows(frame: pl.DataFrame, start: int) -> tuple[pl.DataFrame, Indices]:
    # Only the cells that sort before every visible character need a closer look.
    empty = (frame[:, 0] < "!").fill_null(True).arg_true() if frame.width else pl.Series(dtype=pl.UInt32)
    for cells in frame:
        empty = empty.filter(_is_blank(cells.gather(empty)))
    places = np.arange(start + 1, start + 1 + frame.height)
    if empty.is_empty():
        return frame, places
    kept = pl.repeat(True, frame.height, eager=True).scatter(empty, False)
    return frame.filter(kept), places[kept.to_numpy()]


def _named(frame: pl.DataFrame, header: Row, places: Indices, source: str) -> list[tuple[str, pl.Series]]:
    """Columns with no name are left out if they are empty, or just number the rows."""
    if not header:
        filled = [cells for cells in frame if not _is_blank(cells).all()]
        return [(numbered(i, len(filled)), cells) for i, cells in enumerate(filled)]
    for cells in frame.get_columns()[len(header) :]:
        if len(extra := (~_is_blank(cells)).arg_true()):
            raise DataError(
                f"row {places[extra[0]]} of {source} has more fields than the {len(header)} that are named; "
                "put quotation marks around a value that has the separator in it"
            )
    columns = frame.get_columns()
    columns += [columns[0].clear(frame.height)] * (len(header) - frame.width)
    return [
        (" ".join(name.split()) or numbered(i, len(header)), cells)
        for i, (name, cells) in enumerate(zip(header, columns, strict=False))
        if name or not (_is_blank(cells).all() or (i == 0 and _is_index(cells)))
    ]


def _is_index(cells: pl.Series) -> bool:
    numbers = cells.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and numbers.is_unique().all()
