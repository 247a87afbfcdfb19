"""Nested integrals and sums by seeded quasi-random sampling: about three digits, in any dimension."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from sympy import Basic

from symstat.core.build import substitute, symbols_in
from symstat.core.nodes import Binder, Simulated, Sum
from symstat.numeric.floats import Array, Columns, floats
from symstat.numeric.numbers import Unevaluable, Value, ball, real

POINTS = 2**15
REPEATS = 8
STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19]) % 1
"""Multiples of these, one for each level of nesting, fill the unit cube evenly."""


def simulate(node: Simulated, value_of: Callable[[Basic], Value]) -> arb:
    """The estimate, within five standard errors. `value_of` evaluates what no sampled variable enters."""
    total, mass = (_estimate(nest, value_of) for nest in node.args)
    if not mass.contains(1) or mass.rad() > 0.01:
        raise Unevaluable("sampling did not find all of the probability")
    return total


def _estimate(nest: Basic, value_of: Callable[[Basic], Value]) -> arb:
    constants = {symbol: symbol for symbol in symbols_in(nest)}
    constants |= {part: sp.Symbol(f"#{i}") for i, part in enumerate(_constant_parts(nest, frozenset()))}
    columns = {
        name.name: np.asarray(float(real(ball(value_of(part))).mid())) for part, name in constants.items()
    }
    shifts = np.random.default_rng(0).random((len(STRIDES), REPEATS, 1))
    cube = (np.arange(POINTS) * STRIDES[:, None, None] + shifts) % 1
    with np.errstate(all="ignore"):
        sampled = np.broadcast_to(_sample(substitute(nest, constants), columns, cube), cube[0].shape)
    if np.iscomplexobj(sampled) or np.isinf(sampled).any():
        raise Unevaluable("a complex or infinite integrand in several variables")
    # Far out, a density of 0 times a factor that overflows is NaN. The mass shows if that loses anything.
    means = np.nan_to_num(sampled).mean(axis=1)
    return arb(means.mean(), 5 * means.std(ddof=1) / REPEATS**0.5 + (1 + abs(means.mean())) / POINTS)


def _constant_parts(expr: Basic, sampled: frozenset[Basic]) -> list[Basic]:
    """The means and normalising constants inside the integrand."""
    if sampled and isinstance(expr, Binder | Simulated) and not symbols_in(expr) & sampled:
        return [expr]
    inside = sampled | {expr.span[0]} if isinstance(expr, Binder) else sampled
    return [part for arg in expr.args for part in _constant_parts(arg, inside)]


def _sample(expr: Basic, columns: Columns, cube: Array) -> Any:
    """One unbiased estimate at each point. Integrals and sums enter `expr` linearly."""
    if not expr.has(Binder):
        return floats(expr, columns)
    if isinstance(expr, Binder):
        variable, lo, hi = expr.span
        steps = int(isinstance(expr, Sum))
        x, weight = _placed(cube[0], lo, hi + steps, columns)
        return weight * _sample(expr.body, {**columns, variable.name: np.floor(x) if steps else x}, cube[1:])
    if isinstance(expr, sp.Piecewise):
        cases = np.broadcast_arrays(*(floats(case, columns) for _, case in expr.args))
        return np.select(cases, [_sample(value, columns, cube) for value, _ in expr.args], np.nan)
    parts = np.broadcast_arrays(*(_sample(arg, columns, cube) for arg in expr.args))
    if not (expr.is_Add or expr.is_Mul):
        raise Unevaluable("an integral inside a function")
    return (np.sum if expr.is_Add else np.prod)(parts, axis=0)


def _placed(u: Array, lo: Basic, hi: Basic, columns: Columns) -> tuple[Array, Array]:
    """Points of the range, crowded toward a finite end, and the length that each stands for."""
    a, b = floats(lo, columns), floats(hi, columns)
    if lo is -sp.oo and hi is sp.oo:
        return 3 * np.tan(np.pi * (u - 0.5)), 3 * np.pi / np.cos(np.pi * (u - 0.5)) ** 2
    if lo is -sp.oo or hi is sp.oo:
        distance = (u / (1 - u)) ** 2
        return a + distance if hi is sp.oo else b - distance, 2 * u / (1 - u) ** 3
    return a + (b - a) * np.sin(np.pi * u / 2) ** 2, (b - a) * np.pi / 2 * np.sin(np.pi * u)
