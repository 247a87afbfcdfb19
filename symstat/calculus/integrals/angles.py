"""Functions of the sine and cosine of one angle, which a tangent makes algebraic."""

import sympy as sp
from sympy import Expr, S, pi

from symstat.calculus.factors import powers_of, product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import end_limits
from symstat.core.build import bound, depends, relation, substitute
from symstat.core.nodes import Integral
from symstat.core.ring import expanded
from symstat.core.step import Message

ANGLE, SINE, COSINE = bound("_t"), bound("_s"), bound("_c")
HIGHEST_MULTIPLE = 8


def _in_one_angle(goal: Goal) -> tuple[Expr, Expr] | None:
    """The k for which the body has the period pi in k*x, and the body in that angle's sine and cosine."""
    x, body = goal.x, goal.node.body
    waves = {f: f.args[0] / x for f in body.atoms(sp.sin, sp.cos) if depends(f, x)}
    if not waves or not all(k.is_Rational for k in waves.values()) or goal.special:
        return None
    unit = sp.gcd(list(waves.values()))
    if any(abs(k) > HIGHEST_MULTIPLE * unit for k in waves.values()):
        return None
    for k in (unit, unit / 2):
        wide = {f: sp.expand_trig(f.func(multiple / k * ANGLE)) for f, multiple in waves.items()}
        form = substitute(substitute(body, wide), {sp.sin(ANGLE): SINE, sp.cos(ANGLE): COSINE})
        if not depends(form, x) and substitute(form, {SINE: -SINE, COSINE: -COSINE}) == form:
            return k, form
    return None


def whole_periods(goal: Goal) -> Rewrite | None:
    if not (found := _in_one_angle(goal)):
        return None
    period = pi / found[0]
    count = expanded((goal.hi - goal.lo) / period)
    if not (count.is_Integer and count > 1):
        return None
    return Rewrite(count * goal.like(goal.node.body, S.Zero, period), Message("periodic", period=period))


def tangent_substitution(goal: Goal) -> Rewrite | None:
    """The tangent, or less the cotangent: whichever has no pole inside the range."""
    if not (found := _in_one_angle(goal)):
        return None
    (k, form), x, facts = found, goal.x, goal.facts
    for start in range(-2, 3):
        if facts.at_most(start * pi / 2 / k, goal.lo) and facts.at_most(goal.hi, (start + 2) * pi / 2 / k):
            break
    else:
        return None
    u = facts.fresh("uvw", goal.node)
    g, sine, cosine = (sp.tan(k * x), u, 1) if start % 2 else (-sp.cos(k * x) / sp.sin(k * x), 1, -u)
    lo, hi = end_limits(g, x, goal.lo, goal.hi, facts)
    radius = sp.sqrt(1 + u**2)
    body = substitute(form, {SINE: sine / radius, COSINE: cosine / radius}) / (k * radius**2)
    body = product(powers_of(body, facts.within(u, lo, hi)))
    if any(depends(corner, u) for corner in body.atoms(sp.Abs)):
        return None
    after = Goal(Integral.over(body, u, lo, hi), facts).normalised()
    return Rewrite(after, Message("substitute", change=relation(sp.Eq, u, g)))
