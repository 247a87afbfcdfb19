"""Samples from the data that a test is given, and their means and variances."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.core.step import captions
from symstat.data.tables import Table, read_column, read_table
from symstat.data.tables.cells import Floats
from symstat.data.tables.table import listed
from symstat.data.testing.options import LARGEST
from symstat.data.testing.wording import digits_for
from symstat.render.outline import Grid

BLOCK = 2**15
"""So many deviations stay in the processor's cache."""
PEEKS = 32
NOISE = 4 * np.finfo(float).eps
MOST_GROUPS = 10**5

Columns = str | Sequence[str] | None


@dataclass(frozen=True)
class Summary:
    name: str
    n: int
    mean: float
    squares: float
    """Of the deviations from the mean; 0 if they are no more than rounding errors."""
    dropped: int

    @property
    def var(self) -> float:
        return self.squares / (self.n - 1) if self.n > 1 else math.nan


def summary(name: str, x: Floats, dropped: int, less: Floats | None = None) -> Summary:
    """Of `x - less`, in one pass, about a point near the mean so that little cancels."""
    peek = slice(None, None, len(x) // PEEKS + 1)
    total = squares = 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        few = x[peek] if less is None else x[peek] - less[peek]
        origin = float(few[0] + (few - few[0]).sum() / len(few))
        room = np.empty(min(len(x), BLOCK))
        for start in range(0, len(x), BLOCK):
            block = x[start : start + BLOCK]
            out = room[: len(block)]
            if less is not None:
                block = np.subtract(block, less[start : start + BLOCK], out=out)
            np.subtract(block, origin, out=out)
            total, squares = total + float(out.sum()), squares + float(out @ out)
    size, spread = max(float(np.abs(x[peek]).max()), abs(origin)), math.sqrt(squares / len(x))
    if not spread < LARGEST or 0 < max(size, spread) < 1 / LARGEST or size > LARGEST:
        raise DataError(f"the values of {name!r} are too large or too small to square; use other units")
    squares -= total * total / len(x)
    varies = squares > len(x) * (NOISE * size) ** 2
    return Summary(name, len(x), origin + total / len(x), squares if varies else 0.0, dropped)


def summary_grid(samples: Sequence[Summary]) -> Grid:
    rows: list[list[str | float]] = []
    for s in samples:
        sd = math.sqrt(s.var)
        rows.append([s.name, s.n, f"{s.mean:.{digits_for(s.mean, sd)}g}", sd if s.n > 1 else "", s.dropped])
    width = 5 if any(s.dropped for s in samples) else 4
    return Grid(captions("sample", "n", "mean", "sd", "rows dropped")[:width], [row[:width] for row in rows])


def names_of(column: Columns) -> list[str]:
    return [*column] if isinstance(column, list | tuple) else [] if column is None else [str(column)]


def only(kind: str, items: Sequence[Any], what: str) -> Any:
    if len(items) != 1:
        raise DataError(f"the {kind} test takes one {what}, not {len(items)}")
    return items[0]


def one_column(kind: str, column: Columns) -> str | None:
    return only(kind, names_of(column) or [None], "column")


def _sample_columns(table: Table, column: Columns) -> list[str]:
    """Those named, or else all that hold numbers, so long as none may be labels."""
    if names := names_of(column):
        return [*map(table.require, names)]
    names = [*filter(table.is_numeric, table.names)]
    for name in names if len(names) > 1 else ():
        values = table.column(name).values
        if (values == values.round()).all() and ((np.diff(values) >= 0).all() or np.ptp(values) <= 1):
            raise DataError(
                f"column {name!r} may hold labels rather than a sample: "
                "name each sample with column, or the column of groups with by"
            )
    return names


def _apart(data: Sequence[Any], column: Columns) -> list[tuple[str, Table, str]]:
    """For each sample, its title, its table and its column."""
    names: Sequence[str | None] = names_of(column) or [None]
    if len(names) not in (1, len(data)):
        raise DataError(f"name one column for all {len(data)} samples, or one for each")
    found = []
    for i, table in enumerate(map(read_table, data)):
        name = names[i % len(names)]
        own = table.names[0] if name is None and len(table.names) == 1 else table.column(name).name
        title = "xy"[i] if len(data) == 2 else f"x{i + 1}"
        found.append((table.source or (title if own == "x" else own), table, own))
    return found


def _sources(data: Sequence[Any], column: Columns) -> list[tuple[str, Table, str]]:
    if len(data) != 1:
        return _apart(data, column) if data else []
    (whole,) = data
    if (
        isinstance(whole, list | tuple)
        and whole
        and not np.isscalar(whole[0])
        and not isinstance(whole[0], Mapping)
    ):
        raise DataError("pass each sample as an argument of its own, or a table whose columns have names")
    if isinstance(whole, Mapping) and not column and len({np.size(own) for own in whole.values()}) > 1:
        return [(str(name), read_table({"x": own}), "x") for name, own in whole.items()]
    table = read_table(whole)
    return [(name, table, name) for name in _sample_columns(table, column)]


def _groups(table: Table, column: str | None, by: str) -> list[Summary]:
    """In the order in which they first appear. The rows that have no group count against the first."""
    by = table.require(by)
    others = [name for name in table.names if name != by and table.is_numeric(name)]
    if column is None and len(others) != 1:
        raise DataError(f"name the column of values, among {listed(table.names)}")
    values, levels = table.numbers(column or others[0]), table.levels(by)
    if len(levels.labels) > MOST_GROUPS:
        raise DataError(f"column {by!r} has {len(levels.labels)} groups; the limit is {MOST_GROUPS}")
    order = np.argsort((levels.codes + 1).astype(np.min_scalar_type(len(levels.labels))), kind="stable")
    unplaced, *members = np.split(order, np.bincount(levels.codes + 1).cumsum()[:-1])
    found: list[Summary] = []
    for label, rows in sorted(zip(levels.labels, members, strict=True), key=lambda group: group[1][0]):
        own = values[rows]
        if not len(kept := own[~np.isnan(own)]):
            raise DataError(f"the group {label!r} has no values")
        found.append(summary(str(label), kept, len(rows) - len(kept) + len(unplaced) * (not found)))
    return found


def one_sample(kind: str, data: Sequence[Any], column: Columns) -> Summary:
    found = read_column(only(kind, data, "sample"), one_column(kind, column))
    return summary(found.name, found.values, found.dropped)


def several_samples(kind: str, data: Sequence[Any], column: Columns, by: str | None) -> list[Summary]:
    if by is not None:
        return _groups(read_table(only(kind, data, "table with by")), one_column(kind, column), by)
    columns = ((title, table.column(name)) for title, table, name in _sources(data, column))
    return [summary(title, found.values, found.dropped) for title, found in columns]


def need_two(kind: str, names: Sequence[str]) -> None:
    if len(names) != 2:
        found = f": {listed(names)}" if names else ""
        raise DataError(f"the {kind} test takes two samples, not {len(names)}{found}")


def differences(data: Sequence[Any], column: Columns) -> Summary:
    """A pair is dropped if either of its values is missing."""
    sources = _sources(data, column)
    need_two("paired", titles := [title for title, _, _ in sources])
    x, y = (table.numbers(name) for _, table, name in sources)
    if len(x) != len(y):
        raise DataError(f"paired samples must be of one length, not {len(x)} and {len(y)}")
    if not (missing := np.isnan(x) | np.isnan(y)).any():
        return summary(" - ".join(titles), x, 0, y)
    if missing.all():
        raise DataError("no pair has both of its values")
    return summary(" - ".join(titles), x[~missing], int(missing.sum()), y[~missing])
