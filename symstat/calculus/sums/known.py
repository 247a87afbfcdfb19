"""The table of series whose terms are products of factorials."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.goal import Goal
from symstat.calculus.sums.elementary import converges
from symstat.calculus.sums.summand import factorial
from symstat.calculus.tidy import tidy
from symstat.core.build import apply, gamma, raised
from symstat.core.ring import expanded
from symstat.core.special import betainc, gammainc
from symstat.core.step import Message

HIGHEST_ORDER = 12


@dataclass(frozen=True)
class Shape:
    """z^j/j! times gamma functions of j + c (`above`, `below`) and of c - j (`down_...`), for j >= 0."""

    j: Expr
    z: Expr
    above: list[Expr]
    below: list[Expr]
    down_above: list[Expr]
    down_below: list[Expr]

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(map(len, (self.above, self.below, self.down_above, self.down_below)))


@dataclass(frozen=True)
class Series:
    """The shape's terms are `scale` times `term`, whose sum up to `end` is `total`."""

    message: Message
    term: Expr
    total: Expr
    scale: Expr = S.One
    end: Expr = oo
    share: Callable[[Expr], Expr] | None = None
    """The part of the total that comes from an index of at least this."""


def _choose(n: Expr, k: Expr) -> Expr:
    return sp.binomial(expanded(n), expanded(k), evaluate=False)


def _exponential(s: Shape, goal: Goal) -> Series | None:
    share = (lambda m: gammainc(m, s.z)) if goal.facts.positive(s.z) else None
    return Series(
        Message("exponential series", z=s.z), s.z**s.j / sp.factorial(s.j), sp.exp(s.z), share=share
    )


def _binomial(s: Shape, goal: Goal) -> Series | None:
    m, (a, b) = s.down_below[0] - 1, sp.fraction(s.z)
    if not goal.facts.integer(m):
        return None
    if (odds := s.z.as_coeff_Mul()[0]) > 0 and odds != 1 and b.is_Number:
        a, b = s.z / (1 + odds), 1 / (1 + odds)
    total = tidy(a + b, goal.facts)
    share = (
        (lambda low: betainc(low, m - low + 1, tidy(a / total, goal.facts)))
        if goal.facts.positive(s.z)
        else None
    )
    term = _choose(m, s.j) * a**s.j * b ** (m - s.j)
    return Series(
        Message("binomial theorem", m=m, a=a, b=b),
        term,
        raised(total, m),
        raised(b, -m) / factorial(m),
        m,
        share,
    )


def _negative_binomial(s: Shape, goal: Goal) -> Series | None:
    (r,), z = s.above, s.z
    if not (goal.facts.positive(r) and converges(z, goal)):
        return None
    share = (lambda low: betainc(low, r, z)) if goal.facts.positive(z) else None
    weight = sp.rf(s.j + 1, r - 1) / factorial(r - 1) if r.is_Integer and r < 5 else _choose(s.j + r - 1, s.j)
    return Series(
        Message("negative binomial series", exponent=-r, z=z),
        weight * z**s.j,
        raised(1 - z, -r),
        gamma(r),
        oo,
        share,
    )


def _vandermonde(s: Shape, goal: Goal) -> Series | None:
    (c,), (g, n) = s.below, sorted((size - 1 for size in s.down_below), key=goal.facts.integer)
    h = expanded(n + c - 1)
    if s.z != 1 or not goal.facts.integer(n) or not goal.facts.positive(h + 1):
        return None
    whole = partial(apply, sp.factorial) if goal.facts.integer(g + h) else factorial
    total = whole(g + h) / whole(n) / whole(g + h - n)
    term, scale = _choose(g, s.j) * _choose(h, n - s.j), 1 / (factorial(g) * factorial(h))
    return Series(Message("Vandermonde", g=g, h=h, n=n), term, total, scale, n)


def _rising_vandermonde(s: Shape, goal: Goal) -> Series | None:
    (a,), n = s.above, s.down_below[0] - 1
    b = expanded(s.down_above[0] - n)
    if s.z != 1 or not goal.facts.integer(n) or not goal.facts.positive(a, b):
        return None
    term = _choose(n, s.j) * sp.beta(s.j + a, n - s.j + b, evaluate=False)
    total, scale = gamma(a) * gamma(b) / gamma(a + b), gamma(expanded(n + a + b)) / factorial(n)
    return Series(Message("beta binomial sum", a=a, b=b), term, total, scale, n)


def _alternating(s: Shape, goal: Goal) -> Series | None:
    (a,), (c,), n = s.above, s.below, s.down_below[0] - 1
    b = expanded(c - a)
    if s.z != -1 or not goal.facts.integer(n) or not goal.facts.positive(a, b):
        return None
    term = (-1) ** s.j * _choose(n, s.j) * gamma(s.j + a) / gamma(s.j + c)
    total = gamma(a) * gamma(n + b) / gamma(b) / gamma(n + c)
    return Series(Message("alternating binomial sum"), term, total, 1 / factorial(n), n)


def _gauss(s: Shape, goal: Goal) -> Series | None:
    (a, b), (c,) = s.above, s.below
    if s.z != 1 or not goal.facts.positive(a, b, c - a - b):
        return None
    term = gamma(s.j + a) * gamma(s.j + b) / gamma(s.j + c) / factorial(s.j)
    total = gamma(a) * gamma(b) * gamma(expanded(c - a - b)) / gamma(expanded(c - a)) / gamma(expanded(c - b))
    return Series(Message("Gauss sum", a=a, b=b, c=c), term, total)


def _bessel(s: Shape, goal: Goal) -> Series | None:
    order, root = s.below[0] - 1, tidy(2 * sp.sqrt(s.z), goal.facts)
    # At a negative whole order the first terms vanish, and the series is still that of the function.
    if not goal.facts.positive(s.z) or not (goal.facts.integer(order) or goal.facts.positive(order + 1)):
        return None
    term = s.z**s.j / (sp.factorial(s.j) * factorial(s.j + order))
    scale = s.z ** (-order / 2)
    if not ((order - S.Half).is_Integer and order < HIGHEST_ORDER):
        return Series(Message("Bessel series", n=order), term, scale * sp.besseli(order, root))
    lower, upper = sp.cosh(root), sp.sinh(root)  # the orders -1/2 and 1/2, and on by DLMF 10.29.1
    for n in range(order + S.Half):
        lower, upper = upper, lower - (2 * n + 1) * upper / root
    return Series(Message("hyperbolic series", z=root), term, scale * sp.sqrt(2 / (sp.pi * root)) * lower)


def general(s: Shape, goal: Goal) -> Series | None:
    on_the_rim = goal.facts.positive(sum(s.below) - sum(s.above)) and goal.facts.nonnegative(1 - s.z, 1 + s.z)
    inside = len(s.above) <= len(s.below) or (
        len(s.above) == len(s.below) + 1 and (on_the_rim or converges(s.z, goal))
    )
    if s.down_above or s.down_below or not inside or not goal.facts.positive(*s.above, *s.below):
        return None
    term, first = (
        sp.Mul(*(gamma(j + a) for a in s.above)) / sp.Mul(*(gamma(j + b) for b in s.below)) for j in (s.j, 0)
    )
    return Series(
        Message("hypergeometric series"),
        term * s.z**s.j / factorial(s.j),
        first * sp.hyper(s.above, s.below, s.z),
    )


KNOWN = {
    (0, 0, 0, 0): _exponential,
    (0, 0, 0, 1): _binomial,
    (1, 0, 0, 0): _negative_binomial,
    (0, 1, 0, 2): _vandermonde,
    (1, 0, 1, 1): _rising_vandermonde,
    (1, 1, 0, 1): _alternating,
    (2, 1, 0, 0): _gauss,
    (0, 1, 0, 0): _bessel,
}
