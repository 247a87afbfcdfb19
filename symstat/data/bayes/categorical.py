"""Features whose values are counted within each class. Arrays have a row for each class."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.core.step import Message, caption
from symstat.data.bayes import formulas
from symstat.data.tables import Table
from symstat.data.tables.cells import Floats, Indices, Levels, folded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COUNTS = 5 * 10**7
MOST_SHOWN = 12


def smoothed(counts: Indices, smoothing: float) -> Floats:
    """The probabilities along the last axis. With no counts at all, any smoothing makes them equal."""
    totals = counts.sum(axis=-1, keepdims=True)
    return formulas.SMOOTHED(
        c=counts, m=totals, S=counts.shape[-1], **{"lambda": np.where(totals, smoothing, 1)}
    )


def fraction(count: int, total: int, values: int, smoothing: float) -> str:
    if not total:
        return f"1/{values}"
    return f"({count} + {smoothing:g})/({total} + {values}*{smoothing:g})"


def _meaning(word: str) -> str | Decimal:
    """The same for True, 1 and 01: one table may read as numbers what another reads as words."""
    word = {"true": "1", "false": "0"}.get(word.lower(), word)
    return Decimal(word) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", word) else folded(word)


def places(levels: Levels, labels: list[Any]) -> Indices:
    """Each row's place among other labels, or -1. A label that is not there may be spelt otherwise."""
    exact = {str(label): i for i, label in enumerate(labels)}
    found = [exact.get(str(label), -1) for label in levels.labels]
    if -1 in found:
        loose = {_meaning(word): i for word, i in exact.items()}
        pairs = zip(found, levels.labels, strict=True)
        found = [i if i >= 0 else loose.get(_meaning(str(label)), -1) for i, label in pairs]
    return np.array([*found, -1]).take(levels.codes)


class Categorical:
    def __init__(self, table: Table, name: str, classes: Levels, smoothing: float) -> None:
        levels = table.levels(name)
        self.name, self.labels, self.smoothing = name, levels.labels, smoothing
        self._classes, width = classes.labels, len(levels.labels) + 1
        if len(classes.labels) * width > MOST_COUNTS:
            raise DataError(f"column {name!r} has too many different values to count in every class")
        counts = np.bincount(classes.codes * width + levels.codes + 1, minlength=len(classes.labels) * width)
        counts = counts.reshape(-1, width)
        self.counts, self.missing = counts[:, 1:], int(counts[:, 0].sum())
        self.varies = len(self.labels) > 1
        self.probabilities = smoothed(self.counts, smoothing)
        with np.errstate(divide="ignore"):  # the last column serves the code -1
            self._logs = np.column_stack([np.log(self.probabilities), np.zeros(len(counts))])
        self.notes: list[Message] = []

    def read(self, table: Table, column: str) -> Indices:
        """Each row's place among the labels: -1 where it is missing or was never seen in training."""
        return places(table.levels(column), self.labels)

    def unusable(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return values < 0

    def log_factors(self, values: NDArray[Any]) -> Floats:
        return self._logs.take(values, axis=1)

    def worked(self, value: Any) -> tuple[str, list[str]]:
        counts = zip(self.counts[:, value], self.counts.sum(axis=1), strict=True)
        return str(self.labels[value]), [fraction(c, m, len(self.labels), self.smoothing) for c, m in counts]

    def _commonest(self) -> Indices:
        return np.sort(np.argsort(-self.counts.sum(axis=0), kind="stable")[:MOST_SHOWN])

    def rows(self) -> list[list[str | float]]:
        rows = [
            [f"P({self.name} = {self.labels[i]})", *self.probabilities[:, i].tolist()]
            for i in self._commonest()
        ]
        if (more := len(self.labels) - len(rows)) > 0:
            rows.append([caption("rarer values", count=str(more)), *[""] * len(self._classes)])
        return rows

    def data(self) -> dict[str, Any]:
        return {"kind": "categorical", "values": self.labels, "probabilities": self.probabilities.tolist()}

    def draw(self, axes: "Axes") -> None:
        shown, width = self._commonest(), 0.8 / len(self._classes)
        places = np.arange(len(shown))
        for k, row in enumerate(self.probabilities):
            axes.bar(places - 0.4 + (k + 0.5) * width, row[shown], width, color=f"C{k}")
        slant = {"rotation": 45, "ha": "right"} if len(shown) > 4 else {}
        axes.set_xticks(places, [str(self.labels[i])[:20] for i in shown], parse_math=False, **slant)
        axes.set_ylabel("probability")
