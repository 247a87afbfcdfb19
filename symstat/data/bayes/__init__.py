"""Naive Bayes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.data.bayes.categorical import Categorical
from symstat.data.bayes.classifier import NaiveBayes
from symstat.data.bayes.normal import estimated
from symstat.data.tables import Table, read_table
from symstat.data.tables.cells import Floats
from symstat.data.tables.table import listed

__all__ = ["NaiveBayes", "naive_bayes"]

MOST_CLASSES, FEW_CLASSES = 1000, 20
PRIOR_TOLERANCE = 1e-6
Names = str | Sequence[str]


def naive_bayes(
    data: Any,
    target: str,
    smoothing: float = 1,
    *,
    prior: Mapping[Any, float] | Sequence[float] | None = None,
    categorical: Names = (),
    ignore: Names = (),
) -> NaiveBayes:
    """Every other column is a feature: normal if it is numeric and not named in `categorical`."""
    if not isinstance(smoothing, int | float | np.integer | np.floating) or not 0 <= smoothing < math.inf:
        raise DataError(f"the smoothing must be a number that is not negative, not {smoothing!r}")
    table = read_table(data)
    target = table.require(target)
    counted, ignored = _columns(table, categorical), _columns(table, ignore)
    levels, dropped = table.levels(target), 0
    if levels.codes.min() < 0:
        table, dropped = table.only(levels.codes >= 0), int((levels.codes < 0).sum())
        levels = table.levels(target)
    _check_classes(levels.labels, target, len(table))
    names = [name for name in table.names if name != target and name not in ignored]
    numeric = [n for n in names if n not in counted and table.is_numeric(n) and not table.holds_codes(n)]
    try:
        normal = {feature.name: feature for feature in estimated(table, numeric, levels)}
    except DataError as error:
        raise DataError(f"{error}. If the column holds categories, name it as categorical") from None
    features = [normal.get(name) or Categorical(table, name, levels, float(smoothing)) for name in names]
    if not features:
        raise DataError(f"there is no column to predict {target!r} from")
    given = None if prior is None else _prior(prior, levels.labels)
    return NaiveBayes(
        target, levels.labels, np.bincount(levels.codes), features, float(smoothing), given, dropped, ignored
    )


def _columns(table: Table, names: Names) -> set[str]:
    return {*map(table.require, [names] if isinstance(names, str) else names)}


def _check_classes(labels: list[Any], target: str, rows: int) -> None:
    if len(labels) < 2:
        raise DataError(f"column {target!r} must have at least two classes, and has {len(labels)}")
    if len(labels) > min(MOST_CLASSES, max(FEW_CLASSES, rows / 2)):
        raise DataError(
            f"column {target!r} has {len(labels)} different values in {rows} rows: too many to be classes"
        )


def _prior(prior: Any, labels: list[Any]) -> Floats:
    names = [*map(str, labels)]
    if hasattr(prior, "items"):
        prior = {str(label): value for label, value in prior.items()}
        prior = [prior[name] for name in names] if prior.keys() == set(names) else None
    try:
        values = np.array(prior, dtype=float).reshape(len(labels))
    except (TypeError, ValueError):
        raise DataError(f"the prior must have a number for each of the classes {listed(names)}") from None
    if not (values.min() >= 0 and abs(values.sum() - 1) <= PRIOR_TOLERANCE):
        raise DataError(f"the prior must be probabilities that add up to 1, not {values.tolist()}")
    return values / values.sum()
