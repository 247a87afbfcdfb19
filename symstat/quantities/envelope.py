"""envelope(X, Y): the least multiple of Y's density that covers X's, as rejection sampling needs."""

from contextlib import suppress

import sympy as sp
from sympy import Expr, oo

from symstat.calculus.growth import Approach, end_limits
from symstat.calculus.ranges import Interval
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Stretch
from symstat.core.network import typed_kernel
from symstat.core.nodes import Quantity, Supremum, outermost, random_variables
from symstat.core.text import text
from symstat.model.parts import disjoint, span
from symstat.quantities.distribution import subject_law
from symstat.quantities.modes import log_slope
from symstat.quantities.solver import Solver


def envelope(solver: Solver, work: Working, quantity: Quantity) -> None:
    (second,) = quantity.options
    if not random_variables(second):
        raise ModelError(f"an envelope compares two random variables, and {text(second)} is not one")
    kernel = typed_kernel(quantity.subject, sp.And(quantity.given, solver.condition), solver.laws)

    def in_case(work: Working) -> None:
        facts = work.facts
        law, other = (_law(solver, side, facts) for side in (quantity, Quantity.of("envelope", second)))
        x, target = law.x, kernel.substituted({kernel.x: law.x}) if kernel else law
        cover = substitute(other.density, {other.x: x})
        cells = [
            (part.formula, g, cell)
            for part in disjoint(target, facts)
            for g, cell in pieces(cover, span(part, x, facts))
        ]
        if any(g == 0 for _, g, _ in cells):
            work.then(oo, "nothing to scale", first=quantity.subject, second=second)
            return
        suprema = [Supremum.over(f / g, x, cell.lo, cell.hi) for f, g, cell in cells]
        why = "envelope of a kernel" if kernel else "envelope"
        work.then(_greatest(suprema, facts), why, first=quantity.subject, second=second)
        _evaluate(work, x)

    work.cases(in_case)


def _law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    if not (law := subject_law(solver, quantity, facts)).continuous:
        raise ModelError(f"an envelope compares two densities, and {text(quantity.subject)} has atoms")
    return law


def _evaluate(work: Working, x: Expr) -> None:
    facts = work.facts
    parts = [Stretch(node.body, *node.span[1:]) for node in outermost(work.line, Supremum)]
    suprema = {part: span(part, x, facts) for part in parts}
    # The ends come first, since they can settle it even where the turning points cannot be found.
    for part, where in suprema.items():
        for end, side in ((where.lo, 1), (where.hi, -1)):
            with suppress(Declined):
                if Approach(x, end, side, where.inside).limit(part.formula) is oo:
                    work.then(oo, "unbounded ratio", x=x, point=end)
                    return
    slopes = {part: log_slope(part, x, facts) for part in parts}
    tops = [top for part, where in suprema.items() for top in _tops(part.formula, slopes[part], where)]
    work.then(_greatest(tops, facts), "greatest ratio", trend=tuple(slopes.values()))


def _tops(ratio: Expr, slope: Expr, where: Interval) -> list[Expr]:
    """The heights to which the ratio rises, but for those from which it rises further."""
    if slope == 0:
        return [end_limits(ratio, where.x, where.lo, where.hi, where.facts)[0]]
    turns = [zero for edge in (slope, *singular_parts(ratio, where)) for zero in zeros(edge, where)]
    tops, bottoms = [], set()
    for cell in cut(where, turns):
        ends = end_limits(ratio, cell.x, cell.lo, cell.hi, cell.facts)
        bottom, top = ends if cell.sign(slope) > 0 else ends[::-1]
        tops.append(top)
        bottoms |= {bottom} - {top}
    return [top for top in tops if top not in bottoms]


def _greatest(heights: list[Expr], facts: Facts) -> Expr:
    if oo in heights:
        return oo

    def covers(a: Expr, b: Expr) -> bool:
        return not (a.has(Supremum) or a == 0) and facts.nonnegative(tidy(1 - b / a, facts))

    kept: list[Expr] = []
    for height in dict.fromkeys(heights):
        if not any(covers(old, height) for old in kept):
            kept = [*(old for old in kept if not covers(height, old)), height]
    return kept[0] if len(kept) == 1 else sp.Max(*kept, evaluate=False)
