"""Judges the links of a chain, each under the time limit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symstat import worker
from symstat.claims.link import Link
from symstat.claims.outcome import Outcome
from symstat.core.errors import SymstatError, TimeLimit
from symstat.notation.latex.statements import Side, Statement

JUDGED = ("=", "≈", "<", "<=", ">", ">=", "!=", "∼")


def judged(link: Link, timeout: float | None) -> Outcome:
    try:
        (outcome,) = worker.stream("symstat.claims.jobs:judge", link, timeout=timeout)
    except TimeLimit:
        return Outcome("undecided", f"it was not finished within {timeout:g} s")
    except SymstatError:
        raise
    except Exception as error:  # one formula must never stop the rest
        return Outcome("undecided", f"symstat failed on it; please report this: {error!r}")
    return outcome


@dataclass(frozen=True)
class Judged:
    left: Side
    right: Side
    outcome: Outcome


def links(statement: Statement, base: Link, judge: Callable[[Link], Outcome]) -> Iterator[Judged]:
    """A side that is wrong is not held against the next, if that is equal to the last right one."""
    sides, signs = statement.chain.sides, statement.chain.signs
    base = replace(
        base, conditions=(*base.conditions, *statement.conditions), alone=base.alone and len(signs) == 1
    )
    sound = None
    """The last side that could be read and was not at fault, while only equalities have come since."""
    for i, (left, sign, right) in enumerate(zip(sides, signs, sides[1:], strict=False)):
        earlier = (*base.chain, *(side.readings[0] for side in sides[:i] if side.readings))
        link = replace(base, left=left.readings, sign=sign, right=right.readings, chain=earlier)
        if sign not in JUDGED:
            outcome = Outcome(
                "skipped", "not a claim: a definition" if sign == ":=" else "not a claim that can be judged"
            )
        elif not (left.readings and right.readings):
            outcome = Outcome("skipped", f"unreadable: {right.problem or left.problem}")
        else:
            outcome = judge(link)
        if (
            not outcome.holds
            and sign == "="
            and sound
            and right.readings
            and (again := judge(replace(link, left=sound.readings))).holds
        ):
            outcome = replace(again, reason=f"against an earlier side, {again.reason}")
        elif outcome.refutation and sound and sign == "=" and again.status != "refuted":
            outcome = again if outcome.refutation.values or not _is_arithmetic(left) else outcome
        sound = (
            None
            if sign != "=" or (outcome.holds and (not sound or outcome.reason.startswith("against")))
            else sound or (left if left.readings else None)
        )
        yield Judged(left, right, outcome)


def _is_arithmetic(side: Side) -> bool:
    return all(part.kind not in ("letter", "name") for part in side.readings[0].walk())
