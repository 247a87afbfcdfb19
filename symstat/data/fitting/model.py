"""A model's derived functions, compiled once."""

from collections.abc import Callable
from dataclasses import astuple
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from symstat import worker
from symstat.core.keywords import keyword_for
from symstat.core.memo import memo
from symstat.data.blocks import BLOCK, blocks
from symstat.data.tables.cells import Floats
from symstat.distributions import Functions, functions_of
from symstat.inference.estimation.plan import Matching, Piece, Plan
from symstat.numeric.floats import FUNCTIONS

JOBS = "symstat.inference.estimation.jobs"
LARGEST_SHAPE = 1e9
FAR_TAIL, MOST_TERMS = 1e-4, 500
ONES = np.ones(BLOCK)
Function = Callable[..., Any]
Values = list[float]


def _mean(total: Function, x: Floats) -> float:
    if (size := len(x)) <= BLOCK:
        return total(x, ONES[:size]) / size
    return np.add.reduce([total(block, ONES[: len(block)]) for block in blocks(x)]) / size


def _median(function: Function, x: Floats) -> float:
    values = np.partition(function(x), half := len(x) // 2)
    return values[half] if len(x) % 2 else (values[half] + values[:half].max()) / 2


def _log_gamma(z: Any) -> Any:
    """NaN where it is so large that its rounding error would swamp a log-likelihood."""
    if isinstance(z, float):
        return special.gammaln(z) if z < LARGEST_SHAPE else np.nan
    return np.where(z < LARGEST_SHAPE, special.gammaln(z), np.nan)


NAMESPACE = {
    **FUNCTIONS,
    "Exp": np.exp,
    "Log1p": np.log1p,
    "Softplus": lambda u: np.maximum(u, 0.0) + np.log(1.0 + np.exp(-np.abs(u))),
    "Expit": lambda u: 1.0 / (1.0 + np.exp(-u)),
    "LogPhi": special.log_ndtr,
    "LogGamma": _log_gamma,
    "LogGammaOfData": special.gammaln,
    "Digamma": special.digamma,
    "Trigamma": lambda u: special.zeta(2.0, u),
    "Size": lambda u: np.abs(u) + 1e-150,  # so that its logarithm times its power is 0 at 0
    "Side": np.sign,
    "dot": np.ndarray.dot,
    "mean": _mean,
    "median": _median,
    "one": np.float64(1),  # divides by zero without raising
    **{name: getattr(np, name) for name in ("where", "sqrt", "inf", "nan")},
}


@memo
def function(source: str) -> Function:
    """The source is symstat's own, and has nothing of the user's in it but numbers."""
    names = dict(NAMESPACE)
    exec(source, names)
    return names["f"]


class Part:
    """A `Piece`, compiled."""

    def __init__(self, piece: Piece) -> None:
        self.logarithm, self.needs = function(piece.logarithm), piece.needs
        self.region = function(piece.region) if piece.region else None
        self.derived = piece.kernel is not None
        if piece.kernel:
            self.prepare, self.terms, self.combine, self.slopes = map(function, astuple(piece.kernel))

    def __call__(self, theta: Any, x: Floats) -> Floats:
        value = self.logarithm(theta, x)
        if self.region:
            return np.where(self.region(theta, x), value, -np.inf)
        return value if np.shape(value)[-1:] == x.shape else value + 0.0 * x


class Model:
    @np.errstate(all="ignore")
    def __init__(self, given: str, variable: str | None, method: str, timeout: float | None) -> None:
        self.given, self.method, self.timeout = given, method, timeout
        self.plan: Plan
        (self.plan,) = (plan,) = [*worker.stream(f"{JOBS}:plan", given, variable, method, timeout=timeout)]
        self.names, self.count = plan.unknown, len(plan.unknown)
        self.parts = [*map(Part, plan.pieces)]
        self.derived = all(part.derived for part in self.parts)
        self.margins, self.box, self.formulas = map(
            function, (plan.margins, plan.box, plan.formulas.function)
        )
        self.support = function(plan.support) if plan.support else None
        self.start = function(plan.start.function) if plan.start else None
        self.separable = self.derived and len(self.parts) == 1 and not self.parts[0].prepare(ONES[:1])[0]
        """Whether a climb needs only sums that are taken once."""
        self.closed = len(plan.formulas.indices) == self.count

    @cached_property
    def matching(self) -> Matching:
        (found,) = worker.stream(f"{JOBS}:matching", self.given, self.plan.variable, timeout=self.timeout)
        return found

    @cached_property
    def survival(self) -> tuple[Part | None, bytes]:
        ((piece, trace),) = worker.stream(
            f"{JOBS}:survival", self.given, self.plan.variable, timeout=self.timeout
        )
        return Part(piece) if piece else None, trace

    @cached_property
    def law(self) -> Functions:
        return functions_of(self.given, self.plan.variable, self.timeout)

    def call(self, name: str, theta: Any, x: Any) -> Any:
        """One of the law's compiled functions."""
        values = zip((*self.names, *self.plan.known), theta, strict=True)
        return getattr(self.law, name)(x, **{keyword_for(p): v for p, v in values})

    def log_density(self, theta: Any, x: Floats) -> Floats:
        """On the support. Each parameter may be a column of values."""
        found = self._unnormalised(theta, x)
        if self.plan.normalised:
            return found
        middle = x[len(x) // 2 :][:1]
        exact = self.call("logpmf" if self.plan.discrete else "logpdf", theta, middle)
        return found + (exact - self._unnormalised(theta, middle))

    def log_survival(self, theta: Values, x: Floats) -> Floats:
        """For sorted values. On the integers, a running total of the masses usually serves them all."""
        first = self.plan.first
        if first is not None and first <= x[0] and x[-1] < first + BLOCK:
            masses = self._masses(theta, np.arange(first, x[-1] + MOST_TERMS))
            rows, beyond = (x - first).astype(np.intp), masses[::-1].cumsum()[::-1]
            if masses[-1] <= 1e-17 * beyond[rows[-1] + 1] and abs(beyond[0] - 1) < 1e-9:
                return np.log(beyond[rows + 1])
            if (left := 1 - masses.cumsum()[rows])[-1] > FAR_TAIL:
                return np.log(left)
        return self.call("logsf", theta, x)

    def _masses(self, theta: Values, k: Floats) -> Floats:
        if self.plan.edges or not self.plan.normalised or not self.support:
            return self.call("pmf", theta, k)
        return np.where(self.support(theta, k), np.exp(self._unnormalised(theta, k)), 0.0)

    def _unnormalised(self, theta: Any, x: Floats) -> Floats:
        first, *others = (part(theta, x) for part in self.parts)
        for other in others:
            first = np.logaddexp(first, other)
        return first


model_of = memo(Model)
