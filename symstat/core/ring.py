"""Expressions as ratios of FLINT polynomials, which factor far faster than SymPy's."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Expr, S

from symstat.core.build import raised
from symstat.core.memo import memo

Polynomial = Any
Generator = tuple[Expr, Expr]
"""A base and the symbolic part of its exponent."""
Splitter = Callable[[Expr], Iterable[tuple[Expr, Expr, sp.Rational]]]
"""Writes an expression as a product of base^(symbolic part * rational part)."""

HIGHEST_POWER = 64


def is_arithmetic(expr: Expr) -> bool:
    if expr.is_Pow:
        return expr.exp.is_Integer and (abs(expr.exp) <= HIGHEST_POWER or not expr.base.is_Add)
    return expr.is_Add or expr.is_Mul or expr.is_Rational


@memo
def leaves(expr: Expr) -> tuple[Expr, ...]:
    """The parts of which `expr` is a rational function."""
    if not is_arithmetic(expr):
        return (expr,)
    return tuple(dict.fromkeys(leaf for arg in expr.args for leaf in leaves(arg)))


def to_rational(number: Any) -> sp.Rational:
    return sp.Rational(int(number.p), int(number.q))


class Ring:
    """The polynomials in the leaves of some expressions.

    With a `split`, related powers share a generator: exp(t) and exp(2*t) become g and g^2.
    """

    def __init__(self, exprs: Iterable[Expr], split: Splitter | None = None) -> None:
        self._split: Splitter = split or (lambda leaf: [(leaf, S.One, S.One)])
        self._powers: dict[Generator, list[sp.Rational]] = {}
        self._leaves: dict[Expr, list[tuple[Expr, Expr, sp.Rational]]] = {}
        self._fractions: dict[Expr, tuple[Polynomial, Polynomial]] = {}
        for expr in exprs:
            self._collect(expr)
        self.generators = list(self._powers)
        self.units = [_unit(self._powers[generator]) for generator in self.generators]
        self.context = fmpq_mpoly_ctx.get(("g", max(len(self.generators), 1)), "deglex")
        self.one = self.context.constant(1)

    def _collect(self, expr: Expr) -> None:
        for leaf in leaves(expr):
            if leaf not in self._leaves:
                self._leaves[leaf] = list(self._split(leaf))
                for base, symbolic, rational in self._leaves[leaf]:
                    if _is_plain(base, symbolic, rational):
                        self._collect(base)
                    else:
                        self._powers.setdefault((base, symbolic), []).append(rational)

    def fraction(self, expr: Expr) -> tuple[Polynomial, Polynomial]:
        """The numerator and denominator, in lowest terms."""
        if expr.is_Rational:
            return self.context.constant(fmpq(expr.p, expr.q)), self.one
        if not is_arithmetic(expr):
            if expr not in self._fractions:
                self._fractions[expr] = self._product(
                    self._leaf_power(*power) for power in self._leaves[expr]
                )
            return self._fractions[expr]
        if expr.is_Pow:
            return _power(self.fraction(expr.base), int(expr.exp))
        if expr.is_Mul:
            return self._product(map(self.fraction, expr.args))
        top, bottom = self.one - 1, self.one
        for a, b in map(self.fraction, expr.args):
            if b == bottom:
                top += a
            else:
                common = bottom.gcd(b)
                top, bottom = top * (b / common) + a * (bottom / common), bottom * (b / common)
        return _lowest(top, bottom)

    def _leaf_power(self, base: Expr, symbolic: Expr, rational: sp.Rational) -> tuple[Polynomial, Polynomial]:
        if _is_plain(base, symbolic, rational):
            return _power(self.fraction(base), int(rational))
        index = self.generators.index((base, symbolic))
        unit = self.units[index]
        return _power((self.context.gen(index), self.one), rational.p * unit.q // (rational.q * unit.p))

    def _product(self, fractions: Iterable[tuple[Polynomial, Polynomial]]) -> tuple[Polynomial, Polynomial]:
        top = bottom = self.one
        for a, b in fractions:
            top, bottom = top * a, bottom * b
        return _lowest(top, bottom)

    def powers(self, degrees: Iterable[int]) -> list[tuple[Expr, Expr]]:
        """The bases and exponents of a monomial."""
        exponents: dict[Expr, Expr] = {}
        for (base, symbolic), unit, degree in zip(self.generators, self.units, degrees, strict=False):
            if degree:
                exponents[base] = exponents.get(base, S.Zero) + symbolic * (unit * int(degree))
        return list(exponents.items())

    def expression(self, polynomial: Polynomial) -> Expr:
        return sp.Add(
            *(
                sp.Mul(to_rational(coefficient), *(raised(*power) for power in self.powers(degrees)))
                for degrees, coefficient in polynomial.terms()
            )
        )

    def coefficients(self, polynomial: Polynomial, index: int) -> list[Polynomial]:
        """The coefficients of the powers of one generator, the constant first."""
        groups: list[dict[tuple[int, ...], Any]] = [
            {} for _ in range(max(polynomial.degrees()[index], 0) + 1)
        ]
        for degrees, coefficient in polynomial.terms():
            groups[degrees[index]][(*degrees[:index], 0, *degrees[index + 1 :])] = coefficient
        return [self.context.from_dict(group) for group in groups]


def _is_plain(base: Expr, symbolic: Expr, rational: sp.Rational) -> bool:
    return (
        symbolic is S.One and rational.is_Integer and is_arithmetic(base) and abs(rational) <= HIGHEST_POWER
    )


def _unit(rationals: list[sp.Rational]) -> sp.Rational:
    """The exponent of which all these are multiples; negative if they all are, to keep 1 - exp(-x) so."""
    if len(rationals) == 1:
        return rationals[0]
    unit = sp.Rational(math.gcd(*(r.p for r in rationals)), math.lcm(*(r.q for r in rationals)))
    return -unit if all(r.p < 0 for r in rationals) else unit


def _power(fraction: tuple[Polynomial, Polynomial], n: int) -> tuple[Polynomial, Polynomial]:
    top, bottom = fraction if n >= 0 else fraction[::-1]
    if bottom.is_zero():
        raise ZeroDivisionError
    return top ** abs(n), bottom ** abs(n)


def _lowest(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


def factor_fraction(top: Polynomial, bottom: Polynomial) -> tuple[sp.Rational, list[tuple[Polynomial, int]]]:
    """The constant, and the irreducible factors with their signed multiplicities."""
    (a, above), (b, below) = top.factor(), bottom.factor()
    return to_rational(a / b), [(f, int(n)) for f, n in above] + [(f, -int(n)) for f, n in below]


@memo
def factor_list(expr: Expr) -> tuple[sp.Rational, tuple[tuple[Expr, int], ...]]:
    ring = Ring([expr])
    constant, factors = factor_fraction(*ring.fraction(expr))
    return constant, tuple((ring.expression(factor), n) for factor, n in factors)


@memo
def expanded(expr: Expr) -> Expr:
    """Multiplied out, with each term over the common denominator."""
    if not expr.args or not is_arithmetic(expr):
        return expr
    ring = Ring([expr])
    top, bottom = ring.fraction(expr)
    if bottom.is_one():
        return ring.expression(top)
    quotient, remainder = (top - top, top) if len(bottom) == 1 else divmod(top, bottom)
    divisor = 1 / ring.expression(bottom)
    terms = sp.Add.make_args(ring.expression(remainder))
    return sp.Add(ring.expression(quotient), *(term * divisor for term in terms))


@memo
def polynomial_in(expr: Expr, variable: Expr) -> tuple[Expr, ...] | None:
    """The coefficients, the constant first; None if `expr` is not a polynomial in that variable."""
    if variable not in leaves(expr):
        return None if expr.has(variable) else (expr,)
    if any(leaf != variable and leaf.has(variable) for leaf in leaves(expr)):
        return None
    ring = Ring([variable, expr])
    top, bottom = ring.fraction(expr)
    if bottom.degrees()[0] > 0 or top.degrees()[0] > 4 * HIGHEST_POWER:
        return None
    lowest = (_lowest(coefficient, bottom) for coefficient in ring.coefficients(top, 0))
    return tuple(ring.expression(a) / ring.expression(b) for a, b in lowest)


def linear_in(expr: Expr, variable: Expr) -> tuple[Expr, Expr] | None:
    """The intercept and the slope."""
    found = polynomial_in(expr, variable)
    return (found[0], found[1]) if found and len(found) == 2 else None
