"""Fits a model to data, by its derived estimators."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from symstat.core.errors import DataError, SymstatError
from symstat.data.fitting.estimating import estimated
from symstat.data.fitting.model import model_of
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.result import Fit
from symstat.data.tables import Column, Table, read_column, read_table
from symstat.data.tables.table import listed
from symstat.derivation import DEFAULT_TIMEOUT

__all__ = ["Fit", "fit"]
METHODS = ("mle", "mom")


def fit(
    given: str,
    data: Any,
    method: str = "mle",
    censored: Any = None,
    *,
    column: str | None = None,
    known: Mapping[str, float] = {},
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Fit:
    """Estimate the parameters of the model's last variable, by maximum likelihood or by moments ("mom").

    `censored` is true in each row whose value was exceeded, or names such a column. `known` has the values of
    the parameters that the model calls known. The time limit is for the derivation.
    """
    if not isinstance(given, str):
        raise SymstatError(f"the model must be text, such as 'X ~ Poisson(lam)', not {type(given).__name__}")
    if method not in METHODS:
        raise SymstatError(f"{method!r} is not a method: use 'mle' or 'mom'")
    if censored is None:
        values, flags = read_column(data, column), None
    else:
        values, flags = _with_flags(read_table(data), column, censored)
    if flags is not None and method == "mom":
        raise SymstatError("the method of moments cannot use censored observations: use 'mle'")
    # The result works out its errors and intervals later, when the caller's array may have changed.
    values = Column(values.name, values.values.copy(), values.dropped, values.where)
    with np.errstate(all="ignore"):
        problem = Problem(model_of(given, None, method, timeout), values, flags, known)
        return Fit(problem, estimated(problem))


def _with_flags(table: Table, name: str | None, censored: Any) -> tuple[Column, Any]:
    """The values, and which are censored; or None if none is."""
    source = table if isinstance(censored, str) else read_table(censored)
    marker = table.require(censored) if isinstance(censored, str) else source.names[0]
    if len(source) != len(table) or (source is not table and source.names[1:]):
        raise DataError(f"`censored` needs one truth value for each of the {len(table)} rows")
    others = [own for own in table.names if table.is_numeric(own) and not (source is table and own == marker)]
    if name is None and len(others) > 1:
        raise DataError(f"several columns hold numbers; choose one of {listed(others)}")
    column = table.column(name or next(iter(others), None))
    flags = source.numbers(marker)
    present = ~np.isnan(table.numbers(column.name))
    if (odd := present & (flags != 0) & (flags != 1)).any():
        row = int(odd.argmax())
        found = "nothing" if np.isnan(flags[row]) else f"{flags[row]:g}"
        raise DataError(
            f"{table.where(row)} has {found} for censored, which must be 1 or 0, or true or false"
        )
    marked = flags[present] == 1
    return column, marked if marked.any() else None
