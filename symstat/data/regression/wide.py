"""Arrays of about 32 digits, as sums of two floats. They need nothing but IEEE double arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx
from sympy import Basic, Expr

from symstat.codegen.runtime.splitting import product_error
from symstat.core.build import symbols_in
from symstat.core.memo import memo
from symstat.numeric.evaluate import evaluate
from symstat.numeric.floats import STEPPED, floats
from symstat.numeric.functions import FUNCTIONS
from symstat.numeric.numbers import Unevaluable, ball

BITS = 128
LARGEST = 1e290
"""Of a factor whose product's error can be found."""


@dataclass(slots=True)
class Wide:
    high: Any
    low: Any = 0.0

    @classmethod
    def of(cls, numbers: Any) -> "Wide":
        """From Arb's numbers."""
        numbers = np.asarray(numbers, dtype=object)
        high = numbers.astype(float)
        return cls(high, np.asarray(numbers - high.astype(object)).astype(float))

    @classmethod
    def joined(cls, large: Any, small: Any) -> "Wide":
        rounded = large + small
        return cls(rounded, small - (rounded - large))

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(self.high[index], self.low[index] if np.ndim(self.low) else self.low)

    def __neg__(self) -> "Wide":
        return Wide(-self.high, -self.low)

    def __add__(self, other: "Wide") -> "Wide":
        rounded = self.high + other.high
        moved = rounded - self.high
        lost = (self.high - (rounded - moved)) + (other.high - moved)
        return Wide.joined(rounded, lost + (self.low + other.low))

    def __mul__(self, other: "Wide") -> "Wide":
        cross = self.high * other.low + self.low * other.high
        return Wide.joined(self.high * other.high, product_error(self.high, other.high) + cross)

    def __pow__(self, exponent: int) -> "Wide":
        if exponent < 0:
            first = Wide(1 / self.high)
            return (first + first * (Wide(1.0) + -(self * first))) ** -exponent  # Newton's method
        if exponent == 1:
            return self
        half = (self * self) ** (exponent // 2)
        return half * self if exponent % 2 else half

    def dot(self, rows: "Wide") -> "Wide":
        """The combination of the rows that has these weights."""
        return reduce(add, (self[k] * rows[k] for k in range(len(self.high))))


def is_arithmetic(expr: Basic) -> bool:
    """Whether `widely` is right to 32 digits even when it is not `precise`."""
    operation = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return expr.is_Atom or expr.is_number or (operation and all(map(is_arithmetic, expr.args)))


def widely(expr: Expr, columns: Mapping[str, Wide], precise: bool = False) -> Wide:
    """Functions such as log have 16 digits, or if `precise` all 32 at a hundred times the cost."""
    if expr.is_Symbol:
        return columns[expr.name]
    if expr.is_number:
        return _constant(expr)
    highs = {name: column.high for name, column in columns.items()}
    if isinstance(expr, sp.Piecewise):
        cases = np.broadcast_arrays(*(floats(case, highs) for _, case in expr.args))
        values = [widely(value, columns, precise) for value, _ in expr.args]
        return Wide(
            np.select(cases, [v.high for v in values], np.nan), np.select(cases, [v.low for v in values])
        )
    if expr.func.__name__ in STEPPED:  # 0.1 is meant to lie on the step of floor(10*x)
        return Wide(floats(expr, highs))
    args = [widely(arg, columns, precise) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return reduce(add if expr.is_Add else mul, args)
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 1000:
        return args[0] ** int(expr.exp)
    function, slopes = _function(expr)
    point = {f"u{k}": arg.high for k, arg in enumerate(args)}
    lost = (floats(slope, point) * args[k].low for k, slope in slopes if np.any(args[k].low))
    value = Wide.joined(floats(function, point), np.nan_to_num(sum(lost, 0.0), posinf=0, neginf=0))
    return _in_arb(expr.func.__name__, args, value) if precise else value


@memo
def _constant(number: Expr) -> Wide:
    with ctx.workprec(BITS):
        try:
            return Wide.of(ball(evaluate(number, {})))
        except (Unevaluable, TypeError):
            return Wide(np.float64("nan"))


@memo
def _function(expr: Expr) -> tuple[Expr, list[tuple[int, Expr]]]:
    """Of arguments u0, u1, ...; and its slope in each, by which their low parts are allowed for."""
    args = [arg if arg.is_Rational else sp.Symbol(f"u{k}", real=True) for k, arg in enumerate(expr.args)]
    function = expr.func(*args, evaluate=False)
    return function, [(k, function.diff(arg)) for k, arg in enumerate(args) if symbols_in(arg)]


def _in_arb(name: str, args: Sequence[Wide], rough: Wide) -> Wide:
    """Where Arb has no real value, the rough one stands."""
    function = FUNCTIONS[name]

    def at(fallback: float, *parts: float) -> arb:
        try:
            value = ball(
                function(*(arb(high) + low for high, low in zip(parts[::2], parts[1::2], strict=True)))
            )
        except (Unevaluable, ArithmeticError, ValueError):
            return arb(fallback)
        return value if isinstance(value, arb) and value.is_finite() else arb(fallback)

    parts = np.broadcast_arrays(rough.high, *(p for arg in args for p in (arg.high, arg.low)))
    with ctx.workprec(BITS):
        return Wide.of([at(*row) for row in zip(*(part.tolist() for part in parts), strict=True)])
