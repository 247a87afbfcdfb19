"""A step of a derivation, and the reason given for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Basic

from symstat.core.text import text
from symstat.core.wording import WORDING


class Message:
    """A sentence from the catalogue, with expressions as its arguments."""

    def __init__(self, key: str, /, **arguments: Basic) -> None:
        self.key, self.arguments = key, arguments

    def __str__(self) -> str:
        return WORDING[self.key].format(**{name: text(value) for name, value in self.arguments.items()})

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """`before` equals `after` wherever the model's assumptions and all of `conditions` hold."""

    message: Message
    before: Basic
    after: Basic
    conditions: tuple[Basic, ...] = ()
    substeps: tuple["Step", ...] = ()

    @property
    def rule(self) -> str:
        return self.message.key

    @property
    def reason(self) -> str:
        return str(self.message)

    def __repr__(self) -> str:
        return f"Step({self.rule}: {text(self.before)} = {text(self.after)})"


def all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, after its substeps."""
    for step in steps:
        yield from all_steps(step.substeps)
        yield step
