"""The characteristic function from the moment generating function, where that is sure to be valid."""

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.factors import powers_of
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import divisors
from symstat.core.build import NOT_FINITE, depends, piecewise, relation, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.ring import linear_in
from symstat.core.signs import ZERO
from symstat.core.special import Phi

ENTIRE = (sp.Add, sp.Mul, sp.Tuple, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc, Phi)
ANALYTIC_ON_THE_RIGHT = (sp.Pow, sp.log, sp.gamma, sp.beta, sp.uppergamma, sp.expint, sp.besselk)


def continued(mgf: Expr, s: Expr, t: Expr, facts: Facts) -> Expr:
    """The mgf is analytic on any strip where it is finite, and continuous up to the imaginary axis."""
    t = facts.reduce(t)
    for formula, cell in pieces(facts.reduce(mgf), Interval(s, -oo, oo, facts)):
        touches = cell.lo != cell.hi and facts.at_most(cell.lo, S.Zero) and facts.at_most(S.Zero, cell.hi)
        if (
            touches
            and formula not in NOT_FINITE
            and is_closed(formula)
            and _single_valued(formula, s, cell.inside)
        ):
            value = refine(substitute(formula, {s: sp.I * t}), facts)
            vanishing = [d for d in divisors(formula) if tidy(substitute(d, {s: S.Zero}), facts) == 0]
            if periodic := [divisor for divisor in vanishing if divisor.has(sp.exp)]:
                return _with_period(value, periodic, s, t, facts)
            singular = (
                vanishing or 0 in (cell.lo, cell.hi) or substitute(formula, {s: S.Zero}).has(*NOT_FINITE)
            )
            return S.One if singular and facts.decide(t, ZERO) else value
    raise Declined("the mgf does not give the characteristic function")


def _with_period(value: Expr, divisors: list[Expr], s: Expr, t: Expr, facts: Facts) -> Expr:
    """A law on the integers has the value 1 again at each multiple of 2*pi, where exp(s) - 1 vanishes."""
    sums = {
        base for divisor in divisors for base in powers_of(divisor, facts) if base.is_Add and depends(base, s)
    }
    if not sums <= {sp.exp(s) - 1, 1 - sp.exp(s)}:
        raise Declined("the formula has other zeros on the imaginary axis")
    return refine(piecewise([(S.One, relation(sp.Eq, sp.cos(t), 1)), (value, sp.true)]), facts)


def _single_valued(expr: Basic, s: Expr, facts: Facts) -> bool:
    """Whether no branch cut or pole can lie between the real values of s near 0 and the imaginary axis."""
    if not depends(expr, s) or expr == s:
        return True
    if not all(_single_valued(arg, s, facts) for arg in expr.args):
        return False
    if isinstance(expr, ENTIRE) or (expr.is_Pow and not depends(expr.base, s)):
        return True
    if isinstance(expr, sp.hyper):
        return len(expr.ap) <= len(expr.bq)
    if isinstance(expr, sp.besseli):
        return bool(expr.args[0].is_Integer)
    if expr.is_Pow and facts.integer(expr.exp):
        return facts.nonnegative(expr.exp) or all(_has_real_zeros(f, s) for f in powers_of(expr.base, facts))
    arguments = expr.args[:1] if expr.is_Pow else expr.args
    return isinstance(expr, ANALYTIC_ON_THE_RIGHT) and all(_avoids_the_cut(z, s, facts) for z in arguments)


def _avoids_the_cut(z: Expr, s: Expr, facts: Facts) -> bool:
    """A factor linear in s or exp(s) stays in a half plane, so two cannot reach the negative axis."""
    factors = {base: n for base, n in powers_of(z, facts).items() if depends(base, s) or depends(n, s)}
    plain = all(n.is_Rational and _is_linear(base, s) for base, n in factors.items())
    return plain and sum(map(abs, factors.values())) <= 2


def _has_real_zeros(factor: Expr, s: Expr) -> bool:
    if isinstance(factor, sp.sin | sp.cos | sp.gamma):
        factor = factor.args[0]
    return not depends(factor, s) or _is_linear(factor, s)


def _is_linear(expr: Expr, s: Expr) -> bool:
    """In s, or in one exponential of s."""
    lines = (linear_in(expr, inner) for inner in (s, *(f for f in expr.atoms(sp.exp) if depends(f, s))))
    return any(line and not depends(sp.Tuple(*line), s) for line in lines)
