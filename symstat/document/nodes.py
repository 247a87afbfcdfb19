"""A document as a tree of plain strings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from symstat.document.mathml import aligned, signs

DISPLAYS = ("display", "equations")
ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}


class Node(NamedTuple):
    """What `text` holds depends on the kind.

    Within a line: text, code, math (LaTeX), emphasis, strong, break, link (an address) and reference (a page,
    with any #anchor).
    Blocks: paragraph, heading (its level), label (a small heading outside the contents), display (LaTeX),
    equations (the rows of an alignment), listing, quote, rule, list (the first number, if any) of items,
    table (l, c or r for each column) of rows of cells, figure (a file's name; its children are the caption),
    worked (what symstat derived) and fold (steps that a reader may close; the first child opens them).
    """

    kind: str
    text: str = ""
    children: tuple["Node", ...] = ()


def node(kind: str, children: Iterable[Node], text: str = "") -> Node:
    return Node(kind, text, tuple(children))


def restored(lists: Sequence[Any]) -> tuple[Node, ...]:
    """From their JSON."""
    return tuple(Node(str(kind), str(text), restored(children)) for kind, text, children in lists)


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for part in nodes:
        yield part
        yield from walk(part.children)


def plain(nodes: Iterable[Node]) -> str:
    """The words of a line, with the signs of its formulas."""
    shown = (part for part in walk(nodes) if part.kind in ("text", "code", "math"))
    return "".join(signs(part.text) if part.kind == "math" else part.text for part in shown)


class Writer:
    """A format has a method for each kind of node."""

    def one(self, part: Node) -> str:
        return getattr(self, f"on_{part.kind}")(part)

    def line(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self.one, nodes))

    def blocks(self, nodes: Iterable[Node]) -> str:
        return "\n\n".join(map(self.one, nodes))

    def on_equations(self, part: Node) -> str:
        return self.one(Node("display", aligned(part.text)))

    def on_worked(self, part: Node) -> str:
        return self.blocks(part.children)

    def on_fold(self, part: Node) -> str:
        return self.blocks(part.children)
