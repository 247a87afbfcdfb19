"""The verdict on one link."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import sympy as sp
from flint import fmpq
from sympy import Basic

from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.claims import decimals
from symstat.claims.caution import reservation
from symstat.claims.claim import Claim, claims
from symstat.claims.comparing import EXTREME, FINE, SIMPLE, Comparison, Trial
from symstat.claims.correcting import refuted, slips
from symstat.claims.link import Link
from symstat.claims.outcome import AN_EQUATION, Outcome, Undecided
from symstat.claims.resolving import Resolver
from symstat.claims.witnesses import Witness, in_expectations, in_moments
from symstat.core.build import conjuncts, parameter, relation, substitute, symbols_in, whole_subject
from symstat.core.errors import Declined, SymstatError
from symstat.core.facts import Facts, Split
from symstat.core.nodes import (
    Binder,
    Event,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    outermost,
    random_variables,
)
from symstat.core.ring import factor_list
from symstat.core.text import text
from symstat.notation.reader import RELATIONS
from symstat.notation.syntax import Node
from symstat.numeric.numbers import Infinite, Unevaluable, Value, ball

CUSTOMS = ("this is in bits", "this is the excess kurtosis", "true to base 2", "true to base 10")
"""Slips that are some books' conventions."""


def verdict(link: Link, left: Node, right: Node) -> Outcome:
    outcomes = []
    for claim in claims(link, left, right):
        outcomes.append(outcome := _of_numbers(link, claim, left, right) or of_a_claim(link, claim))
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
        return _held(link, claim, comparison, trials)
    if found := _with_strangers(link, claim):
        return found
    if link.in_document:
        by_form = None if link.follows else reservation(link, claim, trials)
        if excuse := by_form if by_form is AN_EQUATION else _in_part(claim, comparison, trials) or by_form:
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
    return refuted(claim, _exact(failure, comparison.symbols), failure.sides, slip)


def _definitions_disagree(claim: Claim, comparison: Comparison, trial: Trial) -> bool:
    """The definitions share no reasoning with the derivations, so a refutation gets a second opinion."""
    with suppress(Undecided, SymstatError):
        defined = Resolver(claim.given).formula(claim.sides, True)
        point = {symbol.name: fmpq(3, 7) for symbol in symbols_in(defined)} | {**trial.point}
        pairs = zip((comparison.left, comparison.right), defined, strict=True)
        found = (Comparison(derived, "=", side, ()).at(point) for derived, side in pairs if derived != side)
        return any(again and again.refutes for again in found)
    return False


def compared(claim: Claim, everywhere: bool = False) -> Comparison:
    resolver = Resolver(claim.given, claim.conditions)
    left, right, *stated = resolver.formula(sp.Tuple(*claim.sides, *claim.conditions))
    left, right = (resolver.closed(side, stated) for side in (left, right))
    conditions = [*stated, *resolver.conditions]
    for variable in sorted(random_variables(claim.sides), key=str):  # as in E[X | Y] = Y/2
        if (
            (law := claim.model.laws.get(variable)) is None
            or law.size is not None
            or len(law.parts) != 1
            or random_variables(law.formulas)
        ):
            raise Undecided(f"{variable.name} is random, and stands outside any expectation")
        conditions.append(law.parts[0].interior(parameter(variable.name)))
        left, right = (
            substitute(side, dict.fromkeys((variable, sp.Symbol(variable.name)), parameter(variable.name)))
            for side in (left, right)
        )
    written = everywhere or any(isinstance(side, sp.Piecewise) for side in claim.sides)
    spoken_of, masses = (
        symbols_in(sp.Tuple(*claim.stated)),
        any(q.name in ("pmf", "P") for q in claim.sides.atoms(Quantity)),
    )
    support = [
        c
        for c in resolver.support
        if (
            (masses or not written)
            if whole_subject(c) is not None
            else not written and not symbols_in(c) & (spoken_of - _parameters(claim))
        )
    ]
    support += [
        part for c in resolver.support for part in conjuncts(c) if whole_subject(part) is not None and masses
    ]
    may_diverge = [side.has(Quantity, Binder) and not written for side in claim.sides]
    dense = any(q.name in ("pdf", "hazard") for q in claim.sides.atoms(Quantity)) or sp.Tuple(
        left, right
    ).has(Binder)
    ties = not dense or (
        any(whole_subject(part) is not None for c in conditions for part in conjuncts(c))
        and not any(q.name == "pdf" for q in claim.sides.atoms(Quantity))
    )
    return Comparison(
        left,
        claim.sign,
        right,
        conditions,
        resolver.finite * (not written),
        support,
        (may_diverge[0], may_diverge[1]),
        ties,
    )


def _parameters(claim: Claim) -> set[Basic]:
    return set(map(parameter, claim.model.reader.names))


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


def _exact(trial: Trial, symbols: frozenset[Basic]) -> dict[str, sp.Rational]:
    names = {symbol.name for symbol in symbols}
    return {
        name: sp.nsimplify(float(ball(v).mid()), rational=True)
        if not hasattr(v, "q") or v.q > 10**6
        else sp.Rational(int(v.p), int(v.q))
        for name, v in trial.point.items()
        if name in names
    }


def _in_part(claim: Claim, comparison: Comparison, trials: Sequence[Trial]) -> Outcome | None:
    """Cases that are written out are each judged alone."""
    for side in (side for side in claim.sides if isinstance(side, sp.Piecewise)):
        if any(region[1:] and all(trial.refutes for trial in region) for region in comparison.regions(side)):
            return None
    vanishes = any(all(_is_zero(trial.sides[side]) for trial in trials) for side in (0, 1))
    held = [t for t in trials if t.holds and not _is_special(t) and (vanishes or not _is_zero(t.sides[0]))]
    if held:
        where = ", ".join(f"{name} = {value}" for name, value in _exact(held[0], comparison.symbols).items())
        return Outcome("undecided", f"it holds only on part of its domain, as at {where}")
    if any(
        isinstance(value, Infinite) and side.has(Binder)
        for value, side in zip(trials[0].sides, claim.sides, strict=True)
    ) and not any(t.refutes for t in trials):
        signed = all(side.sign for t in trials for side in t.sides if isinstance(side, Infinite))
        if signed and claim.model.laws and comparison.symbols <= _parameters(claim):
            return None
        return Outcome("undecided", "a side is not finite")
    return None


def _is_zero(value: Value) -> bool:
    return not isinstance(value, Infinite) and ball(value).contains(0)


def _is_special(trial: Trial) -> bool:
    """Whether a wrong formula may well be right there."""
    values = [*map(str, trial.point.values())]
    return (
        isinstance(trial.sides[0], Infinite)
        or len(set(values)) < len(values)
        or bool({"0", "1", "2", "-1"} & set(values))
    )


def _held(link: Link, claim: Claim, comparison: Comparison, trials: Sequence[Trial]) -> Outcome:
    count = len({str(trial.point) for trial in trials if trial.holds})
    missing = {trial.excuse for trial in trials if trial.excuse is not None}
    provided = " and ".join(sorted(text(c) for c in missing - {sp.true})) or "it is finite"
    provided = provided if len(provided) < 70 else "the points are on the support"
    caveat = f", provided that {provided}" * bool(missing)
    if (count or not trials) and _is_proved(link, claim, comparison, missing):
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


def _is_proved(link: Link, claim: Claim, comparison: Comparison, missing: set[Basic]) -> bool:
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


def _seems_to_hold(claim: Claim) -> bool:
    with suppress(Undecided, SymstatError):
        trials = compared(claim).general
        return sum(trial.holds for trial in trials) >= min(3, len(trials)) > 0 and not _failure(trials)
    return False


def _of_numbers(link: Link, claim: Claim, left: Node, right: Node) -> Outcome | None:
    """The rule for printed decimals, if it applies."""
    nodes = (left, right)
    printed = [decimals.printed_number(node, link.sign == "≈") for node in nodes]
    rounded = [
        part for node in nodes for part in node.walk() if part.kind == "number" and decimals.places(part) > 1
    ]
    if link.sign not in "=≈" or claim.undeclared or not (any(printed) or rounded or link.sign == "≈"):
        return None
    trials = (comparison := compared(claim)).general
    if all(trial.holds for trial in trials):
        return None

    def moved(number: Node, side: int, trial: Trial) -> Value:
        """By one in the last place of that number."""
        nudged = compared(next(claims(link, left, right, number.position)))
        return ball(comparison.value((nudged.left, nudged.right)[side], trial.point)) - ball(
            trial.sides[side]
        )

    if any(isinstance(side, Infinite) for trial in trials for side in trial.sides):
        return None
    if number := printed[1] or printed[0]:
        side = int(printed[1] is not None)
        if all(decimals.stands_for(t.sides[side], moved(number, side, t), t.sides[1 - side]) for t in trials):
            return Outcome("confirmed", "the decimal is the true value, rounded or cut off")
        if link.in_document and link.sign == "≈" and "." not in number.text and len(number.text) > 1:
            unit = 10 ** (len(number.text) - len(number.text.rstrip("0")))
            if all(
                abs(ball(t.sides[0]) - ball(t.sides[1])) < unit * abs(moved(number, side, t)) for t in trials
            ):
                return Outcome("confirmed", "the number is the true value, rounded up or down")
        fewest = 2 if link.in_document else 4
        rounded = [part for part in rounded if part is not number and decimals.places(part) >= fewest]
    elif link.sign == "≈":
        if len(rounded) == 1 and all(
            decimals.stands_for(t.sides[1], moved(rounded[0], 1, t), t.sides[0]) for t in trials
        ):
            return Outcome("confirmed", "the decimal is the true value, rounded or cut off")
        raise Undecided("it does not say how near the sides are meant to be")
    if rounded and trials and not comparison.symbols:
        with suppress(Unevaluable):
            room = sum(abs(moved(part, side, trials[0])) for part in rounded for side in (0, 1))
            if abs(ball(trials[0].sides[0]) - ball(trials[0].sides[1])) <= room:
                raise Undecided("the sides differ by no more than the rounding of their decimals")
    return None


def on_a_witness(claim: Claim, kind: str) -> tuple[Witness, Comparison]:
    everything = in_expectations(sp.Tuple(*claim.sides, *claim.conditions))
    witness = Witness(sorted(everything.atoms(RandomVariable), key=str), kind)
    left, right, *conditions = witness.at(everything, witness.outcomes[0])
    weights = sorted(symbols_in(sp.Tuple(*witness.weights)), key=str)
    allowed, usual = ([relation(kind, weight, 0) for weight in weights] for kind in (sp.Ge, sp.Gt))
    return witness, Comparison(left, claim.sign, right, [*conditions, *allowed], ties=True, usually=usual)


def _of_any_variables(link: Link, claim: Claim, kind: str = "dependent") -> Outcome:
    if any(
        isinstance(part, Binder) and part.has(Quantity) for part in outermost(claim.sides, Binder)
    ) or claim.sides.has(Statistic, Observation):
        raise Undecided(
            f"{min(claim.undeclared or claim.sides.atoms(RandomVariable), key=str)} is not declared"
        )
    if claim.sign == "=":
        gap = in_moments(in_expectations(claim.left - claim.right))
        if gap == 0 or factor_list(gap)[0] == 0:
            return Outcome("proved", "it follows from the linearity of expectation, for any variables")
    witness, comparison = on_a_witness(claim, kind)
    trials = _searched(comparison, list(comparison.general), generic=True)
    if (failure := _failure(trials)) is None:
        if not witness.is_rich or len(trials) < 10:
            raise Undecided("no counterexample was found, but few laws could be tried")
        return Outcome("confirmed", f"it holds for each of {len(trials)} small laws")
    if claim.undeclared != claim.sides.atoms(RandomVariable) and claim.undeclared:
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
    point = _exact(
        failure,
        symbols_in(sp.Tuple(*witness.weights, *(x for o in witness.outcomes for x in o.values())))
        | comparison.symbols,
    )
    point |= {
        s.name: sp.S.One
        for s in symbols_in(sp.Tuple(*witness.weights, *(x for o in witness.outcomes for x in o.values())))
        if s.name not in point
    }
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
