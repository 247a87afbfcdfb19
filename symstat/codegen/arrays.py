"""A derivation's result as a broadcasting NumPy function.

The formula is first rewritten for floating point. Where that gives no reliable value, because a function
is missing, a factor overflows, terms cancel or an integral is left, the entry is found in ball arithmetic.
"""

import operator
import warnings
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import sympy as sp
from flint import acb
from numpy.typing import ArrayLike
from sympy import Basic

from symstat.checking.definitions import Definitions
from symstat.codegen.stable import Stable, in_basic_functions
from symstat.core.build import INDEX, NOT_FINITE, parameters_in, symbols_in
from symstat.core.codec import decode, encode
from symstat.core.errors import DataError, ModelError, SymstatError
from symstat.core.facts import Facts
from symstat.core.keywords import keyword_for
from symstat.core.law import Distribution
from symstat.core.nodes import Binder, Quantity
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.numeric.evaluate import evaluate, exact
from symstat.numeric.floats import Array, Columns, floats
from symstat.numeric.numbers import Infinite, Unevaluable, ball, size

JOLT = 2.0**-48
MOST_AMPLIFIED = 1e5
"""How much cancellation may magnify rounding errors."""


class Compiled:
    """Call it with each symbol by keyword; one that is a Python keyword, such as lambda, ends in `_`."""

    def __init__(self, trace: Trace) -> None:
        try:
            if trace.result.has(Distribution) or getattr(trace.question, "name", "") in ("law", "asymptotic"):
                raise Unevaluable("a law is not a number; ask for its pdf or its cdf")
            self.definitions = Definitions(trace, deepest=2)
            self.formula = self.definitions.of(trace.result)
        except Unevaluable as reason:
            raise SymstatError(f"{text(trace.question)} cannot be evaluated numerically: {reason}") from None
        self.trace, self.assumptions = trace, trace.assumptions
        self.stable = cache(partial(_stable, Stable(Facts().assume(sp.And(*trace.assumptions)))))
        laws = (
            symbol
            for law in self.definitions.laws.values()
            for symbol in law.symbols
            if not (law.indexed and symbol.name == INDEX.name)
        )
        inputs = _names(
            sp.Tuple(trace.result, *laws, *trace.definitions.values(), *trace.introduced.values())
        )
        self.simulated = bool(self.definitions.estimates.recipes)
        if not self.simulated:
            self.needed = _names(self.formula)
        else:
            self.needed = inputs if trace.result.has(Quantity) else _names(trace.result)
        names = inputs | self.needed | _names(sp.Tuple(trace.question, *trace.assumptions))
        self.keywords = {keyword_for(name): name for name in sorted(names)}

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (encode(self.trace),)

    def __repr__(self) -> str:
        return f"<function of {', '.join(self.keywords) or 'nothing'}>"

    def __call__(self, /, *unnamed: ArrayLike, **values: ArrayLike) -> Any:
        if unnamed:
            raise DataError(
                f"give each value by keyword: {', '.join(f'{word}=...' for word in self.keywords)}"
            )
        arrays = self._arrays(values)
        try:
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError as error:
            raise DataError(f"the arguments do not broadcast: {error}") from None
        columns = {
            name: a.reshape(()) if a.size == 1 else np.broadcast_to(a, shape).ravel()
            for name, a in arrays.items()
        }
        count = int(np.prod(shape))
        with np.errstate(all="ignore"):
            self._check(columns, count)
            result = (
                self._estimates(columns, count)
                if self.simulated
                else _values(self.formula, self.stable, columns, count)
            )
            missing = reduce(operator.or_, map(np.isnan, columns.values()), np.False_)
        return (np.where(missing, np.nan, result) if missing.any() else result).reshape(shape)[()]

    def _estimates(self, columns: Columns, count: int) -> Array:
        values = []
        for row in range(count):
            point = self.definitions.at({name: exact(float(v)) for name, v in _rows(columns, row).items()})
            try:
                values.append(ball(evaluate(self.formula, point)))
            except Unevaluable as reason:
                raise SymstatError(f"no reliable value: {reason}") from None
        if (error := max((float(value.rad()) for value in values), default=0.0)) > 1e-9:
            warnings.warn(f"these values were simulated, and may be off by {error:.1g}", stacklevel=3)
        return np.array([(complex if isinstance(value, acb) else float)(value.mid()) for value in values])

    def _arrays(self, values: dict[str, ArrayLike]) -> Columns:
        arrays = {}
        for word, value in values.items():
            if (name := self.keywords.get(word, word)) not in self.keywords.values():
                raise DataError(
                    f"{word} is not a symbol of this derivation; it has {', '.join(self.keywords) or 'none'}"
                )
            try:
                if value is None or isinstance(value, str) or np.iscomplexobj(value):
                    raise TypeError
                arrays[name] = np.asarray(value, dtype=float)
            except (TypeError, ValueError, OverflowError):
                raise DataError(f"{word} must be a real number or an array of them") from None
        if absent := [
            word for word, name in self.keywords.items() if name in self.needed and name not in arrays
        ]:
            raise DataError(f"give a value for {', '.join(absent)}")
        return arrays

    def _check(self, columns: Columns, count: int) -> None:
        for condition in self.assumptions:
            names = sorted(symbol.name for symbol in symbols_in(condition))
            if set(names) <= set(columns):
                given = reduce(operator.and_, (~np.isnan(columns[name]) for name in names), np.True_)
                if (broken := np.broadcast_to(given & ~floats(condition, columns), count)).any():
                    at = ", ".join(
                        f"{name} = {np.broadcast_to(columns[name], count)[broken][0]:g}" for name in names
                    )
                    raise ModelError(f"this derivation assumes {text(condition)}, which fails at {at}")


def _restored(trace: bytes) -> Compiled:
    return Compiled(decode(trace))


def _names(expr: Basic) -> set[str]:
    return {s.name for s in parameters_in(expr) if not s.name.startswith("#")}


def _rows(columns: Columns, chosen: Any) -> Columns:
    return {name: column[chosen] if column.ndim else column for name, column in columns.items()}


def _stable(stable: Stable, expr: Basic) -> Basic:
    if expr.has(sp.I, Binder, sp.Set, sp.Piecewise, *NOT_FINITE):
        return expr
    return stable.value(in_basic_functions(expr))


def _values(expr: Basic, stable: Callable[[Basic], Basic], columns: Columns, count: int) -> Array:
    """Each case of a formula is evaluated only where it applies."""
    result = np.full(count, np.nan, dtype=complex if expr.has(sp.I) else float)
    if isinstance(expr, sp.Piecewise) and not any(case.has(sp.Integral, sp.Sum) for _, case in expr.args):
        undecided = np.ones(count, bool)
        for value, case in expr.args:
            if (chosen := undecided & floats(case, columns)).all():
                return _values(value, stable, columns, count).astype(result.dtype, copy=False)
            if chosen.any():
                result[chosen] = _values(value, stable, _rows(columns, chosen), int(chosen.sum()))
                undecided &= ~chosen
        return result
    rewritten = stable(expr)
    result[:] = np.nan if expr.has(sp.Piecewise) and expr.has(Binder) else floats(rewritten, columns)
    trusted = np.isfinite(result)
    if rewritten.has(sp.Add):
        trusted &= np.abs(floats(rewritten, columns, JOLT) - result) <= np.abs(result) * JOLT * MOST_AMPLIFIED
    if expr not in NOT_FINITE and not trusted.all():
        used = {symbol.name: columns[symbol.name] for symbol in symbols_in(expr)}
        if not any(column.ndim for column in used.values()):
            result[:] = _precise(expr, used)
        else:
            for i in np.flatnonzero(~trusted):
                result[i] = _precise(expr, _rows(used, i))
    return result


def _precise(expr: Basic, point: Columns) -> complex:
    if any(np.isnan(value) for value in point.values()):
        return np.nan
    at = " at " + ", ".join(f"{name} = {value:g}" for name, value in point.items()) if point else ""
    finite = {name: np.nan_to_num(value, posinf=1e300, neginf=-1e300) for name, value in point.items()}
    try:
        value = evaluate(expr, {name: exact(float(value)) for name, value in finite.items()})
        if isinstance(value, tuple):
            if len(value) != 1:
                raise ModelError(f"the result is a set of points{at}, not one number")
            (value,) = value
        if isinstance(value, Infinite):
            return float(value)
        if ball(value).rad() > size(value) * 1e-9 + 1e-14:
            raise Unevaluable("the value is not accurate enough")
    except Unevaluable as reason:
        raise SymstatError(f"no reliable value{at}: {reason}") from None
    return complex(ball(value).mid()) if expr.has(sp.I) else float(ball(value).real.mid())
