"""A classifier's verdicts on new rows, and the working for one of them."""

import math
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.core.files import whole_file
from symstat.core.step import Message, caption, captions
from symstat.data.bayes.categorical import Categorical, fraction, places
from symstat.data.bayes.normal import BLOCK
from symstat.data.result import Result
from symstat.data.tables import Table
from symstat.data.tables.cells import Floats
from symstat.data.values import finite
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symstat.data.bayes.classifier import NaiveBayes

MOST_LISTED, MOST_WORKED = 200, 3


class Predictions(Result):
    def __init__(self, model: "NaiveBayes", table: Table, columns: dict[str, str]) -> None:
        self.model, self.table = model, table
        self.values = {n: f.read(table, columns[n]) for n, f in model.features.items() if n in columns}
        self.probabilities: Floats = np.empty((len(model.classes), len(table))).T
        step = 1 + BLOCK // max(len(model.classes), len(model.features))
        for start in range(0, len(table), step):
            scores = self.log_products(rows := slice(start, min(start + step, len(table))))
            best = scores.max(axis=0)
            if not best.min() > -np.inf:
                raise DataError(
                    f"{table.where(start + int(best.argmin()))} has probability 0 in every class: "
                    "a value is far out of range, or the smoothing is 0"
                )
            scores -= best
            np.exp(scores, out=scores)
            np.divide(scores, scores.sum(axis=0), out=self.probabilities[rows].T)

    def log_products(self, rows: slice) -> Floats:
        """A row for each class."""
        with np.errstate(divide="ignore", over="ignore"):
            scores = np.log(self.model.prior)[:, None].repeat(rows.stop - rows.start, axis=1)
            for name, values in self.values.items():
                if isinstance(feature := self.model.features[name], Categorical):
                    scores += feature.log_factors(values[rows])
            if product := self.model.normal_product:
                absent = np.full(rows.stop - rows.start, np.nan)
                scores += product(
                    np.array([self.values[n][rows] if n in self.values else absent for n in product.names])
                )
        return scores

    @cached_property
    def _chosen(self) -> NDArray[np.intp]:
        return self.probabilities.argmax(axis=1)

    @property
    def labels(self) -> NDArray[Any]:
        classes = self.model.classes
        return np.array(classes, dtype=object if isinstance(classes[0], str) else None)[self._chosen]

    @property
    def derivation(self) -> Derivation:
        return self.model.derivation

    def explain(self, index: int) -> "Explanation":
        if not 0 <= index < len(self.table):
            raise DataError(f"there are only {len(self.table)} rows to explain")
        return Explanation(self, index)

    def skipped(self) -> dict[str, int]:
        """For each feature, how many rows had no value that training had seen."""
        counts = {
            name: int(feature.unusable(self.values[name]).sum()) if name in self.values else len(self.table)
            for name, feature in self.model.features.items()
        }
        return {name: count for name, count in counts.items() if count}

    def score(self) -> tuple[int, int] | None:
        """If the rows have their true classes: how many predictions are right, and of how many."""
        if not self.table.is_named or (target := self.table.find(self.model.target)) is None:
            return None
        truth = self.table.levels(target)
        true = places(truth, self.model.classes)
        return (int((true == self._chosen).sum()), int((truth.codes >= 0).sum())) if truth.labels else None

    def save(self, path: str | PathLike[str]) -> None:
        """As CSV: each row's class and probabilities."""
        import polars as pl  # slow to import

        names = [*map(str, self.model.classes)]
        columns = {f"P({name})": self.probabilities[:, k] for k, name in enumerate(names)}
        with whole_file(Path(path)) as file:
            pl.DataFrame({self.model.target: pl.Series(names).gather(self._chosen), **columns}).write_csv(
                file
            )

    def _listing(self) -> list[Block]:
        classes = self.model.classes
        first = zip(self._chosen, self.probabilities[:MOST_LISTED].tolist(), strict=False)
        rows: list[list[Any]] = [[i, str(classes[k]), *shares] for i, (k, shares) in enumerate(first, 1)]
        notes = []
        if len(self.table) > MOST_LISTED:
            notes.append(Message("first predictions", shown=str(MOST_LISTED), count=str(len(self.table))))
        if gaps := [
            caption("count of", count=str(count), name=name) for name, count in self.skipped().items()
        ]:
            notes.append(Message("values skipped in predicting", counts=", ".join(gaps)))
        if score := self.score():
            notes.append(Message("predictions right", right=str(score[0]), count=str(score[1])))
        header = ["", self.model.target, *(f"P({label})" for label in classes)]
        return [Grid(header, rows), *(Prose([note]) for note in notes)]

    def findings(self) -> list[Block]:
        return [*self.model.findings(), *self._listing()]

    def outline(self) -> list[Block]:
        worked = [b for i in range(min(len(self.table), MOST_WORKED)) for b in self.explain(i).worked()]
        return [*self.model.outline(), Heading(2, Message("predictions")), *self._listing(), *worked]

    def data(self) -> dict[str, Any]:
        score = self.score()
        return self.model.data() | {
            "predictions": self.labels.tolist(),
            "probabilities": self.probabilities.tolist(),
            "skipped": self.skipped(),
            "accuracy": score and score[0] / score[1],
        }

    def draw(self, figure: "Figure") -> None:
        self.model.draw(figure)


class Explanation(Result):
    """The product of each class, factor by factor."""

    def __init__(self, predictions: Predictions, index: int) -> None:
        self.model = model = predictions.model
        self.index, row = index, slice(index, index + 1)
        self.probabilities: Floats = predictions.probabilities[index]
        self.label = model.classes[self.probabilities.argmax()]
        self.log_products: Floats = predictions.log_products(row)[:, 0]
        with np.errstate(divide="ignore"):
            self.log_factors: dict[str, Floats] = {"prior": np.log(model.prior)}
        sizes = model.counts.sum(), len(model.classes), model.smoothing
        self._sources: dict[str, Sequence[str | Message]] = {
            "prior": [
                Message("caption given") if model.prior_is_given else fraction(c, *sizes)
                for c in model.counts
            ]
        }
        self.skipped: list[str] = []
        for name, feature in model.features.items():
            if name not in predictions.values or feature.unusable(value := predictions.values[name][row])[0]:
                self.skipped.append(name)
                continue
            shown, sources = feature.worked(value[0])
            self.log_factors[f"{name} = {shown}"] = feature.log_factors(value)[:, 0]
            self._sources[f"{name} = {shown}"] = sources

    @property
    def derivation(self) -> Derivation:
        return self.model.derivation

    def findings(self) -> list[Block]:
        blocks: list[Block] = []
        for k, label in enumerate(self.model.classes):
            rows = [
                [caption(name) if name == "prior" else name, str(self._sources[name][k]), _exp(logs[k])]
                for name, logs in self.log_factors.items()
            ]
            rows += [[caption("product"), "", _exp(self.log_products[k])]]
            rows += [[*captions("posterior", "product/sum of the products"), float(self.probabilities[k])]]
            blocks.append(Grid([f"{self.model.target} = {label}", *captions("from", "value")], rows))
        notes = [Message("factors skipped", names=", ".join(self.skipped))] if self.skipped else []
        return [*blocks, Prose([*notes, Message("most probable class", label=str(self.label))])]

    def worked(self) -> list[Block]:
        return [Heading(2, Message("products for", row=str(self.index + 1))), *self.findings()]

    def outline(self) -> list[Block]:
        return [*self.model.outline(), *self.worked()]

    def data(self) -> dict[str, Any]:
        return {
            "classes": self.model.classes,
            "log_factors": {name: [*map(finite, logs.tolist())] for name, logs in self.log_factors.items()},
            "log_products": [*map(finite, self.log_products.tolist())],
            "probabilities": self.probabilities.tolist(),
            "prediction": self.label,
            "skipped": self.skipped,
        }

    def draw(self, figure: "Figure") -> None:
        axes, bars = figure.add_subplot(), range(len(self.probabilities))
        figure.set_figheight(min(1 + 0.4 * len(bars), 12))
        drawn = axes.barh(bars, self.probabilities, color=[f"C{k}" for k in bars])
        axes.bar_label(drawn, fmt="%.3g", padding=3)
        axes.set_xlim(0, 1.08)
        axes.set_yticks(bars, [*map(str, self.model.classes)], parse_math=False)
        axes.set_xlabel(f"posterior probability of {self.model.target}", parse_math=False)
        axes.invert_yaxis()


def _exp(log: float) -> str | float:
    """A product of many factors may be beyond floating point."""
    return math.exp(log) if abs(log) < 700 or log == -math.inf else f"exp({log:.6g})"
