"""What the rules that recognise a known integral share."""

from collections.abc import Callable, Sequence

import sympy as sp
from sympy import Expr

from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.tidy import tidy
from symstat.core.nodes import DerivativeAt
from symstat.core.step import Message


def recognised(goal: Goal, value: Expr, key: str, **arguments: Expr) -> Rewrite:
    """The body without its constant has this integral. If the body hid that form, a step first shows it."""
    facts = goal.facts
    message = Message(key, **{name: tidy(argument, facts, 0) for name, argument in arguments.items()})
    shown = goal.normalised()
    if shown == goal.node:
        return Rewrite(goal.term.constant * value, message)
    (inner,) = (factor for factor in sp.Mul.make_args(shown) if isinstance(factor, type(goal.node)))
    return Rewrite(shown, Message("constants"), Rewrite(Goal(inner, facts).term.constant * value, message))


def with_logarithms(
    goal: Goal, bases: Sequence[Expr], formula: Callable[..., Expr], key: str, **exponents: Expr
) -> Rewrite | None:
    """A kernel whose exponents are `exponents`, perhaps times a power of the logarithm of one base.

    Each factor log(base) is one derivative in that base's exponent.
    """
    orders = [goal.term.power(sp.log(base)) for base in bases]
    values = [tidy(value, goal.facts, 0) for value in exponents.values()]
    logged = [i for i, order in enumerate(orders) if order != 0]
    if not logged:
        return recognised(goal, formula(*values), key, **exponents)
    if not all(orders[i].is_Integer and 0 < orders[i] < 12 for i in logged):
        return None
    variables = {i: goal.facts.fresh("svw"[i:] + "c", goal.node) for i in logged}
    if len(set(variables.values())) < len(logged):
        return None
    value = formula(*(variables.get(i, v) for i, v in enumerate(values)))
    for i in logged:
        value = DerivativeAt.over(value, variables[i], values[i], orders[i])
    return recognised(goal, value, f"{key} with a logarithm", **exponents)
