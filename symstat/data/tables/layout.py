"""Where the table is among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from symstat.core.errors import DataError
from symstat.data.tables.cells import MISSING_NUMBER, is_number_like

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    header: Row
    """Empty if the columns have no names."""
    start: int
    """The index of the first row of data."""


class _Line:
    """A row that is not empty, and which of its columns hold what."""

    def __init__(self, index: int, cells: Row, spaced: bool) -> None:
        self.index, self.cells = index, cells
        self.is_comment = cells[0].startswith("# ") or (spaced and cells[0] == "#")
        self.filled = {i for i, cell in enumerate(cells) if cell}
        self.numbers = {i for i in self.filled if is_number_like(cells[i])}
        self.words = {i for i in self.filled - self.numbers if cells[i].lower() not in MISSING_NUMBER}


def find_layout(rows: Sequence[Row], source: str, spaced: bool = False) -> Layout:
    """The cells are stripped of spaces. Titles and the details of an export are passed over."""
    lines = [_Line(index, row, spaced) for index, row in enumerate(rows) if any(row)]
    if not lines:
        raise DataError(f"{source} is empty")
    later = lines[len(lines) // 2 :]
    numeric = {
        i for i, n in Counter(i for line in later for i in line.numbers).items() if 2 * n >= len(later)
    }
    used = {i for i, n in Counter(i for line in later for i in line.filled).items() if 2 * n > len(later)}
    first, *below = lines[_top(lines, numeric, used) :]
    if _is_header(first, below, numeric, source):
        return Layout(first.cells, first.index + 1)
    return Layout((), first.index)


def _top(lines: Sequence[_Line], numeric: set[int], used: set[int]) -> int:
    """The table's first line. Nothing that could be data is passed over."""

    def is_full(line: _Line) -> bool:
        row_labels = {min(used)} if len(used) > 1 else set()  # they often have no name
        return used - row_labels <= line.filled and not line.is_comment

    def is_data(line: _Line) -> bool:
        detail = len(used) > 2 and len(line.filled) == 2 and bool(line.words)  # such as "Rows, 150"
        return bool(line.numbers & numeric) and not detail and not line.is_comment

    data = next((i for i, line in enumerate(lines) if is_data(line)), None)
    if data is None:
        return next((i for i, line in enumerate(lines) if is_full(line)), 0)
    gaps = [i + 1 for i, (a, b) in enumerate(pairwise(lines[:data])) if b.index > a.index + 1]
    for start in (*reversed(gaps), 0):
        if full := [i for i in range(start, data) if is_full(lines[i])]:
            return full[0]
    return data - 1 if data and len(lines[data - 1].words) > 1 and not lines[data - 1].is_comment else data


def _is_header(line: _Line, below: Sequence[_Line], numeric: set[int], source: str) -> bool:
    if line.words & numeric or not line.numbers:
        return bool(line.words)
    if len(line.numbers) > 1 and all(_is_year(line.cells[i]) for i in line.numbers):
        return not any(_is_year(other.cells[i]) for other in below for i in line.numbers & other.numbers)
    counting = [line.cells[i] for i in sorted(line.filled)] == [*map(str, range(len(line.filled)))]
    if counting and not line.cells[0]:  # as pandas names columns that have no names
        return True
    decimals = counting and len(line.filled) > 1 and not any(all(map(str.isdigit, b.cells)) for b in below)
    repeated = any(other.cells[i] == line.cells[i] for other in below for i in line.words & other.words)
    if (line.words and not repeated) or (decimals and below):
        raise DataError(
            f"row {line.index + 1} of {source} may be names or data; "
            "start the file with a row of names that are words"
        )
    return False


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))
