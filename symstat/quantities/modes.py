"""Modes: where the density, or the mass, is greatest."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from sympy import Basic, Expr, oo

from symstat.calculus.factors import expand_logarithm, monomials
from symstat.calculus.growth import Approach
from symstat.calculus.ranges import Integers
from symstat.calculus.refine import at, refine
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import apply, split_product, substitute, symbols_in, whole
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part
from symstat.core.nodes import ArgMax, IntegerArgMax, Quantity
from symstat.core.relations import difference
from symstat.core.ring import polynomial_in
from symstat.core.signs import POSITIVE, Fact
from symstat.core.step import Message
from symstat.core.text import text
from symstat.model.parts import disjoint, span
from symstat.quantities.distribution import subject_law
from symstat.quantities.solver import Solver

MOST_COMPARED = 500

Peak = tuple[Basic, Part, Expr, int]
"""A point or a level stretch; and the part, the point and the side from which its height is read."""


def mode(solver: Solver, work: Working, quantity: Quantity) -> None:
    def in_case(work: Working) -> None:
        facts = work.facts
        law = subject_law(solver, quantity, facts)
        if not (law.continuous or law.discrete):
            raise ModelError(f"{text(quantity.subject)} has both atoms and a density, so it has no mode")
        x, parts = law.x, disjoint(law, facts)
        if isinstance(parts[0], Atom):
            work.then(_highest([(part.lo, part, part.lo, 0) for part in parts], x, facts), "greatest mass")
            return
        whole = parts[0].formula if len(parts) == 1 else Law(x, law.parts).density
        kind, trend_of, peaks_of, key = CONTINUOUS if law.continuous else DISCRETE
        work.then(kind.over(whole, x, parts[0].lo, parts[-1].hi), "mode")
        trends = {part: trend_of(part, x, facts) for part in parts}
        peaks = [peak for part, trend in trends.items() for peak in peaks_of(part, trend, x, facts)]
        best = _highest(peaks, x, facts)
        if law.continuous and len(parts) == len(peaks) == 1 and isinstance(best, Expr):
            key = {parts[0].lo: "falling density", parts[0].hi: key}.get(peaks[0][0], "turning point")
        work.then(best, Message(key, trend=tuple(trends.values())))

    work.cases(in_case)


def log_slope(part: Part, x: Expr, facts: Facts) -> Expr:
    """The derivative of the logarithm of the density."""
    inside = span(part, x, facts).inside
    kernel = split_product(part.formula, x)[1]
    slope = expand_logarithm(kernel, inside).diff(x)
    if slope.has(sp.Derivative):
        raise Declined("no derivative is known")
    slope = tidy(slope, inside)
    if not slope.is_Add:
        return slope
    collected = sp.Add(*(tidy(c, facts) * f for f, c in monomials(slope, x, inside).items()))
    return collected if len(sp.Add.make_args(collected)) < len(slope.args) else slope


def _peaks(part: Part, slope: Expr, x: Expr, facts: Facts) -> Iterator[Peak]:
    where = span(part, x, facts)
    if slope == 0:
        yield sp.Interval(part.lo, part.hi), part, part.lo, 1
        return
    cells = cut(
        where, [z for edge in (slope, *singular_parts(part.formula, where)) for z in zeros(edge, where)]
    )
    signs = [cell.sign(slope) for cell in cells]
    if signs == [0]:
        yield sp.Interval(part.lo, part.hi), part, part.lo, 1
    for i, (before, after) in enumerate(pairwise([1, *signs, -1])):
        if before > 0 > after:
            point, side = (cells[i].lo, 1) if i < len(cells) else (part.hi, -1)
            yield point, part, point, side


def _ratio(part: Part, k: Expr, facts: Facts) -> Expr:
    return tidy(part.formula / substitute(part.formula, {k: k - 1}), facts.among(k, part.lo + 1, part.hi))


def _integer_peaks(part: Part, ratio: Expr, k: Expr, facts: Facts) -> Iterator[Peak]:
    """The masses rise for as long as each is more than the one before."""
    if not facts.less(part.lo, part.hi):
        yield part.lo, part, part.lo, 0
        return
    steps = Integers(k, part.lo + 1, part.hi, facts)
    excess, (way,) = steps.inside.simplest(Fact(ratio - 1, POSITIVE))
    line = polynomial_in(way * excess, k) or ()
    if len(known := steps.inside.signs(ratio - 1)) == 1 or len(line) == 1:
        trend = min(known) if len(known) == 1 else facts.sign(line[0])
        top = part.hi if trend > 0 else part.lo
        yield top if trend else sp.Range(part.lo, part.hi + 1), part, top, 0
    elif len(line) == 2 and facts.positive(-line[1]):
        turn = tidy(-line[0] / line[1], facts)
        if facts.less(turn, steps.lo) or facts.less(part.hi, turn):
            top = part.lo if facts.less(turn, steps.lo) else part.hi
            yield top, part, top, 0
        else:
            top = refine(apply(sp.floor, turn), facts)
            yield sp.FiniteSet(turn - 1, turn) if facts.settle(whole(turn)) else top, part, top, 0
    elif (listed := steps.listed(MOST_COMPARED)) is not None and symbols_in(part.formula) == {k}:
        yield from ((point, part, point, 0) for point in (part.lo, *listed))
    else:
        raise Declined("masses that do not plainly rise and then fall")


def _highest(peaks: list[Peak], x: Expr, facts: Facts) -> Basic:
    def height(peak: Peak) -> Expr:
        _, part, point, side = peak
        if not side:
            return at(part.formula, x, point, facts)
        return Approach(x, point, side, span(part, x, facts).inside).limit(part.formula)

    best = peaks[:1]
    for peak in peaks[1:] if len({peak[0] for peak in peaks}) > 1 else ():
        a, b = height(peak), height(best[0])
        gap = difference(a, b) if oo in (a, b) or 0 in (a, b) else a / b - 1
        order = facts.sign(tidy(gap, facts))
        if order > 0:
            best = [peak]
        elif order == 0:
            best.append(peak)
    places = list(dict.fromkeys(tidy(peak[0], facts) for peak in best))
    if len(places) == 1:
        return places[0]
    joined = sp.Union(*(place if isinstance(place, sp.Set) else sp.FiniteSet(place) for place in places))
    if not isinstance(joined, sp.Interval | sp.FiniteSet):
        raise Declined("modes in several stretches")
    return joined


CONTINUOUS = ArgMax, log_slope, _peaks, "sign of the slope"
DISCRETE = IntegerArgMax, _ratio, _integer_peaks, "ratio of masses"
