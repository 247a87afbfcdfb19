"""A derived estimator or statistic as a function of a sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic
from sympy.core.function import AppliedUndef

from symstat.core.build import symbols_in
from symstat.core.codec import decode, encode
from symstat.core.errors import DataError, ModelError
from symstat.core.keywords import keyword_for
from symstat.core.nodes import Quantity, Statistic, outermost
from symstat.core.step import all_steps
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.data.fitting.estimating import estimated
from symstat.data.fitting.model import model_of
from symstat.data.fitting.observations import Observations
from symstat.data.fitting.problem import Problem
from symstat.data.tables import read_column
from symstat.data.tables.cells import Floats
from symstat.derivation import DEFAULT_TIMEOUT
from symstat.numeric.floats import floats
from symstat.render.estimators import equations_of

MOST_STATISTICS = 8


class Estimator:
    """Call it with the sample and each known parameter by keyword. Several estimates come as an array."""

    def __init__(self, trace: Trace) -> None:
        (variable,), method = trace.laws, trace.question.name
        if method == "sufficient" and not trace.solved:
            raise ModelError("no sufficient statistic was found, short of the whole sample")
        self.trace, self.variable = trace, variable.name
        self.model = model_of(
            trace.source, variable.name, "mom" if method == "mom" else "mle", DEFAULT_TIMEOUT
        )
        self.keywords = {keyword_for(name): name for name in self.model.plan.known}
        self.closed = trace.solved and not equations_of(trace.result)
        ends = (end for part in trace.laws[variable].parts for end in (part.lo, part.hi))
        used = {symbol.name for symbol in symbols_in(sp.Tuple(trace.result, *ends))}
        self.idle = [name for name in self.model.plan.known if self.closed and name not in used]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (encode(self.trace),)

    def __repr__(self) -> str:
        return f"<function of {', '.join([self.variable, *self.keywords])}>"

    def __call__(self, /, *unnamed: Any, **values: Any) -> Any:
        trace, plan = self.trace, self.model.plan
        if unnamed or self.variable not in values:
            raise DataError(f"give the sample by keyword: {self.variable}=[...]")
        column = read_column(values.pop(self.variable))
        size = len(column.values)
        if column.dropped:
            raise DataError(f"the sample lacks {column.dropped} of its values; leave those out, or use fit")
        if float(values.pop(plan.size, plan.size if plan.size.isdigit() else size)) != size:
            raise DataError(f"the sample has {size} values, and not {plan.size}")
        known = {**dict.fromkeys(self.idle), **{self.keywords.get(k, k): v for k, v in values.items()}}
        with np.errstate(all="ignore"):
            problem = Problem(self.model, Observations(column.values, None, column), known)
            if self.closed:
                found = self._by_formula(problem)
            else:
                theta = estimated(problem).theta
                found = [theta[plan.unknown.index(asked.name)] for asked in trace.question.options]
        return np.array(found) if found[1:] else found[0]

    def _by_formula(self, problem: Problem) -> list[float]:
        """It may give an end of a parameter's range, as the mean of no successes does."""
        result, plan = self.trace.result, self.model.plan
        known = {
            **dict(zip(plan.known, problem.blank[self.model.count :], strict=True)),
            plan.size: problem.size,
        }
        parts = result if isinstance(result, sp.Tuple) else [result]
        found = [float(value_of(part, self.variable, problem.x, known)) for part in parts]
        asked = () if self.trace.question.name == "sufficient" else self.trace.question.options
        for theta, value in zip(asked, found, strict=False):
            lo, hi = problem.box[plan.unknown.index(theta.name)]
            if not (np.isfinite(value) and lo - 1e-12 * abs(lo) <= value <= hi + 1e-12 * abs(hi)):
                raise DataError(
                    f"these data give no estimate: {theta.name} would be {value:g}, out of its range"
                )
        return found


def _restored(trace: bytes) -> Estimator:
    return Estimator(decode(trace))


def value_of(expr: Basic, variable: str, x: Floats, known: Mapping[str, float]) -> Any:
    columns: dict[str, Any] = {variable: x, **{name: np.float64(value) for name, value in known.items()}}
    symbols = {part: sp.Symbol(f"#{i}") for i, part in enumerate(outermost(expr, Statistic))}
    for part, symbol in symbols.items():
        values = np.broadcast_to(value_of(part.body, variable, x, known), x.shape)
        if part.kind == "order":
            rank = round(float(floats(part.rank, columns))) - 1
            columns[symbol.name] = np.partition(values, rank)[rank]
        else:
            columns[symbol.name] = getattr(np, part.kind)(values)
    return floats(expr.xreplace(symbols), columns)


def statistics_in(trace: Trace, x: Floats, values: Mapping[str, float]) -> list[tuple[str, float]]:
    """Those that the estimates need and that are free of the parameters, with their values."""
    (variable,) = trace.laws
    last = (
        step.after for step in all_steps(trace.steps) if getattr(step.before, "name", "") in ("mle", "mom")
    )
    found = (s for s in sp.Tuple(*last).atoms(Statistic) if not s.has(Quantity, AppliedUndef))
    plain = sorted(
        (s for s in found if symbols_in(s.body) == {variable}), key=lambda s: (len(text(s)), text(s))
    )
    known = {**values, text(trace.laws[variable].size): len(x)}
    with np.errstate(all="ignore"):
        return [(text(s), float(value_of(s, variable.name, x, known))) for s in plain[:MOST_STATISTICS]]
