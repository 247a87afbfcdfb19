"""An expression on floating-point arrays. Where NumPy and SciPy cannot evaluate it, it is NaN."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy import special
from sympy import Basic

Array = NDArray[Any]
Columns = dict[str, Any]

SAME_IN_NUMPY = "exp expm1 log1p atan2 log sin cos tan sinh cosh tanh floor sign"
SAME_IN_SCIPY = "gamma beta erf erfc erfi erfinv polygamma gammainc gammaincinv betainc betaincinv"
SAME_IN_SCIPY += " erfcinv log_ndtr gammaincc gammainccinv betainccinv"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in SAME_IN_NUMPY.split()},
    **{name: getattr(special, name) for name in SAME_IN_SCIPY.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "And": lambda *parts: reduce(operator.and_, parts),
    "Or": lambda *parts: reduce(operator.or_, parts),
    "Max": lambda *values: reduce(np.maximum, values),
    "Min": lambda *values: reduce(np.minimum, values),
    "Not": np.logical_not,
    "Snapped": lambda x: np.round(x, 10) if np.max(np.abs(x), initial=0) < 1e290 else x,
    "beta_tail": lambda a, b, y, rest: np.where(
        y < 0.9, special.betainc(a, b, y), special.betaincc(b, a, rest)
    ),
    "beta_rest": lambda a, b, level, y: special.betainccinv(b, a, level),
    "HeldPower": np.power,
    "harmonic": lambda n, s=1: (
        special.digamma(n + 1) + np.euler_gamma if s == 1 else special.zeta(s) - special.zeta(s, n + 1)
    ),
    "Pow": np.power,
    "Abs": np.abs,
    "Mod": np.mod,
    "ceiling": np.ceil,
    "Equality": np.equal,
    "Unequality": np.not_equal,
    "StrictLessThan": np.less,
    "LessThan": np.less_equal,
    "StrictGreaterThan": np.greater,
    "GreaterThan": np.greater_equal,
    "Phi": special.ndtr,
    "Phiinv": special.ndtri,
    "Ei": special.expi,
    "binomial": special.binom,
    "besseli": special.iv,
    "besselj": special.jv,
    "besselk": special.kv,
    "zeta": special.zeta,
    "factorial": lambda n: special.gamma(n + 1),
    "lowergamma": lambda a, x: special.gammainc(a, x) * special.gamma(a),
    "uppergamma": lambda a, x: special.gammaincc(a, x) * special.gamma(a),
    "expint": lambda n, x: np.where(n == np.floor(n), special.expn(np.floor(n).astype(int), x), np.nan),
    "LambertW": lambda x, branch=0: special.lambertw(x, np.int_(branch)).real,
}
STEPPED = {"floor", "ceiling", "Mod", "sign"}
OVERFLOWING = {"Pow", "exp", "gamma", "factorial", "beta", "binomial", "besseli", "besselk", "cosh", "sinh"}


def floats(expr: Basic, columns: Columns, jolt: float = 0.0) -> Any:
    """A `jolt` moves the terms of each sum apart by that share, which shows up any cancellation."""
    if expr.is_Symbol:
        return columns[expr.name]
    if expr in (sp.true, sp.false):
        return np.bool_(expr)
    if expr.is_Atom:
        return np.complex128(1j) if expr is sp.I else np.float64(expr)
    if isinstance(expr, sp.Piecewise):
        values, cases = (
            [floats(side, columns, jolt) for side in sides]
            for sides in zip(*(branch.args for branch in expr.args), strict=True)
        )
        return np.select(np.broadcast_arrays(*cases), values, np.nan)
    name = expr.func.__name__
    if name not in FUNCTIONS:
        return np.float64("nan")
    try:
        args = [floats(arg, columns, 0.0 if name in STEPPED else jolt) for arg in expr.args]
        if jolt and expr.is_Add:
            args = [arg * (1 + jolt * (-1) ** i * (1 + i / 7)) for i, arg in enumerate(args)]
        value = FUNCTIONS[name](*args)
    except TypeError:  # no version for complex arguments
        return np.float64("nan")
    if name in OVERFLOWING and np.isinf(value).any():  # it must not pass for 0 in a quotient
        return np.where(np.isinf(value), np.nan, value)
    return value


def large_product(expr: Basic, columns: Columns) -> Any:
    """A positive product, through logarithms where its factors overflow."""
    value = floats(expr, columns)
    if not np.isnan(value).any():
        return value
    return np.where(np.isnan(value), np.exp(_logarithm(expr, columns)), value)


def _logarithm(expr: Basic, columns: Columns) -> Any:
    if expr.is_Mul:
        return sum(_logarithm(factor, columns) for factor in expr.args)
    if expr.is_Pow:
        return floats(expr.exp, columns) * _logarithm(expr.base, columns)
    if isinstance(expr, sp.exp):
        return floats(expr.args[0], columns)
    if isinstance(expr, sp.gamma | sp.factorial):
        return special.gammaln(floats(expr.args[0], columns) + int(isinstance(expr, sp.factorial)))
    return np.log(floats(expr, columns))
