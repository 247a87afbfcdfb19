"""The ways to write a law after a tilde, and the laws inside one."""

from collections.abc import Sequence

from symstat.model.multivariate import USAGE
from symstat.model.named import Named
from symstat.notation.reader import Reader
from symstat.notation.syntax import Node

FORMS = ("density", "kernel", "cdf", "hazard", "pmf", "table", "mixture", "truncated")


def require_a_law(node: Node) -> None:
    if node.kind != "call":
        raise node.error(
            "expected a distribution here, such as Normal(mean=0, sd=1) or density(2*x, 0 < x < 1)"
        )


def named_within(call: Node, reader: Reader) -> list[Named]:
    """The named families that a declaration uses."""
    require_a_law(call)
    form = call.text.lower()
    if form not in FORMS:
        return [] if form in USAGE else [Named.read(call, reader, (*FORMS, *USAGE))]
    inner: Sequence[Node] = []
    if form == "mixture":
        inner = [law for _, law in pairs(call)]
    elif form == "truncated":
        inner = call.children[:1]
    return [named for law in inner for named in named_within(law, reader)]


def pairs(call: Node) -> list[tuple[Node, ...]]:
    for item in call.children or [call]:
        if item.kind != "pair":
            example = "1: 1/2, 2: 1/2" if call.text.lower() == "table" else "w: a law, 1 - w: another"
            raise item.error(f"write {call.text}({example})")
    return [item.children for item in call.children]
