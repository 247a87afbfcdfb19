"""A trained classifier."""

import math
from collections.abc import Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.core.step import Message, caption
from symstat.data.bayes import formulas
from symstat.data.bayes.categorical import Categorical, smoothed
from symstat.data.bayes.normal import Normal, NormalProduct
from symstat.data.bayes.predictions import Explanation, Predictions
from symstat.data.lemmas import Lemmas
from symstat.data.result import Result
from symstat.data.tables import Table, read_table
from symstat.data.tables.cells import Floats, Indices
from symstat.data.tables.memory import as_rows
from symstat.data.tables.table import listed
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN, DRAWN_ACROSS = 12, 2


class NaiveBayes(Result):
    def __init__(
        self,
        target: str,
        classes: list[Any],
        counts: Indices,
        features: Sequence[Categorical | Normal],
        smoothing: float,
        prior: Floats | None,
        dropped: int,
        ignored: Set[str],
    ) -> None:
        self.target, self.classes, self.counts, self.smoothing = target, classes, counts, smoothing
        self.prior_is_given, self.prior = (
            prior is not None,
            smoothed(counts, smoothing) if prior is None else prior,
        )
        self.features = {feature.name: feature for feature in features if feature.varies}
        self.constant = [feature.name for feature in features if not feature.varies]
        """These say nothing about the class, and are left out."""
        self.dropped = dropped
        self._inputs, self._ignored = [feature.name for feature in features], ignored

    def predict(self, rows: Any) -> NDArray[Any]:
        """The most probable class of each row; of equally probable ones, the first."""
        return self.classify(rows).labels

    def predict_proba(self, rows: Any) -> Floats:
        """A row for each row, and a column for each of `classes`."""
        return self.classify(rows).probabilities

    def explain(self, row: Any) -> Explanation:
        predictions = self.classify(row)
        if len(predictions.table) > 1:
            raise DataError(f"one row can be explained at a time, not {len(predictions.table)}")
        return predictions.explain(0)

    def classify(self, rows: Any) -> Predictions:
        """The predictions as a report."""
        flat = isinstance(rows, list | tuple | np.ndarray) and len(rows) == len(self._inputs) > 1
        one_row = flat and all(value is None or np.isscalar(value) for value in rows)
        table = read_table([rows] if one_row else as_rows(rows, self._inputs))
        return Predictions(self, table, self._columns(table))

    def _columns(self, table: Table) -> dict[str, str]:
        """The table's name for each feature that it has."""
        if not table.is_named and len(table.names) == len(self._inputs):
            return dict(zip(self._inputs, table.names, strict=True))
        found = {name: own for name in self._inputs if table.is_named and (own := table.find(name))}
        if absent := [name for name in self.features if name not in found]:
            known = {*found.values(), *map(table.find, (self.target, *self._ignored))}
            if not found or not known.issuperset(table.names):  # a name may be misspelt
                raise DataError(
                    f"the rows to classify have no column {listed(absent)}, only {listed(table.names)}"
                )
        return found

    @cached_property
    def normal_product(self) -> NormalProduct | None:
        normal = [feature for feature in self.features.values() if isinstance(feature, Normal)]
        return NormalProduct(normal) if normal else None

    @cached_property
    def derivation(self) -> Derivation:
        return Lemmas(formulas.LEMMAS)

    def findings(self) -> list[Block]:
        rows: list[list[Any]] = [
            [caption("rows"), *self.counts.tolist()],
            [caption("prior"), *self.prior.tolist()],
        ]
        rows += [row for feature in self.features.values() for row in feature.rows()]
        notes = [note for feature in self.features.values() for note in feature.notes]
        if self.dropped:
            notes.append(Message("rows without a class", count=str(self.dropped)))
        if gaps := [
            caption("count of", count=str(f.missing), name=name)
            for name, f in self.features.items()
            if f.missing
        ]:
            notes.append(Message("values missing in training", counts=", ".join(gaps)))
        if self.constant:
            notes.append(Message("constant features", names=listed(self.constant)))
        return [Grid([self.target, *map(str, self.classes)], rows), *(Prose([note]) for note in notes)]

    def outline(self) -> list[Block]:
        prior = Message("prior as given" if self.prior_is_given else "prior smoothed")
        return [
            Heading(1, Message("naive Bayes for", target=self.target)),
            *self.derivation.outline(),
            Prose([Message("naive assumption")]),
            Heading(2, Message("estimates of the classifier")),
            Prose([Message("smoothing used", smoothing=f"{self.smoothing:g}"), prior]),
            *self.findings(),
        ]

    def data(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "classes": self.classes,
            "counts": self.counts.tolist(),
            "prior": self.prior.tolist(),
            "smoothing": self.smoothing,
            "features": {name: f.data() | {"missing": f.missing} for name, f in self.features.items()},
            "constant": self.constant,
            "dropped": self.dropped,
            "notes": [str(note) for feature in self.features.values() for note in feature.notes],
        }

    def draw(self, figure: "Figure") -> None:
        drawn = [*self.features.values()][: MOST_DRAWN - 1]
        down = math.ceil((len(drawn) + 1) / DRAWN_ACROSS)
        figure.set_size_inches(8, 2.8 * down)
        axes, places = figure.add_subplot(down, DRAWN_ACROSS, 1), range(len(self.classes))
        axes.barh(places, self.prior, color=[f"C{k}" for k in places])  # it serves as the legend too
        axes.set_yticks(places, [*map(str, self.classes)], parse_math=False)
        axes.set_xlabel(f"prior probability of {self.target}", parse_math=False)
        axes.invert_yaxis()
        for i, feature in enumerate(drawn, 2):
            feature.draw(axes := figure.add_subplot(down, DRAWN_ACROSS, i))
            axes.set_xlabel(feature.name, parse_math=False)
        if len(drawn) < len(self.features):
            figure.suptitle(f"The first {len(drawn)} of {len(self.features)} features")
