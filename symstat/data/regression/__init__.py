"""Regression on any terms, with coefficients that enter linearly."""

from collections.abc import Sequence
from typing import Any

from symstat.core.errors import ModelError
from symstat.data.regression.fitted import Regression
from symstat.data.regression.formula import read_formula
from symstat.data.regression.linear import Linear
from symstat.data.regression.logistic import Logistic
from symstat.data.regression.source import Source
from symstat.data.regression.symbolic import Formulas
from symstat.derivation import DEFAULT_TIMEOUT

FAMILIES: dict[str, type[Regression]] = {"normal": Linear, "bernoulli": Logistic}


def regress(
    formula: str,
    data: Any = None,
    *,
    family: str = "normal",
    coefficients: str | Sequence[str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Regression | Formulas:
    """Fits a formula such as "y = a + b*log(x)", in which names that are not columns are the coefficients.

    For the "bernoulli" family the right side is the log odds. With no data, the result is in symbols.
    """
    if (kind := FAMILIES.get(str(family).lower())) is None:
        raise ModelError(f"{family!r} is not a family: use 'normal', or 'bernoulli' for logistic regression")
    if data is None:
        return Formulas(read_formula(formula, None, coefficients), kind, timeout)
    source = Source(data)
    return kind(read_formula(formula, source.header, coefficients), source, timeout)
