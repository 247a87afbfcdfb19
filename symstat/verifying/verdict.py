"""What is said of a claim."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sympy import Basic

    from symstat.claims.outcome import Refutation
    from symstat.derivation import Derivation

STATUSES = ("proved", "confirmed", "refuted", "suspect", "undecided", "skipped")


@dataclass(frozen=True)
class Verdict:
    status: str
    reason: str
    source: str
    """The claim as written; in a document, one link of a chain."""
    given: str = ""
    """The model that was taken."""
    line: int | None = None
    file: str | None = None
    cell: int | None = None
    """In a notebook: the cell, counted from 1. `line` is then within it."""
    refutation: "Refutation | None" = field(default=None, repr=False)

    @property
    def counterexample(self) -> "dict[str, Basic] | None":
        """The value of each symbol at a point where the sides differ."""
        return self.refutation.point() if self.refutation else None

    @property
    def correction(self) -> "Basic | None":
        """The right formula, if one was derived."""
        return self.refutation.formula() if self.refutation else None

    @cached_property
    def derivation(self) -> "Derivation | None":
        """Of the correction."""
        from symstat.derivation import DEFAULT_TIMEOUT, Derivation

        question = self.refutation and self.refutation.question
        return Derivation.of(question, self.given, DEFAULT_TIMEOUT) if question else None

    def data(self) -> dict[str, Any]:
        found = {
            name: getattr(self, name)
            for name in ("file", "cell", "line", "status", "reason", "source", "given")
        }
        if refutation := self.refutation:
            found |= {"counterexample": refutation.values, "sides": refutation.sides, "slip": refutation.slip}
            found |= {"correction": refutation.text, "correction_latex": refutation.latex}
        return {name: value for name, value in found.items() if value is not None}

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"
