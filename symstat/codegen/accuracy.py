"""The error of exported functions, measured against the law's formulas in ball arithmetic."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from flint import arb, ctx
from sympy import Expr, S

from symstat.codegen.law import SIDES
from symstat.codegen.loading import Loaded
from symstat.core.build import bound, substitute
from symstat.core.errors import ModelError
from symstat.core.keywords import keyword_for
from symstat.core.law import Atom, Lattice, Stretch
from symstat.core.text import text
from symstat.numeric.evaluate import evaluate, exact
from symstat.numeric.numbers import Unevaluable, ball
from symstat.numeric.points import points
from symstat.questions.formulas import POINT, Formulas

LEVELS = {"body": (0.06, 0.21, 0.43), "tail": (3e-4, 2e-9, 7e-16), "far tail": (3e-40, 5e-120, 2e-280)}
"""Each zone has the points that leave these probabilities on either side."""
SMALLEST = 1e-300


@dataclass(frozen=True)
class Errors:
    function: str
    zone: str
    points: int
    """How many had a reliable reference."""
    worst: float | None
    """The greatest relative error."""


def chosen_values(law: Formulas, given: Mapping[str, float]) -> dict[str, float]:
    """By keyword. Those that are not given are chosen to meet the assumptions."""
    if unknown := sorted(set(given) - {p.name for p in law.parameters}):
        raise ModelError(f"{unknown[0]} is not a parameter of the law of {law.subject}")
    fixed = {p: sp.Rational(given[p.name]) for p in law.parameters if p.name in given}
    conditions = [substitute(condition, fixed) for condition in law.assumptions]
    found = next(points(conditions, set(law.parameters) - set(fixed)), None)
    if found is None or sp.false in conditions:
        raise ModelError(f"the parameters must satisfy {', '.join(map(text, law.assumptions))}")
    values = {**found, **given}
    return {keyword_for(p.name): float(values[p.name]) for p in law.parameters}


class Reference:
    def __init__(self, law: Formulas, values: Mapping[str, float]) -> None:
        self.law = law
        self.point = {p.name: exact(value) for p, value in zip(law.parameters, values.values(), strict=True)}
        self.parts = [part for part in law.parts if evaluate(part.when, self.point)]
        self.total = self._at(self._beyond(S.NegativeInfinity, 1), 0.0) if law.unnormalised else arb(1)

    def _at(self, formula: Expr, x: float) -> arb:
        value = ball(evaluate(formula, {**self.point, POINT.name: exact(x)}, negligible=0))
        if not isinstance(value, arb) or (value.rel_accuracy_bits() < 52 and not value.is_zero()):
            raise Unevaluable("too few digits")
        return value

    def _beyond(self, x: Expr, side: int) -> Expr:
        y, terms = bound("#y"), []
        for part in (part.substituted({POINT: y}) for part in self.parts):
            if isinstance(part, Atom):
                terms.append(
                    sp.Piecewise((part.formula, part.lo > x if side > 0 else part.lo <= x), (0, True))
                )
                continue
            cut = sp.floor(x) + int(side > 0) if isinstance(part, Lattice) else x
            lo, hi = (sp.Max(cut, part.lo), part.hi) if side > 0 else (part.lo, sp.Min(cut, part.hi))
            terms.append(sp.Piecewise((replace(part, lo=lo, hi=hi).total(S.One, y), lo <= hi), (0, True)))
        return sp.Add(*terms)

    def density(self, x: float) -> arb:
        at = {**self.point, POINT.name: exact(x)}
        parts = (part for part in self.parts if self.law.continuous or not isinstance(part, Stretch))
        return self._at(sp.Add(*(p.formula for p in parts if evaluate(p.support(POINT), at))), x) / self.total

    def tail(self, x: float, side: int) -> arb:
        return self._at((self.law.tails[side] or [self._beyond(POINT, side)])[-1], x) / self.total

    def error(self, function: str, argument: float, value: float) -> float:
        side = SIDES.get(function, 0)
        if function in ("ppf", "isf"):
            return self._quantile_error(argument, side, value)
        truth = self.tail(argument, side) if side else self.density(argument)
        if function.startswith("log"):
            if truth.is_zero():
                return 0.0 if value == -math.inf else math.inf
            truth = (-self.tail(argument, -side)).log1p() if side and truth > 0.5 else truth.log()
        return float(abs(truth - value) / abs(truth).max(SMALLEST)) if math.isfinite(value) else math.inf

    def _quantile_error(self, level: float, side: int, x: float) -> float:
        if math.isnan(x):
            return math.inf
        if self.law.continuous and (slope := self.density(x) * abs(x)) > 0:
            return float(abs(self.tail(x, side) - level) / slope)
        before = x - (0.5 if self.law.integer else 1e-13 * abs(x) + SMALLEST)
        after = x if self.law.integer else 2 * x - before
        reached = [(self.tail(point, side) - level) * side <= 0 for point in (before, after)]
        return 0.0 if reached == [False, True] else math.inf


def measured(law: Formulas, values: Mapping[str, float], code: Loaded, function: str) -> Iterator[Errors]:
    reference = Reference(law, values)
    ends = {float(evaluate(end, reference.point)) for p in reference.parts for end in (p.lo, p.hi)}
    for zone, levels in LEVELS.items():
        if function in ("ppf", "isf"):
            arguments = set(levels)
        else:
            arguments = {code(inverse, u, values) for inverse in ("ppf", "isf") for u in levels}
        errors = []
        for argument in arguments:
            value = code(function, argument, values)
            x = value if function in ("ppf", "isf") else argument
            if not math.isinf(x) and not (law.continuous and x in ends):
                with suppress(Unevaluable), ctx.workprec(128):
                    errors.append(reference.error(function, argument, value))
        yield Errors(function, zone, len(errors), max(errors, default=None))
