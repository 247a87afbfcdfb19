"""Derivations that are put together from the steps of several, and checked as one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NoReturn

from symstat.core.codec import decode, encode
from symstat.core.errors import SymstatError
from symstat.core.step import Step
from symstat.core.trace import Trace
from symstat.derivation import Derivation
from symstat.render.outline import Block, derivation_outline


def derivation_of(trace: Trace) -> Derivation:
    return Derivation(encode((trace.result, trace.solved)), encode(trace))


def joined(main: Derivation, *parts: Derivation | Step) -> Derivation:
    """A derivation that goes on to the steps of others."""
    trace = main.trace
    for part in parts:
        if isinstance(part, Step):
            trace = replace(trace, steps=(*trace.steps, part))
            continue
        trace = replace(
            trace,
            steps=trace.steps + part.steps,
            assumptions=tuple(dict.fromkeys(trace.assumptions + part.assumptions)),
            laws={**trace.laws, **part.trace.laws},
            introduced=trace.introduced | part.trace.introduced,
        )
    return derivation_of(trace)


class Chapters(Derivation):
    """Steps among headings and remarks. The trace gives the model, the question and the result.

    A trace among the pages stands for the statement of its model, which depends on the language.
    """

    def __init__(self, trace: Trace, pages: Sequence[Block | Step | Trace]) -> None:
        whole = replace(trace, steps=tuple(page for page in pages if isinstance(page, Step)))
        super().__init__(encode((whole.result, whole.solved)), encode(whole))
        self._pages = encode(pages)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only what is encoded is kept, as pickling would evaluate the expressions."""
        return object.__new__, (type(self),), {k: v for k, v in vars(self).items() if k != "trace"}

    def compile(self) -> NoReturn:
        raise SymstatError(
            "this derivation has several results: with no numbers, use regress(...).compile(), "
            "or compile the profit or the risk of overbook()"
        )

    def export(self, target: str = "numpy", name: str = "value") -> NoReturn:
        self.compile()

    def outline(self) -> list[Block]:
        blocks: list[Block] = []
        bare = replace(self.trace, assumptions=(), laws={}, definitions={}, introduced={})
        for are_steps, group in groupby(decode(self._pages), lambda page: isinstance(page, Step)):
            run = tuple(group)
            for page in [replace(bare, steps=run)] if are_steps else run:
                blocks += _body(page) if isinstance(page, Trace) else [page]
        return blocks


def _body(trace: Trace) -> list[Block]:
    """Its outline, without the title and the conclusion."""
    return derivation_outline(replace(trace, solved=False))[1:-1]
