"""The proof of a polynomial's sign from polynomial inequalities."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from sympy import Expr

from symstat.core.ring import Polynomial, Ring
from symstat.core.signs import (
    ANY,
    NEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Fact,
    Signs,
    narrowed,
    plus,
    power,
    sign_of,
    times,
)

EFFORT = 150


class End(NamedTuple):
    """A bound top/bottom with bottom >= 0, so that an infinite one is 1/0 or -1/0."""

    top: Polynomial
    bottom: Polynomial
    reached: bool


class Prover:
    """Finds signs by eliminating one variable at a time.

    If lo < v < hi then v = (lo + hi*w)/(1 + w) for some w > 0, and a polynomial in v has the sign
    that its coefficients in w share. They are free of v, and their signs are found in the same way.
    """

    def __init__(self, expr: Expr, facts: Sequence[Fact]) -> None:
        self.ring = Ring([*(fact.expr for fact in reversed(facts)), expr])
        self.expr = expr
        self.facts = []
        for fact in facts:
            top, bottom = self.ring.fraction(fact.expr)
            self.facts.append((top * bottom, fact.signs))
        self.effort = EFFORT
        self.found: dict[tuple[str, frozenset[int]], Signs] = {}
        self.bounds = cache(self._bounds)

    def signs(self) -> Signs:
        top, bottom = self.ring.fraction(self.expr)
        return times(self._signs(top, frozenset()), power(self._signs(bottom, frozenset()), -1))

    def _signs(self, polynomial: Polynomial, gone: frozenset[int]) -> Signs:
        if polynomial.is_constant():
            return ZERO if polynomial.is_zero() else sign_of(polynomial.leading_coefficient())
        constant, factors = polynomial.factor()
        found = times(
            sign_of(constant),
            *(power(self._irreducible(factor, gone), int(n)) for factor, n in factors),
        )
        return narrowed(found, self._stated(polynomial)) if len(factors) > 1 else found

    def _stated(self, polynomial: Polynomial) -> Signs:
        found = ANY
        for known, signs in self.facts:
            if len(known) == len(polynomial):
                ratio = known.leading_coefficient() / polynomial.leading_coefficient()
                if known == polynomial * ratio:
                    found &= signs if ratio > 0 else times(signs, NEGATIVE)
        return found

    def _irreducible(self, polynomial: Polynomial, gone: frozenset[int]) -> Signs:
        key = str(polynomial), gone
        if key not in self.found:
            found = self._stated(polynomial)
            if len(found) > 1:
                for attempt in self._attempts(polynomial, gone):
                    found &= attempt
                    if len(found) <= 1 or self.effort <= 0:
                        break
            self.found[key] = found or ANY
        return self.found[key]

    def _attempts(self, polynomial: Polynomial, gone: frozenset[int]) -> Iterator[Signs]:
        one = self.ring.one
        bottom, origin, top = End(-one, one - 1, False), End(one - 1, one, True), End(one, one - 1, False)
        for index, degree in enumerate(polynomial.degrees()):
            if degree <= 0 or index in gone or self.effort <= 0:
                continue
            rest = gone | {index}
            terms = self.ring.coefficients(polynomial, index)
            lows, highs = self.bounds(index, rest)
            one_sided = [*product(lows, [top]), *product([bottom], highs)]
            two_sided = list(product(lows, highs))
            for lo, hi in one_sided + two_sided if degree == 1 else two_sided + one_sided:
                yield self._between(terms, index, lo, hi, rest)
            if degree == 2:
                discriminant = self._signs(terms[1] ** 2 - 4 * terms[0] * terms[2], rest)
                if discriminant <= NONPOSITIVE:
                    leading = self._signs(terms[2], rest)
                    yield times(leading, discriminant, NEGATIVE) | leading if 0 not in leading else ANY
            if degree % 2 == 0:
                halves = [(bottom, origin), (origin, top)]
                yield frozenset().union(*(self._between(terms, index, *half, rest) for half in halves))

    def _bounds(self, index: int, gone: frozenset[int]) -> tuple[list[End], list[End]]:
        lows, highs = [], []
        for known, signs in reversed(self.facts):
            degrees = known.degrees()
            if degrees[index] != 1 or signs == NONZERO or any(degrees[i] > 0 for i in gone - {index}):
                continue
            intercept, slope = self.ring.coefficients(known, index)
            direction = self._signs(slope, gone)
            if direction in (POSITIVE, NEGATIVE):
                (sign,) = direction
                end = End(-intercept * sign, slope * sign, 0 in signs)
                if -sign not in signs:
                    lows.append(end)
                if sign not in signs:
                    highs.append(end)
        return lows, highs

    def _between(self, terms: list[Polynomial], index: int, lo: End, hi: End, gone: frozenset[int]) -> Signs:
        self.effort -= 1
        if self.effort < 0:
            return ANY
        w, degree = self.ring.context.gen(index), len(terms) - 1
        top, bottom = lo.top + hi.top * w, lo.bottom + hi.bottom * w
        mapped = sum(term * top**i * bottom ** (degree - i) for i, term in enumerate(terms))
        signs: list[Signs] = []
        for coefficient in self.ring.coefficients(mapped, index):
            signs.append(self._signs(coefficient, gone))
            if plus(signs) == ANY:
                return ANY
        at_hi = signs[degree] if len(signs) > degree else ZERO
        return plus(signs).union(signs[0] if lo.reached else (), at_hi if hi.reached else ())
