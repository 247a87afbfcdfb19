"""Counts in cells, as a test of fit is given them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.blocks import blocks
from symstat.data.tables import Table, read_table
from symstat.data.tables.cells import Floats
from symstat.data.tables.memory import labelled
from symstat.data.tables.table import listed
from symstat.data.testing.options import MOST_COUNTED, numbers, shares
from symstat.data.testing.samples import BLOCK

TOTAL = r"(?i)total|\b(sum|all)\b|[合总]计"


@dataclass(frozen=True)
class Cells:
    labels: Sequence[Any]
    counts: Floats
    probs: Floats
    estimates: dict[str, float] = field(default_factory=dict)
    dropped: int = 0


def _not_counts(values: Floats) -> Any:
    return np.rint(values).clip(0, MOST_COUNTED) != values


def counts_in(table: Table, name: str) -> Floats:
    values = table.numbers(name)
    if any(_not_counts(block).any() for block in blocks(values, BLOCK)):
        row = int(_not_counts(values).argmax())
        problem = (
            "the count is missing; write 0 for none"
            if np.isnan(values[row])
            else f"a count is a whole number from 0 up, not {values[row]:g}; for raw observations give tally"
        )
        raise DataError(f"{table.where(row)}, column {name!r}: {problem}")
    return values


def labelled_counts(data: Any, column: str | None, by: str | None) -> tuple[list[Any] | None, Floats]:
    """The labels are a mapping's keys, the column `by`, or a table's one column of words."""
    if (cells := labelled(data)) is not None:
        if len(cells) < len(data):
            raise DataError("the index must name each cell once")
        return [*cells], counts_in(read_table({"count": [*cells.values()]}), "count")
    table = read_table(data)
    words = [name for name in table.names if not table.is_numeric(name)]
    by = table.require(by) if by is not None else words[0] if len(words) == 1 < len(table.names) else None
    others = [name for name in table.names if name != by]
    counts = counts_in(table, column or (others[0] if len(others) == 1 else table.column().name))
    if by is None:
        return None, counts
    levels = table.levels(by)
    if len(levels.labels) != len(table):
        raise DataError(f"column {by!r} must name each cell once")
    labels = [levels.labels[code] for code in levels.codes]
    refuse_total(labels[-1], counts[-1], counts[:-1].sum())
    return labels, counts


def refuse_total(label: Any, last: Any, others: Any) -> None:
    if re.search(TOTAL, str(label)) and np.array_equal(last, others):
        raise DataError(f"{label!r} holds the totals of the other cells; leave it out")


def with_probs(data: Any, options: dict[str, Any], column: str | None) -> Cells:
    """With no `probs`, the cells are equally likely."""
    dropped, given = 0, options.get("probs")
    labels: Sequence[Any]
    if options.get("tally"):
        table = read_table(data)
        levels = table.levels(column or (table.names[0] if len(table.names) == 1 else table.column().name))
        dropped, *tallies = np.bincount(levels.codes + 1)
        labels, counts = levels.labels, np.array(tallies, dtype=float)
    else:
        found, counts = labelled_counts(data, column, options.get("by"))
        labels = found or range(1, len(counts) + 1)
    if named := labelled(given):
        given = named
        if unknown := [str(label) for label in labels if label not in given]:
            raise DataError(f"probs has nothing for the cells {listed(unknown)}")
        seen = dict(zip(labels, counts, strict=True))
        labels, counts, given = (
            [*given],
            np.array([seen.get(label, 0.0) for label in given]),
            [*given.values()],
        )
    probs = (
        np.broadcast_to(1 / max(len(counts), 1), len(counts))
        if given is None
        else shares("probs", numbers("probs", given))
    )
    if len(probs) != len(counts):
        raise DataError(f"there are {len(counts)} cells, but probs has {len(probs)}")
    return Cells(labels, counts, probs, dropped=int(dropped))
