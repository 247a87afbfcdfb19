"""Sums of series, with an error bound."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise

from flint import acb, arb, fmpq

from symstat.numeric.functions import floor
from symstat.numeric.numbers import (
    INF,
    NAN,
    NEG_INF,
    ZERO,
    Function,
    Infinite,
    Unevaluable,
    Value,
    accurately,
    ball,
    size,
    widened,
)
from symstat.numeric.quadrature import NEGLIGIBLE, integrate

HEAD = 128
DIFFERENCES = 16
BLOCKS = 1000
MOST_TERMS = 2_000_000
MOST_ROUGH_TERMS = 20_000


def add_up(f: Function, lo: Value, hi: Value, kinks: Sequence[Value] = (), smooth: bool = True) -> Value:
    """The sum over the integers from lo to hi. `smooth` says that f is so between them, past the kinks."""
    if lo is NEG_INF:
        cut = ZERO if hi is INF else hi
        below = add_up(lambda k: f(-k), -cut, INF, [-k for k in kinks], smooth)
        return below + add_up(f, cut + 1, hi, kinks, smooth)
    cuts = sorted({int(lo), *(max(int(lo), -int(floor(-kink))) for kink in kinks)})
    stop = cuts[-1] + HEAD if hi is INF else int(hi) + 1
    terms = [term for a, b in pairwise([*cuts, stop]) for term in _terms(f, a, b, smooth)]
    total = sum(terms, ZERO)
    if hi is not INF or isinstance(total, Infinite):
        return total
    small = max(map(size, terms)) * NEGLIGIBLE
    while not _dies_away(f, stop, small):
        if alternates(terms[-HEAD // 2 :]):
            return total + _alternating_tail(f, stop)
        if smooth:
            return total + _smooth_tail(f, stop)
        if stop - int(lo) > MOST_ROUGH_TERMS:
            raise Unevaluable("the series converges too slowly")
        total, stop = total + sum(f(fmpq(stop + i)) for i in range(4 * HEAD)), stop + 4 * HEAD
    return widened(ball(total), 100 * small)


def _terms(f: Function, start: int, stop: int, smooth: bool) -> list[Value]:
    """The terms of a range. A long, smooth one loses the blocks that are far too small to matter."""
    blocks = [range(start, stop)]
    if smooth and stop - start > MOST_ROUGH_TERMS:
        marks = [*range(start, stop - 1, (stop - start) // BLOCKS), stop - 1]
        heights = [size(f(fmpq(k))) for k in marks]
        small = max(heights) * NEGLIGIBLE**2
        kept = (i for i in range(len(marks) - 1) if max(heights[max(i - 1, 0) : i + 3]) > small)
        blocks = [range(start + 1 if marks[i] == start else marks[i], marks[i + 1]) for i in kept]
        blocks += [range(start, start + 1), range(stop - 1, stop)]
    if sum(map(len, blocks)) > MOST_TERMS:
        raise Unevaluable("too many terms")
    return [f(fmpq(k)) for block in blocks for k in block]


def _alternating_tail(f: Function, start: int) -> Value:
    near, far = (size(accurately(partial(f, fmpq(2**n)))) for n in (20, 21))
    if far >= near:
        return NAN
    if not far * 2.01 < near:
        raise Unevaluable("a series that does not converge absolutely")
    return alternating([f(fmpq(start + i)) for i in range(HEAD // 2)])


def _dies_away(f: Function, start: int, small: arb) -> bool:
    offsets = (*range(12), *(3**n + n for n in range(3, 20)))
    return all(size(accurately(partial(f, fmpq(start + k)))) * (k + 1) <= small for k in offsets)


def alternates(terms: Sequence[Value]) -> bool:
    return all((acb(a) * acb(b).conjugate()).real < 0 for a, b in pairwise(terms))


def alternating(terms: Sequence[Value]) -> Value:
    """The sum of a series that goes on alternating, by averaging its partial sums again and again."""
    sums = [ball(sum(terms[: n + 1])) for n in range(len(terms) // 4, len(terms))]
    while len(sums) > 2:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    return widened(sums[0], size(sums[0] - sums[1]))


def _smooth_tail(f: Function, start: int) -> Value:
    """Gregory's formula: the integral, corrected by forward differences."""
    total = integrate(f, [fmpq(start), INF])
    if isinstance(total, Infinite):
        return total
    differences, correction = [ball(f(fmpq(start + i))) for i in range(DIFFERENCES)], ZERO
    for n in range(1, DIFFERENCES + 1):
        correction = _gregory(n) * differences[0]
        total, differences = total + correction, [b - a for a, b in pairwise(differences)]
    return widened(total, 10 * size(correction))


@cache
def _gregory(n: int) -> fmpq:
    """The coefficient of z^n in z/log(1 + z)."""
    return sum((_gregory(n - i) * fmpq((-1) ** (i + 1), i + 1) for i in range(1, n + 1)), fmpq(n == 0))
