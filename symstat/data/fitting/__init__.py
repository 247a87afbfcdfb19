"""Fits a model to data, by its derived estimators."""

from collections.abc import Mapping
from typing import Any

from symstat.core.errors import SymstatError
from symstat.data.fitting.estimating import estimated
from symstat.data.fitting.model import model_of
from symstat.data.fitting.observations import observed
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.result import Fit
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
    if known and (not isinstance(known, Mapping) or None in known.values()):
        raise SymstatError("`known` gives each known parameter a number, as in {'sigma': 2}")
    observations = observed(data, column, censored)
    if observations.tails is not None and method == "mom":
        raise SymstatError("the method of moments cannot use censored observations: use 'mle'")
    problem = Problem(model_of(given, None, method, timeout), observations, known)
    return Fit(problem, estimated(problem))
