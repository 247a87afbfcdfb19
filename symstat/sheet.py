"""Several derivations about one model, as one document."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symstat import worker
from symstat.core.errors import ModelError, TimeLimit
from symstat.derivation import Derivation
from symstat.render import Renderable
from symstat.render.outline import Block, sheet_outline


@dataclass(frozen=True)
class Entry:
    """`derivation` is None if the question ran out of time or has no meaning here; `problem` says which."""

    title: str
    question: str
    derivation: Derivation | None
    problem: str = ""

    def data(self) -> dict[str, Any]:
        if self.derivation:
            return {"title": self.title, **self.derivation.data()}
        return {"title": self.title, "question": self.question, "problem": self.problem}


@dataclass(frozen=True, repr=False)
class Sheet(Renderable):
    entries: tuple[Entry, ...]
    lang: str | None = None

    def __getitem__(self, name: str) -> Entry:
        """An entry by its title or its question."""
        return {key: entry for entry in self.entries for key in (entry.title, entry.question)}[name]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def outline(self) -> list[Block]:
        return sheet_outline(
            [(e.title, e.derivation.trace if e.derivation else e.problem) for e in self.entries]
        )

    def data(self) -> dict[str, Any]:
        return {"entries": [entry.data() for entry in self.entries]}

    def __repr__(self) -> str:
        return f"<Sheet: {', '.join(entry.question for entry in self.entries)}>"


def questions_of(given: str, timeout: float | None) -> list[tuple[str, str]]:
    return list(worker.stream("questions", given, timeout=timeout))


def entry(title: str, question: str, given: str, timeout: float | None, lang: str | None = None) -> Entry:
    try:
        return Entry(title, question, Derivation.of(question, given, timeout, lang))
    except (ModelError, TimeLimit) as error:
        return Entry(title, question, None, str(error))
