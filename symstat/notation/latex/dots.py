"""X_1 + ... + X_n and max(X_1, ..., X_n) as operations over an index."""

from dataclasses import replace

from symstat.notation.syntax import Node

INDEX = "j_j"


def without_dots(node: Node) -> Node:
    """A sum or a call as it is, unless it has dots and their pattern is plain."""
    terms = [child for child in node.children if child.kind != "token"]
    signs = {child.text for child in node.children if child.kind == "token"}
    if len(terms) < 3 or terms[-2].kind != "dots" or signs - {"+"}:
        return node
    none = replace(node, kind="none", children=(), text="")
    index = replace(none, kind="letter", children=(none,) * 3, text=INDEX)
    ranges = [list[tuple[Node, Node]]() for _ in terms[:-2]]
    patterns = [_common(term, terms[-1], index, found) for term, found in zip(terms, ranges, strict=False)]
    starts = [{first.text if first.kind == "number" else "" for first, _ in found} for found in ranges]
    counted = any(starts == [{str(k)} for k in range(first, first + len(starts))] for first in (0, 1))
    if not counted or len({_shape(last) for found in ranges for _, last in found}) > 1:
        return node
    first, last = ranges[0][0]
    start = replace(none, kind="comparison", children=(index, replace(none, kind="token", text="="), first))
    return replace(node, kind="big", children=(patterns[0], start, last), text=node.text or "sum")


def _shape(node: Node) -> tuple[tuple[str, str], ...]:
    return tuple((part.kind, part.text) for part in node.walk())


def _common(first: Node, last: Node, index: Node, differences: list[tuple[Node, Node]]) -> Node:
    if (first.kind, first.text, len(first.children)) != (last.kind, last.text, len(last.children)):
        differences.append((first, last))
        return index
    pairs = zip(first.children, last.children, strict=True)
    return replace(first, children=tuple(_common(a, b, index, differences) for a, b in pairs))
