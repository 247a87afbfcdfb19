"""Control flow and differentiation for JAX."""

from collections.abc import Callable
from math import inf, nan, pi  # noqa: F401
from typing import Any

import jax
import jax.numpy as np
from jax.scipy import special  # noqa: F401

jax.config.update("jax_enable_x64", True)


def doubles(values: Any) -> Any:
    return jax.tree.map(
        lambda v: np.asarray(v, bool if np.result_type(v) == np.bool_ else np.float64), values
    )


def select(condition: Any, a: Any, b: Any) -> Any:
    return jax.tree.map(lambda x, y: np.where(condition, x, y), a, b)


def choose(condition: Any, a: Callable[..., Any], b: Callable[..., Any], *args: Any) -> Any:
    return jax.lax.cond(condition, lambda: doubles(a(*args)), lambda: doubles(b(*args)))


def repeat(going: Callable[..., Any], step: Callable[..., Any], count: int, *args: Any) -> Any:
    fixed = args[count:]
    return jax.lax.while_loop(
        lambda s: going(*s, *fixed), lambda s: doubles(step(*s, *fixed)), doubles(args[:count])
    )


def total(term: Callable[..., Any], count: Any, *args: Any) -> Any:
    return repeat(lambda i, _: i < count, lambda i, so_far: (i + 1, so_far + term(i, *args)), 2, 0.0, 0.0)[1]


def exponent(x: Any) -> Any:
    return np.frexp(jax.lax.stop_gradient(x))[1].astype(np.float64)


def ldexp(x: Any, shift: Any) -> Any:
    half = np.floor(shift / 2)
    a, b = (
        jax.lax.bitcast_convert_type((np.asarray(n).astype(np.int64) + 1023) << 52, np.float64)
        for n in (half, shift - half)
    )
    return x * a * b


def mapped(function: Callable[..., Any]) -> Callable[..., Any]:
    """Its derivatives are found forwards, where a branch that is not taken cannot bring in a NaN."""

    def over(one: Callable[..., Any], args: Any) -> Any:
        arrays = np.broadcast_arrays(*args)
        values = jax.lax.map(lambda point: one(*point), [a.ravel() for a in arrays])
        return jax.tree.map(lambda v: v.reshape(arrays[0].shape), values)

    @jax.custom_jvp
    def elementwise(*args: Any) -> Any:
        return over(function, args)

    def derivative(args: Any, tangents: Any) -> Any:
        moving = [i for i, t in enumerate(tangents) if not isinstance(t, jax.custom_derivatives.SymbolicZero)]
        slopes, value = over(jax.jacfwd(lambda *point: (function(*point),) * 2, moving, has_aux=True), args)
        finite = (np.where(np.isnan(slope) & ~np.isnan(value), 0.0, slope) for slope in slopes)
        change = sum(slope * tangents[i] for i, slope in zip(moving, finite, strict=True))
        return value, change + np.zeros_like(value)

    elementwise.defjvp(derivative, symbolic_zeros=True)
    jitted = jax.jit(elementwise)
    return lambda *args: jitted(*(np.asarray(arg, np.float64) for arg in args))
