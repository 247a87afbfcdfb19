"""A fitted model."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symstat.core.codec import decode
from symstat.core.errors import DataError, NoClosedForm, SymstatError, TimeLimit
from symstat.core.progress import with_progress
from symstat.core.step import Message, caption, captions
from symstat.data.chapters import derivation_of
from symstat.data.fitting import uncertainty
from symstat.data.fitting.model import model_of
from symstat.data.fitting.newton import Peak
from symstat.data.fitting.observations import Observations
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.search import LARGE
from symstat.data.result import Result
from symstat.data.tables.cells import Floats
from symstat.data.values import confidence_level, finite
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(Result):
    level = 0.95
    """Of the intervals that are printed."""

    def __init__(self, problem: Problem, peak: Peak) -> None:
        self._problem, self._peak = problem, peak
        self.estimates: dict[str, float] = dict(zip(problem.model.names, peak.theta, strict=False))
        self._intervals: dict[tuple[str, float], tuple[float, float]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        problem, data = self._problem, self._problem.data
        parts = (data.values, data.censored, data.name, data.dropped, problem.known, self._peak)
        return _restored, (self.given, self.method, problem.model.timeout, *parts)

    @property
    def given(self) -> str:
        return self._problem.model.given

    @property
    def method(self) -> str:
        return self._problem.model.method

    @property
    def n(self) -> int:
        return self._problem.size

    @property
    def censored(self) -> int:
        return self.n - len(self._problem.x)

    @property
    def dropped(self) -> int:
        """How many rows had no value."""
        return self._problem.data.dropped

    @cached_property
    def _at_the_peak(self) -> list[float]:
        """The log-likelihood and its derivatives."""
        problem, peak = self._problem, self._peak
        regular = set(range(problem.model.count)) - uncertainty.irregular(problem, peak)
        return problem.terrain.objective(peak.theta, sorted(regular) if self.method == "mle" else ())

    @cached_property
    def loglik(self) -> float:
        """Moments may give a support that misses an observation, and then this is -inf."""
        problem, theta = self._problem, self._peak.theta
        with np.errstate(all="ignore"):
            if self.method == "mle" or not problem.model.plan.edges:
                return self._at_the_peak[0]
            if any(theta[i] % 1 for i in problem.model.plan.integers):
                return math.nan
            return float(
                problem.model.call(
                    "logpmf" if problem.model.plan.discrete else "logpdf", theta, problem.x
                ).sum()
            )

    @property
    def aic(self) -> float:
        return 2 * len(self.estimates) - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.n) * len(self.estimates) - 2 * self.loglik

    @cached_property
    def covariance(self) -> Floats:
        """Of the estimates, in their order."""
        with np.errstate(all="ignore"):
            return uncertainty.covariance(self._problem, self._peak, self._at_the_peak)

    @cached_property
    def se(self) -> dict[str, float]:
        """NaN for an integer, and for an estimate on an edge of its range: there is no curvature there."""
        return dict(zip(self.estimates, np.sqrt(self.covariance.diagonal()).tolist(), strict=True))

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Exact where there is a pivot, else by profile likelihood; for moments, by the delta method."""
        if name not in self.estimates:
            raise SymstatError(f"{name!r} was not estimated; the parameters are {', '.join(self.estimates)}")
        level = confidence_level(level)
        if (name, level) not in self._intervals:
            index = list(self.estimates).index(name)
            with np.errstate(all="ignore"):
                found = uncertainty.interval(self._problem, self._peak, index, level, self.covariance)
            self._intervals[name, level] = found
        return self._intervals[name, level]

    @cached_property
    def derivation(self) -> Derivation:
        """Of the estimators; or, with censoring, of the terms of the log-likelihood."""
        model = self._problem.model
        return derivation_of(
            decode(model.survival[1] if self.censored else model.plan.trace or model.matching.trace)
        )

    def _rows(self) -> list[tuple[str, float, float, float, float, str]]:
        rows, plan, items = [], self._problem.model.plan, [*enumerate(self.estimates.items())]
        slow = not self._intervals and (self.n > LARGE or plan.mixture or plan.corners)
        for index, (name, value) in with_progress(items, "Intervals") if slow else items:
            kind = uncertainty.kind_of_interval(self._problem, index)
            try:
                ends = self.interval(name, self.level)
            except (NoClosedForm, DataError, TimeLimit):
                ends, kind = (math.nan, math.nan), "none"
            rows.append((name, value, self.se[name], *ends, kind))
        return rows

    def findings(self) -> list[Block]:
        percent = f"{100 * self.level:.10g}%"
        header = captions("parameter", "estimate", "std. error")
        header += [caption("lower end", percent=percent), *captions("upper end", "interval")]
        rows: list[list[Any]] = [
            [*("-" if x != x else x for x in row), caption(kind)] for *row, kind in self._rows()
        ]
        opening = [
            Message(f"fitted by {self.method}", model=" ".join(self.given.split()), count=f"{self.n:,}")
        ]
        opening += [Message("fit: censored", count=f"{self.censored:,}")] * bool(self.censored)
        opening += [Message("fit: dropped", count=f"{self.dropped:,}")] * bool(self.dropped)
        measures = {"loglik": f"{self.loglik:.8g}", "aic": f"{self.aic:.8g}", "bic": f"{self.bic:.8g}"}
        notes = [
            Message("fit: measures", **measures) if math.isfinite(self.loglik) else Message("fit: impossible")
        ]
        names = list(self.estimates)
        if edges := sorted(uncertainty.irregular(self._problem, self._peak)):
            notes.append(Message("fit: no curvature", parameters=tuple(sp.Symbol(names[i]) for i in edges)))
        return [Prose(opening), Grid(header, rows), Prose(notes)]

    def outline(self) -> list[Block]:
        model, kinds = self._problem.model, dict.fromkeys(row[-1] for row in self._rows())
        how = ["fit: censored likelihood"] * bool(self.censored)
        if self.method == "mle" and (self.censored or not model.closed):
            how.append("fit: by EM" if model.plan.mixture else "fit: by Newton")
            how += ["fit: by scanning"] * bool(model.plan.integers or model.plan.corners)
        how += [f"fit: {kind} interval" for kind in kinds if kind != "none"]
        statistics = self._statistics()
        return [
            *self.derivation.outline(),
            Heading(2, Message("fit: with the data")),
            *([Grid(captions("statistic", "value"), statistics)] if statistics else []),
            *self.findings(),
            Prose([*map(Message, how)]),
        ]

    def _statistics(self) -> list[tuple[str, float]]:
        from symstat.data.fitting.estimators import statistics_in

        values = dict(zip((*self.estimates, *self._problem.model.plan.known), self._peak.theta, strict=True))
        return statistics_in(self.derivation.trace, self._problem.x, values)

    def data(self) -> dict[str, Any]:
        parameters = {
            name: {"estimate": value, "se": finite(error), "interval": [finite(lo), finite(hi)], "kind": kind}
            for name, value, error, lo, hi, kind in self._rows()
        }
        counts = {"n": self.n, "censored": self.censored, "dropped": self.dropped, "level": self.level}
        measures = {"loglik": finite(self.loglik), "aic": finite(self.aic), "bic": finite(self.bic)}
        described = {"model": self.given, "method": self.method, "column": self._problem.data.name}
        return {**described, **counts, "estimates": self.estimates, "parameters": parameters, **measures}

    def draw(self, figure: "Figure") -> None:
        from symstat.data.fitting.plots import draw_fit

        draw_fit(figure, self._problem, self._peak.theta)


def _restored(given: str, method: str, timeout: float | None, *parts: Any) -> Fit:
    values, censored, name, dropped, known, peak = parts
    data = Observations(values, censored)
    data.name, data.dropped = name, dropped
    return Fit(Problem(model_of(given, None, method, timeout), data, known), peak)
