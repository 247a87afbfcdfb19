"""Nested integrals and sums, from quasi-random points."""

from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from sympy import Basic

from symstat.core.nodes import (
    Binder,
    Sum,
)
from symstat.numeric.draws import MOST_ROWS, REPEATS, Cube, placed
from symstat.numeric.floats import Array, Columns, floats
from symstat.numeric.numbers import Unevaluable
from symstat.numeric.simulation import mean_of_blocks, require_spread, snapped


def nested(total: Binder, constants: Columns) -> arb | None:
    """Integrals and sums that are nested too deeply for quadrature; None if every point gives 0."""
    cube = Cube(2 * MOST_ROWS)
    with np.errstate(all="ignore"):
        terms = np.broadcast_to(_sample(total, constants, [cube.coordinate() for _ in range(6)]), cube.rows)
    if np.iscomplexobj(terms):
        raise Unevaluable("a complex integrand in several variables")
    # Far out, a density of 0 times a factor that overflows is NaN.
    terms = np.where(np.isfinite(terms), terms, 0)
    if not terms.any():
        return None
    require_spread(terms)
    return mean_of_blocks(terms.reshape(REPEATS, -1).mean(axis=1), 2e-4 * np.abs(terms).mean())


def _sample(expr: Basic, columns: Columns, cube: list[Array]) -> Any:
    """One unbiased estimate at each point. Integrals and sums enter `expr` linearly."""
    if not expr.has(Binder):
        return floats(snapped(expr), columns)
    if isinstance(expr, Binder):
        variable, lo, hi = expr.span
        steps = int(isinstance(expr, Sum))
        x, weight = placed(cube[0], floats(lo, columns), floats(hi, columns) + steps)
        return weight * _sample(expr.body, {**columns, variable.name: np.floor(x) if steps else x}, cube[1:])
    if isinstance(expr, sp.Piecewise):
        cases = np.broadcast_arrays(*(floats(case, columns) for _, case in expr.args))
        return np.select(cases, [_sample(value, columns, cube) for value, _ in expr.args], np.nan)
    if not (expr.is_Add or expr.is_Mul):
        raise Unevaluable("an integral inside a function")
    parts = np.broadcast_arrays(*(_sample(arg, columns, cube) for arg in expr.args))
    return (np.sum if expr.is_Add else np.prod)(parts, axis=0)
