"""What can be said of a claim that has no counterexample."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp
from sympy import Basic

from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.claims.claim import Claim
from symstat.claims.comparing import FINE, Comparison, Trial
from symstat.claims.outcome import Outcome, Undecided
from symstat.core.build import relation
from symstat.core.errors import Declined, SymstatError
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Binder
from symstat.core.text import text
from symstat.notation.reader import RELATIONS


def held(claim: Claim, comparison: Comparison, trials: Sequence[Trial]) -> Outcome:
    count = len({str(trial.point) for trial in trials if trial.holds})
    missing = {trial.excuse for trial in trials if trial.excuse is not None}
    provided = " and ".join(sorted(text(c) for c in missing - {sp.true})) or "it is finite"
    provided = provided if len(provided) < 70 else "the points are on the support"
    caveat = f", provided that {provided}" * bool(missing)
    if (count or not trials) and _is_proved(claim, comparison, missing):
        return Outcome(
            "proved",
            (
                "the difference of the sides reduces to 0"
                if claim.sign in "=≈"
                else "it follows from the assumptions"
            )
            + caveat,
        )
    if count < (
        3
        if comparison.symbols and not any(isinstance(c, sp.Eq | sp.Or) for c in comparison.conditions)
        else 1
    ):
        raise Undecided(comparison.problem if count == len(trials) else "too few points could be tried")
    if comparison.unseen and claim.sides.has(sp.Piecewise):
        raise Undecided(f"one of its cases could not be evaluated: {comparison.problem}")
    if claim.sign in "=≈":
        digits = 30 if comparison.tolerance == FINE else 13
        return Outcome(
            "confirmed", f"the sides agree to {digits} digits{f' at {count} points' * (count > 1)}{caveat}"
        )
    if (
        claim.sign in ("<", ">", "!=")
        and comparison.symbols
        and comparison.margin(nearest := trials[-1]) < 1e-4
        and all(1e-3 < abs(float(v)) < 1e3 for v in nearest.point.values())
    ):
        raise Undecided("the sides come so near that they may be equal somewhere")
    return Outcome(
        "confirmed",
        f"it holds at {count} points, and where the sides come nearest{caveat}" if count > 1 else "it holds",
    )


def _is_proved(claim: Claim, comparison: Comparison, missing: set[Basic]) -> bool:
    gap = comparison.left - comparison.right
    with suppress(Declined, Split, SymstatError):
        facts = Facts().assume(sp.And(*comparison.conditions, *(missing - {sp.true})))
        if gap.has(Binder):
            return False
        gap = facts.reduce(chosen(gap, facts))
        if claim.sign not in "=≈":
            return bool(comparison.general) and facts.truth(relation(RELATIONS[claim.sign], gap, 0)) is True
        return not gap.has(Binder, sp.nan) and sp.count_ops(gap) < 200 and tidy(gap, facts) == 0
    return False
