"""What makes a refutation useful: the point, the right formula, and the likely slip."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from flint import acb
from sympy import Basic

from symstat.calculus.regions import chosen
from symstat.claims.claim import Claim
from symstat.claims.outcome import Outcome, Refutation, Undecided
from symstat.claims.resolving import Resolver
from symstat.core.build import rebuild, symbols_in
from symstat.core.codec import encode
from symstat.core.errors import Declined, SymstatError
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Binder, Quantity, Statistic
from symstat.core.text import text
from symstat.numeric.numbers import Infinite, Value, ball
from symstat.questions.answer import trace_of
from symstat.render.latex import latex

NEIGHBOURS = {
    "Kurt": {"ExKurt": "the excess kurtosis"},
    "ExKurt": {"Kurt": "the kurtosis itself"},
    "Var": {"SD": "the standard deviation"},
    "SD": {"Var": "the variance"},
    "pdf": {"cdf": "the distribution function"},
    "cdf": {"pdf": "the density", "sf": "the survival function"},
    "sf": {"cdf": "the distribution function"},
    "mgf": {"pgf": "the probability generating function"},
    "pgf": {"mgf": "the moment generating function"},
    "median": {"mode": "the mode", "E": "the mean"},
    "mode": {"median": "the median", "E": "the mean"},
    "E": {"median": "the median"},
}
CONVENTIONS = (
    (r"rate=(\w+)", r"scale=\1", r"true if \1 is a scale"),
    (r"scale=(\w+)", r"rate=\1", r"true if \1 is a rate"),
    (r"sd=(\w+)", r"var=\1", r"true if \1 is the variance"),
    (r"var=(\w+)", r"sd=\1", r"true if \1 is the standard deviation"),
    (r"Geometric\(", "NegativeBinomial(1, ", "true if the failures are counted, from 0"),
)


def slips(claim: Claim) -> Iterator[tuple[Claim, str]]:
    """Claims that the author may have meant."""
    for pattern, other, words in CONVENTIONS:
        if found := re.search(pattern, claim.given):
            yield replace(claim, given=re.sub(pattern, other, claim.given)), found.expand(words)
    if isinstance(quantity := claim.left, Quantity):
        for name, words in NEIGHBOURS.get(quantity.name, {}).items() if quantity.subject.is_Symbol else ():
            yield (
                replace(claim, left=quantity.another(name, quantity.subject, *quantity.options)),
                f"this is {words}",
            )
        if quantity.name in ("entropy", "KL"):
            yield replace(claim, left=quantity / sp.log(2)), "this is in bits"
    for base in (2, 10) if claim.sides.has(sp.log) and not symbols_in(claim.sides) else ():
        logs = {log: log / sp.log(base) for log in claim.sides.atoms(sp.log)}
        left, right = (_replaced(side, logs) for side in claim.sides)
        yield replace(claim, left=left, right=right), f"true to base {base}"
    sizes = {law.size for law in claim.model.laws.values()} - {None}
    if len(sizes) == 1 and (n := sizes.pop()) is not None:
        if variances := {s: s * (n - 1) / n for s in claim.left.atoms(Statistic) if s.kind == "samplevar"}:
            yield (
                replace(claim, left=_replaced(claim.left, variances)),
                f"true for the divisor {n} in place of {n} - 1",
            )
        yield replace(claim, left=claim.left * n / (n - 1)), f"the divisor {n} stands for {n} - 1"
    yield replace(claim, right=-claim.right), "the sign is wrong"


def _replaced(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    return values.get(expr) or rebuild(expr, [_replaced(arg, values) for arg in expr.args])


def _correction(claim: Claim) -> tuple[Basic, Basic] | None:
    """The side that has a quantity or an integral, and its formula."""
    side = next((side for side in claim.sides if side.has(Quantity, Binder)), None)
    if side is None or claim.undeclared or claim.size:
        return None
    with suppress(SymstatError, Undecided, Declined, Split):
        found = Resolver(claim.given).formula(side)
        if not isinstance(side, Quantity):
            found = trace.result if (trace := trace_of(found, claim.model)).solved else found
        with suppress(Split, Declined):
            found = chosen(found, Facts().assume(sp.And(*claim.conditions)))
        return None if found.has(Binder) else (side, found)
    return None


def _shown(value: Value) -> str:
    if isinstance(value, Infinite):
        return repr(value)
    return (
        f"{complex(value.mid()):.8g}"
        if isinstance(value, acb)
        else re.sub(r"\.?0+(e|$)", r"\1", digits)
        if "." in (digits := ball(value).mid().str(12, radius=False))
        else digits
    )


def refuted(
    claim: Claim, point: Mapping[str, sp.Rational], sides: tuple[Value, Value], slip: str | None
) -> Outcome:
    values, shown = (
        {name: str(value) for name, value in sorted(point.items())},
        (_shown(sides[0]), _shown(sides[1])),
    )
    refutation = Refutation(values, shown, slip=slip)
    if claim.sign in "=≈" and (found := _correction(claim)):
        side, formula = found
        plain, typeset = (f"{show(side)} = {show(formula)}" for show in (text, latex))
        refutation = Refutation(values, shown, plain, typeset, slip, text(side), encode(formula))
    where = ", ".join(f"{name} = {value}" for name, value in values.items())
    where = (
        f" at {where}" * bool(where)
        if len(where) < 200
        else " for a small law, which the counterexample gives"
    )
    parts = [
        f"the sides are {shown[0]} and {shown[1]}{where}",
        refutation.text and f"in fact {refutation.text}",
        slip,
    ]
    return Outcome("refuted", "; ".join(filter(None, parts)), refutation)
