"""The values of the parameters, one set of them for each curve."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import DataError
from symstat.core.keywords import keyword_for, name_of
from symstat.plots.style import COLOURS
from symstat.sampling.arguments import Signature, Values


def settings(values: Mapping[str, Any], parameters: Iterable[str]) -> list[Values]:
    """Lists go in step, and a single number serves every curve."""
    lists = {keyword_for(name): _numbers(name, value) for name, value in values.items()}
    lengths = {len(numbers) for numbers in lists.values()} - {1}
    if len(lengths) > 1:
        counts = ", ".join(f"{name_of(word)} has {len(numbers)}" for word, numbers in lists.items())
        raise DataError(f"lists of values go in step, so they must be equally long: {counts}")
    if (count := max(lengths, default=1)) > len(COLOURS):
        raise DataError(f"one plot holds at most {len(COLOURS)} curves, not {count}")
    signature = Signature(parameters, ())
    return [
        signature.values({word: numbers[i % len(numbers)] for word, numbers in lists.items()})
        for i in range(count)
    ]


def only_setting(values: Mapping[str, Any], parameters: Iterable[str]) -> Values:
    first, *others = settings(values, parameters)
    if others:
        raise DataError("this plot takes one value for each parameter, not a list")
    return first


def varying(every: list[Values]) -> list[str]:
    return [word for word in every[0] if len({values[word] for values in every}) > 1]


def described(values: Values, words: Iterable[str] | None = None) -> str:
    return ", ".join(f"{name_of(word)} = {values[word]:g}" for word in (values if words is None else words))


def titled(given: str, values: Values) -> str:
    """The model on one line, and the values that every curve has."""
    return "; ".join(filter(None, [*map(str.strip, given.splitlines()), described(values)]))


def _numbers(name: str, value: Any) -> list[float]:
    listed = np.asarray(value, object).tolist()
    listed = listed if isinstance(listed, list) else [listed]
    if not listed or not all(isinstance(each, Real) and math.isfinite(each) for each in listed):
        raise DataError(f"{name} must be a finite number, or a list of them")
    return [*map(float, listed)]
