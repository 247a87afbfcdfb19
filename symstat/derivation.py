"""The public result of a question."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy import Basic

from symstat import worker
from symstat.core.codec import decode
from symstat.core.errors import SymstatError, TimeLimit
from symstat.core.nodes import is_matrix
from symstat.core.step import Step, all_steps, mapped
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.core.wording import known_language
from symstat.render import Renderable
from symstat.render.data import derivation_data
from symstat.render.estimators import equations_of, with_equations_apart
from symstat.render.outline import Block, derivation_outline

DEFAULT_TIMEOUT = 30.0
OUT_OF_TIME = "the time limit was reached"


@dataclass(frozen=True)
class Report:
    """The outcome of checking a derivation's steps, substeps included. It is truthy if none fails."""

    held: list[Step]
    failed: list[Step]
    unchecked: list[Step]
    grounds: dict[Step, str]
    """Why each step got its verdict: for a failure, the point and both values."""

    def __bool__(self) -> bool:
        return not self.failed

    def __repr__(self) -> str:
        counts = f"{len(self.held)} held, {len(self.failed)} failed, {len(self.unchecked)} unchecked"
        doubts = (f"\n  {step.rule}: {self.grounds[step]}" for step in (*self.failed, *self.unchecked))
        return f"Steps: {counts}.{''.join(doubts)}"


@dataclass(frozen=True)
class _CompiledMatrix:
    """The rows and the columns are the last two axes of its value."""

    entries: list[list[Callable[..., Any]]]

    def __call__(self, /, *unnamed: Any, **values: Any) -> Any:
        import numpy as np

        rows = [np.stack([entry(*unnamed, **values) for entry in row], axis=-1) for row in self.entries]
        return np.stack(rows, axis=-2)


class Derivation(Renderable):
    """A result, with the steps that led to it."""

    def __init__(self, outcome: bytes, trace: bytes, lang: str | None = None) -> None:
        self.result: Basic
        self.solved: bool
        self.result, self.solved = decode(outcome)
        self._encoded = outcome, trace
        self.lang = lang

    @classmethod
    def of(cls, question: str, given: str, timeout: float | None, lang: str | None = None) -> "Derivation":
        known_language(lang)
        outcome, trace = worker.stream("derive", question, given, timeout=timeout)
        return cls(outcome, trace, lang)

    def __reduce__(self) -> tuple[Any, ...]:
        return Derivation, (*self._encoded, self.lang)

    @cached_property
    def trace(self) -> Trace:
        trace = decode(self._encoded[1])
        return replace(trace, steps=tuple(mapped(trace.steps, lambda step: replace(step, lang=self.lang))))

    @property
    def question(self) -> Basic:
        return self.trace.question

    @property
    def assumptions(self) -> tuple[Basic, ...]:
        return self.trace.assumptions

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.trace.steps

    def check(self, timeout: float | None = DEFAULT_TIMEOUT) -> Report:
        """Evaluate both sides of every step at seeded points. Steps not reached in time are unchecked."""
        steps = list(all_steps(self.steps))
        outcomes = []
        try:
            for outcome in worker.stream("check", self._encoded[1], timeout=timeout):
                outcomes.append(outcome)
        except TimeLimit:
            outcomes += [("unchecked", OUT_OF_TIME)] * (len(steps) - len(outcomes))
        judged = dict(zip(steps, outcomes, strict=True))
        held, failed, unchecked = (
            [s for s in steps if judged[s][0] == verdict] for verdict in ("held", "failed", "unchecked")
        )
        return Report(held, failed, unchecked, {step: grounds for step, (_, grounds) in judged.items()})

    def compile(self) -> Callable[..., Any]:
        """A NumPy function of the symbols, by keyword. With no closed form, it integrates numerically."""
        from symstat.codegen.arrays import Compiled  # NumPy and SciPy are slow to import

        if self.trace.estimated:  # a function of a sample, which the layer that works on data supplies
            from symstat.data.fitting.estimators import Estimator

            return Estimator(self.trace)
        if is_matrix(self.result):
            return _CompiledMatrix(
                [[Compiled(replace(self.trace, result=e)) for e in row] for row in self.result]
            )
        return Compiled(self.trace)

    def export(self, target: str = "numpy", name: str = "value") -> str:
        """The source of a stand-alone function of the symbols, for "numpy", "numba", "jax" or "c"."""
        if self.trace.estimated or is_matrix(self.result):
            raise SymstatError(f"{text(self.question)} is not one function of numbers: use compile()")
        (source,) = worker.stream("export_value", self._encoded[1], target, name, timeout=None)
        return source

    def outline(self) -> list[Block]:
        blocks = derivation_outline(self.trace)
        return list(with_equations_apart(blocks)) if self.trace.estimated else blocks

    def data(self) -> dict[str, Any]:
        return derivation_data(self.trace)

    def summary(self) -> str:
        """The question and its answer, on one line."""
        if not self.solved:
            return f"{text(self.question)}: no closed form was found"
        return f"{text(self.question)} {'solves' if equations_of(self.result) else '='} {text(self.result)}"

    def __repr__(self) -> str:
        return f"<Derivation: {self.summary()}>"
