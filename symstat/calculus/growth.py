"""How an expression behaves toward the end of an interval: its leading term, and so its limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symstat.calculus.asymptotes import CONTINUOUS, lead_of_function, may_be_singular, minus_one_to
from symstat.calculus.factors import monomials
from symstat.calculus.lead import Lead, Wave
from symstat.calculus.refine import refine
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE, apply, depends, raised, split_product
from symstat.core.errors import Declined
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Binder
from symstat.core.ring import expanded, linear_in
from symstat.core.signs import ZERO

DEEPEST = 9
MOST_DERIVATIVES = 40


class Approach:
    """x tends to `point` from above (`side` 1) or below; w is |x| or 1/|x - point|, whichever grows."""

    def __init__(self, x: Expr, point: Expr, side: int, facts: Facts) -> None:
        self.x, self.point, self.side, self.facts = x, point, side, facts
        self.far = point in INFINITE
        self.w = -side * x if self.far else side / (x - point)
        self.depth = self.derivatives = 0

    def limit(self, expr: Expr) -> Expr:
        if (value := self.value(expr)) is not None:
            return value
        if expr.is_Add or expr.is_Mul or isinstance(expr, CONTINUOUS):
            limits = [self._term_limit(arg) for arg in expr.args]
            plain = None not in limits and not set(_kept_finite(expr, limits)) & set(INFINITE)
            plain = plain and not may_be_singular(self, expr, limits)
            if plain and not (total := apply(expr.func, *limits)).has(*NOT_FINITE, sp.AccumBounds):
                return refine(total, self.facts)
        return self.limit_of(self.lead(expr))

    def _term_limit(self, term: Expr) -> Expr | None:
        try:
            return self.limit(term)
        except (Declined, Split):
            return None

    def limit_of(self, lead: Lead) -> Expr:
        trend = -1 if lead.coefficient == 0 else self.trend(lead)
        if trend >= 0 and lead.wave:
            raise Declined("it oscillates")
        if trend > 0:
            return {-1: S.NegativeInfinity, 0: S.Zero, 1: S.Infinity}[self.facts.sign(lead.coefficient)]
        return S.Zero if trend else lead.coefficient

    def value(self, expr: Expr) -> Expr | None:
        """The value at the point itself, if `expr` is plainly continuous there."""
        if not depends(expr, self.x):
            return expr
        if self.far or isinstance(expr, Binder | sp.Piecewise):
            return None
        if expr == self.x:
            return self.point
        args = [self.value(arg) for arg in expr.args]
        if None in args:
            return None
        if expr.is_Add or expr.is_Mul:
            return expr.func(*args)
        args = [tidy(arg, self.facts) for arg in args]
        if expr.is_Pow:
            safe = self.facts.positive(args[1]) or self.facts.nonzero(args[0])
            return refine(raised(*args), self.facts) if safe else None
        if may_be_singular(self, expr, args):
            return None
        varying = [new for new, old in zip(args, expr.args, strict=True) if depends(old, self.x)]
        jumps = isinstance(expr, sp.floor | sp.ceiling | sp.Mod | sp.tan | sp.zeta | sp.atanh | sp.erfinv)
        if (
            isinstance(expr, CONTINUOUS)
            or (isinstance(expr, sp.Ei) and self.facts.nonzero(args[0]))
            or (not jumps and self.facts.positive(*varying))
        ):
            value = refine(apply(expr.func, *args), self.facts)
            return None if value.has(*NOT_FINITE) else value
        return None

    def trend(self, lead: Lead) -> int:
        """1 if it grows without bound, -1 if it tends to 0, and 0 otherwise."""
        if lead.rate != 0:
            return self.facts.sign(self.lead(lead.rate).coefficient)
        return self.facts.sign(lead.power) or self.facts.sign(lead.logs)

    def sign(self, expr: Expr) -> int:
        """The sign that it has near the point."""
        if (lead := self.lead(expr)).wave:
            raise Declined("a sign that may keep changing")
        return self.facts.sign(lead.coefficient)

    def shape(self, lead: Lead) -> Expr:
        """The leading term in x, without its coefficient."""
        return refine(self.w**lead.power * sp.log(self.w) ** lead.logs * sp.exp(lead.rate), self.facts)

    def lead(self, expr: Expr) -> Lead:
        if not depends(expr, self.x):
            return Lead(expr)
        if (line := linear_in(expr, self.x)) and self.far and self.facts.nonzero(line[1]):
            return Lead(-self.side * line[1], S.One)
        if line and not self.far:
            value = tidy(line[0] + line[1] * self.point, self.facts)
            return Lead(self.side * line[1], S.NegativeOne) if self.facts.decide(value, ZERO) else Lead(value)
        if expr.is_Mul:
            return self._product([self._raw(factor) for factor in expr.args])
        if (value := self.value(expr)) is not None and self.facts.nonzero(value):
            return Lead(value)
        return self._sum(expr) if expr.is_Add else self._product([self._raw(expr)])

    def _raw(self, expr: Expr) -> Lead:
        """A factor's lead, whose rate may yet cancel against another's or prove to be small."""
        if expr.is_Add or expr.is_Atom or not depends(expr, self.x):
            return self.lead(expr)
        if isinstance(expr, sp.exp):
            return Lead(rate=expr.args[0])
        if not expr.is_Pow:
            return lead_of_function(self, expr)
        base, exponent = expr.args
        if not depends(exponent, self.x):
            return self._raised(self.lead(base) if base.is_Mul else self._raw(base), exponent)
        sign = 1 if depends(base, self.x) and self.facts.nonnegative(base) else self.sign(base)
        if not sign:
            return Lead(S.Zero)
        signs = minus_one_to(self, exponent) if sign < 0 else Lead()
        return replace(signs, rate=exponent * sp.log(sign * base))

    def _raised(self, lead: Lead, n: Expr) -> Lead:
        if (lead.wave or lead.coefficient == 0) and not self.facts.positive(n):
            raise Declined("it divides by something that keeps vanishing")
        wave = Wave.BOUNDED if lead.wave and not n.is_odd else lead.wave
        return Lead(lead.coefficient**n, lead.power * n, lead.logs * n, lead.rate * n, wave)

    def _product(self, leads: list[Lead]) -> Lead:
        if any(lead.coefficient == 0 for lead in leads):
            return Lead(S.Zero)
        rate = self._exponential(sp.Add(*(lead.rate for lead in leads)))
        leads = [*leads, rate]
        return Lead(
            sp.Mul(*(lead.coefficient for lead in leads)),
            expanded(sp.Add(*(lead.power for lead in leads))),
            expanded(sp.Add(*(lead.logs for lead in leads))),
            rate.rate,
            Wave(min(sum(lead.wave for lead in leads), Wave.BOUNDED)),
        )

    def _exponential(self, rate: Expr) -> Lead:
        if (value := self.value(rate)) is not None:
            return Lead(sp.exp(value))
        lead = self.lead(rate)
        trend = -1 if lead.coefficient == 0 or self.facts.decide(lead.coefficient, ZERO) else self.trend(lead)
        if trend <= 0:
            bounded = Wave.BOUNDED if lead.wave and not trend else Wave.NONE
            return Lead(S.One if trend else sp.exp(lead.coefficient), wave=bounded)
        if lead.wave:
            raise Declined("an exponent oscillates without bound")
        if lead.rate != 0 or self.facts.sign(lead.power) or self.facts.sign(lead.logs - 1) > 0:
            return Lead(rate=rate)
        if self.facts.sign(lead.logs - 1):
            raise Declined("a growth between those of logarithms and powers")
        with self._deeper():
            rest = self._exponential(rate - lead.coefficient * sp.log(self.w))
        return replace(rest, power=rest.power + lead.coefficient)

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        if self.depth > DEEPEST:
            raise Declined("the leading terms keep cancelling")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def _sum(self, expr: Expr) -> Lead:
        tied: list[tuple[Expr, Lead]] = []
        for term in expr.args:
            if (lead := self.lead(term)).coefficient == 0:
                continue
            order = self.trend(self._quotient(lead, tied[0][1])) if tied else 1
            if order > 0:
                tied = [(term, lead)]
            elif order == 0:
                tied.append((term, lead))
        if not tied:
            return Lead(S.Zero)
        first = tied[0][1]
        if len(tied) > 1 and any(lead.wave for _, lead in tied):
            return replace(first, wave=Wave.BOUNDED)
        weights = (lead.coefficient * self._quotient(lead, first).coefficient for _, lead in tied)
        total = tidy(sp.Add(*weights), self.facts) if len(tied) > 1 else first.coefficient
        if not self.facts.decide(total, ZERO):
            return replace(first, coefficient=total)
        with self._deeper():
            if len(tied) == 1:
                return self.lead(expr - tied[0][0])
            return self._cancelled(expr, [term for term, _ in tied], first)

    def _quotient(self, a: Lead, b: Lead) -> Lead:
        return self._product([Lead(S.One, a.power - b.power, a.logs - b.logs, a.rate - b.rate)])

    def _cancelled(self, expr: Expr, tied: list[Expr], scale: Lead) -> Lead:
        """The lead of a sum whose greatest terms cancel."""
        if self.trend(scale) == 0:
            return self.vanishing(expr)
        collected = sp.Add(*(tidy(c, self.facts) * f for f, c in monomials(expr, self.x, self.facts).items()))
        if collected != expr and self.depth < 3:
            return self.lead(collected)
        parts = [split_product(term, self.x) for term in tied]
        if all(isinstance(function, sp.log) for _, function in parts):
            joined = sp.log(
                sp.Mul(*(function.args[0] ** weight for weight, function in parts)), evaluate=False
            )
            return self.lead(expr - sp.Add(*tied) + joined)
        scale = replace(scale, coefficient=S.One)
        shape = self.shape(scale)
        return self._product([scale, self.vanishing(sp.Add(*(term / shape for term in expr.args)))])

    def vanishing(self, expr: Expr) -> Lead:
        """The lead of something known to tend to 0, from that of its derivative, as in l'Hopital's rule."""
        self.derivatives += 1
        if self.derivatives > MOST_DERIVATIVES:
            raise Declined("the leading terms keep cancelling")
        if expr.has(sp.floor, sp.ceiling, sp.Mod) or (derivative := expr.diff(self.x)).has(sp.Derivative):
            raise Declined("no derivative is known")
        with self._deeper():
            slope = self.lead(refine(derivative, self.facts))
        slope = self._product([slope, Lead(sp.Integer(-self.side), S.Zero if self.far else sp.Integer(-2))])
        if slope.coefficient == 0:
            return slope
        if slope.rate != 0:
            rate = self.lead(slope.rate.diff(self.x) / self.w.diff(self.x))
            return self._product([slope, self._raised(rate, S.NegativeOne)])
        power = expanded(slope.power + 1)
        if self.facts.decide(power, ZERO):
            return replace(
                slope, coefficient=slope.coefficient / (slope.logs + 1), power=power, logs=slope.logs + 1
            )
        return replace(slope, coefficient=slope.coefficient / power, power=power)


def _kept_finite(expr: Expr, limits: list[Expr | None]) -> list[Expr | None]:
    """Those of its arguments' limits that must be finite, for them simply to be put in."""
    if isinstance(expr, sp.Max | sp.Min):
        return []
    # An infinite shape competes with the last argument: gammainc(x, x) tends to 1/2.
    return limits[:-1] if expr.is_Function else limits


def end_limits(expr: Expr, x: Expr, lo: Expr, hi: Expr, facts: Facts) -> tuple[Expr, Expr]:
    """The limits at the two ends of an interval, from inside."""
    inside = facts.within(x, lo, hi)
    low, high = (tidy(Approach(x, end, side, inside).limit(expr), facts) for end, side in ((lo, 1), (hi, -1)))
    return low, high
