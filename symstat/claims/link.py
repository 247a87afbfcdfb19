"""One link of a chain, with all that judging it needs."""

from dataclasses import dataclass

from symstat.notation.syntax import Node


@dataclass(frozen=True)
class Link:
    left: tuple[Node, ...]
    """The readings of a side."""
    sign: str
    right: tuple[Node, ...]
    conditions: tuple[Node, ...] = ()
    given: str = ""
    conventions: tuple[tuple[str, int], ...] = ()
    """Which reading each ambiguous family has. One that is not here may have any."""
    labels: tuple[tuple[str, str], ...] = ()
    """Names of laws, such as P and Q, and their variables."""
    chain: tuple[Node, ...] = ()
    """The sides before these two."""
    in_document: bool = False
    """If so it may be an equation to solve, or rest on words, and only a plain error is refuted."""
    alone: bool = True
    """Whether it is the only link of its chain."""
    follows: bool = False
    """Whether it is a step in solving an equation, which is its last condition."""
