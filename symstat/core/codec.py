"""Carries expressions out of the engine: unevaluated, and over plain symbols.

Ordinary pickling evaluates each node again, which is slow and undoes the form that a step chose.
"""

import io
import pickle
from typing import Any

import sympy as sp
from sympy import Basic
from sympy.core.add import _addsort
from sympy.core.mul import _mulsort
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from symstat.core.nodes import Observation, RandomVariable


def _node(kind: Any, *args: Basic) -> Basic:
    if kind in (sp.Add, sp.Mul):
        # The order of the arguments depends on their symbols, and equality depends on the order.
        start = int(args[0].is_Number)
        others = list(args[start:])
        (_addsort if kind is sp.Add else _mulsort)(others)
        return kind._from_args([*args[:start], *others], True)
    if kind in (sp.Piecewise, ExprCondPair):
        return Basic.__new__(kind, *args)
    if issubclass(kind, sp.Pow | sp.Function | Relational | sp.Max | sp.Min) and kind is not sp.hyper:
        return kind(*args, evaluate=False)
    return kind(*args)


class _Encoder(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Observation):
            return Observation.of, (value.sample, value.index, value.name)
        if isinstance(value, sp.Symbol):
            return (type(value) if isinstance(value, RandomVariable) else sp.Symbol), (value.name,)
        if isinstance(value, Basic) and value.args:
            return _node, (value.func, *value.args)
        return NotImplemented


def encode(value: Any) -> bytes:
    stream = io.BytesIO()
    _Encoder(stream).dump(value)
    return stream.getvalue()


def decode(data: bytes) -> Any:
    return pickle.loads(data)
