"""Solves the normal equations to 11 digits or more, however ill-conditioned they are.

Both methods find the triangular W that makes the terms orthonormal, so that the inverse of X'X is W'W. The
quick one works in floats and measures how much they lose. The other adds up the equations' sums exactly.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx
from scipy.linalg.lapack import dpotrf, dtrtri

from symstat.data.regression.design import BLOCK, Design
from symstat.data.regression.wide import Wide, is_arithmetic
from symstat.numeric.floats import Array

MOST_AMPLIFIED = 4000.0
"""How much a float's rounding error may be magnified: to under 1e-12."""
FEW_ROWS = 4 * BLOCK
SLICE_BITS, SLICES = 20, 6
"""A block's sum of products of two slices is below 2^53, so it is exact in any order."""
BITS = 640
NEGLIGIBLE = 2.0**-68
"""A term that differs from a combination of others by this share has no 11 digits left of 32."""
NOISE = 2.0**-96
SUSPICIOUS = 2.0**-20
ROUNDING = 2.0**-47
"""Of data that were saved with 15 digits."""


class Collinear(Exception):
    """Its argument has the indices of some terms, the last of which is a combination of the others."""


class Solution(NamedTuple):
    """The fit of a design's last term on the others."""

    estimates: Wide
    errors: Array
    """The standard errors, if sigma were 1."""
    whitening: Wide
    effects: Array
    """The square of each is what its term explains, after the terms before it."""
    residual: float
    """The root of the sum of squares."""
    perfect: bool = False
    """Whether the residuals are no more than the rounding of the data."""
    wide: bool = False
    """Whether floats were too short for these terms."""
    precise: bool = False
    """Whether they were too short even for functions such as log."""

    def whitened(self, terms: Wide) -> Array:
        """A block's coordinates in the orthonormal basis."""
        if not self.wide:
            return self.whitening.high @ terms.high
        return np.array([self.whitening[k, : k + 1].dot(terms).high for k in range(len(terms.high))])


@np.errstate(all="ignore")
def least_squares(design: Design) -> Solution:
    return _in_floats(design) or _exactly(design)


def lengths(matrix: Array) -> Array:
    """Of the columns, without overflow."""
    return np.hypot.reduce(matrix, axis=0)


def inverse_root(gram: Array) -> Array | None:
    """The lower triangular W for which W G W' is the identity, if G is positive definite."""
    root, failed = dpotrf(gram, 1)
    return None if failed else dtrtri(root, 1)[0]


def _in_floats(design: Design) -> Solution | None:
    """Cholesky's method on a few rows makes the terms nearly orthogonal, after which it loses nothing."""
    count = len(design.terms)
    kept = [*design.blocks()] if design.rows <= FEW_ROWS else None
    some = [kept[0][:, : 16 * count]] if kept else design.thinned(BLOCK).blocks()
    whitening = inverse_root(_gram(some))
    if whitening is None:  # those rows may have missed what tells the terms apart
        whitening = inverse_root(_gram(kept or design.blocks()))
    padded = np.zeros((count + -count % 4, count))  # BLAS is quickest on rows in fours
    for _ in range(3):
        if whitening is None:
            return None
        padded[:count] = whitening
        gram = _gram(map(padded.dot, kept or design.blocks()))[:count, :count]
        if (correction := inverse_root(gram)) is None:
            return None
        whitening = correction.dot(whitening)
        if np.vdot(correction, correction) * sum(gram.diagonal().tolist()) < 4 * count**2:
            return _if_accurate(whitening, design.rows)
    return None


def _if_accurate(whitening: Array, rows: int) -> Solution | None:
    root, rest = dtrtri(whitening, 1)[0], whitening[:-1, :-1]
    residual, errors = root.item(-1), lengths(rest)
    estimates = whitening[-1, :-1] * -residual
    amplified = sum(abs(whitening).dot(lengths(root.T)).tolist())
    if _is_tolerable(amplified, estimates / errors, residual / rows**0.5):
        return Solution(Wide(estimates), errors, Wide(rest), root[-1, :-1], residual)
    return None


def _is_tolerable(amplified: float, ratios: Array, sigma: float) -> bool:
    """An estimate's error is a share of its standard error, which matters more if it is smaller than that."""
    least = min(map(abs, ratios.tolist()))
    return amplified < MOST_AMPLIFIED and amplified * sigma < MOST_AMPLIFIED * least


def _gram(blocks: Iterable[Array]) -> Array:
    total: Any = None
    for block in blocks:
        product = block.dot(block.T)
        total = product if total is None else total + product
    return total


def _exactly(design: Design, precise: bool = False) -> Solution:
    with ctx.workprec(BITS):
        gram = reduce(np.add, map(_exact_gram, design.wide_blocks(precise)))
        combinations, gaps, effects = _eliminated(gram)
        weights, distances = combinations.astype(float), gaps.astype(float)
        shares = abs(weights) * [float(entry.sqrt()) for entry in np.diagonal(gram)[: len(gaps)]]
        sizes = shares.sum(axis=1)
        flat = distances <= _rounding(design, weights, distances <= SUSPICIOUS * sizes)
        if len(found := np.flatnonzero((flat | (distances <= NEGLIGIBLE * sizes))[: len(gram) - 1])):
            k = found[0]
            raise Collinear([*np.flatnonzero(shares[k, :k] > 1e-9 * shares[k, k]), k])
        estimates = Wide.of(np.where(shares[-1] <= NOISE * sizes[-1], arb(0), -combinations[-1])[:-1])
        whitening = Wide.of(combinations[:-1, :-1] / gaps[:-1, None])
    residual = float(distances[-1]) if distances[-1] > NOISE * sizes[-1] else 0.0
    errors = lengths(whitening.high)
    if not precise and (rough := [k for k, term in enumerate(design.terms) if not is_arithmetic(term)]):
        amplified = (shares[:, rough].sum(axis=1) / distances).max()
        if not _is_tolerable(amplified, estimates.high / errors, residual / design.rows**0.5):
            return _exactly(design, precise=True)
    perfect = bool(flat[-1]) or not residual
    return Solution(estimates, errors, whitening, effects.astype(float), residual, perfect, True, precise)


def _exact_gram(block: Wide) -> Array:
    """The sums of products, by cutting each term into slices of small whole numbers (Ozaki's scheme)."""
    count = len(block.high)
    scales = np.frexp(abs(block.high).max(axis=1))[1] - SLICE_BITS
    rest = Wide(*(np.ldexp(part, -scales[:, None]) for part in (block.high, block.low)))
    slices: list[Array] = []
    while len(slices) < SLICES and (not slices or rest.high.any()):
        slices.append(np.rint(rest.high))
        rest = Wide.joined((rest.high - slices[-1]) * 2.0**SLICE_BITS, rest.low * 2.0**SLICE_BITS)
    stacked, depth = np.concatenate(slices), len(slices)
    products = (stacked @ stacked.T).astype(np.int64).reshape(depth, count, depth, count)[:, :, ::-1]
    total: Array = np.zeros((count, count), dtype=object)
    for offset in range(depth - 1, -depth, -1):  # the products of slices of equal weight, the heaviest first
        total = (total << SLICE_BITS) + np.trace(products, offset, 0, 2).astype(object)
    units = np.array([arb(2) ** (int(scale) - SLICE_BITS * (depth - 1)) for scale in scales])
    return total * units * units[:, None]


def _eliminated(gram: Array) -> tuple[Array, Array, Array]:
    """Each term less its fit on the earlier ones, the length of that, and the last term's effects.

    It stops at a term of which nothing is left.
    """
    combinations = np.identity(len(gram), dtype=int).astype(object) * arb(1)
    gaps = np.empty(len(gram), dtype=object)
    middle = np.frompyfunc(arb.mid, 1, 1)
    for k in range(len(gram)):
        effects = middle(combinations[:k, :k] @ gram[:k, k] / gaps[:k])
        if k:
            combinations[k, :k] = middle(-(effects / gaps[:k]) @ combinations[:k, :k])
        left = (gram[k, k] - effects @ effects).mid()
        gaps[k] = left.sqrt().mid() if left > gram[k, k] * arb(2) ** (-BITS // 2) else arb(0)
        if gaps[k] == 0:
            break
    return combinations[: k + 1, : k + 1], gaps[: k + 1], effects


def _rounding(design: Design, weights: Array, wanted: Array) -> Array:
    """How far each of the wanted combinations of the terms could be moved by the rounding of the data."""
    moved = np.zeros(len(weights))
    if wanted.any():
        some = design.of(design.terms[: len(weights)])
        for plain, jolted in zip(some.wide_blocks(), some.wide_blocks(jolt=ROUNDING), strict=True):
            change = weights[wanted] @ ((jolted.high - plain.high) + (jolted.low - plain.low))
            scale = abs(change).max(axis=1, keepdims=True) + 5e-324
            moved[wanted] = np.hypot(moved[wanted], scale[:, 0] * np.linalg.norm(change / scale, axis=1))
    return moved
