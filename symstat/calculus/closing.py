"""The last steps of an evaluation: putting in the limits, and taking a derivative."""

from contextlib import suppress

import sympy as sp
from sympy import Expr

from symstat.calculus.expansion import Expansion
from symstat.calculus.gammas import in_harmonics
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import Approach
from symstat.calculus.refine import at
from symstat.calculus.size import shortest
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, depends, separate
from symstat.core.errors import Declined
from symstat.core.nodes import DerivativeAt
from symstat.core.ring import expanded
from symstat.core.step import Message


def evaluate_bracket(goal: Goal) -> Rewrite | None:
    low, high = (_end(goal, end, side) for end, side in ((goal.lo, 1), (goal.hi, -1)))
    if low.has(*NOT_FINITE) or high.has(*NOT_FINITE):
        return None
    return Rewrite(high - low, Message("limits"))


def _end(goal: Goal, end: Expr, side: int) -> Expr:
    body = goal.node.body
    approach = Approach(goal.x, end, side, goal.facts.within(goal.x, goal.lo, goal.hi))
    if approach.far and sum(depends(log, goal.x) for log in body.atoms(sp.log)) > 1:
        with suppress(Declined):  # logarithms that cancel are far quicker as series
            return tidy(Expansion(approach, 2).limit(body), goal.facts)
    return tidy(approach.limit(body), goal.facts)


def evaluate_derivative(goal: Goal) -> Rewrite | None:
    s, point, order = goal.node.span
    body = goal.node.body
    if isinstance(body, DerivativeAt):
        if (inner := evaluate_derivative(Goal(body, goal.facts))) is None:
            return None
        body = inner.after
    if body.has(sp.gamma) and not body.has(sp.polygamma):
        # With f = body, each derivative is f times a polynomial in the derivatives of log(f).
        powers = (factor.as_base_exp() for factor in separate(sp.Mul.make_args(body), s)[1])
        slope = sp.Add(*(n.diff(s) * sp.log(base) + n * base.diff(s) / base for base, n in powers))
        polynomial = sp.S.One
        for _ in range(order):
            polynomial = polynomial * slope + polynomial.diff(s)
        factor = at(polynomial, s, point, goal.facts)
        forms = (factor, in_harmonics(factor, goal.facts))
        value = at(body, s, point, goal.facts) * shortest(*map(expanded, forms), *forms)
    else:
        value = at(body.diff(s, order), s, point, goal.facts)
    return (
        None if value.has(*NOT_FINITE, sp.Derivative, sp.Subs) else Rewrite(value, Message("differentiate"))
    )
