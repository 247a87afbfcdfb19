"""What is known of the values of functions, given the signs of their arguments."""

from collections.abc import Callable, Iterator

import sympy as sp
from sympy import Expr, S

from symstat.core.memo import memo
from symstat.core.nodes import Binder, Unsolved
from symstat.core.signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Fact,
    Signs,
    sign_of,
    times,
)
from symstat.core.special import HeldPower, Phi, Phiinv, betainc, betaincinv, gammainc, gammaincinv

SignsOf = Callable[[Expr], Signs]

ODD_INCREASING = (sp.atan, sp.asin, sp.sinh, sp.asinh, sp.tanh, sp.erf, sp.erfinv, sp.sign)
INCREASING = (*ODD_INCREASING[:-1], sp.exp, sp.log, Phi, Phiinv)
RANGES = {
    sp.atan: (-sp.pi / 2, sp.pi / 2),
    sp.tanh: (-1, 1),
    sp.erf: (-1, 1),
    sp.erfc: (0, 2),
    Phi: (0, 1),
}
CLOSED_RANGES = {
    sp.asin: (-sp.pi / 2, sp.pi / 2),
    sp.acos: (0, sp.pi),
    sp.sin: (-1, 1),
    sp.cos: (-1, 1),
    sp.sign: (-1, 1),
}
POSITIVE_FOR_POSITIVE = (sp.gamma, sp.beta, sp.lowergamma, gammainc, gammaincinv, betainc, betaincinv)


def bounds(leaf: Expr, signs: SignsOf) -> Iterator[Fact]:
    """Inequalities that the value of a function or a power satisfies."""
    kind, args = leaf.func, leaf.args
    for table, allowed in ((RANGES, POSITIVE), (CLOSED_RANGES, NONNEGATIVE)):
        if kind in table:
            yield Fact(leaf - table[kind][0], allowed)
            yield Fact(table[kind][1] - leaf, allowed)
    if kind in ODD_INCREASING:
        yield Fact(leaf, signs(args[0]))
    elif kind in POSITIVE_FOR_POSITIVE and all(signs(arg) == POSITIVE for arg in args):
        yield Fact(leaf, POSITIVE)
        if kind is gammainc or (kind in (betainc, betaincinv) and signs(1 - args[2]) == POSITIVE):
            yield Fact(1 - leaf, POSITIVE)
    elif kind in (sp.Pow, sp.exp, HeldPower):
        yield from _power(leaf, S.Exp1 if kind is sp.exp else args[0], args[-1], signs)
    elif kind in (sp.sin, sp.cos):
        yield from _wave(leaf, args[0] + (sp.pi / 2 if kind is sp.cos else 0), signs)
    else:
        yield from _others(leaf, signs)


def _power(leaf: Expr, base: Expr, exponent: Expr, signs: SignsOf) -> Iterator[Fact]:
    if signs(base) == POSITIVE:
        yield Fact(leaf, POSITIVE)
        yield Fact(leaf - 1, times(signs(base - 1), signs(exponent)))
        if base is S.Exp1:
            yield Fact(leaf - 1 - exponent, times(signs(exponent), signs(exponent)) & NONNEGATIVE)
    elif signs(base) <= NONNEGATIVE:
        yield Fact(leaf, NONNEGATIVE)


def _wave(leaf: Expr, angle: Expr, signs: SignsOf) -> Iterator[Fact]:
    """The sign of sin(angle), if the angle stays within one arch."""
    for n in (0, -1, 1, 2, -2, 3):
        above, below = signs(angle - n * sp.pi), signs((n + 1) * sp.pi - angle)
        if above | below <= NONNEGATIVE:
            yield Fact(-leaf if n % 2 else leaf, above | below | POSITIVE)
            return


def _others(leaf: Expr, signs: SignsOf) -> Iterator[Fact]:
    match leaf.func, leaf.args:
        case sp.log, (x,):
            yield Fact(leaf, signs(x - 1))
            yield Fact(x - 1 - leaf, times(signs(x - 1), signs(x - 1)) & NONNEGATIVE)
        case sp.Abs, (x,):
            yield Fact(leaf, frozenset(map(abs, signs(x))))
        case sp.cosh, _:
            yield Fact(leaf - 1, NONNEGATIVE)
        case sp.floor, (x,):
            yield from (Fact(x - leaf, NONNEGATIVE), Fact(leaf + 1 - x, POSITIVE))
        case sp.ceiling, (x,):
            yield from (Fact(leaf - x, NONNEGATIVE), Fact(x + 1 - leaf, POSITIVE))
        case sp.Mod, (_, modulus) if signs(modulus) == POSITIVE:
            yield from (Fact(leaf, NONNEGATIVE), Fact(modulus - leaf, POSITIVE))
        case sp.Max | sp.Min, args:
            yield from (Fact(leaf - arg, NONNEGATIVE if leaf.func is sp.Max else NONPOSITIVE) for arg in args)
        case sp.factorial, (n,) if signs(n + 1) == POSITIVE:
            yield Fact(leaf, POSITIVE)
        case sp.binomial, (n, k) if all(signs(size + 1) == POSITIVE for size in (n, k, n - k)):
            yield Fact(leaf, POSITIVE)
        case sp.zeta, (s, *shift) if all(signs(x) == POSITIVE for x in (s - 1, *shift)):
            yield Fact(leaf if shift else leaf - 1, POSITIVE)
        case sp.harmonic, (n, *_) if signs(n) == POSITIVE:
            yield Fact(leaf, POSITIVE)
        case sp.uppergamma | sp.expint | sp.besselk, (_, x) if signs(x) == POSITIVE:
            yield Fact(leaf, POSITIVE)
            if leaf.func is sp.uppergamma and signs(leaf.args[0]) == POSITIVE:
                yield Fact(sp.gamma(leaf.args[0]) - leaf, POSITIVE)
        case sp.besseli, (order, x) if order == 0 or signs(x) | signs(order + 1) == POSITIVE:
            yield Fact(leaf, POSITIVE)
        case kind, _ if kind is Unsolved:
            yield Fact(leaf, POSITIVE)
        case kind, (x,) if kind is Phi:
            yield Fact(2 * leaf - 1, signs(x))


def numeric_signs(number: Expr) -> Signs:
    """The sign of a constant; ANY if it is too near 0 to tell, or is not real."""
    if number.has(Binder, sp.Piecewise):
        return ANY
    try:
        value = number.evalf(20, strict=True)
    except (ArithmeticError, ValueError):
        return ANY
    if not value.is_Number or value is S.NaN:
        return ANY
    return ANY if value.is_zero and number is not S.Zero else sign_of(value)


@memo
def numeric_bounds(number: Expr) -> list[Fact]:
    value = number.evalf(25)
    if not (value.is_Float and 1e-100 < abs(value) < 1e100):
        return []
    middle = sp.Rational(value)
    margin = abs(middle) / 10**18
    return [Fact(number - middle + margin, POSITIVE), Fact(middle + margin - number, POSITIVE)]


def same_sign(expr: Expr, signs: SignsOf) -> Expr | None:
    """An expression with the same sign and one layer of monotone functions fewer."""
    if expr.func in ODD_INCREASING:
        return expr.args[0]
    if isinstance(expr, sp.Abs):
        return expr.args[0] ** 2
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(expr)]
    if all(isinstance(term, sp.log) for _, term in terms):
        return sp.Mul(*(term.args[0] ** weight for weight, term in terms)) - 1
    if len(terms) != 2:
        return None
    (a, left), (b, right) = terms
    if a == -b and left.func is right.func and left.func in INCREASING:
        return a * (left.args[0] - right.args[0])
    left, right = expr.args
    if signs(left) <= NONPOSITIVE:
        left, right = right, left
    if not signs(left) | signs(-right) <= NONNEGATIVE:
        for root, other in ((left, right), (right, left)):
            if root.as_coeff_Mul()[1].as_base_exp()[1] is S.Half and signs(root**2 - other**2) == POSITIVE:
                return root
        return None
    exponents = [factor.as_base_exp()[1] for side in (left, right) for factor in sp.Mul.make_args(side)]
    if all(e.is_Rational for e in exponents) and not expr.has(sp.exp):
        degree = sp.ilcm(*(e.q for e in exponents))
        return left**degree - (-right) ** degree if degree > 1 else None
    if signs(left) | signs(-right) == POSITIVE:
        return _logarithm(left, signs) - _logarithm(-right, signs)
    return None


def _logarithm(positive: Expr, signs: SignsOf) -> Expr:
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(positive)]
    if all(signs(base) == POSITIVE for base, _ in powers):
        return sp.Add(*(exponent * sp.log(base) for base, exponent in powers))
    return sp.log(positive)
