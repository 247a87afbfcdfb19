"""Why a link that fails in a document may still be no error."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp
from flint import fmpq
from sympy import Basic

from symstat.claims.claim import Claim, reader_for
from symstat.claims.comparing import Comparison, Trial
from symstat.claims.link import Link
from symstat.claims.outcome import AN_EQUATION, Outcome
from symstat.claims.quantities import UNNAMED
from symstat.core.build import parameters_in, substitute, symbols_in
from symstat.core.errors import SymstatError
from symstat.core.nodes import (
    Binder,
    DerivativeAt,
    Quantity,
    RandomVariable,
    Sum,
    outermost,
    random_variables,
)
from symstat.numeric.numbers import Infinite, Value, ball

CORNERS = (
    sp.Piecewise,
    sp.Abs,
    sp.Max,
    sp.Min,
    sp.floor,
    sp.ceiling,
    sp.sign,
    Sum,
    sp.asin,
    sp.acos,
    sp.atan,
)
"""What can make a formula right on only a part of a quadrant."""


def reservation(link: Link, claim: Claim, trials: Sequence[Trial]) -> Outcome | None:
    """From the form of the link, and from the values of its sides."""
    left, right = map(parameters_in, claim.sides)
    head = sp.Tuple(*_earlier(link), *claim.sides)
    quantities = [side.has(Quantity) for side in claim.sides]
    is_algebra = not head.has(Quantity, Binder) and claim.size is None
    two_numbers = all(side[0].kind == "number" for side in (link.left, link.right))
    if not link.chain and (claim.left.is_Symbol or (is_algebra and (left or right or two_numbers))):
        return AN_EQUATION
    if random_variables(claim.sides) and all(q.given is sp.true for q in head.atoms(Quantity)):
        return Outcome("undecided", "a variable stands outside any expectation, and may be meant as given")
    if any(side.is_Symbol for side in claim.sides) and not head.has(Quantity, Binder):
        return AN_EQUATION
    parameters = {s for law in claim.model.laws.values() for s in law.symbols} | parameters_in(
        sp.Tuple(*claim.model.definitions.values(), *(law.count for law in claim.model.laws.values()))
    )
    # A symbol in a quantity is free only if both sides have it, and it is not the usual name of a moment.
    arguments = set().union(*map(parameters_in, head.atoms(Quantity, DerivativeAt)))
    arguments = {
        s for s in arguments if s.name not in ("mu", "sigma", "m") and (link.chain or s in left & right)
    }
    if claim.undeclared and not all(side.has(RandomVariable) for side in claim.sides):
        names = ", ".join(sorted(variable.name for variable in claim.undeclared))
        return Outcome("skipped", f"not a claim that can be judged: {names} has no model here")
    if (
        claim.undeclared
        and len({frozenset(v.name for v in side.atoms(RandomVariable)) for side in claim.sides}) > 1
    ):
        return Outcome("undecided", "it is not true of all variables, so it must be about particular ones")
    if head.has(Quantity):
        known = arguments | parameters | _shifts(claim)
    else:
        known = left & right if link.chain == () or not head.has(Binder) else parameters_in(head[0])
    if unknown := sorted(s.name for s in (left | right) - known):
        solved = not head.has(Quantity) or any(side.is_Atom for side in claim.sides)
        return (
            AN_EQUATION
            if solved
            else Outcome("undecided", f"the meaning of {', '.join(unknown)} is not known")
        )
    for i, side in enumerate(claim.sides):
        if not symbols_in(side) and _varies([trial.sides[1 - i] for trial in trials]):
            return AN_EQUATION
    if (
        link.alone
        and quantities[0] == quantities[1]
        and not parameters_in(
            substitute(claim.sides, dict.fromkeys(outermost(claim.sides, (Quantity, Binder)), sp.Dummy()))
        )
        & parameters
        and not claim.undeclared
        and {-1, 1} <= {trial.order for trial in trials}
    ):
        return AN_EQUATION
    if claim.notes.doubt and not (
        claim.notes.doubt == UNNAMED and (link.chain or (parameters and parameters <= left | right))
    ):
        return Outcome("undecided", f"it does not hold as it was read, but {claim.notes.doubt}")
    return None


def _shifts(claim: Claim) -> set[Basic]:
    """Such as the b of Var(aX + b), whose meaning does not matter."""
    spreads = (q for q in claim.sides.atoms(Quantity) if q.name in ("Var", "SD", "Cov", "Corr"))
    terms = {term for q in spreads for part in (q.subject, *q.options) for term in sp.Add.make_args(part)}
    shifts = {term for term in terms if term.is_Symbol} & parameters_in(claim.sides)
    return (
        shifts
        - parameters_in(sp.Tuple(*(terms - shifts)))
        - (parameters_in(claim.left) & parameters_in(claim.right))
    )


def _earlier(link: Link) -> list[Basic]:
    """The head of the chain. If it cannot be read, nothing is known from it."""
    with suppress(SymstatError):
        return [reader_for(link, ()).value(node) for node in link.chain[:1]]
    return []


def _varies(values: Sequence[object]) -> bool:
    first, *others = values
    if any(isinstance(value, Infinite) for value in values):
        return any(value is not first for value in others)
    return any(abs(ball(value) - ball(first)) > 1e-9 * abs(ball(first)) for value in others)


def in_part(claim: Claim, comparison: Comparison, trials: Sequence[Trial]) -> Outcome | None:
    """Cases that are written out are each judged alone."""
    for side in (side for side in claim.sides if isinstance(side, sp.Piecewise)):
        if any(region[1:] and all(trial.refutes for trial in region) for region in comparison.regions(side)):
            return None
    if claim.size and _holds_for_zeros_and_ones(comparison, trials[0]):
        return Outcome("undecided", "it holds if the data are 0 or 1")
    vanishes = any(all(_is_zero(trial.sides[side]) for trial in trials) for side in (0, 1))
    held = [t for t in trials if t.holds and not _is_special(t) and (vanishes or not _is_zero(t.sides[0]))]
    if not sp.Tuple(comparison.left, comparison.right).has(*CORNERS):
        held = [trial for trial in held if not _only_seems_to_hold(comparison, trial)]
    if held:
        where = ", ".join(f"{name} = {value}" for name, value in held[0].exact(comparison.symbols).items())
        return Outcome("undecided", f"it holds only on part of its domain, as at {where}")
    if any(
        isinstance(value, Infinite) and side.has(Binder)
        for value, side in zip(trials[0].sides, claim.sides, strict=True)
    ) and not any(t.refutes for t in trials):
        signed = all(side.sign for t in trials for side in t.sides if isinstance(side, Infinite))
        if signed and claim.model.laws and comparison.symbols <= claim.parameters:
            return None
        return Outcome("undecided", "a side is not finite")
    return None


def _only_seems_to_hold(comparison: Comparison, trial: Trial) -> bool:
    """Far out, a wrong term may be too small to see. Nearer to 0, with the same signs and order, it shows."""
    nearer = comparison.allowed({name: value / 8 for name, value in trial.point.items()})
    return nearer is not None and nearer.refutes


def _holds_for_zeros_and_ones(comparison: Comparison, start: Trial) -> bool:
    data = sorted(name for name in start.point if name.partition("_")[2].isdigit())
    patterns = ([fmpq(bits >> i & 1) for i in range(len(data))] for bits in range(1, 2 ** min(len(data), 6)))
    trials = [comparison.at({**start.point, **dict(zip(data, each, strict=True))}) for each in patterns]
    return any(trials) and all(trial.holds for trial in trials if trial)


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
