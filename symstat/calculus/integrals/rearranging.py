"""Rules that turn an integral into simpler ones: symmetry, linearity, parts."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.existence import divergence
from symstat.calculus.factors import product
from symstat.calculus.goal import Goal, Rewrite, term_of
from symstat.calculus.growth import end_limits
from symstat.calculus.integrals.primitives import primitive
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE, depends, substitute
from symstat.core.nodes import Bracket
from symstat.core.ring import expanded, linear_in
from symstat.core.special import Phi, betainc, gammainc
from symstat.core.step import Message

SIMPLER_WHEN_DIFFERENTIATED = (
    sp.log,
    sp.atan,
    sp.asin,
    sp.acos,
    sp.asinh,
    Phi,
    gammainc,
    betainc,
    sp.expint,
    sp.uppergamma,
)


def _parity(goal: Goal) -> Expr | None:
    """1 or -1 if the integrand is even or odd on an interval symmetric about 0."""
    if not (goal.spans(-S.Infinity, S.Infinity) or expanded(goal.lo + goal.hi) == 0):
        return None
    body = goal.node.body
    ratio = term_of(substitute(body, {goal.x: -goal.x}) / body, goal.x, goal.inside)
    return sign if ratio.made_of() and (sign := tidy(ratio.constant, goal.facts)) in (1, -1) else None


def odd_symmetry(goal: Goal) -> Rewrite | None:
    if _parity(goal) == -1 and divergence(goal.node, goal.facts) == 0:
        return Rewrite(S.Zero, Message("odd"))
    return None


def even_symmetry(goal: Goal) -> Rewrite | None:
    return Rewrite(2 * goal.like(goal.node.body, lo=S.Zero), Message("even")) if _parity(goal) == 1 else None


def split_at_zero(goal: Goal) -> Rewrite | None:
    """For a function of x^2, which is monotone only on each side of 0."""
    x, facts = goal.x, goal.facts
    hard = [
        base for base, n in goal.term.powers.items() if not (n.is_Integer and n > 0 and linear_in(base, x))
    ]
    hard += goal.term.phases
    squared = hard and all(substitute(part, {x: -x}) == part for part in hard)
    if not squared or _parity(goal) or not (facts.less(goal.lo, S.Zero) and facts.less(S.Zero, goal.hi)):
        return None
    body = goal.node.body
    return Rewrite(goal.like(body, hi=S.Zero) + goal.like(body, lo=S.Zero), Message("split at 0"))


def linearity(goal: Goal) -> Rewrite | None:
    if goal.node.body.is_Add:
        return Rewrite(sp.Add(*map(goal.like, goal.node.body.args)), Message("linearity"))
    terms = goal.multiplied_out()
    if len(terms) < 2:
        return None
    return Rewrite(goal.term.constant * sp.Add(*map(goal.like, terms)), Message("linearity"))


def in_exponentials(goal: Goal) -> Rewrite | None:
    """Hyperbolic functions by their definitions, the error function by Phi, and Phi(-z) by Phi(z)."""
    x, body = goal.x, goal.node.body
    changes = {f: f.rewrite(sp.exp, deep=False) for f in body.atoms(sp.sinh, sp.cosh, sp.tanh)}
    changes |= {f: 2 * Phi(sp.sqrt(2) * f.args[0]) - 1 for f in body.atoms(sp.erf)}
    changes |= {f: 2 * Phi(-sp.sqrt(2) * f.args[0]) for f in body.atoms(sp.erfc)}
    changes |= {f: sp.sin(*f.args) / sp.cos(*f.args) for f in body.atoms(sp.tan)}
    normal = body.atoms(Phi)
    mirrored = (f for f in normal if f.args[0].could_extract_minus_sign() and Phi(-f.args[0]) in normal)
    changes |= {f: 1 - Phi(-f.args[0]) for f in mirrored}
    changes = {old: new for old, new in changes.items() if depends(old, x)}
    return (
        Rewrite(goal.like(substitute(body, changes)), Message("definition of a function"))
        if changes
        else None
    )


def by_parts(goal: Goal) -> Rewrite | None:
    x, term = goal.x, goal.term
    factors = (base**n for base, n in term.powers.items() if isinstance(base, SIMPLER_WHEN_DIFFERENTIATED))
    u = next((factor for factor in factors if factor.as_base_exp()[1].is_positive), None)
    if len(normal := {base: n for base, n in term.powers.items() if base.has(Phi)}) > 1:
        u = product(normal)
    if u is None:
        return None
    dv = tidy(sp.Mul(*(b**n for b, n in term.powers.items()), sp.exp(term.exponent)) / u, goal.inside)
    if (v := primitive(dv, goal)) is None:
        return None
    # Where u is infinite at an end, take the antiderivative that vanishes there.
    ends = zip(*(end_limits(f, x, goal.lo, goal.hi, goal.facts) for f in (u, v)), strict=True)
    offset = next((value for u_end, value in ends if u_end in INFINITE and value not in NOT_FINITE), 0)
    v = tidy(v - offset, goal.inside)
    after = term.constant * (Bracket.over(u * v, *goal.node.span) - goal.like(v * u.diff(x)))
    return Rewrite(after, Message("by parts", u=u, dv=dv))
