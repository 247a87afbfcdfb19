"""Every error that input can cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class SymstatError(Exception):
    """The base of all errors that input can cause."""


class NotationError(SymstatError):
    """Text that is not in the notation. `position` is the offset of the fault in `source`."""

    def __init__(self, problem: str, source: str = "", position: int = 0) -> None:
        super().__init__(problem, source, position)
        self.problem, self.source, self.position = problem, source, position

    def __str__(self) -> str:
        if not self.source:
            return self.problem
        *earlier, before = self.source[: self.position].split("\n")
        after = self.source[self.position :].split("\n")[0]
        place = f"line {len(earlier) + 1}, " if "\n" in self.source else ""
        excerpt = "".join(c if c.isprintable() else " " for c in before[-60:] + after[:40])
        pointer = " " * len(before[-60:]) + "^"
        return f"{self.problem} ({place}column {len(before) + 1})\n    {excerpt}\n    {pointer}"


class ModelError(SymstatError):
    """A model that is not a distribution, or a question that makes no sense for it."""


class DataError(SymstatError):
    """Values that cannot be used."""


class TimeLimit(SymstatError):
    """The work did not finish within `timeout` seconds."""

    @classmethod
    def after(cls, timeout: float) -> "TimeLimit":
        return cls(f"not finished within {timeout:g} s; allow more with a longer timeout")


class NoClosedForm(SymstatError):
    """No formula was found. `derivation` has the steps so far, and compiles to a numerical function."""

    def __init__(self, problem: str, derivation: Any = None) -> None:
        super().__init__(problem)
        self.derivation = derivation


class Declined(Exception):
    """A method does not apply. This never reaches the user: the engine tries another, or gives up."""


@contextmanager
def as_a_detour() -> Iterator[None]:
    """For work that the question did not ask for: if it has no meaning, only the method has failed."""
    try:
        yield
    except ModelError as error:
        raise Declined(str(error)) from None
