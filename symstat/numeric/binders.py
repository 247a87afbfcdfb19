"""The numerical meaning of each node that binds a variable."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from math import comb

import sympy as sp
from flint import arb, ctx, fmpq
from sympy import Basic

from symstat.core.build import depends
from symstat.core.nodes import Binder, outermost
from symstat.numeric import limits, maxima, search
from symstat.numeric.functions import floor
from symstat.numeric.numbers import (
    INF,
    NEG_INF,
    WORKING_BITS,
    ZERO,
    Infinite,
    Unevaluable,
    Value,
    ball,
    sign,
    size,
    widened,
)
from symstat.numeric.problem import STAIRS, Problem, inserted, is_wave
from symstat.numeric.quadrature import MOST_PIECES, integrate
from symstat.numeric.summation import HEAD, add_up, alternates, alternating
from symstat.numeric.supremum import summits, supremum

MOST_CANDIDATES = 3000


def integral(problem: Problem) -> Value:
    direction = 0 if problem.lo is problem.hi else sign(problem.hi - problem.lo)
    if direction <= 0:
        problem.lo, problem.hi = problem.hi, problem.lo
        return -integral(problem) if direction else ZERO
    edges = problem.edges()
    stairs = [part for part in problem.parts() if isinstance(part, STAIRS)]
    if stairs:
        return _by_stairs(problem, stairs, edges)
    waves = problem.angles()
    try:
        endless = any(isinstance(edge, Infinite) for edge in edges)
        value = integrate(problem.f, edges, 4 if waves and endless else MOST_PIECES)
        if not (waves and isinstance(value, Infinite)):
            return value
    except Unevaluable:
        if not waves:
            raise
    return _by_half_waves(problem, waves, edges)


def _by_stairs(problem: Problem, stairs: list[Basic], edges: list[Value]) -> Value:
    """Add up the integrals between the jumps of a floor."""
    arguments = {part.args[0] / part.args[1] if isinstance(part, sp.Mod) else part.args[0] for part in stairs}
    if len(arguments) > 1 or not problem.is_linear(argument := arguments.pop()):
        raise Unevaluable("an integrand with irregular jumps")
    intercept, slope = problem.line(argument)

    def tread(k: Value) -> Value:
        a, b = [(level - intercept) / slope for level in (k, k + 1)][:: sign(slope)]
        a, b = (a if sign(a - edges[0]) > 0 else edges[0]), (b if sign(b - edges[-1]) < 0 else edges[-1])
        return integrate(problem.f, inserted([a, b], edges[1:-1])) if sign(b - a) > 0 else ZERO

    levels = [edge * slope + intercept for edge in (edges[0], edges[-1])][:: sign(slope)]
    first, last = (level if isinstance(level, Infinite) else floor(level) for level in levels)
    return add_up(tread, first, last, smooth=False)


def _by_half_waves(problem: Problem, waves: list[Basic], edges: list[Value]) -> Value:
    """An oscillating tail is an alternating series, if it converges absolutely."""
    if len(set(waves)) > 1 or not problem.is_linear(waves[0]):
        raise Unevaluable("an integrand that oscillates irregularly")
    half = (arb.pi() / abs(ball(problem.line(waves[0])[1]))).mid()
    finite = [edge for edge in edges if not isinstance(edge, Infinite)] or [ZERO]
    total = integrate(problem.f, finite)
    for end, start in ((edges[0], finite[0]), (edges[-1], finite[-1])):
        if isinstance(end, Infinite):
            cuts = [start + end.sign * half * n for n in range(49)]
            areas = [integrate(problem.f, [a, b][:: end.sign]) for a, b in pairwise(cuts)]
            if all(size(area) < size(sum(areas)) / 2**90 for area in areas[-8:]):
                total += sum(areas)  # the tail has died away, whatever its signs
                continue
            if not alternates(areas[8:]):
                raise Unevaluable("an oscillating tail whose arches do not alternate")
            if not size(areas[-1]) * 2.2 < size(areas[len(areas) // 2 - 1]):
                raise Unevaluable("an oscillating tail that may not converge absolutely")
            total += alternating(areas)
    return total


def series(problem: Problem) -> Value:
    lo: Value = problem.lo if problem.lo is NEG_INF else -floor(-problem.lo)
    hi: Value = problem.hi if problem.hi is INF else floor(problem.hi)
    if lo is not NEG_INF and hi is not INF and hi - lo < HEAD:
        return add_up(problem.f, lo, hi)
    rough = any(isinstance(part, STAIRS) or is_wave(part) for part in problem.parts())
    kinks = problem.edges()[1:-1]
    cuts = [k + step for k in kinks for step in (0, 1) if sign(hi - k - 1) > 0]
    return add_up(problem.f, lo, hi, cuts, smooth=not rough)


def bracket(problem: Problem) -> Value:
    return limits.limit(problem.f, problem.hi, -1) - limits.limit(problem.f, problem.lo, 1)


def limit(problem: Problem) -> Value:
    return limits.settled(problem.f, problem.lo, int(problem.hi))


def root(problem: Problem) -> Value:
    left, right = map(problem.function_of, problem.body.args)
    return search.crossing(lambda x: left(x) - right(x), problem.lo, problem.hi)


def least_integer(problem: Problem) -> Value:
    return search.least_integer(problem.f, problem.lo, problem.hi)


def argmax(problem: Problem) -> Value:
    if isinstance(problem.lo, tuple):
        return maxima.best([(x, problem.f(x)) for x in problem.lo])
    return maxima.maximisers(problem.f, problem.edges())


def integer_argmax(problem: Problem) -> Value:
    lo = -MOST_CANDIDATES // 2 if problem.lo is NEG_INF else int(floor(problem.lo))
    hi = lo + MOST_CANDIDATES if problem.hi is INF else int(floor(problem.hi))
    if hi - lo > 100 * MOST_CANDIDATES:
        raise Unevaluable("too many candidates")
    found = maxima.best([(fmpq(k), problem.f(fmpq(k))) for k in range(lo, hi + 1)])
    if (problem.lo is NEG_INF and lo in found) or (problem.hi is INF and hi in found):
        raise Unevaluable("the maximum is too far out")
    return found


def least_upper_bound(problem: Problem) -> Value:
    """A term's own peak may be too narrow to show in the whole, so each of those is an edge."""
    edges = problem.edges()
    terms = (term for part in problem.parts() if part.is_Add for term in part.args)
    for term in dict.fromkeys(t for t in terms if depends(t, problem.x) and not problem.is_linear(t)):
        if not any(map(is_wave, problem.parts(term))):
            with suppress(Unevaluable):
                peaks = summits(problem.function_of(term), problem.lo, problem.hi)
                edges = inserted(edges, [x for x, _ in peaks])
    angles = problem.angles()
    if not all(map(problem.is_linear, angles)) or any(isinstance(p, STAIRS) for p in problem.parts()):
        raise Unevaluable("a supremum of what jumps or oscillates irregularly")
    speed = sum(size(problem.line(angle)[1]) for angle in angles)
    return supremum(problem.f, edges, 0.4 / speed if speed else None)


def derivative(problem: Problem) -> Value:
    """Central differences with a tiny step, at a precision that makes up for it."""
    at, order = problem.lo, int(problem.hi)

    def difference(bits: int) -> Value:
        step = fmpq(1, 2**bits)
        values = (problem.f(at + step * fmpq(order - 2 * i, 2)) for i in range(order + 1))
        return ball(sum((-1) ** i * comb(order, i) * value for i, value in enumerate(values))) / step**order

    def extrapolated(bits: int) -> Value:
        wide, middle, narrow = map(difference, range(bits, bits + 3))
        fine = (4 * narrow - middle) / 3
        return widened(fine, size((fine - (4 * middle - wide) / 3).mid()))

    rough = bool(outermost(problem.body, Binder))
    with ctx.workprec(2 * WORKING_BITS + order * 50):
        if not rough:
            fine = difference(51)
            return widened(fine, size(fine - difference(50)))
        # The error of an integral needs a longer step, and Richardson's extrapolation makes up for that.
        fine = extrapolated(14)
        if fine.rel_accuracy_bits() < 34:  # a small derivative is lost in the integral's error
            fine = min(fine, extrapolated(10), key=lambda value: value.rad())
        if order == 1:
            step = fmpq(1, 2**18)
            bend = ball(problem.f(at + step) - 2 * problem.f(at) + problem.f(at - step)) / step
            if size(bend) > (size(fine) + 1) / 2**10:
                raise Unevaluable("a derivative at a corner")
        return fine


METHODS: dict[str, Callable[[Problem], Value]] = {
    "Integral": integral,
    "Sum": series,
    "Bracket": bracket,
    "Limit": limit,
    "Root": root,
    "LeastInteger": least_integer,
    "ArgMax": argmax,
    "IntegerArgMax": integer_argmax,
    "Supremum": least_upper_bound,
    "DerivativeAt": derivative,
}
