"""Double-exponential quadrature that gives an error bound, finds divergence, or refuses."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from flint import arb, ctx

from symstat.numeric.numbers import (
    INF,
    NAN,
    NEG_INF,
    WANTED_BITS,
    WORKING_BITS,
    ZERO,
    Function,
    Infinite,
    Unevaluable,
    Value,
    accurately,
    ball,
    infinity,
    sign,
    size,
    widened,
)

STEPS = 64
"""Nodes in each unit of the transformed variable, at the finest level."""
COARSE = STEPS // 2
TOLERANCE = arb(2) ** -56
NEGLIGIBLE = arb(2) ** -WANTED_BITS
NEAREST_BITS = 900
"""How closely an end other than 0 is approached; constants are held to more bits than this."""
FAR_BITS = 140
FARTHEST = 10 * STEPS
MOST_PIECES = 60


class _Unconverged(Exception):
    def __init__(self, peak: Value) -> None:
        self.peak = peak


@cache
def _node(index: int, bounded: bool) -> tuple[arb, arb, int]:
    """The distance from an end, its rate of change, and the distance's size in bits."""
    with ctx.workprec(WORKING_BITS):
        t = arb(index) / STEPS
        growth, rate = (arb.pi() / 2 * t.sinh()).exp(), arb.pi() / 2 * t.cosh()
        if bounded:
            distance = 1 / (1 + growth ** (2 if index > 0 else -2))
            weight = 2 * rate * distance * (1 - distance)
        else:
            distance, weight = growth, rate * growth
        return distance.mid(), weight.mid(), int(abs(float(distance.log())) * 1.45)


class _Piece:
    """An interval with at least one finite end, on which the function is smooth."""

    def __init__(self, f: Function, lo: Value, hi: Value, scale: arb) -> None:
        self.f, self.lo, self.hi, self.scale = f, lo, hi, scale
        self.bounded = lo is not NEG_INF and hi is not INF
        self.length = ball(hi - lo) if self.bounded else size(hi if lo is NEG_INF else lo).max(arb(1))
        self.terms: dict[int, Value] = {}

    def _anchor(self, index: int) -> tuple[Value, int]:
        return (self.hi, -1) if self.lo is NEG_INF or (self.bounded and index > 0) else (self.lo, 1)

    def point(self, index: int) -> Value:
        end, inward = self._anchor(index)
        return end + inward * self.length * _node(index, self.bounded)[0]

    def term(self, index: int) -> Value:
        _, weight, bits = _node(index, self.bounded)
        if self._anchor(index)[0] == 0 or not (self.bounded or index < 0):
            bits = 0
        if bits > NEAREST_BITS:
            raise Unevaluable("too near the end of the interval")
        weight = weight * self.length
        value = accurately(
            lambda: self.f(self.point(index)) * weight, WORKING_BITS + bits, self.scale * NEGLIGIBLE
        )
        if index and ball(value).rad() * 2**20 > size(value).max(self.scale):
            raise Unevaluable("the integrand cannot be evaluated accurately")
        self.terms[index] = value
        return value

    def reach(self, direction: int) -> int | Infinite:
        """The last node that may matter on one side, or the infinity to which that side diverges."""
        seen, unseen = [0], 0
        for index in range(direction * COARSE, direction * FARTHEST, direction * COARSE):
            try:
                small = size(self.term(index)) <= self.scale * NEGLIGIBLE
            except Unevaluable:
                unseen = index
                break
            seen.append(index)
            self.scale = self.scale.max(size(self.terms[index]))
            falling = size(self.terms[index]) <= size(self.terms[seen[-2]])
            if small and falling and _node(index, self.bounded)[2] > FAR_BITS:
                break
        last = max((i for i in seen if size(self.terms[i]) > self.scale * NEGLIGIBLE), key=abs, default=0)
        if last != seen[-1]:
            return last + direction * COARSE
        if len(seen) > 3 and self._per_logarithm(last) >= self._per_logarithm(seen[-2]) * (1 - 2**-40):
            signs = {sign(self.terms[index]) for index in seen[-3:]}
            return infinity(signs.pop()) if len(signs) == 1 else NAN
        return self._edge(last, unseen)

    def _edge(self, last: int, unseen: int) -> int:
        """A negligible node between the last coarse one and the first that cannot be evaluated."""
        step = COARSE // 8 if unseen > last else -COARSE // 8
        for index in range(last, unseen or last, step):
            if size(self.term(index)) <= self.scale * NEGLIGIBLE * 2**16:
                return index
        raise Unevaluable("a tail that neither dies away nor clearly diverges")

    def _per_logarithm(self, index: int) -> arb:
        """|f| times the distance: it falls toward an end unless the integral diverges there."""
        distance, weight, _ = _node(index, self.bounded)
        return (size(self.terms[index]) * distance / weight).mid()

    def integral(self, allowance: arb) -> Value:
        self.scale = self.scale.max(size(self.term(0)))
        base = self.scale
        ends = []
        for direction in (-1, 1):
            self.scale = base
            ends.append(self.reach(direction))
        first, last = ends
        if isinstance(first, Infinite) or isinstance(last, Infinite):
            return sum(end for end in ends if isinstance(end, Infinite))
        self.scale = max(map(size, self.terms.values())).max(base)
        step, previous = COARSE, None
        while step:
            nodes = [
                self.terms[i] if i in self.terms else self.term(i)
                for i in range(-(-first // step) * step, last + 1, step)
            ]
            total = ball(sum(nodes)) * step / STEPS
            if previous is not None and step < COARSE // 2:
                mass = (sum(map(size, nodes), arb(0)) * step / STEPS).max(allowance)
                error = size(total - previous)
                if error <= mass * TOLERANCE + 2 * total.rad():
                    return widened(
                        total, error + mass * TOLERANCE + size(self.terms[first]) + size(self.terms[last])
                    )
            step, previous = step // 2, total
        raise _Unconverged(self.point(max(self.terms, key=lambda index: size(self.terms[index]))).mid())


def integrate(f: Function, edges: Sequence[Value], most_pieces: int = MOST_PIECES) -> Value:
    """The integral of a function that is smooth between the edges."""
    if list(edges) == [NEG_INF, INF]:
        edges = [NEG_INF, ZERO, INF]
    pending, total, allowance = list(pairwise(edges)), ZERO, arb(0)
    for count, (lo, hi) in enumerate(pending):
        if count > most_pieces + len(edges):
            raise Unevaluable("the quadrature does not converge")
        piece = _Piece(f, lo, hi, allowance)
        try:
            value = piece.integral(allowance)
        except _Unconverged as failure:
            pending += [(lo, failure.peak), (failure.peak, hi)]
            continue
        total += value
        if not isinstance(value, Infinite):
            allowance = allowance.max(size(value))
    return total
