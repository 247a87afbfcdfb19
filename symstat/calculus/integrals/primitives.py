"""The table of antiderivatives."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import monomials, product
from symstat.calculus.goal import Goal, Rewrite, Term, term_of
from symstat.calculus.tidy import tidy
from symstat.core.build import split_product
from symstat.core.nodes import Bracket
from symstat.core.ring import expanded, linear_in, polynomial_in
from symstat.core.signs import ZERO
from symstat.core.step import Message

SHORT_DEGREE = 8
HIGHEST_DEGREE = 12


def short_polynomial(goal: Goal) -> Rewrite | None:
    coefficients = polynomial_in(goal.node.body, goal.x)
    if not coefficients or len(coefficients) > SHORT_DEGREE + 1:
        return None
    if len(coefficients) == 1 and goal.bounded:
        return Rewrite(coefficients[0] * (goal.hi - goal.lo), Message("constant integrand"))
    return antiderivative(goal)


def antiderivative(goal: Goal) -> Rewrite | None:
    constant, varying = split_product(goal.node.body, goal.x)
    factors = (*goal.term.powers, *goal.term.phases)
    if goal.special and (len(factors) > 1 or not all(linear_in(factor, goal.x) for factor in factors)):
        return None
    damped = goal.spans(0, S.Infinity) and set(goal.term.phases) == {goal.x}
    if damped and polynomial_in(product(goal.term.powers), goal.x):
        return None  # gamma integrals, term by term, are shorter
    if (found := primitive(varying, goal)) is None:
        return None
    by_parts = len(factors) > 1 and varying.has(sp.exp, sp.log, sp.sin, sp.cos)
    key = "antiderivative by parts" if by_parts else "antiderivative"
    message = Message("power rule" if polynomial_in(varying, goal.x) else key)
    return Rewrite(constant * Bracket.over(found, *goal.node.span), message)


def primitive(body: Expr, goal: Goal) -> Expr | None:
    """An antiderivative on the goal's interval: of the body whole, or else term by term."""
    whole = goal.with_body(body)
    first = sp.Add.make_args(body) if polynomial_in(body, goal.x) else (body,)
    for terms in (first, sp.Add.make_args(body), None):
        found = []
        for term in terms or (whole.term.constant * part for part in whole.multiplied_out()):
            parts = term_of(term, goal.x, goal.inside)
            entry = next((result for rule in TABLE if (result := rule(parts, goal)) is not None), None)
            if entry is None:
                break
            found.append(parts.constant * entry)
        else:
            return sp.Add(*(tidy(term, goal.inside) for term in found))
    return None


def _power(term: Term, goal: Goal) -> Expr | None:
    """A power of a linear function, times a power of its logarithm."""
    base, *others = {b.args[0] if isinstance(b, sp.log) else b for b in term.powers} or {goal.x}
    line, log = linear_in(base, goal.x), sp.log(base)
    s, j = tidy(term.power(base) + 1, goal.facts), term.power(log)
    if term.phases or others or not line or s.has(goal.x) or not _is_degree(j):
        return None
    if goal.facts.decide(s, ZERO):
        return sp.log(goal.where.sign(base) * base) ** (j + 1) / (j + 1) / line[1]
    series = sum((-1) ** i * sp.ff(j, i) * log ** (j - i) / s ** (i + 1) for i in range(j + 1))
    return base**s * series / line[1]


def _exponential(term: Term, goal: Goal) -> Expr | None:
    """x^n*exp(r*x), perhaps times the sine or cosine of a linear function."""
    x, n, r = goal.x, term.power(goal.x), term.phases.get(goal.x, S.Zero)
    wave = product({base: k for base, k in term.powers.items() if base != x})
    line = linear_in(wave.args[0], x) if isinstance(wave, sp.sin | sp.cos) else None
    if not (line or wave == 1) or not set(term.phases) <= {x} or not _is_degree(n):
        return None
    frequency = line[1] if line else S.Zero
    if goal.facts.decide(r, ZERO) and goal.facts.decide(frequency, ZERO):
        return x ** (n + 1) / (n + 1) * wave
    total = S.Zero
    for i in range(n + 1):
        wave = (r * wave - wave.diff(x)) / (r**2 + frequency**2)
        total += (-1) ** i * sp.ff(n, i) * x ** (n - i) * wave
    collected = (tidy(c, goal.facts) * f for f, c in monomials(total, x, goal.inside).items())
    return sp.exp(r * x) * sp.Add(*collected)


def _over_a_quadratic(term: Term, goal: Goal) -> Expr | None:
    """1 or x over a power of a quadratic that has no real zero."""
    x = goal.x
    others = [base for base in term.powers if base != x]
    if term.phases or len(others) != 1 or term.power(x) not in (0, 1):
        return None
    quadratic, m = others[0], -term.powers[others[0]]
    if not _is_degree(m) or len(coefficients := polynomial_in(quadratic, x) or ()) != 3:
        return None
    c, b, a = coefficients
    slope, gap = 2 * a * x + b, tidy(4 * a * c - b**2, goal.facts)
    if not goal.facts.positive(a, gap):
        return None
    total = 2 * sp.atan(slope / sp.sqrt(gap)) / sp.sqrt(gap)
    for k in range(1, m):
        total = (slope / quadratic**k + 2 * (2 * k - 1) * a * total) / (k * gap)
    if term.power(x) == 0:
        return total
    return ((sp.log(quadratic) if m == 1 else quadratic ** (1 - m) / (1 - m)) - b * total) / (2 * a)


def _root_of_a_quadratic(term: Term, goal: Goal) -> Expr | None:
    """A polynomial over sqrt(Q) has the antiderivative R*sqrt(Q), plus a multiple of that of 1/sqrt(Q)."""
    x, facts = goal.x, goal.facts
    roots = [base for base, n in term.powers.items() if not n.is_Integer]
    if term.phases or len(roots) != 1 or not _is_degree(term.powers[quadratic := roots[0]] + S.Half):
        return None
    weights = list(
        polynomial_in(product(term.powers | {quadratic: term.powers[quadratic] + S.Half}), x) or ()
    )
    if not 0 < len(weights) <= HIGHEST_DEGREE or len(found := polynomial_in(quadratic, x) or ()) != 3:
        return None
    c, b, a = found
    if not facts.nonzero(a):
        return None
    polynomial = S.Zero
    for k in range(len(weights) - 1, 0, -1):  # the derivative of x^(k - 1)*sqrt(Q) removes the power k
        weight = expanded(weights[k] / (k * a))
        polynomial += weight * x ** (k - 1)
        weights[k - 1] -= weight * (k - S.Half) * b
        weights[max(k - 2, 0)] -= weight * (k - 1) * c
    rest = tidy(weights[0], facts)
    if rest == 0:
        return polynomial * sp.sqrt(quadratic)
    slope, gap = 2 * a * x + b, tidy(4 * a * c - b**2, facts)
    if facts.positive(-a, -gap):
        angle = sp.asin(tidy(-slope / sp.sqrt(-gap), goal.inside)) / sp.sqrt(-a)
    elif goal.positive(a, gap):
        angle = sp.asinh(tidy(slope / sp.sqrt(gap), goal.inside)) / sp.sqrt(a)
    elif facts.positive(a) and (goal.inside.nonzero(slope) or goal.positive(-gap)):
        way = goal.where.sign(slope)
        angle = (
            way * sp.log(tidy(way * slope / (2 * sp.sqrt(a)), goal.inside) + sp.sqrt(quadratic)) / sp.sqrt(a)
        )
    else:
        return None
    return polynomial * sp.sqrt(quadratic) + rest * angle


def _exponential_integral(term: Term, goal: Goal) -> Expr | None:
    """exp(r*x)/x^n, on a bounded interval."""
    x, n = goal.x, -term.power(goal.x)
    if not (term.made_of(x, phases=[x]) and _is_degree(n - 1)) or not goal.bounded:
        return None
    if goal.facts.decide(r := term.phases[x], ZERO):
        return None
    total = sp.Ei(r * x)
    for k in range(1, n):
        total = (r * total - sp.exp(r * x) / x**k) / k
    return total


TABLE = (_power, _exponential, _over_a_quadratic, _root_of_a_quadratic, _exponential_integral)


def _is_degree(n: Expr) -> bool:
    return bool(n.is_Integer and 0 <= n <= HIGHEST_DEGREE)
