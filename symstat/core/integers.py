"""What follows from quantities being integers."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr

from symstat.core import signs as sg
from symstat.core.build import symbols_in
from symstat.core.ring import linear_in
from symstat.core.signs import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, ZERO, Fact

if TYPE_CHECKING:
    from symstat.core.facts import Facts


def whole_of(fact: Fact) -> Expr | None:
    """The x of a fact about x - floor(x), which says whether x is an integer."""
    for term in sp.Add.make_args(fact.expr):
        if term.is_Mul and isinstance(rounded := -term, sp.floor) and fact.expr - term == rounded.args[0]:
            return rounded.args[0]
    return None


def tightened(facts: "Facts", fact: Fact) -> Fact:
    """For an integer, above 0 is at least 1."""
    expr, signs = fact
    offset, rest = expr.as_coeff_Add()
    if not facts.integers or signs in (ZERO, NONZERO, ANY) or not offset.is_Rational:
        return fact
    scale, rest = rest.as_content_primitive()
    if not facts.integer(rest):
        return fact
    if -1 in signs:
        rest, offset = -rest, -offset
    slack = sp.floor(offset / scale) if 0 in signs else sp.ceiling(offset / scale) - 1
    return Fact(rest + slack, NONNEGATIVE)


def floor_facts(facts: "Facts", fact: Fact) -> list[Fact]:
    """A bound on x by an integer is also one on floor(x) and ceiling(x)."""
    found = []
    for x in symbols_in(fact.expr) - facts.integers:
        line = linear_in(fact.expr, x)
        if line and line[1] in (1, -1) and not isinstance(x, sp.Dummy) and facts.integer(line[0]):
            edge, side = -line[0] * line[1], sg.times(fact.signs, facts.signs(line[1]))
            below, above = sp.floor(x, evaluate=False), sp.ceiling(x, evaluate=False)
            gap = 0 if 0 in side else 1
            if side <= NONNEGATIVE:
                found += [Fact(below - edge, NONNEGATIVE), Fact(above - edge - gap, NONNEGATIVE)]
            elif side <= NONPOSITIVE:
                found += [Fact(edge - above, NONNEGATIVE), Fact(edge - below - gap, NONNEGATIVE)]
    return found


def as_floor(facts: "Facts", expr: Expr) -> tuple[int, Expr] | None:
    """The way, 1 or -1, and the y for which `expr` is way*floor(y)."""
    for term in sp.Add.make_args(expr):
        sign, rounded = term.as_coeff_Mul()
        if (
            isinstance(rounded, sp.floor | sp.ceiling)
            and abs(sign) == 1
            and facts.integer(rest := expr - term)
        ):
            way = int(sign) * (1 if isinstance(rounded, sp.floor) else -1)
            return None if rest.has(sp.floor, sp.ceiling) else (way, way * (sign * rounded.args[0] + rest))
    return None
