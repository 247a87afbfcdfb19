"""A step of a derivation, and the reason given for it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from sympy import Basic

from symstat.core.text import customary, text
from symstat.core.wording import language, wording

Argument: TypeAlias = Basic | str | tuple[Basic, ...]


class Message:
    """A sentence from the catalogue, with expressions as its arguments."""

    def __init__(self, key: str, /, **arguments: Argument) -> None:
        self.key, self.arguments = key, arguments

    def __str__(self) -> str:
        return self.worded(customary, str, str)

    def worded(
        self, math: Callable[[Basic], str], fixed: Callable[[str], str], words: Callable[[str], str]
    ) -> str:
        """The sentence, with each kind of piece printed its own way."""

        def argument(value: Argument) -> str:
            if isinstance(value, tuple):
                return wording("comma").join(map(argument, value))
            return words(value) if isinstance(value, str) else math(value)

        def marked(piece: str) -> str:
            return fixed(piece[1:-1]) if piece[0] == "`" else argument(self.arguments[piece[1:-1]])

        pieces = re.split(r"(\{\w+\}|`.*?`)", wording(self.key))
        return "".join(marked(piece) if i % 2 else words(piece) for i, piece in enumerate(pieces))

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"


def caption(name: str, /, **arguments: Argument) -> str:
    """A few words for a table or a sentence, in the current language."""
    return str(Message(f"caption {name}", **arguments))


def captions(*names: str) -> list[str]:
    return [*map(caption, names)]


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """`before` equals `after` wherever the model's assumptions and all of `conditions` hold."""

    message: Message
    before: Basic
    after: Basic
    conditions: tuple[Basic, ...] = ()
    substeps: tuple["Step", ...] = ()
    generic: frozenset[Basic] = frozenset()
    """The symbols at single values of which the sides may differ, as two versions of a density may."""
    lang: str | None = None
    label: Basic | None = None
    """A short name for `before`, which a reader sees in its place."""

    @property
    def rule(self) -> str:
        return self.message.key

    @property
    def reason(self) -> str:
        with language(self.lang):
            return str(self.message)

    def __repr__(self) -> str:
        return f"Step({self.rule}: {text(self.before)} = {text(self.after)})"


def mapped(steps: Iterable[Step], change: Callable[[Step], Step]) -> list[Step]:
    """With a change made to each step and substep."""
    return [replace(change(step), substeps=tuple(mapped(step.substeps, change))) for step in steps]


def almost_everywhere(steps: Iterable[Step], symbols: frozenset[Basic]) -> list[Step]:
    return mapped(steps, lambda step: replace(step, generic=step.generic | symbols))


def all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, after its substeps."""
    for step in steps:
        yield from all_steps(step.substeps)
        yield step
