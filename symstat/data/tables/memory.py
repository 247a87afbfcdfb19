"""Tables from Python's objects."""

import contextlib
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.tables.cells import Cells, Floats, Levels, Numbers, has_digit, levels_of_words
from symstat.data.tables.table import Table, matching, numbered


def from_memory(data: Any) -> Table:
    found = _columns(data)
    names = [
        numbered(i, len(found)) if name is None else str(name).strip() for i, (name, _) in enumerate(found)
    ]
    columns = [(name, _cells(name, values)) for name, (_, values) in zip(names, found, strict=True)]
    if len({len(cells) for _, cells in columns}) > 1:
        lengths = ", ".join(f"{name!r} has {len(cells)}" for name, cells in columns)
        raise DataError(f"the columns differ in length: {lengths}")
    if not columns or not len(columns[0][1]):
        raise DataError("there are no data")
    return Table(columns, is_named=found[0][0] is not None)


def labelled(data: Any) -> dict[Any, Any] | None:
    """A mapping of single values, or a pandas series whose index does more than number its rows."""
    if hasattr(data, "items") and len(getattr(data, "shape", "")) == 1:
        return None if [*data.index] == [*range(len(data))] else dict(data.items())
    return dict(data) if isinstance(data, Mapping) and data and all(map(np.isscalar, data.values())) else None


def as_rows(data: Any, names: Iterable[str]) -> Any:
    """A row of a pandas frame is a series, and would pass for a column if its index were not looked at."""
    if getattr(getattr(data, "index", None), "inferred_type", "") in (
        "string",
        "mixed",
        "mixed-integer",
    ) and (len(data.shape) == 1 and any(matching(name, [*map(str, data.index)]) for name in names)):
        return [dict(data.items())]
    return data


def _is_sequence(value: Any) -> bool:
    scalar = isinstance(value, str | bytes) or getattr(value, "shape", None) == ()
    return isinstance(value, Iterable) and not scalar


def _columns(data: Any) -> list[tuple[Any, Any]]:
    """Each one's name, or None, and its values."""
    if hasattr(data, "collect") and hasattr(data, "collect_schema"):  # a lazy frame
        data = data.collect()
    if isinstance(data, Mapping):
        one_row = not any(map(_is_sequence, data.values()))
        return [(name, [values] if one_row else values) for name, values in data.items()]
    if names := getattr(getattr(data, "dtype", None), "names", None) or list(getattr(data, "columns", ())):
        return [(name, data[name]) for name in names]
    if not _is_sequence(data) or isinstance(data, Set):
        raise DataError(
            f"data must be a path, a sequence, a dict of columns or a data frame, not {type(data).__name__}"
        )
    if hasattr(data, "shape"):
        if len(data.shape) == 1:
            return [(getattr(data, "name", None) or None, data)]
        return [(None, data[:, i]) for i in range(data.shape[1])]
    rows = data if isinstance(data, list) else list(data)
    if rows and hasattr(rows[0], "_asdict") and len({*map(type, rows)}) == 1:
        return [*zip(rows[0]._fields, zip(*rows, strict=True), strict=True)]
    if rows and isinstance(rows[0], Mapping) and all(isinstance(row, Mapping) for row in rows):
        names = list({name: None for row in rows for name in row})
        return [(name, [row.get(name) for row in rows]) for name in names]
    if rows and all(map(_is_sequence, rows)):
        if len({*map(len, rows)}) > 1:
            raise DataError("the rows differ in length")
        return [(None, values) for values in zip(*rows, strict=True)]
    return [(None, rows)]


class Words:
    """Strings with no digit in them. A dict counts these as quickly as polars, and needs no loading."""

    is_numeric = holds_codes = False

    def __init__(self, values: list[Any], distinct: list[Any]) -> None:
        self.values, self.distinct = values, distinct

    @classmethod
    def of(cls, values: list[Any]) -> "Words | None":
        with contextlib.suppress(TypeError):  # a value that cannot be hashed
            distinct = list(set(values))
            if all(cell is None or (isinstance(cell, str) and not has_digit(cell)) for cell in distinct):
                return cls(values, distinct)
        return None

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def numbers(self) -> Floats:
        return _text(self.values).numbers

    @cached_property
    def levels(self) -> Levels:
        place = {cell: code for code, cell in enumerate(self.distinct)}
        codes = np.fromiter(map(place.__getitem__, self.values), np.intp, len(self))
        return levels_of_words(self.distinct, codes)


def _cells(name: Any, values: Any) -> Cells:
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "biuf":
        return Numbers(values)
    if not _is_sequence(values) or len(getattr(values, "shape", "1")) != 1:
        raise DataError(f"column {name!r} must be a sequence with one value for each row")
    if np.ma.isMaskedArray(values):
        values = values.tolist()
    if hasattr(values, "dtype"):
        if str(values.dtype) == "String":  # polars
            return _text(values)
        array = np.asarray(values)
        if array.dtype.kind in "biuf":
            return Numbers(array, holds_codes=str(values.dtype) == "category")  # pandas
        values = (array.astype(str) if array.dtype.kind in "mMS" else array).tolist()
    elif not isinstance(values, list):
        values = list(values.values() if isinstance(values, Mapping) else values)
    if values and isinstance(values[0], str) and (words := Words.of(values)):
        return words
    kinds = set(map(type, values))
    if kinds <= {str, type(None)}:
        return _text(values)
    if kinds <= {bool, np.bool_} or all(issubclass(kind, float | int | np.floating) for kind in kinds):
        array = np.array(values)
        if array.dtype != object:  # as it is for huge integers
            return Numbers(array)
    if any(issubclass(kind, Iterable) and not issubclass(kind, str) for kind in kinds):
        raise DataError(f"column {name!r} must be a sequence with one value for each row")
    return _text([*map(_spelled, values)])


def _spelled(value: Any) -> str | None:
    exact = isinstance(value, Real | Decimal) and not isinstance(value, int | np.integer)
    return None if value is None else repr(float(value)) if exact else str(value)


def _text(values: Any) -> Cells:
    import polars as pl  # slow to import

    from symstat.data.tables.text import Text

    return Text(pl.Series(values, dtype=pl.String))
