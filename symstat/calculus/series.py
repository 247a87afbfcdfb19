"""Arithmetic on asymptotic series in a variable w that grows without bound."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import product as pairs

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import expand_logarithm, powers_of, product
from symstat.calculus.refine import refine
from symstat.calculus.tidy import tidy
from symstat.core.build import raised
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.ring import expanded
from symstat.core.signs import ZERO

Scale = tuple[Expr, Expr]
"""The rational p and q of w^p*log(w)^q. Scales compare as tuples do."""
Terms = dict[Scale, Expr]
"""Scales and their coefficients, the greatest first."""

CONSTANT: Scale = (S.Zero, S.Zero)
LOGARITHM: Scale = (S.Zero, S.One)
EXACT: Scale = (S.NegativeInfinity, S.Zero)


class Imprecise(Declined):
    """All the terms that were kept have cancelled. More of them may help."""


@dataclass(frozen=True)
class Series:
    """exp(rate)*(terms + O(error)). The rate's terms all grow at least as fast as log(w)."""

    terms: Terms = field(default_factory=dict)
    error: Scale = EXACT
    rate: Terms = field(default_factory=dict)

    @property
    def top(self) -> Scale:
        """A bound on the size of what multiplies the exponential."""
        return next(iter(self.terms), self.error)


def constant(value: Expr) -> Series:
    return Series({CONSTANT: value} if value != 0 else {})


def _times(a: Scale, b: Scale) -> Scale:
    return a[0] + b[0], a[1] + b[1]


def _power(a: Scale, n: Expr | int) -> Scale:
    return a[0] * n, a[1] * n


@dataclass(frozen=True)
class Arithmetic:
    facts: Facts
    length: int
    """How many terms of a Taylor series to keep."""

    def _collected(self, terms: Iterable[tuple[Scale, Expr]], error: Scale = EXACT) -> Terms:
        totals: Terms = {}
        for scale, coefficient in terms:
            if scale > error:
                totals[scale] = totals.get(scale, S.Zero) + coefficient
        normal = ((scale, product(powers_of(totals[scale], self.facts))) for scale in sorted(totals)[::-1])
        return {scale: coefficient for scale, coefficient in normal if coefficient != 0}

    def _series(
        self, terms: Iterable[tuple[Scale, Expr]], error: Scale, rate: Iterable[tuple[Scale, Expr]] = ()
    ) -> Series:
        """The rational part of a power of w belongs to the terms, so that w^k and w^(k - 1) can be added."""
        rates = self._collected(rate)
        whole, symbolic = expanded(rates.pop(LOGARITHM, S.Zero)).as_coeff_Add()
        shift = (whole, S.Zero)
        error = _times(error, shift)
        shifted = ((_times(scale, shift), coefficient) for scale, coefficient in terms)
        return Series(
            self._collected(shifted, error), error, rates | self._collected([(LOGARITHM, symbolic)])
        )

    # Comparing sizes, which may split the work into cases

    def leading(self, a: Series) -> Series:
        """The same series, beginning with a term that is not 0."""
        terms = dict(a.terms)
        for scale, coefficient in a.terms.items():
            terms[scale] = tidy(coefficient, self.facts)
            if not self.facts.decide(terms[scale], ZERO):
                return replace(a, terms=terms)
            del terms[scale]
        if a.error != EXACT:
            raise Imprecise("the leading terms keep cancelling")
        return Series()

    def sign(self, a: Series) -> int:
        """The sign that it has in the end."""
        a = self.leading(a)
        return self.facts.sign(a.terms[a.top]) if a.terms else 0

    def trend(self, a: Series) -> int:
        """1 if it grows without bound, -1 if it tends to 0, and 0 if it has some other limit."""
        if a.top == EXACT or self._bound(a) < 0:
            return -1
        if not a.rate and a.top == CONSTANT and a.terms:
            return 0
        return self._bound(a) if (lead := self.leading(a)).top == a.top else self.trend(lead)

    def _bound(self, a: Series) -> int:
        """The trend of the bound on its size."""
        growth = Series(self._collected([*a.rate.items(), (LOGARITHM, a.top[0])]))
        if way := self.sign(growth):
            return way
        if a.rate:
            raise Declined("two growths that tie for no plain reason")
        return int(sp.sign(a.top[1]))

    def limit(self, a: Series) -> Expr:
        trend = self.trend(a)
        if trend == 0:
            return a.terms[CONSTANT]
        return S.Zero if trend < 0 else self.sign(a) * S.Infinity

    def plain(self, a: Series) -> Series:
        """Without an exponential factor, which is possible if that makes it negligible."""
        if not a.rate:
            return a
        if self.trend(a) >= 0:
            raise Declined("an exponential of an exponential")
        return Series(error=self._margin(a.rate))

    def _margin(self, rate: Terms) -> Scale:
        """A scale above something that this rate makes vanish, as a power of w or faster."""
        fast = self.leading(Series(rate)).top > LOGARITHM
        return _power((S.One, S.Zero) if fast else LOGARITHM, -self.length)

    # Operations

    def add(self, a: Series, b: Series) -> Series:
        if EXACT in (a.top, b.top):
            return b if a.top == EXACT else a
        gap = self._collected([*a.rate.items(), *((scale, -c) for scale, c in b.rate.items())])
        if gap:
            if self._bound(Series(error=_times(a.top, _power(b.top, -1)), rate=gap)) < 0:
                a, b = b, a
            b = Series(error=_times(a.top, self._margin(gap)))
        return self._series([*a.terms.items(), *b.terms.items()], max(a.error, b.error), a.rate.items())

    def multiply(self, a: Series, b: Series) -> Series:
        if EXACT in (a.top, b.top):
            return Series()
        error = max(_times(a.top, b.error), _times(b.top, a.error))
        terms = ((_times(s, t), a.terms[s] * b.terms[t]) for s, t in pairs(a.terms, b.terms))
        found = self._series(terms, error, [*a.rate.items(), *b.rate.items()])
        return replace(found, error=EXACT) if found.error[0] is S.NegativeInfinity else found

    def taylor(self, coefficient: Callable[[int], Expr], small: Series) -> Series:
        """The sum of coefficient(k)*small^k, for a series whose terms all tend to 0."""
        if small.top >= CONSTANT:
            raise Imprecise("an argument is not known well enough")
        if small.top == EXACT:
            return constant(coefficient(0))
        total, power = Series(error=_power(small.top, self.length)), constant(S.One)
        for k in range(self.length):
            total = self.add(total, self.multiply(constant(coefficient(k)), power))
            if k + 1 < self.length:
                power = self.multiply(self.add(power, Series(error=total.error)), small)
        return total

    def _factored(self, a: Series) -> tuple[Expr, Scale, Series]:
        """The c, s and u of c*s*(1 + u), where u tends to 0."""
        if not (a := self.leading(a)).terms:
            raise Declined("a power or a logarithm of 0")
        (scale, c), *rest = a.terms.items()
        inverse = Series({_power(scale, -1): 1 / c})
        return c, scale, self.multiply(Series(dict(rest), a.error), inverse)

    def _require_positive(self, c: Expr, rate: Terms) -> None:
        if self.facts.sign(c) < 0 or any(coefficient.has(sp.I) for coefficient in rate.values()):
            raise Declined("a power or a logarithm of what is not positive")

    def power(self, a: Series, n: Expr) -> Series:
        """With a constant exponent."""
        if n.is_Integer and 0 < n <= self.length:
            return a if n == 1 else self.multiply(a, self.power(a, n - 1))
        if a.top == EXACT and self.facts.sign(n) > 0:
            return a
        c, (p, q), u = self._factored(a)
        if not self.facts.integer(n):
            self._require_positive(c, a.rate)
        if not (q * n).is_Rational:
            raise Declined("a symbolic power of a logarithm")
        rate = [(LOGARITHM, p * n), *((scale, n * coefficient) for scale, coefficient in a.rate.items())]
        lead = self._series([((S.Zero, q * n), refine(raised(c, n), self.facts))], EXACT, rate)
        return self.multiply(lead, self.taylor(lambda k: sp.ff(n, k) / sp.factorial(k), u))

    def log(self, a: Series) -> Series:
        c, (p, q), u = self._factored(a)
        self._require_positive(c, a.rate)
        if q:
            raise Declined("the logarithm of a logarithm")
        terms = [*a.rate.items(), (LOGARITHM, p), (CONSTANT, expand_logarithm(c, self.facts))]
        rest = self.taylor(lambda k: sp.Rational((-1) ** (k + 1), k) if k else S.Zero, u)
        return self.add(self._series(terms, EXACT), rest)

    def exp(self, a: Series) -> Series:
        rate, c, small = self.parts(a)
        if any(scale < LOGARITHM for scale in rate):
            raise Declined("a growth between those of logarithms and powers")
        lead = self._series([(CONSTANT, refine(raised(S.Exp1, c), self.facts))], EXACT, rate.items())
        return self.multiply(lead, self.taylor(lambda k: 1 / sp.factorial(k), small))

    def parts(self, a: Series) -> tuple[Terms, Expr, Series]:
        """The terms that grow, the constant, and the rest."""
        a = self.plain(a)
        growing = {scale: c for scale, c in a.terms.items() if scale > CONSTANT}
        small = {scale: c for scale, c in a.terms.items() if scale < CONSTANT}
        return growing, a.terms.get(CONSTANT, S.Zero), Series(small, a.error)
