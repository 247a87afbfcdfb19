"""The verdict on one link."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import sympy as sp
from flint import fmpq

from symstat.claims.caution import in_part, reservation
from symstat.claims.claim import Claim, claims
from symstat.claims.comparing import EXTREME, SIMPLE, Comparison, Trial
from symstat.claims.correcting import refuted, slips
from symstat.claims.decimals import of_numbers
from symstat.claims.holding import held
from symstat.claims.link import Link
from symstat.claims.outcome import AN_EQUATION, Outcome, Undecided
from symstat.claims.resolving import Resolver
from symstat.claims.setting import compared, on_a_witness
from symstat.claims.witnesses import in_expectations, in_moments
from symstat.core.build import parameter, substitute, symbols_in
from symstat.core.errors import SymstatError
from symstat.core.nodes import (
    Binder,
    Event,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    outermost,
)
from symstat.core.ring import factor_list
from symstat.notation.syntax import Node
from symstat.numeric.numbers import Infinite

CUSTOMS = ("this is in bits", "this is the excess kurtosis", "true to base 2", "true to base 10")
"""Slips that are some books' conventions."""


def verdict(link: Link, left: Node, right: Node) -> Outcome:
    outcomes = []
    for claim in claims(link, left, right):
        outcomes.append(outcome := of_numbers(link, claim, left, right) or of_a_claim(link, claim))
        if not outcome.holds:
            return outcome
    return Outcome("confirmed", "it holds for samples of 2, 3 and 4") if outcomes[1:] else outcomes[0]


def of_a_claim(link: Link, claim: Claim, everywhere: bool = False) -> Outcome:
    if claim.undeclared:
        return _of_any_variables(link, claim)
    try:
        comparison = compared(claim, everywhere)
    except (Undecided, SymstatError):
        if any(law.moments for law in claim.model.laws.values()) and (found := _by_moments(link, claim)):
            return found
        raise
    regions = [trials for side in (comparison.left, comparison.right) for trials in comparison.regions(side)]
    trials = _searched(comparison, [*comparison.general, *chain(*regions)])
    if (failure := _failure(trials)) is None:
        return held(claim, comparison, trials)
    if found := _with_strangers(link, claim):
        return found
    if link.in_document:
        by_form = None if link.follows else reservation(link, claim, trials)
        if excuse := by_form if by_form is AN_EQUATION else in_part(claim, comparison, trials) or by_form:
            return excuse
    if _definitions_disagree(claim, comparison, failure):
        return Outcome("undecided", "the derived formula and the definition disagree; please report this")
    slip = (
        next((words for other, words in slips(claim) if _seems_to_hold(other)), None)
        if claim.sign == "="
        else None
    )
    if link.in_document and slip in CUSTOMS:
        return Outcome("undecided", f"{slip}, which the text may intend")
    return refuted(claim, failure.exact(comparison.symbols), failure.sides, slip)


def _definitions_disagree(claim: Claim, comparison: Comparison, trial: Trial) -> bool:
    """The definitions share no reasoning with the derivations, so a refutation gets a second opinion."""
    with suppress(Undecided, SymstatError):
        defined = Resolver(claim.given).formula(claim.sides, True)
        point = {symbol.name: fmpq(3, 7) for symbol in symbols_in(defined)} | {**trial.point}
        pairs = zip((comparison.left, comparison.right), defined, strict=True)
        found = (Comparison(derived, "=", side, ()).at(point) for derived, side in pairs if derived != side)
        return any(again and again.refutes for again in found)
    return False


def _searched(comparison: Comparison, trials: list[Trial], generic: bool = False) -> list[Trial]:
    """With points at the edges of the domain, unless it has failed already."""
    if _failure(trials) or not trials or not comparison.symbols:
        return trials
    equality, stairs = (
        comparison.sign in "=≈",
        sp.Tuple(comparison.left, comparison.right).has(sp.floor, sp.Piecewise),
    )
    if not comparison.is_slow:
        trials += comparison.varied(EXTREME, 8 if equality else 30)
    if comparison.ties and (stairs or not equality):
        trials += comparison.varied(
            SIMPLE, 4 if comparison.is_slow else 20 if equality and not generic else 60
        )
    return (
        trials
        if equality or _failure(trials) or not any(t.holds for t in trials)
        else [*trials, comparison.extreme(trials)]
    )


def _failure(trials: Sequence[Trial]) -> Trial | None:
    failures = [trial for trial in trials if trial.refutes]
    if not failures and not any(trial.holds for trial in trials):  # as for a mean that never exists
        failures = [trial for trial in trials if any(isinstance(side, Infinite) for side in trial.sides)]
    return min(failures[:8], key=lambda trial: len(str(trial.point)), default=None)


def _seems_to_hold(claim: Claim) -> bool:
    with suppress(Undecided, SymstatError):
        trials = compared(claim).general
        return sum(trial.holds for trial in trials) >= min(3, len(trials)) > 0 and not _failure(trials)
    return False


def _of_any_variables(link: Link, claim: Claim) -> Outcome:
    if any(
        isinstance(part, Binder) and part.has(Quantity) for part in outermost(claim.sides, Binder)
    ) or claim.sides.has(Statistic, Observation):
        raise Undecided(f"{min(claim.undeclared, key=str)} is not declared")
    if claim.sign == "=":
        gap = in_moments(in_expectations(claim.left - claim.right))
        if gap == 0 or factor_list(gap)[0] == 0:
            return Outcome("proved", "it follows from the linearity of expectation, for any variables")
    witness, comparison = on_a_witness(claim, "dependent")
    trials = _searched(comparison, list(comparison.general), generic=True)
    if (failure := _failure(trials)) is None:
        if not witness.is_rich or len(trials) < 10:
            raise Undecided("no counterexample was found, but few laws could be tried")
        return Outcome("confirmed", f"it holds for each of {len(trials)} small laws")
    if claim.undeclared != claim.sides.atoms(RandomVariable):
        raise Undecided(f"{min(claim.undeclared, key=str)} is not declared")
    if found := _with_strangers(link, claim):
        return found
    slip, names = None, " and ".join(sorted(v.name for v in claim.undeclared))
    for other in (
        ("independent", "disjoint")[: 1 + claim.sides.has(Event)] if len(claim.undeclared) > 1 else ()
    ):
        special = on_a_witness(claim, other)[1].general
        slip = slip or (f"true for {other} {names}" if special and not _failure(special) else None)
    if link.in_document:
        if excuse := reservation(link, claim, trials):
            return excuse
        if slip or any(trial.holds for trial in comparison.general):
            raise Undecided(
                f"it is {slip}, but not for all" if slip else "it holds for some laws, and not for others"
            )
    own = symbols_in(
        sp.Tuple(*witness.weights, *(x for outcome in witness.outcomes for x in outcome.values()))
    )
    point = {symbol.name: sp.S.One for symbol in own} | failure.exact(own | comparison.symbols)
    shown = {name: value for name, value in point.items() if name[0] != "#"} | witness.shown(point)
    return refuted(claim, shown, failure.sides, slip)


def _with_strangers(link: Link, claim: Claim) -> Outcome | None:
    """A claim that fails may have a symbol with a meaning of its own."""
    if (link.in_document or claim.strangers) and (found := _by_moments(link, claim)) and found.holds:
        return found
    if claim.strangers and not link.in_document:
        raise Undecided(f"the meaning of {', '.join(claim.strangers)} is not known")
    return None


def _by_moments(link: Link, claim: Claim) -> Outcome | None:
    """With E[X] and Var[X] in place of the symbols for them: those of Any(...), or else mu and sigma."""
    variables = sorted(claim.sides.atoms(RandomVariable), key=str)
    if len(variables) != 1 or isinstance(x := variables[0], Event | Observation):
        return None
    law, meanings = claim.model.laws.get(x), {}
    stated = (
        [value for _, value in law.moments[:2]]
        if law and law.moments
        else [parameter("mu"), parameter("sigma") ** 2]
    )
    for value, name in zip(stated, ("E", "Var"), strict=False):
        symbol, power = value.as_base_exp()
        if not symbol.is_Symbol:
            return None
        if not (law and law.parts and symbol.name in claim.model.reader.names):
            meanings[symbol] = Quantity.of(name, x) ** (1 / power)
    if (law and law.moments[2:]) or not ((law and law.moments) or symbols_in(claim.sides) & set(meanings)):
        return None
    left, right, *conditions = substitute(sp.Tuple(*claim.sides, *claim.stated), meanings)
    claim = replace(
        claim, left=left, right=right, stated=tuple(conditions), given=claim.given * bool(law and law.parts)
    )
    with suppress(Undecided):
        found = of_a_claim(replace(link, in_document=False), claim)
        if law and law.moments:
            return found if found.holds or not link.in_document else None
        return replace(
            found, reason=f"{found.reason}, if mu and sigma are the mean and the standard deviation"
        )
    return None
