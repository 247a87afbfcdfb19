"""Formulas that the engine derives once, for methods that rest on several of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Basic, lambdify

from symstat.core.step import Message, Step
from symstat.data.chapters import derivation_of
from symstat.derivation import DEFAULT_TIMEOUT, Derivation, Report
from symstat.questions.answer import answer
from symstat.render.data import derivation_data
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
        """With no text of the user's in it, this needs no time limit, and so no second process."""
        return derivation_of(answer(self.question, self.given))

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


class Lemmas(Derivation):
    """The steps of several, each shown and checked under its own model. The result is the last one's."""

    def __init__(self, lemmas: Sequence[Lemma]) -> None:
        super().__init__(*lemmas[-1].derivation._encoded)
        self.lemmas = lemmas

    def __reduce__(self) -> tuple[Any, ...]:
        return Lemmas, ([replace(lemma) for lemma in self.lemmas],)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for lemma in self.lemmas for step in lemma.derivation.steps)

    def check(self, timeout: float | None = DEFAULT_TIMEOUT) -> Report:
        """The time limit is for each lemma."""
        reports = [lemma.derivation.check(timeout) for lemma in self.lemmas]
        return Report(
            [step for report in reports for step in report.held],
            [step for report in reports for step in report.failed],
            [step for report in reports for step in report.unchecked],
            {step: grounds for report in reports for step, grounds in report.grounds.items()},
        )

    def outline(self) -> list[Block]:
        return [block for lemma in self.lemmas for block in lemma.outline()]

    def data(self) -> dict[str, Any]:
        return derivation_data(replace(self.trace, steps=self.steps))
