"""A piece of a document."""

from dataclasses import dataclass

FORMULAS = ("display", "inline")


@dataclass(frozen=True)
class Passage:
    kind: str
    """One of display, inline, prose, heading and directive; or silenced, for a formula that a comment
    exempts; or unread, for an \\input that was not followed, whose text says why."""
    text: str
    file: str
    line: int
    """Where the text starts. It has as many line breaks as its source."""
    cell: int | None = None
    """In a notebook: the cell, counted from 1. `line` is then within it."""
