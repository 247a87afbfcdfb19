"""Control flow on NumPy arrays. A value is a scalar, a flat array as long as the rest, or a pair."""

import math  # noqa: F401
from collections.abc import Callable
from functools import lru_cache, wraps
from math import inf, nan, pi  # noqa: F401
from typing import Any

import numpy as np
from scipy import special
from scipy.special import cython_special as scalar

BLOCK = 16000
"""Temporaries of this length stay in the cache, and come from the allocator's free lists."""


def select(condition: Any, a: Any, b: Any) -> Any:
    if type(a) is tuple:
        return select(condition, a[0], b[0]), select(condition, a[1], b[1])
    if type(condition) is np.ndarray:
        return np.where(condition, a, b)
    chosen = a if condition else b
    return np.float64(chosen) if type(chosen) is float else chosen


def taken(value: Any, places: Any) -> Any:
    if type(value) is tuple:
        return tuple([taken(part, places) for part in value])
    return value[places] if type(value) is np.ndarray else value


def divided(condition: Any) -> tuple[Any, Any]:
    """Where it holds, and where not. Places are faster to index with than a mask."""
    return condition.nonzero()[0], (~condition).nonzero()[0]


def merged(here: Any, there: Any, a: Any, b: Any) -> Any:
    if type(a) is tuple:
        return tuple(merged(here, there, x, y) for x, y in zip(a, b, strict=True))
    whole = np.empty(len(here) + len(there), np.result_type(a, b))
    whole[here], whole[there] = a, b
    return whole


def choose(condition: Any, a: Callable[..., Any], b: Callable[..., Any], *args: Any) -> Any:
    """Each branch runs on the entries that take it."""
    if type(condition) is not np.ndarray:
        return (a if condition else b)(*args)
    if (count := np.count_nonzero(condition)) in (0, len(condition)):
        return (a if count else b)(*args)
    here, there = divided(condition)
    return merged(here, there, a(*taken(args, here)), b(*taken(args, there)))


def repeat(going: Callable[..., Any], step: Callable[..., Any], count: int, *args: Any) -> Any:
    """`step` gives new values for the first `count` arguments. Entries drop out as they finish."""
    finished = []
    while np.any(active := going(*args)):
        if not np.all(active):
            here, there = divided(active)
            finished.append((here, there, taken(args[:count], there)))
            args = taken(args, here)
        args = (*step(*args), *args[count:])
    state = args[:count]
    for here, there, done in reversed(finished):
        state = merged(here, there, state, done)
    return state


def length(value: Any) -> int:
    """0 if there is no array in it."""
    return (
        max(map(length, value), default=0)
        if type(value) is tuple
        else len(value)
        if type(value) is np.ndarray
        else 0
    )


def total(term: Callable[..., Any], count: Any, *args: Any) -> Any:
    """Where `count` differs between the entries, the terms past it must be 0."""
    indices, rows = np.arange(np.max(count), dtype=float), length(args)
    if not rows:
        return np.sum(term(indices, *args))
    sums, stride = [], max(BLOCK // len(indices), 1)
    for chunk in (np.arange(start, min(start + stride, rows)) for start in range(0, rows, stride)):
        terms = term(np.tile(indices, len(chunk)), *taken(args, np.repeat(chunk, len(indices))))
        sums.append(terms.reshape(len(chunk), -1).sum(axis=1))
    return np.concatenate(sums)


def remembered(function: Callable[..., Any]) -> Callable[..., Any]:
    cached = lru_cache(maxsize=64)(function)
    return wraps(function)(lambda *law: function(*law) if length(law) else cached(*law))


def exponent(x: Any) -> Any:
    return np.frexp(x)[1] * 1.0


def ldexp(x: Any, shift: Any) -> Any:
    return np.ldexp(x, np.int32(shift))


def beta_tail(a: Any, b: Any, y: Any, rest: Any) -> Any:
    """The regularised incomplete beta function at y. `rest` is 1 - y, given apart to keep its digits."""
    near = y >= 0.9
    value = special.betainc(select(near, b, a), select(near, a, b), select(near, rest, y))
    cancels, value = near & (value >= 0.9), select(near, 1 - value, value)
    return choose(
        cancels, lambda *args: special.betaincc(*args[:3]), lambda *args: args[3], b, a, rest, value
    )


def beta_rest(a: Any, b: Any, level: Any, y: Any) -> Any:
    """1 - y, where y is the point at which the incomplete beta function has that level."""
    return choose(
        y < 0.97, lambda *args: 1 - args[3], lambda *args: special.betainccinv(*args[:3]), b, a, level, y
    )


def float_beta_rest(a: float, b: float, level: float, y: float) -> float:
    return 1 - y if y < 0.97 else scalar.betainccinv(b + 0.0, a + 0.0, level + 0.0)


def float_beta_tail(a: float, b: float, y: float, rest: float) -> float:
    if y < 0.9:
        return scalar.betainc(a + 0.0, b + 0.0, y + 0.0)
    other = scalar.betainc(b + 0.0, a + 0.0, rest + 0.0)
    return 1 - other if other < 0.9 else scalar.betaincc(b + 0.0, a + 0.0, rest + 0.0)


def LambertW(x: Any, branch: Any = 0) -> Any:
    return special.lambertw(x, int(branch), tol=1e-15).real
