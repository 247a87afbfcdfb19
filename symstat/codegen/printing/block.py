"""What both printers share: constants, balanced products, and names for intermediate values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

import sympy as sp
from flint import ctx
from sympy import Basic, Expr, S, oo
from sympy.core.function import AppliedUndef

from symstat.core.build import symbols_in
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Quantity, Unsolved
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import Unevaluable, ball

FORMLESS = (Binder, Quantity, Unsolved, sp.hyper)
"""No target can evaluate these."""

Ratio = tuple[Expr | None, Expr | None, Expr]
"""A numerator and a denominator, of which one may be absent, and the power of their ratio."""


class Unprintable(Declined):
    """It names the function that has no numerical form."""


def exact_value(number: Expr) -> Fraction:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    try:
        with ctx.workprec(256):
            mantissa, exponent = ball(evaluate(number, {})).mid().man_exp()
    except (Unevaluable, AttributeError):
        raise Unprintable("a constant that has no real value") from None
    return int(mantissa) * Fraction(2) ** max(min(int(exponent), 2000), -2000)


def literal(number: Expr) -> str:
    if number in (oo, -oo, S.NaN):
        return {oo: "inf", -oo: "-inf"}.get(number, "nan")
    value = exact_value(number)
    if abs(value) >= 2**1023:
        return "inf" if value > 0 else "-inf"
    return repr(float(value))


def is_constant(expr: Basic) -> bool:
    return not symbols_in(expr) and not expr.atoms(AppliedUndef)


def modulus(term: Expr) -> Expr:
    return sp.Abs(term, evaluate=False)


def balanced(product: Expr) -> tuple[Expr, list[Ratio]]:
    """The constant, and powers of ratios, so that x^2/s^2 is (x/s)^2 and overflows only if its value does."""
    constant, above, below = S.One, list[tuple[Expr, Expr]](), list[tuple[Expr, Expr]]()
    for factor in sp.Mul.make_args(product):
        base, n = (factor.base, factor.exp) if factor.is_Pow and factor.exp.is_Rational else (factor, S.One)
        if is_constant(factor):
            constant *= factor
        else:
            (below if n < 0 else above).append((base, abs(n)))
    for side in (above, below):
        side.sort(key=lambda power: (isinstance(power[0], sp.gamma), -power[1]))
    ratios: list[Ratio] = []
    while above and below:
        (a, m), (b, n) = above.pop(0), below.pop(0)
        ratios.append((a, b, min(m, n)))
        if m > n:
            above.insert(0, (a, m - n))
        elif n > m:
            below.insert(0, (b, n - m))
    return constant, [*ratios, *((a, None, m) for a, m in above), *((None, b, n) for b, n in below)]


@dataclass
class Block:
    """Statements that give a name to each intermediate value."""

    names: Mapping[Basic, str]
    facts: Facts
    prefix: str = "t"
    lines: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)

    def named(self, code: str) -> str:
        if code.isidentifier():
            return code
        if code not in self.found:
            self.found[code] = f"{self.prefix}{len(self.found) + 1}"
            self.lines.append(f"{self.found[code]} = {code}")
        return self.found[code]
