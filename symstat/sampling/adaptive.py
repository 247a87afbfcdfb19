"""Adaptive rejection sampling, with an envelope made of secants so that it needs no derivative."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from symstat import worker
from symstat.core.errors import ModelError
from symstat.numeric.floats import Array
from symstat.sampling.arguments import Signature, Values, as_typed, taken_by
from symstat.sampling.base import BLOCK, Sampler, Target, compiled, free_name, uniform

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_POINTS = 100
SLACK = 1e-6
"""How far rounding may lift the logarithm of the density above the envelope's."""


class Hull:
    """Beyond its two points, a secant of a concave function lies above it."""

    def __init__(self, x: Array, h: Array, lo: float, hi: float) -> None:
        slopes = np.diff(h) / np.diff(x)
        # Between two points, the secants from either side cross. Any other place would still give a bound.
        share = np.nan_to_num((slopes[1:-1] - slopes[2:]) / (slopes[:-2] - slopes[2:]))
        crossings = x[1:-2] + np.diff(x)[1:-1] * np.clip(share, 0, 1)
        # Each secant is used leftwards from its left point, and rightwards from its right point.
        self.start, self.height = np.r_[x[:-1], x[1:]], np.r_[h[:-1], h[1:]]
        ends = np.r_[lo, x[0], crossings, crossings, x[-1], hi]
        self.way, self.length = np.sign(ends - self.start), np.abs(ends - self.start)
        self.rise = np.r_[-slopes, slopes]
        self.rise[self.rise == 0] = 1e-100 / np.ptp(x)  # level, without a division by 0
        masses = np.exp(self.height - h.max()) * np.expm1(self.rise * self.length) / self.rise
        self.cumulative = np.cumsum(masses)

    def draw(self, rng: Generator, count: int) -> tuple[Array, Array]:
        """Points, and the logarithm of the envelope there."""
        i = np.searchsorted(self.cumulative, uniform(rng, count) * self.cumulative[-1])
        growth = np.log1p(uniform(rng, count) * np.expm1(self.rise * self.length)[i])
        return self.start[i] + self.way[i] * growth / self.rise[i], self.height[i] + growth


class Adaptive(Sampler):
    """Each rejected point tightens the envelope. `derivation` is that of the density."""

    method = "adaptive"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.law = compiled(target)
        self.derivation = self.derive(f"pdf({target.of}, {free_name(target, 'xyz')})")
        self.signature = Signature(self.law.parameters, self.derivation.assumptions)
        self.proved: list[Values] = []
        if not self.parameters:
            self._prove({})

    def _prove(self, values: Values) -> None:
        if values not in self.proved:
            target = self.target
            (fault,) = worker.stream(
                "concavity", target.given, target.of, as_typed(values), timeout=target.timeout
            )
            if fault:
                raise ModelError(
                    f"adaptive rejection needs a log-concave density, but for {target.of} {fault}"
                )
            self.proved.append(values)

    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        self._prove(values := taken_by(self.law, values))
        logpdf = partial(self.law.logpdf, **values)
        lo, *middle, hi = self.law.ppf(np.array([0, *LEVELS, 1]), **values)
        points, size = _past_the_mode(np.array(middle), logpdf, lo, hi), 16
        while True:
            hull = Hull(points, logpdf(points), lo, hi)
            x, bound = hull.draw(rng, size)
            h = logpdf(x)
            if not (0 < hull.cumulative[-1] < np.inf and (h <= bound + SLACK).all()):
                raise ModelError(f"the density of {self.target.of} is too extreme for adaptive rejection")
            kept = np.log(uniform(rng, size)) < h - bound
            yield x[kept]
            points = _with(points, x[~kept & np.isfinite(h)])
            count -= int(kept.sum())
            size = min(4 * size, BLOCK, count + count // 16 + 16)


def _past_the_mode(points: Array, logpdf: Callable[[Array], Array], lo: float, hi: float) -> Array:
    """With points added until the density plainly falls towards each infinite end."""
    for end, order in ((lo, 1), (hi, -1)):
        points = points[::order]
        step = (points[0] - points[1]) / 2
        for _ in range(60 if np.isinf(end) else 0):
            if np.diff(logpdf(points[:2]))[0] > 0.1:
                break
            if logpdf(points[:1] + step)[0] > logpdf(points[:1])[0] - 5:
                points, step = np.r_[points[0] + step, points], 2 * step
            else:
                step /= 2  # so steep a secant would make the envelope overflow
        points = points[::order]
    return points


def _with(points: Array, rejected: Array) -> Array:
    """A point very near another is left out, since their secant's slope would be inexact."""
    for x in rejected[: max(MOST_POINTS - len(points), 0)]:
        if np.abs(points - x).min() > 1e-4 * np.ptp(points):
            points = np.insert(points, np.searchsorted(points, x), x)
    return points
