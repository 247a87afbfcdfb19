"""An expression as a product of powers of irreducible bases, positive where the facts allow."""

from collections.abc import Iterable, Iterator
from functools import partial

import sympy as sp
from sympy import Expr, S

from symstat.core.build import LARGEST_FACTORIAL, depends, raised
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.ring import Polynomial, Ring, expanded, is_arithmetic, to_rational
from symstat.core.special import HeldPower

Powers = dict[Expr, Expr]
"""Bases and their exponents. An exponential has the base e. Cached ones are shared: copy to change."""


def merged(*groups: Iterable[tuple[Expr, Expr]]) -> Powers:
    powers: Powers = {}
    for group in groups:
        for base, exponent in group:
            powers[base] = expanded(powers[base] + exponent) if base in powers else exponent
    return {base: exponent for base, exponent in powers.items() if exponent != 0 and base != 1}


def scaled(powers: Powers, factor: Expr | int) -> list[tuple[Expr, Expr]]:
    return [(base, expanded(exponent * factor)) for base, exponent in powers.items()]


def product(powers: Powers) -> Expr:
    return sp.Mul(*(raised(base, exponent) for base, exponent in powers.items()))


def ring_of(expr: Expr, facts: Facts) -> Ring:
    """A ring in which x^k, x^(2*k + 1) and (a*x)^k are all monomials."""
    return Ring([expr], partial(_generators, facts=facts))


@memo
def powers_of(expr: Expr, facts: Facts, keep_binomials: bool = False) -> Powers:
    """With `keep_binomials`, 1 + x^3 stays whole, which is the form that a substitution needs."""
    if expr.is_Mul:
        return merged(*(powers_of(factor, facts, keep_binomials).items() for factor in expr.args))
    if isinstance(expr, sp.exp):
        return {S.Exp1: expr.args[0]}
    if isinstance(expr, HeldPower):
        return {expr.args[0]: expr.args[1]}
    if expr.is_Pow:
        return _power(powers_of(expr.base, facts, keep_binomials), expr.exp, facts)
    if expr.is_Add:
        ring = ring_of(expr, facts)
        top, bottom = (polynomial_powers(ring, part, facts, keep_binomials) for part in ring.fraction(expr))
        return merged(top.items(), scaled(bottom, -1))
    return merged([(expr, S.One)])


def _power(inner: Powers, exponent: Expr, facts: Facts) -> Powers:
    if exponent.is_Integer:
        return merged(scaled(inner, exponent))
    safe, rest = [], S.One
    for base, power in inner.items():
        if base is S.Exp1 and power.has(sp.I) and not facts.integer(exponent):
            rest *= sp.exp(power)
        elif facts.nonnegative(base):
            safe += [(prime, power * n) for prime, n in _primes(base, exponent * power)]
        elif power.is_Integer and facts.nonnegative(-base):
            safe += [(prime, power * n) for prime, n in _primes(-base, exponent * power)]
            rest *= S.NegativeOne**power
        elif facts.integer(exponent) and power.is_Integer:
            safe.append((base, power))
        else:
            rest *= base**power
    return merged(scaled(merged(safe), exponent), [(rest, exponent)])


def _primes(base: Expr, exponent: Expr) -> list[tuple[Expr, int]]:
    if not base.is_Rational or base == 0 or abs(exponent.as_coeff_Add()[0]) > LARGEST_FACTORIAL:
        return [(base, 1)]
    return [(sp.Integer(prime), n) for prime, n in sp.factorrat(base, limit=100).items()]


def polynomial_powers(
    ring: Ring, polynomial: Polynomial, facts: Facts, keep_binomials: bool = False
) -> Powers:
    if polynomial.is_zero():
        return {S.Zero: S.One}
    content = polynomial.term_content()
    rest = polynomial / content
    constant, factors = rest.factor()
    if keep_binomials and len(rest) == 2:
        factors = [(rest / constant, 1)]
    number, powers = to_rational(constant), ring.powers(content.monoms()[0])
    for factor, n in factors:
        base = ring.expression(factor)
        if base.is_Add and _is_backward(base, facts):
            base, number = -base, number * (-1) ** int(n)
        # A root's generator can collapse, as sqrt(2)^2 does, and leave something that factors further.
        collapsed = len(sp.Add.make_args(base)) < len(factor)
        powers += scaled(powers_of(base, facts) if collapsed else {base: S.One}, int(n))
    return merged([(number, S.One)], powers)


def _is_backward(base: Expr, facts: Facts) -> bool:
    signs = facts.signs(base)
    return base.could_extract_minus_sign() if {-1, 1} <= signs else -1 in signs


def _generators(leaf: Expr, facts: Facts) -> Iterator[tuple[Expr, Expr, sp.Rational]]:
    for base, exponent in powers_of(leaf, facts).items():
        for term in sp.Add.make_args(expanded(exponent)):
            rational, symbolic = term.as_coeff_Mul()
            if symbolic is S.One and base.is_Rational and abs(rational) > LARGEST_FACTORIAL:
                yield raised(base, rational), S.One, S.One  # held, or else a plain number
            elif symbolic is S.One and is_arithmetic(base) and not rational.is_Integer:
                yield base, S.One, sp.floor(rational)
                yield base, S.One, rational - sp.floor(rational)
            else:
                yield base, symbolic, rational


@memo
def monomials(expr: Expr, x: Expr, facts: Facts) -> dict[Expr, Expr]:
    """`expr` multiplied out: each function of x, with its constant coefficient."""
    ring = ring_of(expr, facts)
    top, bottom = ring.fraction(expr)
    divisor = scaled(polynomial_powers(ring, bottom, facts), -1)
    found: dict[Expr, Expr] = {}
    for degrees, number in top.terms():
        constant, varying = split_powers(merged(ring.powers(degrees), divisor), x)
        key = product(varying)
        found[key] = found.get(key, S.Zero) + to_rational(number) * product(constant)
    return {key: coefficient for key, coefficient in found.items() if coefficient != 0}


def split_powers(powers: Powers, x: Expr) -> tuple[Powers, Powers]:
    """The constant powers and those that vary with x; exp(a + x) gives one of each."""
    constant: Powers = {}
    varying: Powers = {}
    for base, exponent in powers.items():
        if depends(base, x):
            varying[base] = exponent
        else:
            terms = sp.Add.make_args(expanded(exponent))
            varying[base] = sp.Add(*(term for term in terms if depends(term, x)))
            constant[base] = sp.Add(*(term for term in terms if not depends(term, x)))
    return merged(constant.items()), merged(varying.items())


def expand_logarithm(argument: Expr, facts: Facts) -> Expr:
    """The logarithm of a product as a sum of logarithms."""
    terms, rest = [], S.One
    for base, exponent in powers_of(argument, facts, True).items():
        if (conjugate := _conjugate(base)) is not None and facts.positive(base):
            terms += [
                exponent * expand_logarithm(expanded(base * conjugate), facts),
                -exponent * sp.log(conjugate),
            ]
        elif facts.positive(base) and not exponent.has(sp.I):
            terms += [exponent * n * sp.log(prime) for prime, n in _primes(base, exponent)]
        else:
            rest *= base**exponent
    return sp.Add(*terms, sp.log(rest))


def _conjugate(base: Expr) -> Expr | None:
    """sqrt(2) + 1 for sqrt(2) - 1, so that their logarithms can be combined."""
    if (
        base.is_Add
        and len(base.args) == 2
        and all(term.is_number and (term**2).is_Rational for term in base.args)
    ):
        return sp.Add(*map(abs, base.args)) if any(term.is_negative for term in base.args) else None
    return None
