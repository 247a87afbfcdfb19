"""The law of one feature within each class. Arrays have a row for each class."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.bayes import formulas
from symstat.data.tables import Table
from symstat.data.tables.cells import Floats, Indices
from symstat.data.tables.table import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEAST_VARIANCE = 1e-9
"""Of a class whose values are all equal, as a share of the feature's whole variance."""
MOST_COUNTS = 5 * 10**7
MOST_SHOWN = 12


@dataclass(frozen=True)
class Classes:
    names: list[str]
    codes: Indices
    """Each training row's class."""

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.names))

    @cached_property
    def examples(self) -> Indices:
        """A row of each class that has one."""
        rows = np.zeros(len(self.names), dtype=np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def totals(self, values: Floats) -> NDArray[Any]:
        return np.bincount(self.codes, values, len(self.names))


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


def spelling(label: Any) -> str:
    """By which labels from two tables are matched."""
    word = str(label)
    return word.lower() if word.lower() in ("true", "false") else word


class Categorical:
    def __init__(self, table: Table, name: str, classes: Classes, smoothing: float) -> None:
        levels = table.levels(name)
        self.name, self.labels, self.smoothing = name, levels.labels, smoothing
        self._classes, width = classes.names, len(levels.labels) + 1
        if len(classes.names) * width > MOST_COUNTS:
            raise DataError(f"column {name!r} has too many different values to count in every class")
        counts = np.bincount(classes.codes * width + levels.codes + 1, minlength=len(classes.names) * width)
        counts = counts.reshape(-1, width)
        self.counts, self.missing = counts[:, 1:], int(counts[:, 0].sum())
        self.varies = len(self.labels) > 1
        self.probabilities = smoothed(self.counts, smoothing)
        with np.errstate(divide="ignore"):  # the last column serves the code -1
            self._logs = np.column_stack([np.log(self.probabilities), np.zeros(len(counts))])
        self.notes: list[Message] = []

    def read(self, table: Table, column: str) -> Indices:
        """Each row's place among the labels: -1 where it is missing or was never seen in training."""
        levels = table.levels(column)
        places = {spelling(label): i for i, label in enumerate(self.labels)}
        return np.array([*(places.get(spelling(label), -1) for label in levels.labels), -1])[levels.codes]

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
            rows.append([f"and {more} rarer values", *[""] * len(self._classes)])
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


class Normal:
    def __init__(self, table: Table, name: str, classes: Classes) -> None:
        self.name, values = name, table.numbers(name)
        absent = np.isnan(values)
        self.missing = int(np.count_nonzero(absent))
        if self.missing:
            values, classes = values[~absent], Classes(classes.names, classes.codes[~absent])
        self.varies = bool(len(values)) and values.min() < values.max()
        self.notes: list[Message] = []
        if self.varies:
            with np.errstate(all="ignore"):
                self._estimate(values, classes)

    def _estimate(self, values: Floats, classes: Classes) -> None:
        # Deviations from a value of the class keep their digits, and are exactly 0 if it is constant.
        origins, counts = values[classes.examples], classes.counts
        deviations = origins.take(classes.codes)
        np.subtract(values, deviations, out=deviations)
        shifts = classes.totals(deviations) / np.maximum(counts, 1)
        squares = classes.totals(np.square(deviations, out=deviations)) / np.maximum(counts, 1)
        self.means, self.variances = origins + shifts, squares - shifts**2
        if self.variances.min() <= 0:
            mean, variance, unseen = values.mean(), values.var(), counts == 0
            constant = (self.variances <= 0) & ~unseen
            self.means[unseen], self.variances[unseen] = mean, variance
            self.variances[constant] = LEAST_VARIANCE * variance
            for key, chosen in (("class without values", unseen), ("class without spread", constant)):
                if names := [classes.names[k] for k in np.flatnonzero(chosen)]:
                    self.notes.append(Message(key, feature=self.name, classes=listed(names)))
        if not (self.variances.min() > 0 and self.variances.max() < np.inf):
            raise DataError(f"the variance of column {self.name!r} is beyond floating point; change its unit")

    def read(self, table: Table, column: str) -> Floats:
        return table.numbers(column)

    def unusable(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.isnan(values)

    def log_factors(self, values: NDArray[Any]) -> Floats:
        if (absent := np.isnan(values)).any():
            return np.where(absent, 0, self.log_factors(np.where(absent, self.means[0], values)))
        return formulas.normal().logpdf(values, mu=self.means[:, None], v=self.variances[:, None])

    def worked(self, value: Any) -> tuple[str, list[str]]:
        laws = zip(self.means, self.variances, strict=True)
        return f"{value:.15g}", [f"density of N({mean:.6g}, {variance:.6g})" for mean, variance in laws]

    def rows(self) -> list[list[str | float]]:
        return [
            [f"mean of {self.name}", *self.means.tolist()],
            [f"variance of {self.name}", *self.variances.tolist()],
        ]

    def data(self) -> dict[str, Any]:
        return {"kind": "normal", "means": self.means.tolist(), "variances": self.variances.tolist()}

    def draw(self, axes: "Axes") -> None:
        for k, (mean, variance) in enumerate(zip(self.means, self.variances, strict=True)):
            x = mean + np.sqrt(variance) * np.linspace(-4, 4, 161)
            axes.plot(x, formulas.normal().pdf(x, mu=mean, v=variance), color=f"C{k}")
        axes.set_ylabel("density")


Feature = Categorical | Normal
