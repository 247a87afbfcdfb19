"""The value of a function of the variables and their samples, in each of many draws."""

from collections.abc import Callable, Set
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic
from sympy.core.relational import Relational

from symstat.core.build import INDEX, rebuild, relation
from symstat.core.errors import ModelError
from symstat.core.nodes import Observation, Statistic, declared, loose_variables, random_variables
from symstat.core.text import text
from symstat.numeric.floats import Array, Columns, floats

REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "samplevar": partial(np.var, ddof=1),
    "min": np.min,
    "max": np.max,
}
ROUNDING = 2.0**-48


def value_of(expr: Basic, columns: Columns, discrete: Set[Basic]) -> Any:
    """A variable is a column with a row for each draw; a sample has a column for each observation."""
    known = dict(columns)

    def named(value: Any) -> Basic:
        known[name := f"#{len(known)}"] = value
        return sp.Symbol(name)

    def inner(part: Basic) -> Any:
        return value_of(part, columns, discrete)

    def plain(part: Basic) -> Basic:
        if isinstance(part, Observation):
            return named(columns[part.sample.name][:, [round(float(inner(part.index))) - 1]])
        if isinstance(part, Statistic):
            return named(_statistic(part, columns, discrete))
        # Discrete variables hit a tie or an integer exactly, and rounding must not hide that: 49*(1/49) < 1.
        exact = {*map(declared, random_variables(part))} <= discrete
        if isinstance(part, Relational):
            left, right = map(inner, part.args)
            if np.isnan(left).any() or np.isnan(right).any():
                raise ModelError(
                    f"in some draws, a side of {text(part)} has no real value that a float can hold"
                )
            return relation(part.func, named(_snapped(left, right) if exact else left), named(right))
        if exact and isinstance(part, sp.floor | sp.ceiling):
            return rebuild(part, [named(_snapped(value := inner(part.args[0]), np.round(value)))])
        return rebuild(part, [*map(plain, part.args)])

    return floats(plain(expr), known)


def _snapped(value: Array, goal: Array) -> Array:
    return np.where(np.isclose(value, goal, rtol=ROUNDING, atol=ROUNDING * (goal == 0)), goal, value)


def _statistic(statistic: Statistic, columns: Columns, discrete: Set[Basic]) -> Array:
    members = (columns[v.name] for v in loose_variables(statistic.body) if not isinstance(v, Observation))
    shape = np.broadcast_shapes(*(member.shape for member in members))
    places = {INDEX.name: np.arange(1.0, shape[1] + 1)}
    terms = np.broadcast_to(value_of(statistic.body, columns | places, discrete), shape)
    if statistic.kind != "order":
        return REDUCTIONS[statistic.kind](terms, axis=1, keepdims=True)
    rank = round(float(floats(statistic.rank, columns))) - 1
    return np.where(np.isnan(terms).any(axis=1, keepdims=True), np.nan, np.partition(terms, rank)[:, [rank]])
