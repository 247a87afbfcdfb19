"""Whether an integral or a sum converges absolutely. This is settled before any formula is used."""

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.growth import Approach
from symstat.calculus.lead import Wave
from symstat.calculus.ranges import Interval, range_of
from symstat.calculus.refine import OPAQUE
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE, apply, rebuild, split_product
from symstat.core.cases import by_cases, join
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import Binder, Integral, Sum
from symstat.core.ring import linear_in, polynomial_in
from symstat.core.signs import NEGATIVE
from symstat.core.step import Message


def divergence(node: Binder, facts: Facts) -> Expr:
    """0 if a smooth integral or sum converges; otherwise its value, oo, -oo or nan."""
    return chosen(_divergence_by_cases(node, facts), facts)


@memo
def _divergence_by_cases(node: Binder, facts: Facts) -> Expr:
    # Comparing growths splits on much that makes no difference, so the cases are joined before use.
    def ends(local: Facts) -> Expr:
        return sp.Add(*(value for value, _, _ in _ends(local.reduce(node), local)))

    return join(by_cases(ends, facts), facts, lambda value, case: False)


def why_divergent(node: Binder, facts: Facts) -> Message:
    cases = by_cases(lambda local: [end for end in _ends(local.reduce(node), local) if end[0] != 0], facts)
    found = next(case.value for case in cases if case.value)
    if len({value for value, _, _ in found}) > 1:
        return Message("diverges both ways", x=node.span[0])
    value, end, shape = found[0]
    return Message("oscillates" if value is S.NaN else "diverges", x=node.span[0], end=end, shape=shape)


def _ends(node: Binder, facts: Facts) -> list[tuple[Expr, Expr, Expr]]:
    """For each end that could diverge: what it adds, where it is, and how the body behaves there."""
    where, found = range_of(node, facts), []
    constant, varying = split_product(node.body, where.x)
    for end, side in ((where.lo, 1), (where.hi, -1)):
        approach = Approach(where.x, end, side, where.inside)
        if end not in INFINITE and (isinstance(node, Sum) or approach.value(varying) is not None):
            continue
        lead = approach.lead(varying)
        excess = lead.power + (1 if approach.far else -1)
        if lead.coefficient == 0 or constant == 0:
            continue
        if lead.rate != 0:
            converges = approach.trend(lead) < 0
        elif facts.decide(lead.logs + 1, NEGATIVE):
            converges = facts.sign(excess) <= 0
        else:
            converges = facts.decide(excess, NEGATIVE)
        if not converges:
            steady = lead.wave is Wave.BOUNDED and _ripples(varying, where) and isinstance(node, Integral)
            if lead.wave is Wave.BOUNDED and not steady:
                raise Declined("an oscillating integrand that may or may not converge")
            sign = facts.sign(constant if steady else constant * lead.coefficient)
            value = S.NaN if lead.wave and not steady else sign * S.Infinity
            found.append((value if sign else S.Zero, end, tidy(approach.shape(lead), where.inside)))
    return found


def _ripples(body: Expr, where: Interval) -> bool:
    """Whether the body is never negative, and oscillates only by one periodic factor free of parameters."""
    waves = [f for f in sp.Mul.make_args(body) if f.has(sp.sin, sp.cos, sp.floor, sp.ceiling, sp.Mod, sp.log)]
    if len(waves) != 1 or waves[0].free_symbols != {where.x} or not where.inside.nonnegative(body):
        return False
    simple = [f for f in waves[0].atoms(sp.sin, sp.cos) if linear_in(f.args[0], where.x)]
    return (
        len(simple) == 1
        and polynomial_in(waves[0], simple[0]) is not None
        and not waves[0].subs(simple[0], 0).has(where.x)
    )


def extended(expr: Basic, values: dict[Basic, Basic], facts: Facts) -> Basic:
    """Put in values of which some may be infinite or nan, minding the signs of what multiplies them."""
    if expr in values or not expr.args or isinstance(expr, OPAQUE):
        return values.get(expr, expr)
    args = [extended(arg, values, facts) for arg in expr.args]
    if not isinstance(expr, Expr) or isinstance(expr, sp.Piecewise):
        return rebuild(expr, args)
    if not any(arg in NOT_FINITE for arg in args):
        return S.NaN if (value := rebuild(expr, args)) is S.ComplexInfinity else value
    if S.NaN in args:
        return S.NaN
    if expr.is_Add:
        return sp.Add(*(arg for arg in args if arg in INFINITE))
    if expr.is_Mul:
        return sp.Mul(*(arg if arg in INFINITE else facts.sign(arg) for arg in args))
    if expr.is_Pow and args[0] is S.Infinity:
        return {-1: S.Zero, 0: S.NaN, 1: S.Infinity}[facts.sign(args[1])]
    value = apply(expr.func, *args)
    return value if value in INFINITE or not value.has(*NOT_FINITE, sp.AccumBounds) else S.NaN
