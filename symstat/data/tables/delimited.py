"""Text whose fields are set apart by commas, semicolons, tabs, bars or spaces."""

import contextlib
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

import polars as pl

from symstat.core.errors import DataError
from symstat.data.tables.cells import is_number_like
from symstat.data.tables.layout import Row

SEPARATORS = "\t;|,"
"""In order of preference: beside another separator, a comma is a decimal mark."""
ONE_COLUMN, END = "\x1f", "\x03"
FIRST_ROWS = 100
SPLIT_NUMBER = re.compile(r"[-+−]?\d+(([.\s]\d{3})*,\d+([eE][-+]?\d+)?|(,\d{3})+(\.\d+)?)")


class Delimited:
    def __init__(self, utf8: bytes, source: str) -> None:
        """The text stays in bytes, since each copy of a large file takes as long as parsing it."""
        if b"\r" in utf8:
            utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if fenced := re.match(rb"```\w*\n", utf8):
            utf8 = b"\n" + utf8[fenced.end() :].rstrip().removesuffix(b"```")
        declared = re.match(rb'"?sep=([,;|:\t ])"?\n', utf8)
        self.utf8, self.source = utf8[declared.end() - 1 :] if declared else utf8, source
        self.separator = declared[1].decode() if declared else self._separator()
        if self.separator == ONE_COLUMN and _one_width(self._first_rows("，")):
            self.utf8, self.separator = self.utf8.replace("，".encode(), b","), ","
        self.head = [*islice(self._records(self._lines(), self.separator), FIRST_ROWS)]

    def body(self, start: int) -> pl.DataFrame:
        """A row for each record from `start` on, empty ones included."""
        lines, passed = self._lines(), count()
        list(
            islice(
                self._records((line for line, _ in zip(lines, passed, strict=False)), self.separator), start
            )
        )
        with contextlib.suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(
                self.utf8,
                has_header=False,
                skip_lines=next(passed),
                separator=self.separator,
                infer_schema=False,
            )
            odd_quotes = b'"' in self.utf8 and any(c.str.contains('"', literal=True).any() for c in frame)
            odd_spaces = self.separator == " " and any(cells.has_nulls() for cells in frame)
            if not odd_quotes and not odd_spaces:
                return frame
        # The rows are ragged, or do not keep to the standard: a slower reader is more forgiving.
        return frame_of([*self._records(lines, self.separator, start)])

    def _lines(self) -> Iterator[str]:
        return (line.decode(errors="replace") for line in io.BytesIO(self.utf8))

    def _records(self, lines: Iterable[str], separator: str, row: int = 0) -> Iterator[Row]:
        if separator == " ":
            lines = (line.strip() + "\n" for line in lines)
        with contextlib.suppress(csv.Error):  # a field that seems endless
            for record in csv.reader(chain(lines, [END]), delimiter=separator, skipinitialspace=True):
                if record == [END]:
                    return
                if record and record[-1].endswith(END):
                    break
                row += 1
                yield [cell.strip() for cell in record]
        raise DataError(f"row {row + 1} of {self.source} has an open quotation mark, or too long a value")

    def _first_rows(self, separator: str) -> list[Row]:
        rows: list[Row] = []
        with contextlib.suppress(DataError):  # it may be the wrong separator
            rows.extend(islice(filter(any, self._records(self._lines(), separator)), FIRST_ROWS))
        return rows

    def _separator(self) -> str:
        split = {separator: self._first_rows(separator) for separator in SEPARATORS}
        for fits in (_one_width, _mostly_split):
            for separator, rows in split.items():
                if fits(rows):
                    return ONE_COLUMN if separator == "," and _are_split_numbers(rows) else separator
        rows = [row for row in self._first_rows(" ") if row[0] != "#"]
        return " " if _one_width(rows) and any(map(is_number_like, rows[-1])) else ONE_COLUMN


def _one_width(rows: list[Row]) -> bool:
    return len({*map(len, rows)}) == 1 and len(rows[0]) > 1


def _mostly_split(rows: list[Row]) -> bool:
    """There may be a title, or short rows."""
    later = rows[len(rows) // 2 :]
    return bool(later) and (2 * sum(len(row) > 1 for row in later) >= len(later) or _one_width(rows[:2]))


def _are_split_numbers(rows: list[Row]) -> bool:
    """Rows such as `1,5` among rows of one field, such as a name: the commas are within the numbers."""
    split = [row for row in rows if len(row) > 1]
    return len(split) < len(rows) and all(SPLIT_NUMBER.fullmatch(",".join(row)) for row in split)


def frame_of(rows: list[Row]) -> pl.DataFrame:
    width = max(map(len, rows), default=0)
    columns = {str(i): [row[i] or None if i < len(row) else None for row in rows] for i in range(width)}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
