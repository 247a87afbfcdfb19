"""The work on claims that runs under a time limit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from symstat.claims import laws
from symstat.claims.judging import verdict
from symstat.claims.link import Link
from symstat.claims.outcome import Outcome, Undecided
from symstat.core.errors import Declined, NotationError, SymstatError
from symstat.core.facts import Split
from symstat.model.build import build_model
from symstat.notation.syntax import Node
from symstat.numeric.numbers import Unevaluable

ORDER = ("proved", "confirmed", "undecided", "skipped", "refuted")


def _of_a_reading(link: Link, left: Node, right: Node) -> Outcome:
    try:
        return (laws.of_a_law if link.sign == "∼" else verdict)(link, left, right)
    except NotationError as error:
        return Outcome("skipped", f"unreadable: {error.problem}")
    except (Undecided, Unevaluable, SymstatError) as reason:
        return Outcome("undecided", str(reason))
    except (Declined, Split, RecursionError):
        return Outcome("undecided", "no rule could work it out")


def judge(link: Link) -> Iterator[Outcome]:
    """The most favourable of its readings counts, except that one which means nothing does not."""
    outcomes = []
    for left, right in product(link.left, link.right):
        outcomes.append(outcome := _of_a_reading(link, left, right))
        if outcome.holds:
            break
    readable = [outcome for outcome in outcomes if not outcome.reason.startswith("unreadable")]
    yield min(readable or outcomes, key=lambda outcome: ORDER.index(outcome.status))


def in_notation(kind: str, *arguments: Any) -> Iterator[str | None]:
    """What a function of `laws` gives, or None if there is no such statement."""
    with suppress(Undecided, Unevaluable, SymstatError, Declined, Split):
        yield getattr(laws, kind)(*arguments)
        return
    yield None


def names(given: str) -> Iterator[frozenset[str]]:
    """A fault in the model is an error."""
    yield build_model(given).reader.names
