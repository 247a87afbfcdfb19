"""Where an expression vanishes on an interval."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import sympy as sp
from sympy import Expr

from symstat.calculus.factors import powers_of
from symstat.calculus.growth import end_limits
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.calculus.tidy import tidy
from symstat.core.bounds import same_sign
from symstat.core.build import INFINITE, depends
from symstat.core.errors import Declined
from symstat.core.ring import linear_in, polynomial_in
from symstat.core.signs import NONNEGATIVE, NONZERO, ZERO

MOST_TURNS = 24


def cut(where: Interval, points: Iterable[Expr]) -> list[Interval]:
    """The interval in order, cut at those of the points that lie inside it."""
    facts, edges = where.facts, [where.lo, where.hi]
    for point in points:
        if point.has(sp.I):
            raise Declined("a point that may not be real")
        if facts.less(where.lo, point) and facts.less(point, where.hi):
            place = next(i for i, edge in enumerate(edges) if i and facts.less(point, edge))
            if facts.less(edges[place - 1], point):
                edges.insert(place, point)
    return [replace(where, lo=lo, hi=hi) for lo, hi in pairwise(edges)]


def zeros(expr: Expr, where: Interval, depth: int = 0) -> list[Expr]:
    """Real points that include each zero and pole inside the interval."""
    inside = where.inside
    bases = (base for base in powers_of(expr, inside) if depends(base, where.x) and not inside.nonzero(base))
    return [tidy(point, where.facts) for base in bases for point in _of_factor(base, where, depth)]


def _of_factor(factor: Expr, where: Interval, depth: int) -> Iterator[Expr]:
    x, facts = where.x, where.facts
    terms = list(polynomial_in(factor, x) or ())
    if len(terms) == 2 and not facts.nonzero(terms[1]) and not {where.lo, where.hi} & set(INFINITE):
        low, high = (facts.sign(terms[0] + terms[1] * end) for end in (where.lo, where.hi))
        yield from [-terms[0] / terms[1]] if low * high < 0 else []
    elif len(terms) in (2, 3):
        while len(terms) > 1 and facts.decide(terms[-1], ZERO):
            terms.pop()
        if len(terms) == 2:
            yield -terms[0] / terms[1]
        elif len(terms) == 3:
            c, b, a = terms
            if facts.decide(b**2 - 4 * a * c, NONNEGATIVE):
                root = sp.sqrt(tidy(b**2 - 4 * a * c, facts))
                yield from ((way * root - b) / (2 * a) for way in (-1, 1))
    elif isinstance(factor, sp.Abs):
        yield from zeros(factor.args[0], where, depth)
    elif (simpler := same_sign(factor, where.inside.signs)) is not None and linear_in(simpler, x):
        yield from _of_factor(simpler, where, depth)
    elif isinstance(factor, sp.sin | sp.cos | sp.tan) and linear_in(factor.args[0], x):
        yield from _of_wave(factor, where)
    elif factor.has(sp.floor, sp.ceiling, sp.Mod, sp.Piecewise) or depth > 2:
        raise Declined("the zeros cannot be found")
    else:
        yield from _between_turns(factor, where, depth)


def _between_turns(factor: Expr, where: Interval, depth: int) -> Iterator[Expr]:
    """Between turning points a function is monotone, so it has a zero just when its ends differ in sign."""
    slope = refine(factor.diff(where.x), where.inside)
    breaks = [zero for part in singular_parts(factor, where) for zero in zeros(part, where, depth + 1)]
    turns = zeros(slope, where, depth + 1) if where.inside.signs(slope) >= NONZERO else []
    for piece in cut(where, breaks + turns):
        low, high = (
            where.facts.sign(end) for end in end_limits(factor, piece.x, piece.lo, piece.hi, piece.facts)
        )
        if low * high < 0:
            yield inverse(factor, sp.S.Zero, piece)
        if piece.hi != where.hi and (breaks or high == 0):
            yield piece.hi


def _of_wave(wave: Expr, where: Interval) -> Iterator[Expr]:
    angle = wave.args[0]
    start, step = sp.pi / 2 if wave.func is sp.cos else 0, sp.pi / 2 if wave.func is sp.tan else sp.pi
    reach = next(
        (n for n in (2, MOST_TURNS) if where.inside.nonnegative(n * step - angle, n * step + angle)), None
    )
    if reach is None:
        raise Declined("a wave with too many zeros")
    yield from (inverse(angle, start + n * step, where) for n in range(-reach, reach + 1))


def singular_parts(expr: Expr, where: Interval) -> Iterator[Expr]:
    """The parts of `expr` at whose zeros it may be infinite, or stop being real."""
    if not depends(expr, where.x):
        return
    facts = where.facts
    if expr.is_Pow and not (facts.integer(expr.exp) and facts.nonnegative(expr.exp)):
        yield expr.base
    elif isinstance(expr, sp.log):
        yield expr.args[0]
    elif isinstance(expr, sp.tan):
        yield sp.cos(expr.args[0])
    elif isinstance(expr, sp.asin | sp.acos | sp.atanh | sp.erfinv):
        yield 1 - expr.args[0] ** 2
    elif isinstance(expr, sp.gamma | sp.polygamma | sp.zeta | sp.besselk | sp.expint | sp.Ei):
        edge = expr.args[0] - 1 if isinstance(expr, sp.zeta) else expr.args[-1]
        if depends(edge, where.x) and not where.inside.positive(edge):
            raise Declined("a function that may have poles here")
    for arg in expr.args:
        yield from singular_parts(arg, where)
