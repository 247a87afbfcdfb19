"""The verdicts on a whole document."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from typing import Any

from symstat import worker
from symstat.claims.families import NAMES
from symstat.core.errors import ModelError, TimeLimit
from symstat.verifying import sources
from symstat.verifying.declarations import Scope, ambiguous_families, displayed_function
from symstat.verifying.links import judged
from symstat.verifying.reading import Reading
from symstat.verifying.surroundings import Item, items_of
from symstat.verifying.verdict import Verdict
from symstat.verifying.worded import with_worded_laws

DECISIVE = 3
"""The lead, in claims that hold, that settles a document's convention. Its own density does too."""
HINT = 2
"""What a word such as "rate" beside the declaration counts for."""
Conventions = dict[str, int]
Read = Callable[[Conventions], Iterator[list[Verdict]]]


def verify_document(
    path: str | PathLike[str], given: str | None = None, *, timeout: float | None = 10.0
) -> list[Verdict]:
    """One verdict for each claim of a Markdown, LaTeX or notebook file. The time limit is for each."""
    return list(verdicts(sources.passages(path), given, timeout))


def verdicts(
    passages: Sequence[sources.Passage], given: str | None, timeout: float | None
) -> Iterator[Verdict]:
    items, judge, translate = (
        items_of(list(with_worded_laws(passages))),
        cache(partial(judged, timeout=timeout)),
        cache(partial(_translated, timeout)),
    )

    def read(conventions: Conventions) -> Iterator[list[Verdict]]:
        reading = Reading(Scope(translate, conventions), judge)
        if given and (fault := reading.directed(given)):
            raise ModelError(fault)
        return reading.verdicts(items)

    chosen, rivals = _conventions(items, read)
    for found, *others in zip(read(chosen), *(read(chosen | rival) for rival in rivals), strict=True):
        unsettled = any(all(verdict.status != "refuted" for verdict in other) for other in others)
        for verdict in found:
            doubt = "it depends on a convention that the document does not settle"
            yield (
                replace(verdict, status="undecided", reason=doubt, refutation=None)
                if unsettled and verdict.refutation
                else verdict
            )


def _translated(timeout: float | None, *arguments: Any) -> Any:
    try:
        (found,) = worker.stream("symstat.claims.jobs:in_notation", *arguments, timeout=timeout)
    except TimeLimit:
        return None
    return found


def _conventions(items: Sequence[Item], read: Read) -> tuple[Conventions, list[Conventions]]:
    """For each ambiguous family, the reading under which most claims hold; and those that tie with it."""
    statements = [item.statement for item in items if item.statement]
    chains = [chain for statement in statements for chain in (statement.chain, *statement.laws)]
    counts = dict(
        ambiguous_families(
            node
            for chain in chains
            for side in chain.sides[chain.signs == ("∼",) :]
            for node in side.readings[:1]
            if "∼" in chain.signs or any(part.text == ";" for part in node.walk())
        )
    )
    chosen, rivals = dict.fromkeys(counts, 0), []
    for key, count in counts.items():
        prose = " ".join(
            item.before.prose[-200:] + item.after.prose[:200] for item in items if _declares(item, key)
        )
        hinted = [bool(re.search(rf"\b({hint})", prose, re.IGNORECASE)) for hint in NAMES[key].hints[:count]]
        scores = [HINT * found for found in hinted] or [0] * count
        for item, *found in zip(
            items, *(read(chosen | {key: reading}) for reading in range(count)), strict=True
        ):
            first = item.statement.chain.sides[0].readings if item.statement else ()
            weight = DECISIVE if first and displayed_function(first[0]) else 1
            scores = [
                score + weight * sum(v.status in ("proved", "confirmed") for v in some)
                for score, some in zip(scores, found, strict=True)
            ]
            if sorted(scores)[-1] - sorted(scores)[-2] >= DECISIVE:
                break
        chosen[key] = scores.index(max(scores))
        rivals += [
            {key: reading}
            for reading, score in enumerate(scores)
            if score == max(scores) and reading != chosen[key]
        ]
    return chosen, rivals


def _declares(item: Item, key: str) -> bool:
    chain = item.statement and item.statement.chain
    return bool(chain and chain.signs == ("∼",) and key in dict(ambiguous_families(chain.sides[1].readings)))
