"""Slips of form, which show without any computing."""

import re

from symstat.notation.latex.statements import Side
from symstat.notation.syntax import Node


def suspicion(side: Side, source: str) -> str | None:
    if re.search(r"e\s*\^\s*-\s*[{\\\w(]", source[side.start : side.end]):
        return "only the minus sign is in the exponent: write e^{-...}"
    found = (
        _of_an_operator(part) for node in side.readings[:1] for part in node.walk() if part.kind == "big"
    )
    return next(filter(None, found), None)


def _spelt(node: Node) -> list[str]:
    return [part.text for part in node.walk() if part.text not in ("", "+")]


def _of_an_operator(node: Node) -> str | None:
    body, below, above = node.children[:3]
    if node.text == "int" and _spelt(below) == _spelt(above) and "oo" in _spelt(below):
        return "this integral is over an empty range"
    if below.kind != "comparison":
        return None
    variable, letters = below.children[0].text, {part.text for part in body.walk() if part.kind == "letter"}
    if node.text in ("sum", "prod") and _spelt(below.children[2]) == [variable]:
        return f"the index {variable} starts at itself"
    # A capital, such as a sample's mean, may depend on n without showing it.
    hidden = any(name[0].isupper() for name in letters) or any(part.kind == "accent" for part in body.walk())
    if node.text == "lim" and variable not in letters and len(letters) > 1 and not hidden:
        return f"the limit is in {variable}, which does not occur"
    return None
