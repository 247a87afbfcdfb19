"""An expression as a function of its symbols' values."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy import Basic, S

from symstat.core.build import depends, symbols_in
from symstat.core.memo import memo
from symstat.core.nodes import Binder, Factors, Terms
from symstat.numeric.binders import METHODS
from symstat.numeric.functions import FUNCTIONS, power
from symstat.numeric.maxima import distinct
from symstat.numeric.numbers import (
    INF,
    NAN,
    NEG_INF,
    WORKING_BITS,
    Unevaluable,
    Value,
    accurately,
    ball,
    sign,
)
from symstat.numeric.problem import Problem

Point = Mapping[Any, Value]
Compiled = Callable[[Point], Value]

CONSTANTS: dict[Basic, Callable[[], Value]] = {
    S.Pi: arb.pi,
    S.Exp1: arb.const_e,
    S.EulerGamma: arb.const_euler,
    S.Catalan: arb.const_catalan,
    S.ImaginaryUnit: lambda: acb(0, 1),
    S.Infinity: lambda: INF,
    S.NegativeInfinity: lambda: NEG_INF,
    S.NaN: lambda: NAN,
    S.ComplexInfinity: lambda: 1 / fmpq(0),
    sp.true: lambda: True,
    sp.false: lambda: False,
}
COMPARISONS = {sp.Lt: (-1,), sp.Le: (-1, 0), sp.Gt: (1,), sp.Ge: (0, 1), sp.Eq: (0,), sp.Ne: (-1, 1)}
CONSTANT_BITS = 1024


def evaluate(expr: Basic, point: Point, negligible: float = 2.0**-300, bits: int = WORKING_BITS) -> Value:
    """The value at a point: a fraction, a ball, an `Infinite`, a truth value, or a tuple for a set."""
    compiled = _compile(expr)
    try:
        return accurately(lambda: compiled(point), bits, negligible)
    except (ArithmeticError, ValueError, AttributeError, TypeError) as error:
        raise Unevaluable(f"an undefined value ({error})") from error


def exact(number: Basic | float) -> Value:
    if isinstance(number, Basic):
        return evaluate(number, {})
    return INF * number if abs(number) == float("inf") else fmpq(*number.as_integer_ratio())


@memo
def _compile(expr: Basic) -> Compiled:
    return _build(expr, _compile)


def _build(expr: Basic, part: Callable[[Basic], Compiled]) -> Compiled:
    if expr.is_Rational:
        number = fmpq(expr.p, expr.q)
        return lambda point: number
    if expr.is_Symbol:
        return operator.itemgetter(expr.name)
    if expr in CONSTANTS:
        return lambda point: CONSTANTS[expr]()
    if isinstance(expr, Binder):
        return _bind(expr)
    if isinstance(expr, sp.Piecewise):
        branches = [(part(value), part(condition)) for value, condition in expr.args]
        return lambda point: next((value(point) for value, holds in branches if holds(point)), NAN)
    if expr.is_Pow and expr.base.func in (sp.gamma, sp.factorial) and expr.exp.is_negative:
        # 1/gamma is 0 at the poles, which is how terms outside a binomial's range vanish.
        z, n = part(expr.base.args[0] + int(expr.base.func is sp.factorial)), part(-expr.exp)
        return lambda point: power(ball(z(point)).rgamma(), n(point))
    return _apply(expr, [part(arg) for arg in expr.args])


def _apply(expr: Basic, args: list[Compiled]) -> Compiled:
    if expr.is_Add or isinstance(expr, Terms):
        return reduce(lambda f, g: lambda point: f(point) + g(point), args)
    if expr.is_Mul or isinstance(expr, Factors):
        return reduce(lambda f, g: lambda point: f(point) * g(point), args)
    if isinstance(expr, sp.And | sp.Or):
        joined = all if isinstance(expr, sp.And) else any
        return lambda point: joined(arg(point) for arg in args)
    function = _function(expr)
    if len(args) == 1:
        (only,) = args
        return lambda point: function(only(point))
    if len(args) == 2:
        first, second = args
        return lambda point: function(first(point), second(point))
    return lambda point: function(*[arg(point) for arg in args])


def _function(expr: Basic) -> Callable[..., Value]:
    kind = expr.func
    if kind in COMPARISONS:
        return lambda a, b: a is not NAN and b is not NAN and sign(a - b) in COMPARISONS[kind]
    if kind is sp.FiniteSet:
        return lambda *items: distinct(items)
    if kind is sp.Interval:
        return lambda lo, hi, *_: (lo, hi)
    if kind is sp.Range:
        return lambda lo, hi, _: tuple(map(fmpq, range(int(lo), int(hi))))
    if kind is sp.Not:
        return operator.not_
    if kind.__name__ not in FUNCTIONS:
        raise Unevaluable(f"no numerical method for {kind.__name__}")
    return FUNCTIONS[kind.__name__]


def _bind(node: Binder) -> Compiled:
    """Compile an integral, a sum or a search. What does not vary with its variable is computed once."""
    variable, lo, hi = node.span
    limits = _compile(lo), _compile(hi)
    names = sorted(symbol.name for symbol in symbols_in(node))
    remembered: dict[object, Value] = {}

    def value(point: Point) -> Value:
        key = tuple(point[name] for name in names)
        if not all(isinstance(entry, fmpq) for entry in key):
            return compute(point)
        if key not in remembered:
            if len(remembered) > 64:
                remembered.clear()
            remembered[key] = compute(point)
        return remembered[key]

    def compute(point: Point) -> Value:
        inner = {name: point[name] for name in names}

        def function_of(expr: Basic) -> Callable[[Value], Value]:
            compiled = _hoisted(expr, variable)

            def at(x: Value) -> Value:
                inner[variable.name] = x
                return compiled(inner)

            return at

        with ctx.workprec(CONSTANT_BITS):
            ends = [limit(point) for limit in limits]
        with ctx.workprec(WORKING_BITS):
            return METHODS[type(node).__name__](Problem(node.body, variable, function_of, *ends))

    return value


@memo
def _hoisted(expr: Basic, variable: Basic) -> Compiled:
    if depends(expr, variable):
        if expr.is_Add or expr.is_Mul:
            fixed = [arg for arg in expr.args if not depends(arg, variable)]
            varying = [_hoisted(arg, variable) for arg in expr.args if depends(arg, variable)]
            return _apply(
                expr, [_hoisted(expr.func._from_args(fixed), variable), *varying] if fixed else varying
            )
        return _build(expr, lambda part: _hoisted(part, variable))
    compiled = _compile(expr)
    if expr.is_Rational or expr.is_Symbol:
        return compiled
    slot = object()

    def once(point: Any) -> Value:
        if slot not in point:
            with ctx.workprec(CONSTANT_BITS):
                point[slot] = compiled(point)
        return point[slot]

    return once
