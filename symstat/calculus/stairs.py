"""Sums and integrals whose body steps without end: by residue classes, and tread by tread."""

import math
from collections.abc import Callable

import sympy as sp
from sympy import Expr, S

from symstat.calculus.growth import end_limits
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.core.build import INFINITE, apply, depends, split_product, substitute
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Integral, Sum, outermost
from symstat.core.ring import linear_in

LONGEST_PERIOD = 12


def period(expr: sp.Basic, k: Expr) -> int:
    """The step in k after which each mod, floor and wave repeats itself; 1 if there is no short one."""
    lengths = []
    for part in (part for part in expr.atoms(sp.Mod, sp.floor, sp.ceiling) if depends(part, k)):
        line = linear_in(part.args[0] / part.args[1] if isinstance(part, sp.Mod) else part.args[0], k)
        lengths.append(line[1].q if line and line[1].is_Rational else 1)
    for wave in (wave for wave in expr.atoms(sp.sin, sp.cos) if depends(wave, k)):
        line = linear_in(wave.args[0] / (2 * sp.pi), k)
        lengths.append(line[1].q if line and line[1].is_Rational else 1)
    return length if (length := math.lcm(*lengths)) <= LONGEST_PERIOD else 1


def by_residues(node: Binder, facts: Facts) -> Expr:
    """One sum for each remainder of the index."""
    k, lo, hi = node.span
    length = period(node.body, k)
    if not isinstance(node, Sum) or length == 1:
        return node
    remainder = apply(sp.Mod, k, sp.Integer(2))
    even, odd = (refine(substitute(node.body, {remainder: r}), facts) for r in (S.Zero, S.One))
    if hi not in INFINITE and not (hi - lo).is_Integer and period(sp.Tuple(even, odd), k) == 1:
        # Halving the range would leave a floor in its end.
        return node.over((even + odd) / 2, k, lo, hi) + node.over((-1) ** k * (even - odd) / 2, k, lo, hi)
    j, classes = facts.fresh("jil", node), []
    for r in range(length):
        first, last = (
            end if end in INFINITE else refine(apply(rounding, (end - r) / length), facts)
            for end, rounding in ((lo, sp.ceiling), (hi, sp.floor))
        )
        body = refine(_reduced(substitute(node.body, {k: length * j + r}), j), facts.among(j, first, last))
        classes.append(S.Zero if body == 0 else Sum.over(body, j, first, last))
    return sp.Add(*classes)


def _reduced(expr: Expr, j: Expr) -> Expr:
    """Without the whole turns, in the integer j, of each wave."""
    lines = ((wave, linear_in(wave.args[0], j)) for wave in expr.atoms(sp.sin, sp.cos))
    return substitute(
        expr, {w: w.func(line[0]) for w, line in lines if line and (line[1] / (2 * sp.pi)).is_Integer}
    )


def by_treads(node: Binder, facts: Facts, value_of: Callable[[Expr, Facts], Expr]) -> Expr:
    """The sum, over the values of a floor that has many, of the integral where it has each."""
    x, lo, hi = node.span
    stairs = [part for part in outermost(node.body, (sp.floor, sp.ceiling)) if depends(part, x)]
    if not isinstance(node, Integral) or len(stairs) != 1:
        return node
    inner, where = stairs[0].args[0], Interval(x, lo, hi, facts)
    if len(direction := where.inside.signs(inner.diff(x))) != 1:
        return node
    way = min(direction)
    first, top = end_limits(inner, x, lo, hi, facts)[::way]
    if not facts.integer(first) or not (
        top is S.Infinity or (facts.integer(top) and not (top - first).is_number)
    ):
        return node
    top -= 1
    k = facts.fresh("kjn", node)
    among = facts.among(k, first, top)
    ends = [refine(inverse(inner, level, where), among) for level in (k, k + 1)][::way]
    level = k + int(isinstance(stairs[0], sp.ceiling))
    constant, varying = split_product(substitute(node.body, {stairs[0]: level}), x)
    tread = constant * value_of(Integral.over(varying, x, ends[0], ends[1]), among)
    return node if tread.has(Binder) else Sum.over(tread, k, first, top)
