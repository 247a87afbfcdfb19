"""The verdict on one claim."""

import re
from dataclasses import replace
from functools import partial

from symstat import worker
from symstat.claims.link import Link
from symstat.core.errors import NotationError
from symstat.notation.latex.statements import Chain, Side, Statement, statements
from symstat.notation.latex.tokens import GREEK
from symstat.notation.syntax import Node, parse
from symstat.verifying.links import judged, links
from symstat.verifying.verdict import Verdict

SPELLINGS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
WEAKEST_FIRST = ("refuted", "undecided", "confirmed", "proved")


def verify(claim: str, given: str | None = None, *, timeout: float | None = 30.0) -> Verdict:
    """Judge an equality, an inequality, a chain of them or a law, in LaTeX or in the plain notation."""
    given = given or ""
    (names,) = worker.stream("symstat.claims.jobs:names", given, timeout=timeout)
    found = _plain(claim, names) or statements(
        re.sub(r"^\s*(\$+|\\[\[(])|(\$+|\\[\])])\s*$", lambda m: " " * len(m.group()), claim)
    )
    if not found or not all(statement.chain.signs for statement in found):
        raise NotationError("a claim is an equality, an inequality or a law, such as E[X] = 1/p", claim)
    outcomes = []
    for statement in found:
        if statement.laws or statement.qualified:
            return Verdict(
                "undecided",
                "it has a condition that could not be read; put the model in `given`",
                claim,
                given,
            )
        for link in links(statement, Link((), "", (), given=given), partial(judged, timeout=timeout)):
            if unread := next((side for side in (link.left, link.right) if not side.readings), None):
                raise NotationError(unread.problem, claim, unread.start)
            outcome = link.outcome
            if len(statement.chain.signs) > 1 and not outcome.holds:
                place = " ".join(claim[link.left.start : link.right.end].split())
                outcome = replace(outcome, reason=f"at {place}: {outcome.reason}")
            outcomes.append(replace(outcome, status="undecided") if outcome.status == "skipped" else outcome)
    weakest = min(outcomes, key=lambda outcome: WEAKEST_FIRST.index(outcome.status))
    return Verdict(weakest.status, weakest.reason, claim, given, refutation=weakest.refutation)


def _plain(claim: str, names: frozenset[str]) -> list[Statement]:
    """Nothing if it is LaTeX, where np is a product and D(X) a variance."""
    try:
        first, *conditions = parse(claim)
    except (NotationError, ValueError) as error:
        if not isinstance(claim, str):
            raise error from None
        return []
    parts = [part for node in (first, *conditions) for part in node.walk()]
    words = {part.text for part in parts if part.kind == "name" and part.text[1:]} - {*names, *GREEK, "oo"}
    called = {part.text for part in parts if part.kind == "call" and not part.text[1:].isalpha()} - {
        "E",
        "P",
        *names,
    }
    if (
        first.kind not in ("comparison", "draw")
        or "{" in claim
        or ((words or called) and "*" not in claim and "[" not in claim.replace("E[", ""))
        or called & set("DVHhfF")
    ):
        return []

    def side(node: Node) -> Side:
        return Side((node,), 0, len(claim))

    if first.kind == "draw":
        return [Statement(Chain(tuple(map(side, first.children)), ("∼",)), conditions)]
    signs = tuple(SPELLINGS.get(sign.text, sign.text) for sign in first.children[1::2])
    return [Statement(Chain(tuple(map(side, first.children[::2])), signs), conditions)]
