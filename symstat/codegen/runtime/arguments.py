"""Checks and broadcasts the arguments of a function."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from symstat.codegen.runtime.arrays import BLOCK, taken

ParameterError = ValueError
ArgumentError = TypeError


class Parameters(NamedTuple):
    names: Sequence[str]
    conditions: Sequence[tuple[str, Sequence[str], Callable[..., Any]]]
    """Each as text, the parameters in it, and its test."""


def real(name: str, value: Any) -> Any:
    if type(value) is float or type(value) is int:
        return np.float64(value)
    if value is None:
        raise ArgumentError(f"give a value for {name}")
    try:
        if (array := np.asarray(value)).dtype.kind in "fiubO":
            return array.astype(float, copy=False)[()]
    except (TypeError, ValueError):
        pass
    raise ArgumentError(f"{name} must be a real number or an array of them")


def checked(parameters: Parameters, x: Any, values: Sequence[Any]) -> tuple[Any, tuple[Any, ...]]:
    """A NaN among the parameters is moved to the point, from which it passes through."""
    x, law = real("the point", x), tuple(map(real, parameters.names, values))
    arrays = any(value.ndim for value in law)
    if arrays:
        try:
            np.broadcast_shapes(x.shape, *(value.shape for value in law))
        except ValueError as error:
            raise ArgumentError(f"the arguments do not broadcast: {error}") from None
    missing: Any = False
    for value in (value for value in law if (np.isnan(value).any() if value.ndim else value != value)):
        missing = missing | np.isnan(value)
    for condition, names, test in parameters.conditions:
        if not (np.all(holds := test(*law) | missing) if arrays else (holds := test(*law) or missing)):
            named = dict(zip(parameters.names, np.broadcast_arrays(*law, holds), strict=False))
            place = np.argmin(np.broadcast_to(holds, named[names[0]].shape))
            raise ParameterError(
                f"{condition} is needed, but {', '.join(f'{n} = {named[n].flat[place]:g}' for n in names)}"
            )
    return np.where(missing, np.nan, x)[()] if (np.any(missing) if arrays else missing) else x, law


def over_arrays(function: Callable[..., Any], x: Any, law: tuple[Any, ...]) -> Any:
    """Block by block, so that the temporaries need little memory."""
    if not any(value.ndim for value in (x, *law)):
        with np.errstate(all="ignore"):
            return float(function(x, *law))
    shape = np.broadcast_shapes(x.shape, *(value.shape for value in law))
    flat = tuple(np.broadcast_to(v, shape).reshape(-1) if v.ndim or v is x else v for v in (x, *law))
    out = np.empty(len(flat[0]))
    with np.errstate(all="ignore"):
        for block in (slice(start, start + BLOCK) for start in range(0, len(out), BLOCK)):
            out[block] = function(*taken(flat, block))
    return out.reshape(shape)
