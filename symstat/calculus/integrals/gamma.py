"""Integrals of a power times an exponential on the positive half line."""

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.existence import divergence
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import end_limits
from symstat.calculus.integrals.kernel import recognised, with_logarithms
from symstat.calculus.tidy import tidy
from symstat.core.build import apply, gamma
from symstat.core.ring import expanded, linear_in, polynomial_in
from symstat.core.special import Phi, betainc, gammainc


def gamma_integral(goal: Goal) -> Rewrite | None:
    """x^(s - 1)*exp(-r*x) over (0, oo) is gamma(s)/r^s. DLMF 5.9.1."""
    x, term = goal.x, goal.term
    if not (goal.spans(0, oo) and term.made_of(x, sp.log(x), phases=[x])):
        return None
    s, r = term.power(x) + 1, -term.phases[x]
    if not goal.positive(s, r):
        return None
    if s == 1 and term.made_of(phases=[x]):
        return recognised(goal, 1 / r, "decaying exponential", r=r)
    return with_logarithms(goal, [x], _gamma_over_a_power, "gamma integral", s=s, r=r)


def _gamma_over_a_power(s: Expr, r: Expr) -> Expr:
    return gamma(s) * (sp.denom(r) ** s if sp.numer(r) == 1 else r**-s)


def incomplete_gamma(goal: Goal) -> Rewrite | None:
    """The same over part of (0, oo). DLMF 8.2.1, 8.2.2."""
    x, term, facts = goal.x, goal.term, goal.facts
    if not (term.made_of(x, phases=[x]) and facts.nonnegative(goal.lo)):
        return None
    s, r = tidy(term.power(x) + 1, facts), -term.phases[x]
    if not goal.positive(r):
        return None
    ends = [tidy(r * end, facts) if end is not oo else oo for end in (goal.lo, goal.hi)]
    if facts.positive(s) and (goal.hi is not oo or (goal.special and s.is_Number)):
        value = gamma(s) * (gammainc(s, ends[1]) - gammainc(s, ends[0]))
        return recognised(goal, value / r**s, "lower incomplete gamma", s=s, r=r)
    if facts.positive(s) or facts.positive(goal.lo):
        low, high = (S.Zero if end is oo else apply(sp.uppergamma, s, end) for end in ends)
        return recognised(goal, (low - high) / r**s, "upper incomplete gamma", s=s, r=r)
    return None


def gamma_times_its_cdf(goal: Goal) -> Rewrite | None:
    """x^(a - 1)*exp(-r*x)*P(b, c*x) over (0, oo) is gamma(a)/r^a times I(b, a) at c/(c + r)."""
    x, term, facts = goal.x, goal.term, goal.facts
    cdf = next(
        (f for f in term.powers if isinstance(f, gammainc | sp.uppergamma | sp.lowergamma | Phi)), None
    )
    if cdf is None or not (goal.spans(0, oo) and term.made_of(x, cdf, phases=[x]) and term.power(cdf) == 1):
        return None
    a, r = tidy(term.power(x) + 1, facts), -term.phases[x]
    if isinstance(cdf, Phi):  # Phi(t*sqrt(x)) = 1/2 + sign(t)*P(1/2, t^2*x/2)/2
        t = tidy(cdf.args[0] / sp.sqrt(x), goal.inside)
        b, c = S.Half, t**2 / 2
    else:
        b, c = cdf.args[0], tidy(cdf.args[1] / x, goal.inside)
    if b.has(x) or c.has(x) or not goal.positive(a, r, b, c) or (a.is_Integer and isinstance(cdf, Phi)):
        return None
    below, above = betainc(b, a, tidy(c / (c + r), facts)), betainc(a, b, tidy(r / (c + r), facts))
    if isinstance(cdf, Phi):
        share = 1 - above / 2 if facts.sign(t) > 0 else above / 2
    else:
        share = {gammainc: below, sp.lowergamma: gamma(b) * below, sp.uppergamma: gamma(b) * above}[cdf.func]
    return recognised(goal, gamma(a) / r**a * share, "two gamma variables", a=a, b=b)


def frullani(goal: Goal) -> Rewrite | None:
    """A sum of powers times exponentials over (0, oo), whose terms converge at 0 only together."""
    x, term, facts = goal.x, goal.term, goal.facts
    lowest = term.power(x)
    if goal.special or not (goal.spans(0, oo) and lowest.is_Rational and lowest <= -1):
        return None
    value = S.Zero
    for part in (goal.with_body(part).term for part in goal.multiplied_out()):
        s, r = part.power(x) + 1, -part.phases.get(x, S.Zero)
        if not s.is_Rational or not (part.made_of(x) if r == 0 else part.made_of(x, phases=[x])):
            return None
        if not (s < 0 if r == 0 else goal.positive(r)):
            return None
        if r != 0 and s.is_Integer and s <= 0:  # the constant term at the pole
            value += part.constant * (-r) ** -s / sp.factorial(-s) * (sp.polygamma(0, 1 - s) - sp.log(r))
        elif r != 0:
            value += part.constant * gamma(s) / r**s
    return recognised(goal, value, "Frullani") if divergence(goal.node, facts) == 0 else None


def _two_sided(goal: Goal) -> tuple[Expr, Expr, Expr] | None:
    """The p, a and b of x^(p - 1)*exp(-a*x - b/x), with a and b positive."""
    x, term = goal.x, goal.term
    if term.made_of(x, phases=[x, 1 / x]) and goal.positive(-term.phases[x], -term.phases[1 / x]):
        return term.power(x) + 1, -term.phases[x], -term.phases[1 / x]
    return None


def bessel_k_integral(goal: Goal) -> Rewrite | None:
    """x^(p - 1)*exp(-a*x - b/x) over (0, oo) is 2*(b/a)^(p/2)*K_p(2*sqrt(a*b)). DLMF 10.32.10."""
    if not goal.spans(0, oo) or not (found := _two_sided(goal)):
        return None
    p, a, b = found
    bessel = bessel_k(p, tidy(2 * sp.sqrt(a * b), goal.facts))
    key = "Bessel K integral" if bessel.has(sp.besselk) else "elementary Bessel integral"
    return recognised(goal, 2 * tidy(sp.sqrt(b / a), goal.facts) ** p * bessel, key, p=p, a=a, b=b)


def bessel_k(order: Expr, z: Expr) -> Expr:
    """At half-integer orders K is elementary. DLMF 10.49.12."""
    n = abs(order) - S.Half
    if not (n.is_Integer and n < 12):
        return sp.besselk(order, z)
    series = sum(sp.binomial(n + j, j) * sp.ff(n, j) / (2 * z) ** j for j in range(n + 1))
    return sp.sqrt(sp.pi / (2 * z)) * sp.exp(-z) * series


def schlomilch(goal: Goal) -> Rewrite | None:
    """For p = 1/2 or -1/2 the same integrand has an antiderivative in two normal distribution functions."""
    if (
        not (found := _two_sided(goal))
        or found[0] not in (S.Half, -S.Half)
        or not goal.facts.nonnegative(goal.lo)
    ):
        return None
    (p, a, b), x = found, goal.x
    rising, falling, cross = sp.sqrt(2 * a * x), sp.sqrt(2 * b / x), tidy(2 * sp.sqrt(a * b), goal.facts)
    first, second = (Phi(tidy(z, goal.inside)) for z in (rising - falling, -rising - falling))
    primitive = sp.sqrt(sp.pi / (a if p > 0 else b)) * (
        sp.exp(-cross) * first - 2 * p * sp.exp(cross) * second
    )
    low, high = end_limits(primitive, x, goal.lo, goal.hi, goal.facts)
    return recognised(goal, high - low, "Schlomilch", a=a, b=b)


def zeta_integral(goal: Goal) -> Rewrite | None:
    """x^(s - 1)*exp(-r*x)/(1 -+ exp(-c*x))^m over (0, oo), by expanding the denominator. DLMF 25.11.25."""
    x, term, facts = goal.x, goal.term, goal.facts
    others = [base for base in term.powers if base != x]
    if not goal.spans(0, oo) or len(others) != 1 or not set(term.phases) <= {x}:
        return None
    base, m = others[0], -term.powers[others[0]]
    wave = next(iter(base.atoms(sp.exp)), None)
    if not (m.is_Integer and 0 < m < 12 and wave and (line := linear_in(wave.args[0], x)) and line[0] == 0):
        return None
    sides = polynomial_in(base, wave)
    if not sides or len(sides) != 2 or sides[0] / sides[1] not in (1, -1) or not sides[0].is_Number:
        return None
    rising = facts.positive(line[1])
    c, s = line[1] * (1 if rising else -1), term.power(x) + 1
    shift = tidy(-term.phases.get(x, S.Zero) / c + (m if rising else 0), facts)
    sign = -sides[0] / sides[1]
    if not facts.positive(c, shift, s if sign < 0 else s - m):
        return None
    k = sp.Dummy("k")
    weights = polynomial_in(sp.Mul(*((k - shift + i) / i for i in range(1, m))), k) or ()
    series = sp.Add(
        *(weight * _hurwitz(s - i, shift, sign) for i, weight in enumerate(weights) if weight != 0)
    )
    if series.has(S.ComplexInfinity, S.NaN):
        return None
    dominant = sides[1] if rising else sides[0]
    return recognised(goal, gamma(s) * series / c**s / dominant**m, "zeta integral", s=s)


def _hurwitz(s: Expr, shift: Expr, sign: Expr) -> Expr:
    """The sum of sign^k/(k + shift)^s over k >= 0, continued analytically in s."""
    if shift.is_Integer and 1 < shift < 12:
        return sign * (_hurwitz(s, shift - 1, sign) - (shift - 1) ** -s)
    if sign > 0:
        if shift is S.Half:
            return (2**s - 1) * sp.zeta(s)
        return sp.zeta(s) if shift == 1 else sp.zeta(s, shift)
    if s == 1:
        return (sp.polygamma(0, expanded((shift + 1) / 2)) - sp.polygamma(0, shift / 2)) / 2
    if shift == 1:
        return (1 - 2 ** (1 - s)) * sp.zeta(s)
    if shift is S.Half and s.is_odd and s > 0:  # Dirichlet's beta function
        return abs(sp.euler(s - 1)) * sp.pi**s / (2 * sp.factorial(s - 1))
    return (sp.zeta(s, shift / 2) - sp.zeta(s, (shift + 1) / 2)) / 2**s


def bessel_moment(goal: Goal) -> Rewrite | None:
    """x^(s - 1) times K_n(c*x), or times exp(-r*x)*I_n(c*sqrt(x)), over (0, oo). DLMF 10.43.19, 10.43.23."""
    x, term, facts = goal.x, goal.term, goal.facts
    bessel = next((base for base in term.powers if isinstance(base, sp.besseli | sp.besselk)), None)
    if bessel is None or not goal.spans(0, oo) or term.power(bessel) != 1 or bessel.args[0].has(x):
        return None
    n, s = bessel.args[0], term.power(x) + 1
    c = tidy(bessel.args[1] / (x if isinstance(bessel, sp.besselk) else sp.sqrt(x)), goal.inside)
    if c.has(x) or not facts.nonnegative(c):
        return None
    if isinstance(bessel, sp.besselk):
        if not (term.made_of(x, bessel) and facts.positive(c, s - n, s + n)):
            return None
        return recognised(
            goal, 2 ** (s - 2) * gamma((s - n) / 2) * gamma((s + n) / 2) / c**s, "Bessel moment", s=s
        )
    r, a = -term.phases.get(x, S.Zero), s + n / 2
    if not (term.made_of(x, bessel, phases=[x]) and facts.positive(r, a, n + 1)):
        return None
    a, z = tidy(a, facts), tidy(c**2 / (4 * r), facts)
    excess = expanded(a - n - 1)
    series = sp.hyper([a], [n + 1], z)
    if excess.is_Integer and 0 <= excess < 12:  # Kummer's transformation ends the series
        series = sp.exp(z) * sum(sp.binomial(excess, j) * z**j / sp.rf(n + 1, j) for j in range(excess + 1))
    return recognised(goal, (c / 2) ** n * gamma(a) / gamma(n + 1) / r**a * series, "Bessel moment", s=s)
