"""What a block came to, as plain data that the cache can hold."""

from dataclasses import dataclass, field
from typing import Any

from symstat.document.nodes import Node, restored

PARTS = ("statement", "questions", "answers", "working")


@dataclass
class Solution:
    statement: tuple[Node, ...] = ()
    """Of the model."""
    questions: tuple[Node, ...] = ()
    answers: tuple[Node, ...] = ()
    working: tuple[Node, ...] = ()
    """With the answers."""
    figure: dict[str, str] = field(default_factory=dict)
    """In Base64, by suffix."""
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each data file, by the name that the page gave it."""
    held: int = 0
    unchecked: int = 0
    out_of_time: float | None = None
    """The time limit, if it cut something short."""

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> "Solution":
        nodes: dict[str, Any] = {part: restored(fields[part]) for part in PARTS}
        return cls(**fields | nodes)
