"""Formulas that the engine derives once, for methods that rest on several of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Basic, lambdify

from symstat.core.codec import encode
from symstat.core.step import Message
from symstat.derivation import DEFAULT_TIMEOUT, Derivation
from symstat.render.outline import Block, Heading, Prose


def elementary(formula: Basic) -> Callable[..., Any]:
    """A NumPy function by keyword. Unlike `Derivation.compile`, it does not wait for SciPy to load."""
    symbols = sorted(formula.free_symbols, key=str)
    function = lambdify(symbols, formula, [{"sqrt": np.sqrt, "log": np.log, "pi": np.pi}])
    return lambda **values: function(*(np.asarray(values[symbol.name], float) for symbol in symbols))


@dataclass
class Lemma:
    name: str
    """The key of its title. "<name>, why" is the key of the words that introduce it."""
    question: str
    given: str

    @cached_property
    def derivation(self) -> Derivation:
        return Derivation.of(self.question, self.given, DEFAULT_TIMEOUT)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return elementary(self.derivation.result)

    def __call__(self, **values: ArrayLike) -> Any:
        """Data may lie on the edge of the assumptions. The formula is then its limit, or else NaN."""
        with np.errstate(all="ignore"):
            return self._function(**values)

    def outline(self) -> list[Block]:
        opening: list[Block] = [Heading(2, Message(self.name)), Prose([Message(f"{self.name}, why")])]
        return [*opening, *self.derivation.outline()[1:]]


def joined(lemmas: Sequence[Lemma]) -> Derivation:
    """All their steps, ending in the last one's result. A name must mean one thing in all of them."""
    traces = [lemma.derivation.trace for lemma in lemmas]
    trace = replace(
        traces[-1],
        steps=tuple(step for trace in traces for step in trace.steps),
        assumptions=tuple(dict.fromkeys(condition for trace in traces for condition in trace.assumptions)),
        laws={variable: law for trace in traces for variable, law in trace.laws.items()},
        introduced={name: meaning for trace in traces for name, meaning in trace.introduced.items()},
        stated=tuple(statement for trace in traces for statement in trace.stated),
    )
    return Derivation(encode((trace.result, trace.solved)), encode(trace))
