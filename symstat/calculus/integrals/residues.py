"""Integrals over the whole line that come from the residues at poles above it."""

from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, oo

from symstat.calculus.factors import product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.integrals.kernel import recognised
from symstat.calculus.tidy import tidy
from symstat.core.build import bound, substitute
from symstat.core.ring import Polynomial, Ring, expanded, factor_fraction, leaves, linear_in, polynomial_in

MOST_POLES = 6
UNIT = bound("_i")
"""The imaginary unit. As a free variable it lets FLINT cancel the gaps between poles, which may be 0."""


class Pole(NamedTuple):
    """The zero above the line of ((x - centre)^2 + width^2)^order."""

    centre: Expr
    width: Expr
    order: int


def by_residues(goal: Goal) -> Rewrite | None:
    """For a polynomial over two or more quadratics that have no real zero."""
    x, term, facts = goal.x, goal.term, goal.facts
    if term.phases or not goal.spans(-oo, oo) or not all(n.is_Integer for n in term.powers.values()):
        return None
    parts = {base: polynomial_in(base, x) or () for base in term.powers}
    below = {base: -int(n) for base, n in term.powers.items() if n < 0}
    if not all(parts.values()) or len(below) < 2 or any(len(parts[base]) != 3 for base in below):
        return None
    if sum(below.values()) > MOST_POLES or sum(n * (len(parts[b]) - 1) for b, n in term.powers.items()) > -2:
        return None
    top, poles = product({base: n for base, n in term.powers.items() if base not in below}), []
    for base, n in below.items():
        c, b, a = parts[base]
        if not goal.positive(a, gap := tidy(4 * a * c - b**2, facts)):
            return None
        top /= a**n
        poles.append(Pole(tidy(-b / (2 * a), facts), tidy(sp.sqrt(gap) / (2 * a), facts), n))
    if any(p[:2] == q[:2] for p, q in combinations(poles, 2)):
        return None
    # SymPy would square out a root, after which the gaps no longer cancel.
    roots = {bound(f"_w{i}"): p.width for i, p in enumerate(poles) if any(f.args for f in leaves(p.width))}
    poles = [p._replace(width=substitute(p.width, {root: w for w, root in roots.items()})) for p in poles]
    total = sp.Add(*(_residue(top, x, pole, poles) for pole in poles))
    squares = [(p.centre - q.centre) ** 2 + (p.width + q.width) ** 2 for p, q in combinations(poles, 2)]
    value = sp.Mul(*(_as_one_of(squares, factor) ** n for factor, n in _real_factors(UNIT * total)))
    return recognised(goal, 2 * sp.pi * substitute(value, roots), "residues at poles")


def mean_of_arctangent(goal: Goal) -> Rewrite | None:
    """atan(a + b*x)/(1 + x^2) has the integral pi*atan(a/(1 + |b|))."""
    x, term = goal.x, goal.term
    angle = next((base for base in term.powers if isinstance(base, sp.atan)), None)
    if angle is None or term.phases or not goal.spans(-oo, oo) or term.powers != {angle: 1, 1 + x**2: -1}:
        return None
    if not (line := linear_in(angle.args[0], x)):
        return None
    return recognised(goal, sp.pi * sp.atan(line[0] / (1 + abs(line[1]))), "mean of an arctangent", a=line[0])


def _residue(top: Expr, x: Expr, pole: Pole, poles: list[Pole]) -> Expr:
    above = sp.Mul(*((x - p.centre - UNIT * p.width) ** p.order for p in poles if p != pole))
    below = sp.Mul(*((x - p.centre + UNIT * p.width) ** p.order for p in poles))
    derivative = (top / above / below).diff(x, pole.order - 1)
    return substitute(derivative, {x: pole.centre + UNIT * pole.width}) / sp.factorial(pole.order - 1)


def _real_factors(expr: Expr) -> list[tuple[Expr, int]]:
    """The factors of the real part."""
    ring = Ring([UNIT, expr])

    def parts(polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
        signed = [c * (-1) ** (k // 2) for k, c in enumerate(ring.coefficients(polynomial, 0))]
        return sum(signed[::2], ring.one - 1), sum(signed[1::2], ring.one - 1)

    (a, b), (c, d) = map(parts, ring.fraction(expr))
    top, bottom = a * c + b * d, c**2 + d**2
    common = top.gcd(bottom)
    constant, factors = factor_fraction(top / common, bottom / common)
    return [(constant, 1), *((ring.expression(factor), n) for factor, n in factors)]


def _as_one_of(forms: list[Expr], factor: Expr) -> Expr:
    return next((ratio * form for form in forms if (ratio := expanded(factor / form)).is_Rational), factor)
