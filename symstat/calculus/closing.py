"""The last steps of an evaluation: putting in the limits, and taking a derivative."""

import sympy as sp

from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import at, end_limits
from symstat.core.build import NOT_FINITE, separate
from symstat.core.nodes import DerivativeAt
from symstat.core.ring import expanded
from symstat.core.step import Message


def evaluate_bracket(goal: Goal) -> Rewrite | None:
    low, high = end_limits(goal.node.body, goal.x, goal.lo, goal.hi, goal.facts)
    if low.has(*NOT_FINITE) or high.has(*NOT_FINITE):
        return None
    return Rewrite(high - low, Message("limits"))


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
        value = at(body, s, point, goal.facts) * expanded(at(polynomial, s, point, goal.facts))
    else:
        value = at(body.diff(s, order), s, point, goal.facts)
    return (
        None if value.has(*NOT_FINITE, sp.Derivative, sp.Subs) else Rewrite(value, Message("differentiate"))
    )
