"""Integrals of powers of x and 1 - x on (0, 1), and of x and 1 + x on (0, oo)."""

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.integrals.kernel import recognised, with_logarithms
from symstat.calculus.tidy import tidy
from symstat.core.build import gamma
from symstat.core.ring import expanded, linear_in
from symstat.core.special import betainc


def _beta(a: Expr, b: Expr) -> Expr:
    return sp.beta(a, b, evaluate=False)


def _in_gammas(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(expanded(a + b))


def beta_integral(goal: Goal) -> Rewrite | None:
    """x^(a - 1)*(1 - x)^(b - 1) over (0, 1) is B(a, b). DLMF 5.12.1."""
    x, term = goal.x, goal.term
    if not (goal.spans(0, 1) and term.made_of(x, 1 - x, sp.log(x), sp.log(1 - x))):
        return None
    a, b = term.power(x) + 1, term.power(1 - x) + 1
    if not goal.facts.positive(a, b) or term.made_of(x, sp.log(x)):
        return None
    return with_logarithms(goal, [x, 1 - x], _in_gammas, "beta integral", a=a, b=b)


def beta_prime_integral(goal: Goal) -> Rewrite | None:
    """x^(a - 1)/(1 + x)^c over (0, oo) is B(a, c - a). DLMF 5.12.3."""
    x, term = goal.x, goal.term
    if not (goal.spans(0, oo) and term.made_of(x, 1 + x, sp.log(x), sp.log(1 + x))):
        return None
    a, power = term.power(x) + 1, term.power(1 + x)
    if not goal.facts.positive(a, -power - a) or term.made_of(1 + x):
        return None
    key = "beta prime integral"
    if term.made_of(x, 1 + x):
        return recognised(goal, _in_gammas(a, expanded(-power - a)), key, a=a, b=-power - a)
    return with_logarithms(goal, [x, 1 + x], lambda a, p: _in_gammas(a, expanded(-p - a)), key, a=a, p=power)


def incomplete_beta(goal: Goal) -> Rewrite | None:
    """Either of those over part of its range. DLMF 8.17.1."""
    x, term, facts = goal.x, goal.term, goal.facts
    a = tidy(term.power(x) + 1, facts)
    if term.made_of(x, 1 - x) and facts.at_most(goal.hi, S.One):
        b, ends, key = term.power(1 - x) + 1, [goal.lo, goal.hi], "incomplete beta"
    elif term.made_of(x, 1 + x):
        b, key = -term.power(1 + x) - a, "incomplete beta prime"
        ends = [S.One if end is oo else end / (1 + end) for end in (goal.lo, goal.hi)]
    else:
        return None
    b = tidy(b, facts)
    small = [shape for shape in (a, b) if shape.is_Rational and shape.q <= 2 and shape < 12]
    elementary = len(small) == 2 or any(shape.is_Integer for shape in small)
    if not (facts.nonnegative(goal.lo) and facts.positive(a)) or (elementary and not goal.special):
        return None
    low, high = (tidy(end, facts) for end in ends)
    if facts.positive(b):
        return recognised(goal, _beta(a, b) * (betainc(a, b, high) - betainc(a, b, low)), key, a=a, b=b)
    if goal.special and facts.positive(1 - high):  # DLMF 8.17.7
        low, high = (end**a / a * sp.hyper([a, 1 - b], [a + 1], end) for end in (low, high))
        return recognised(goal, high - low, "Gauss integral", a=a, b=S.One)
    return None


def kummer_integral(goal: Goal) -> Rewrite | None:
    """With a factor exp(t*x) the beta integral is B(a, b)*1F1(a; a + b; t). DLMF 13.4.1."""
    x, term, facts = goal.x, goal.term, goal.facts
    if not (goal.spans(0, 1) and term.made_of(x, 1 - x, phases=[x])):
        return None
    a, b, t = tidy(term.power(x) + 1, facts), tidy(term.power(1 - x) + 1, facts), term.phases[x]
    if not facts.positive(a, b):
        return None
    if a == b and (order := a - S.Half).is_Integer:  # DLMF 13.6.9
        series = gamma(order + 1) * sp.exp(t / 2) * (t / 4) ** -order * sp.besseli(order, t / 2)
        return recognised(goal, _beta(a, b) * series, "symmetric Kummer integral", a=a, t=t)
    return recognised(goal, _beta(a, b) * sp.hyper([a], [a + b], t), "Kummer integral", a=a, b=b, t=t)


def gauss_integral(goal: Goal) -> Rewrite | None:
    """With a factor (1 - z*x)^(-c) the beta integral is B(a, b)*2F1(c, a; a + b; z). DLMF 15.6.1."""
    x, term, facts = goal.x, goal.term, goal.facts
    others = [base for base in term.powers if base not in (x, 1 - x)]
    if not (goal.special and goal.spans(0, 1) and len(others) == 1 and not term.phases):
        return None
    line, c = linear_in(others[0], x), -term.powers[others[0]]
    a, b = tidy(term.power(x) + 1, facts), tidy(term.power(1 - x) + 1, facts)
    if not line or not facts.positive(a, b, line[0], line[0] + line[1]):
        return None
    series = sp.hyper([c, a], [a + b], tidy(-line[1] / line[0], facts))
    return recognised(goal, _beta(a, b) * series / line[0] ** c, "Gauss integral", a=a, b=b)


def digamma_integral(goal: Goal) -> Rewrite | None:
    """x^(s - 1)/(1 + x) over (0, 1) is (psi((s + 1)/2) - psi(s/2))/2. DLMF 5.7.7."""
    x, term = goal.x, goal.term
    s = term.power(x) + 1
    if not (goal.spans(0, 1) and term.made_of(x, 1 + x) and term.power(1 + x) == -1) or s.is_Integer:
        return None
    if not goal.facts.positive(s):
        return None
    return recognised(
        goal, (sp.polygamma(0, (s + 1) / 2) - sp.polygamma(0, s / 2)) / 2, "digamma integral", s=s
    )


def harmonic_integral(goal: Goal) -> Rewrite | None:
    """(x^(a - 1) - x^(b - 1))/(1 - x) over (0, 1) is psi(b) - psi(a). DLMF 5.9.16."""
    x, term, facts = goal.x, goal.term, goal.facts
    if not goal.spans(0, 1) or term.phases or term.power(1 - x) != -1 or goal.special:
        return None
    parts = [goal.with_body(part * (1 - x)).term for part in goal.multiplied_out()]
    shapes = [tidy(part.power(x) + 1, facts) for part in parts]
    if (
        not all(part.made_of(x) for part in parts)
        or any(s.has(x) for s in shapes)
        or not facts.positive(*shapes)
    ):
        return None
    if tidy(sp.Add(*(part.constant for part in parts)), facts) != 0:
        return None
    value = sp.Add(*(-part.constant * sp.polygamma(0, s) for part, s in zip(parts, shapes, strict=True)))
    return recognised(goal, value, "harmonic integral")
