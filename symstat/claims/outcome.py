"""What judging one link finds, as plain data that can leave the worker."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sympy import Basic


@dataclass(frozen=True)
class Refutation:
    values: dict[str, str]
    """The counterexample, in fractions."""
    sides: tuple[str, str]
    """Their values there."""
    text: str | None = None
    """The correct equation, in the notation."""
    latex: str | None = None
    slip: str | None = None
    question: str | None = None
    """That from which the correction can be derived."""
    encoded: bytes | None = None

    def point(self) -> "dict[str, Basic]":
        return {name: import_module("sympy").Rational(value) for name, value in self.values.items()}

    def formula(self) -> "Basic | None":
        return import_module("symstat.core.codec").decode(self.encoded) if self.encoded else None


@dataclass(frozen=True)
class Outcome:
    status: str
    reason: str
    refutation: Refutation | None = None

    @property
    def holds(self) -> bool:
        return self.status in ("proved", "confirmed")


AN_EQUATION = Outcome("skipped", "not a claim: an equation, a substitution or a definition")


class Undecided(Exception):
    """It says why."""
