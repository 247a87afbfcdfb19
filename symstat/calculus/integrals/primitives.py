"""The table of antiderivatives."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import monomials
from symstat.calculus.goal import Goal, Rewrite, Term, term_of
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, separate
from symstat.core.errors import Declined
from symstat.core.nodes import Bracket
from symstat.core.ring import linear_in, polynomial_in
from symstat.core.signs import ZERO
from symstat.core.step import Message

SHORT_DEGREE = 8
HIGHEST_DEGREE = 12


def short_polynomial(goal: Goal) -> Rewrite | None:
    coefficients = polynomial_in(goal.node.body, goal.x)
    if not coefficients or len(coefficients) > SHORT_DEGREE + 1:
        return None
    if len(coefficients) == 1 and not {goal.lo, goal.hi} & {S.Infinity, S.NegativeInfinity}:
        return Rewrite(coefficients[0] * (goal.hi - goal.lo), Message("constant integrand"))
    return antiderivative(goal)


def antiderivative(goal: Goal) -> Rewrite | None:
    constant, varying = (sp.Mul(*side) for side in separate(sp.Mul.make_args(goal.node.body), goal.x))
    factors = (*goal.term.powers, *goal.term.phases)
    if goal.special and (len(factors) > 1 or not all(linear_in(factor, goal.x) for factor in factors)):
        return None
    found = primitive(varying, goal)
    if found is None:
        return None
    parts = any(len(t.phases) + len(t.powers) > 1 for t in (goal.term,)) and varying.has(sp.exp, sp.log, sp.sin, sp.cos)
    key = "power rule" if polynomial_in(varying, goal.x) else "antiderivative by parts" if parts else "antiderivative"
    return Rewrite(constant * Bracket.over(found, *goal.node.span), Message(key))


def primitive(body: Expr, goal: Goal) -> Expr | None:
    """An antiderivative on the goal's interval, term by term if need be."""
    whole = goal.with_body(body)
    for scale, terms in ((S.One, (body,)), (S.One, sp.Add.make_args(body)), (whole.term.constant, None)):
        parts = [term_of(term, goal.x, goal.inside) for term in terms or whole.multiplied_out()]
        entries = [next((entry for entry in TABLE if entry.fits(part, goal)), None) for part in parts]
        if all(entries):
            found = (scale * part.constant * entry.apply(part, goal) for part, entry in zip(parts, entries, strict=True) if entry)
            return sp.Add(*(tidy(term, goal.inside) for term in found))
    return None


class _Power:
    """A power of a linear function, times a power of its logarithm."""

    @staticmethod
    def base(term: Term, goal: Goal) -> Expr | None:
        bases = {base.args[0] if isinstance(base, sp.log) else base for base in term.powers} or {goal.x}
        return bases.pop() if len(bases) == 1 else None

    @classmethod
    def fits(cls, term: Term, goal: Goal) -> bool:
        base = cls.base(term, goal)
        if term.phases or base is None or not linear_in(base, goal.x) or term.power(base).has(goal.x):
            return False
        return _is_degree(term.power(sp.log(base)))

    @classmethod
    def apply(cls, term: Term, goal: Goal) -> Expr:
        base = cls.base(term, goal)
        slope, log = sp.diff(base, goal.x), sp.log(base)
        s, j = tidy(term.power(base) + 1, goal.facts), term.power(log)
        if goal.facts.decide(s, ZERO):
            return sp.log(goal.where.sign(base) * base) ** (j + 1) / (j + 1) / slope
        return base**s / slope * sum((-1) ** i * sp.ff(j, i) * log ** (j - i) / s ** (i + 1) for i in range(j + 1))


class _Exponential:
    """x^n*exp(r*x), perhaps times the sine or cosine of a linear function."""

    @staticmethod
    def fits(term: Term, goal: Goal) -> bool:
        waves = [base for base in term.powers if base != goal.x]
        simple = all(isinstance(w, sp.sin | sp.cos) and term.powers[w] == 1 and linear_in(w.args[0], goal.x) for w in waves)
        return simple and len(waves) <= 1 and set(term.phases) <= {goal.x} and _is_degree(term.power(goal.x))

    @staticmethod
    def apply(term: Term, goal: Goal) -> Expr:
        x, n, r = goal.x, term.power(goal.x), term.phases.get(goal.x, S.Zero)
        wave = next((base for base in term.powers if base != x), S.One)
        frequency = wave.args[0].diff(x) if wave.args else S.Zero
        if goal.facts.decide(r, ZERO) and goal.facts.decide(frequency, ZERO):
            return x ** (n + 1) / (n + 1) * wave
        total = S.Zero
        for i in range(n + 1):
            wave = (r * wave - wave.diff(x)) / (r**2 + frequency**2)
            total += (-1) ** i * sp.ff(n, i) * x ** (n - i) * wave
        return sp.exp(r * x) * sp.Add(*(tidy(c, goal.facts) * f for f, c in monomials(total, x, goal.inside).items()))


class _Quadratic:
    """1 or x over a power of a quadratic that has no real zero."""

    @staticmethod
    def fits(term: Term, goal: Goal) -> bool:
        others = [base for base in term.powers if base != goal.x]
        if term.phases or len(others) != 1 or term.power(goal.x) not in (0, 1) or not _is_degree(-term.powers[others[0]]):
            return False
        found = polynomial_in(others[0], goal.x) or ()
        return len(found) == 3 and goal.facts.positive(found[2], 4 * found[0] * found[2] - found[1] ** 2)

    @staticmethod
    def apply(term: Term, goal: Goal) -> Expr:
        x = goal.x
        (quadratic,) = (base for base in term.powers if base != x)
        m, slope = -term.powers[quadratic], quadratic.diff(x)
        a, b = slope.diff(x) / 2, slope.subs(x, 0)
        gap = tidy(4 * a * quadratic - slope**2, goal.facts)
        total = 2 * sp.atan(slope / sp.sqrt(gap)) / sp.sqrt(gap)
        for k in range(1, m):
            total = (slope / quadratic**k + 2 * (2 * k - 1) * a * total) / (k * gap)
        if term.power(x) == 0:
            return total
        return ((sp.log(quadratic) if m == 1 else quadratic ** (1 - m) / (1 - m)) - b * total) / (2 * a)


class _ExponentialIntegral:
    """exp(r*x)/x^n."""

    @staticmethod
    def fits(term: Term, goal: Goal) -> bool:
        n = -term.power(goal.x)
        return term.made_of(goal.x, phases=[goal.x]) and _is_degree(n - 1) and goal.hi not in INFINITE and goal.lo not in INFINITE

    @staticmethod
    def apply(term: Term, goal: Goal) -> Expr:
        x, r = goal.x, term.phases[goal.x]
        if goal.facts.decide(r, ZERO):
            raise Declined("the exponential is constant")
        total = sp.Ei(r * x)
        for n in range(1, -term.power(x)):
            total = (r * total - sp.exp(r * x) / x**n) / n
        return total


TABLE = (_Power, _Exponential, _Quadratic, _ExponentialIntegral)


def _is_degree(n: Expr) -> bool:
    return bool(n.is_Integer and 0 <= n <= HIGHEST_DEGREE)
