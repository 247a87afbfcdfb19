"""Checks on what a sampler is called with."""

import math
import operator
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator
from sympy import Basic

from symstat.core.build import symbols_in
from symstat.core.errors import DataError, ModelError
from symstat.core.keywords import keyword_for, name_of
from symstat.core.text import text
from symstat.numeric.evaluate import evaluate, exact

Values = dict[str, float]
"""By keyword."""


def keywords_in(*exprs: Basic) -> set[str]:
    """Those of the parameters in some expressions."""
    return {keyword_for(s.name) for s in symbols_in(sp.Tuple(*exprs)) if type(s) is sp.Symbol}


def as_typed(values: Values) -> dict[str, sp.Rational]:
    """By name, and as the decimals that they print as, since in a model 0.1 is 1/10."""
    return {name_of(word): sp.Rational(repr(value)) for word, value in values.items()}


def number(expr: Basic, values: Values) -> Any:
    """The value of a formula in the parameters, or the truth of a condition on them."""
    value = evaluate(expr, {name: exact(value) for name, value in as_typed(values).items()})
    return value if isinstance(value, bool) else float(value)


def taken_by(function: Any, values: Values) -> Values:
    """Those that a compiled distribution has."""
    return {word: value for word, value in values.items() if word in function.parameters}


class Signature:
    """The keywords that need a value, and what the values must satisfy."""

    def __init__(self, needed: Iterable[str], assumptions: Iterable[Basic], idle: Iterable[str] = ()) -> None:
        """`idle` are the model's other keywords, which are accepted too."""
        self.needed, self.assumptions = tuple(sorted(set(needed))), tuple(assumptions)
        self.known = {*self.needed, *idle, *keywords_in(*self.assumptions)}

    def values(self, given: Mapping[str, Any]) -> Values:
        values = {}
        for word, value in given.items():
            if keyword_for(word) not in self.known:
                raise DataError(f"{word} is not a parameter; this takes {', '.join(self.needed) or 'none'}")
            if not isinstance(value, Real) or not math.isfinite(value):
                raise DataError(f"with this method, {word} must be one finite number")
            values[keyword_for(word)] = float(value)
        if absent := [word for word in self.needed if word not in values]:
            raise DataError(f"give a value for {', '.join(absent)}")
        for condition in self.assumptions:
            if (words := keywords_in(condition)) <= set(values) and not number(condition, values):
                at = ", ".join(f"{word} = {values[word]:g}" for word in sorted(words))
                failure = f"fails at {at}" if at else "fails"
                raise ModelError(f"this distribution needs {text(condition)}, which {failure}")
        return values


def shape_of(size: Any) -> tuple[int, ...]:
    try:
        shape = tuple(map(operator.index, size if isinstance(size, tuple) else [size]))
    except TypeError:
        shape = (-1,)
    if isinstance(size, bool) or any(length < 0 for length in shape):
        raise DataError(f"the size must be a whole number, or a tuple of them; not {size!r}")
    return shape


def generator(rng: Any) -> Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise DataError(f"rng must be a NumPy Generator or a whole number; not {rng!r}") from None
