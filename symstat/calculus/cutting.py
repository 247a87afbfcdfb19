"""Cuts an integral or a sum into pieces on which its body is smooth, real and finite."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.existence import divergence, extended
from symstat.calculus.goal import Rewrite
from symstat.calculus.growth import end_limits
from symstat.calculus.ranges import Integers, Interval, range_of
from symstat.calculus.refine import refine
from symstat.calculus.regions import pieces, where_true
from symstat.calculus.search import pending
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import INFINITE, NOT_FINITE, depends, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Integral, outermost
from symstat.core.ring import linear_in
from symstat.core.step import Message
from symstat.core.text import text

MOST_STAIRS = 40


def smooth_pieces(node: Binder, facts: Facts) -> Expr:
    """The same total, in pieces on which the body is finite and has no corners."""
    if pending(node.body):
        raise Declined("a nested integral or sum")
    where = range_of(node, facts)
    if isinstance(node, Integral) and not facts.less(where.lo, where.hi):
        x, lo, hi = node.span
        return -smooth_pieces(node.over(node.body, x, hi, lo), facts) if facts.less(hi, lo) else sp.S.Zero
    parts = [(body, piece) for body, piece in _level_pieces(node.body, where) if body != 0]
    parts = [
        (extended(body, {}, piece.inside) if body.has(*INFINITE) else body, piece) for body, piece in parts
    ]
    if any(body in NOT_FINITE for body, _ in parts):
        return sp.Add(*(body for body, _ in parts if body in NOT_FINITE))
    cells = ((body, cell) for body, piece in parts for cell in regular_cells(body, piece))
    return sp.Add(*(node.over(body, cell.x, cell.lo, cell.hi) for body, cell in cells))


def about_a_corner(node: Binder, facts: Facts) -> Rewrite | None:
    """Over the whole line, an integrand with |x - c| in it needs at most one side of c if it is symmetric."""
    x, lo, hi = node.span
    if not isinstance(node, Integral) or (lo, hi) != (-sp.S.Infinity, sp.S.Infinity) or not node.has(sp.Abs):
        return None
    lines = {linear_in(corner.args[0], x) for corner in node.body.atoms(sp.Abs) if depends(corner, x)}
    line = lines.pop() if len(lines) == 1 else None
    if not line or not facts.nonzero(line[1]) or line[0].has(sp.I) or node.body.has(Binder):
        return None
    centre, beyond = tidy(-line[0] / line[1], facts), facts.within(x, sp.S.Zero, sp.S.Infinity)
    right, left = (tidy(substitute(node.body, {x: centre + way * x}), beyond) for way in (1, -1))
    half = Integral.over(refine(node.body, facts.within(x, centre, hi)), x, centre, hi)
    if right == left:
        return Rewrite(2 * half, Message("symmetric about a corner", centre=centre))
    if right == -left and smooth_pieces(half, facts) == half and divergence(half, facts) == 0:
        return Rewrite(sp.S.Zero, Message("odd about a corner", centre=centre))
    return None


def _level_pieces(body: Expr, where: Interval) -> Iterator[tuple[Expr, Interval]]:
    """The pieces of the body, cut also where a floor or a ceiling steps, if it does so only a few times."""
    for formula, piece in pieces(body, where):
        stairs = [f for f in outermost(formula, (sp.floor, sp.ceiling)) if depends(f, where.x)]
        if not stairs or isinstance(where, Integers):
            yield formula, piece
            continue
        ends = end_limits(stairs[0].args[0], piece.x, piece.lo, piece.hi, piece.facts)
        if not all(end.is_number and abs(end) < MOST_STAIRS for end in ends):
            yield formula, piece
            continue
        levels = range(sp.floor(min(ends)), sp.ceiling(max(ends)))
        inner, up = stairs[0].args[0], int(isinstance(stairs[0], sp.ceiling))
        if not piece.inside.nonnegative(inner - levels.start, levels.stop - inner):
            raise Declined("a floor of a function whose range is not known")
        for n in levels:
            for tread in where_true(sp.And(relation(sp.Gt, inner, n), relation(sp.Lt, inner, n + 1)), piece):
                yield from _level_pieces(substitute(formula, {stairs[0]: sp.Integer(n + up)}), tread)


def regular_cells(body: Expr, where: Interval) -> list[Interval]:
    """The range, cut where the body may blow up. A body that is not real there is refused."""
    edges = [part for part in singular_parts(body, where) if depends(part, where.x)]
    edges = [part for part in edges if not where.inside.positive(part)]
    if isinstance(where, Integers):
        for part in _domain(body, where):
            if where_true(part, where):
                raise ModelError(f"{text(body)} has no real value where {text(part)}")
        return [where]
    for power in body.atoms(sp.Pow):
        if (
            depends(power.exp, where.x)
            and not depends(power.base, where.x)
            and where.facts.sign(power.base) <= 0
        ):
            raise ModelError(f"{text(power)} has no real value unless {text(power.base)} > 0")
    cells = cut(where, [zero for part in edges for zero in zeros(part, where)])
    for part in _domain(body, where):
        if part.func is not sp.Eq and any(cell.sign(part.lhs) < 0 for cell in cells):
            raise ModelError(f"{text(body)} has no real value where {text(part)}")
    return cells


def _domain(expr: Basic, where: Interval) -> list[Basic]:
    """Conditions under which `expr` is undefined."""
    if not depends(expr, where.x):
        return []
    found = [part for arg in expr.args for part in _domain(arg, where)]
    inside = where.inside
    if isinstance(expr, sp.log):
        found.append(relation(sp.Le, expr.args[0], 0))
    elif isinstance(expr, sp.asin | sp.acos):
        found.append(relation(sp.Lt, 1 - expr.args[0] ** 2, 0))
    elif expr.is_Pow and expr.base == 0:
        found.append(relation(sp.Lt, expr.exp, 0))
    elif expr.is_Pow and depends(expr.base, where.x):
        if not inside.integer(expr.exp):
            found.append(relation(sp.Lt, expr.base, 0))
        if inside.positive(-expr.exp) and not expr.base.is_Function:
            found.append(relation(sp.Eq, expr.base, 0))
    return [part for part in found if inside.truth(part) is not False]
