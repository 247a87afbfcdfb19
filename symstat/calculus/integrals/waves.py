"""Integrals with sines and cosines."""

import sympy as sp
from sympy import Expr, S, oo
from sympy.simplify.fu import TR8

from symstat.calculus.factors import product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.integrals.gamma import bessel_k
from symstat.calculus.integrals.kernel import recognised
from symstat.calculus.tidy import tidy
from symstat.core.build import gamma
from symstat.core.ring import expanded, linear_in, polynomial_in
from symstat.core.signs import ZERO
from symstat.core.step import Message

HIGHEST_DEGREE = 12


def _waves(goal: Goal) -> dict[Expr, Expr]:
    """The factors that are whole powers of polynomials in sines and cosines."""

    def is_wave(base: Expr) -> bool:
        found = [f for f in base.atoms(sp.sin, sp.cos) if linear_in(f.args[0], goal.x)]
        return (
            bool(found)
            and base.is_polynomial(*found) is True
            and not base.xreplace(dict.fromkeys(found, S.Half)).has(goal.x)
        )

    return {
        b: n for b, n in goal.term.powers.items() if n.is_Integer and 0 < n <= HIGHEST_DEGREE and is_wave(b)
    }


def _one_wave(goal: Goal) -> tuple[Expr, Expr, Expr] | None:
    """The one factor cos(shift + frequency*x), or sine, with its shift and frequency."""
    waves = _waves(goal)
    wave = product(waves)
    if not isinstance(wave, sp.sin | sp.cos) or not (line := linear_in(wave.args[0], goal.x)):
        return None
    return wave, line[0] - (sp.pi / 2 if isinstance(wave, sp.sin) else 0), line[1]


def product_to_sum(goal: Goal) -> Rewrite | None:
    waves, term = _waves(goal), goal.term
    flat = before = sp.expand_mul(sp.expand_multinomial(product(waves)))
    for _ in range(HIGHEST_DEGREE):
        flat, previous = sp.expand_mul(TR8(flat)), flat
        if flat == previous:
            break
    if flat == before:
        return None
    rest = product({b: n for b, n in term.powers.items() if b not in waves}) * sp.exp(term.exponent)
    return Rewrite(term.constant * goal.node.over(flat * rest, *goal.node.span), Message("product to sum"))


def damped_wave(goal: Goal) -> Rewrite | None:
    """The real part of the gamma or the Gaussian integral with a complex rate."""
    x, term, facts = goal.x, goal.term, goal.facts
    if not (found := _one_wave(goal)):
        return None
    wave, shift, frequency = found
    if goal.spans(-oo, oo) and term.made_of(wave, phases=[x**2]) and term.phases[x**2] == -S.Half:
        value = sp.sqrt(2 * sp.pi) * sp.exp(-(frequency**2) / 2) * sp.cos(shift)
        return recognised(goal, value, "Gaussian wave", b=frequency)
    s, r = term.power(x) + 1, -term.phases.get(x, S.Zero)
    if goal.spans(0, oo) and term.made_of(x, wave, phases=[x]) and facts.positive(s, r):
        value = gamma(s) * sp.cos(shift + s * sp.atan(frequency / r)) / (r**2 + frequency**2) ** (s / 2)
        return recognised(goal, value, "gamma wave", s=s, r=r, b=frequency)
    return None


def bessel_i_integral(goal: Goal) -> Rewrite | None:
    """exp(k*cos(x))*cos(n*x) over a whole turn is 2*pi*I_n(k). DLMF 10.32.3."""
    x, term = goal.x, goal.term
    turn = goal.lo is not -oo and goal.hi is not oo and expanded(goal.hi - goal.lo) == 2 * sp.pi
    if len(term.phases) != 1 or not (turn or goal.spans(0, sp.pi)):
        return None
    ((phase, k),) = term.phases.items()
    line = linear_in(phase.args[0], x) if isinstance(phase, sp.sin | sp.cos) else None
    wave, shift, n = _one_wave(goal) or (S.One, S.Zero, S.Zero)
    if not line or line[1] not in (1, -1) or not term.made_of(wave, phases=[phase]) or not n.is_Integer:
        return None
    centre = ((sp.pi / 2 if isinstance(phase, sp.sin) else 0) - line[0]) / line[1]
    if not turn and (centre != 0 or shift != 0):
        return None
    value = (goal.hi - goal.lo) * sp.besseli(abs(n), k) * sp.cos(shift + n * centre)
    return recognised(goal, value, "Bessel I integral", n=abs(n), k=k)


def basset_integral(goal: Goal) -> Rewrite | None:
    """cos(t*x)/(x^2 + a^2)^(n + 1/2) over (0, oo) is a Bessel K function. DLMF 10.32.11."""
    x, term, facts = goal.x, goal.term, goal.facts
    found = _one_wave(goal)
    if not found or not goal.spans(0, oo) or found[1] != 0 or term.phases or len(term.powers) != 2:
        return None
    (base,) = (base for base in term.powers if base != found[0])
    terms, n = polynomial_in(base, x) or (), tidy(-term.powers[base] - S.Half, facts)
    if len(terms) != 3 or terms[1] != 0 or not facts.positive(terms[0], terms[2], n):
        return None
    a, t = tidy(sp.sqrt(terms[0] / terms[2]), facts), sp.Abs(found[2])
    if facts.decide(found[2], ZERO):
        return None
    value = (
        sp.sqrt(sp.pi)
        * (t / (2 * a)) ** n
        * bessel_k(n, a * t)
        / gamma(n + S.Half)
        * terms[2] ** term.powers[base]
    )
    return recognised(goal, value, "Basset integral", n=n)


def addition_formula(goal: Goal) -> Rewrite | None:
    """cos(a + b*x) by the addition formula, so that symmetry can remove one part."""
    found = _one_wave(goal)
    if not found or found[0].args[0] == found[2] * goal.x:
        return None
    wave, shift, frequency = found
    rest = goal.node.body / wave
    even, odd = (goal.like(rest * f(frequency * goal.x)) for f in (sp.cos, sp.sin))
    return Rewrite(sp.cos(shift) * even - sp.sin(shift) * odd, Message("addition formula"))
