"""Named columns of one length, which know where each row came from."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.data.tables.cells import BadCell, Cells, Floats, Indices, Levels, levels_of

MOST_LISTED = 20


@dataclass(frozen=True)
class Column:
    name: str
    values: Floats
    """All finite, and at least one."""
    dropped: int
    """How many rows had no value."""
    where: Callable[[int], str]


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def matching(name: str, names: Sequence[str]) -> str | None:
    """Case, spaces and underscores count only if they tell the names apart."""
    name = str(name)
    found = [own for own in names if own == name] or [own for own in names if _key(own) == _key(name)]
    if len(found) > 1:
        raise DataError(f"{name!r} could be any of the columns {listed(found)}; rename them")
    return found[0] if found else None


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:MOST_LISTED])) + ", ..." * (len(names) > MOST_LISTED)


class Table:
    """Cells are read as numbers or as words on first use, so a fault in an unused column does no harm."""

    def __init__(
        self,
        columns: Sequence[tuple[str, Cells]],
        source: str = "",
        places: Indices | None = None,
        is_named: bool = True,
    ) -> None:
        """`places` numbers the cells as a spreadsheet would. Unless `is_named`, the names are made up."""
        self.names = [name for name, _ in columns]
        self.source, self.is_named, self._places = source, is_named, places
        uses = Counter(self.names)
        self._unique = {name: cells for name, cells in columns if uses[name] == 1}
        self._length = len(columns[0][1])
        self._kept: Indices | None = None

    def __len__(self) -> int:
        return self._length if self._kept is None else len(self._kept)

    def find(self, name: str) -> str | None:
        """The column's own name."""
        return name if name in self._unique else matching(name, self.names)

    def require(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise DataError(f"{self.source or 'the table'} has no column {name!r}, only {listed(self.names)}")
        return found

    def is_numeric(self, name: str) -> bool:
        """True and False are not, though `numbers` reads them as 1 and 0."""
        return self._cells(name).is_numeric

    def holds_codes(self, name: str) -> bool:
        """Numbers that were made strings or categories in Python, where they could as well be left plain."""
        return self._cells(name).holds_codes

    def numbers(self, name: str) -> Floats:
        """NaN where missing. The array may be the caller's own, so it is not to be changed."""
        values = self._read(name, "numbers")
        return values if self._kept is None else values[self._kept]

    def levels(self, name: str) -> Levels:
        """Labels are numbers if the column is numeric."""
        levels = self._read(name, "levels")
        if self._kept is None:
            return levels
        remaining = levels_of(np.append(levels.codes[self._kept], -1))
        return Levels([levels.labels[code] for code in remaining.labels[1:]], remaining.codes[:-1] - 1)

    def words(self, name: str) -> NDArray[np.object_]:
        """Strings, and None where missing."""
        levels = self.levels(name)
        return np.array([*map(str, levels.labels), None], dtype=object)[levels.codes]

    def where(self, index: int) -> str:
        """Such as "row 7 of data.csv"."""
        return self._place(index if self._kept is None else self._kept[index])

    def complete(self, names: Iterable[str]) -> tuple["Table", int]:
        """The rows that have a value in each of these columns, and how many others there were."""
        missing = np.zeros(len(self), dtype=bool)
        for name in names:
            missing |= np.isnan(self.numbers(name)) if self.is_numeric(name) else self.levels(name).codes < 0
        return self.only(~missing) if missing.any() else self, int(missing.sum())

    def only(self, chosen: NDArray[np.bool_]) -> "Table":
        table = copy(self)
        table._kept = np.flatnonzero(chosen) if self._kept is None else self._kept[chosen]
        return table

    def column(self, name: str | None = None) -> Column:
        name = self._only_numeric() if name is None else self.require(name)
        values = self.numbers(name)
        missing = np.isnan(values)
        if missing.all():
            raise DataError(f"column {name!r} has no values")
        if not missing.any():
            return Column(name, values, 0, self.where)
        kept = np.flatnonzero(~missing)
        return Column(name, values[kept], len(values) - len(kept), lambda index: self.where(kept[index]))

    def _only_numeric(self) -> str:
        found = self.names if len(self.names) == 1 else [*filter(self.is_numeric, self.names)]
        if not found:
            raise DataError(f"none of the columns {listed(self.names)} holds numbers")
        if len(found) > 1:
            raise DataError(f"several columns hold numbers; choose one of {listed(found)}")
        return found[0]

    def _cells(self, name: str) -> Cells:
        return self._unique[name if name in self._unique else self.require(name)]

    def _place(self, index: int) -> str:
        row = index + 1 if self._places is None else self._places[index]
        return f"row {row} of {self.source}" if self.source else f"row {row}"

    def _read(self, name: str, form: Literal["numbers", "levels"]) -> Any:
        try:
            return getattr(self._cells(name), form)
        except BadCell as bad:
            raise DataError(f"{self._place(bad.index)}, column {name!r}: {bad.problem}") from None


def numbered(index: int, width: int) -> str:
    """The name of a column that has none."""
    return "x" if width == 1 else f"x{index + 1}"
