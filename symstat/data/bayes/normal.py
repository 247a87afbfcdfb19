"""Numeric features, each normal within a class. They are worked on together, as the rows of a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symstat.core.errors import DataError
from symstat.core.step import Message, caption
from symstat.data.bayes import formulas
from symstat.data.tables import Table
from symstat.data.tables.cells import Floats, Levels
from symstat.data.tables.table import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEAST_VARIANCE = 1e-9
"""Of a class whose values are all equal, as a share of the feature's whole variance."""
BLOCK = 2**16
"""As many numbers as stay in the processor's cache."""


@dataclass
class Normal:
    name: str
    means: Floats
    variances: Floats
    missing: int
    varies: bool = True
    notes: list[Message] = field(default_factory=list)

    def read(self, table: Table, column: str) -> Floats:
        return table.numbers(column)

    def unusable(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.isnan(values)

    def log_factors(self, values: NDArray[Any]) -> Floats:
        return formulas.LOG_DENSITY(d=values - self.means[:, None], v=self.variances[:, None])

    def worked(self, value: Any) -> tuple[str, list[Message]]:
        laws = zip(self.means, self.variances, strict=True)
        return f"{value:.15g}", [Message("caption density of", law=f"N({m:.6g}, {v:.6g})") for m, v in laws]

    def rows(self) -> list[list[str | float]]:
        return [
            [caption("mean of", name=self.name), *self.means.tolist()],
            [caption("variance of", name=self.name), *self.variances.tolist()],
        ]

    def data(self) -> dict[str, Any]:
        return {"kind": "normal", "means": self.means.tolist(), "variances": self.variances.tolist()}

    def draw(self, axes: "Axes") -> None:
        for k, (mean, variance) in enumerate(zip(self.means, self.variances, strict=True)):
            deviations = np.sqrt(variance) * np.linspace(-4, 4, 161)
            axes.plot(
                mean + deviations, np.exp(formulas.LOG_DENSITY(d=deviations, v=variance)), color=f"C{k}"
            )
        axes.set_ylabel("density")


class NormalProduct:
    """The sum of several features' log densities, in each class."""

    def __init__(self, features: Sequence[Normal]) -> None:
        self.names = [feature.name for feature in features]
        self.means = np.array([feature.means for feature in features]).T[:, :, None]
        variances = np.array([feature.variances for feature in features]).T
        self.constants, self.weights = formulas.log_density_terms(variances)
        self.totals = self.constants.sum(axis=1, keepdims=True)

    def __call__(self, values: Floats) -> Floats:
        """A row for each class, from a row for each feature. A missing value adds nothing."""
        absent = np.isnan(values)
        gaps = absent.any()
        logs, squares = np.empty((len(self.means), values.shape[1])), np.empty_like(values)
        for means, weights, out in zip(self.means, self.weights, logs, strict=True):
            np.square(np.subtract(values, means, out=squares), out=squares)
            if gaps:
                squares[absent] = 0
            np.dot(weights, squares, out=out)
        logs += self.constants @ ~absent if gaps else self.totals
        return logs


def estimated(table: Table, names: Sequence[str], classes: Levels) -> list[Normal]:
    if not names:
        return []
    order = classes.codes.astype(np.int16).argsort(kind="stable")
    sizes, together = np.bincount(classes.codes), max(1, BLOCK // len(table))
    features = []
    for start in range(0, len(names), together):
        some = names[start : start + together]
        values = np.empty((len(some), len(table)))
        for name, row in zip(some, values, strict=True):
            table.numbers(name).take(order, out=row, mode="clip")  # "clip" needs no buffer
        with np.errstate(all="ignore"):
            moments = [_moments(part) for part in np.split(values, sizes.cumsum()[:-1], axis=1)]
        counts, means, variances = np.array(moments).transpose(1, 2, 0)
        found = [*map(Normal, some, means, variances, (len(table) - counts.sum(axis=1)).astype(int).tolist())]
        for j in np.flatnonzero(~((variances > 1e-300) & (variances < 1e300)).all(axis=1)).tolist():
            _mend(found[j], table.numbers(some[j]), counts[j] == 0, classes.labels)
        features += found
    return features


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's count, and the mean and variance of `formulas.ESTIMATES`. The values are overwritten."""
    # Deviations from one of the values keep their digits, and are exactly 0 if all are equal.
    origins, counts = np.fmin.reduce(values, axis=1), np.full(len(values), float(values.shape[1]))
    values -= origins[:, None]
    shifts = values.sum(axis=1) / counts
    if np.isnan(shifts).any():
        absent = np.isnan(values)
        counts -= absent.sum(axis=1)
        shifts = np.nansum(values, axis=1) / counts
        np.copyto(values, shifts[:, None], where=absent)
    values -= shifts[:, None]
    return counts, origins + shifts, np.vecdot(values, values) / counts


def _mend(feature: Normal, values: Floats, unseen: NDArray[np.bool_], labels: list[Any]) -> None:
    """For a feature that has no values, or no spread, in some class."""
    values = values[~np.isnan(values)]
    feature.varies = bool(len(values)) and values.min() < values.max()
    if not feature.varies:
        return
    with np.errstate(all="ignore"):
        mean, variance, constant = values.mean(), values.var(), feature.variances == 0
    feature.means[unseen], feature.variances[unseen] = mean, variance
    feature.variances[constant] = LEAST_VARIANCE * variance
    if not (feature.variances.min() > 1e-300 and feature.variances.max() < 1e300):
        raise DataError(f"the variance of column {feature.name!r} is beyond floating point; change its unit")
    for key, chosen in (("class without values", unseen), ("class without spread", constant)):
        if names := [str(labels[k]) for k in np.flatnonzero(chosen)]:
            feature.notes.append(Message(key, feature=feature.name, classes=listed(names)))
