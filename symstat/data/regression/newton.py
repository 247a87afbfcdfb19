"""Maximises the logistic likelihood by Newton's method, or finds that it has no maximum."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symstat.data.regression.squares import inverse_root
from symstat.inference.regression.logistic import ETA, observation
from symstat.numeric.floats import Array

PATIENCE, MOST_STEPS, MOST_HALVINGS = 16, 200, 40
CLOSE, ROUNDED = 1e-11, 1e-8
"""In standard errors. The second is enough once rounding stops all progress."""
FLAT = 1e8
STRIDE = 16
FARTHEST = 300.0
"""Log odds beyond which the square of the odds could overflow."""
FEASIBLE = 1e-9
BATCH = 500


class Block(NamedTuple):
    """A block's terms and offset, negated in the rows that failed, so that each row counts as a success."""

    terms: Array
    offset: Array | None


class Maximum(NamedTuple):
    point: Array
    loglik: float
    whitening: Array
    """W, where the inverse of the information is W'W."""


class Separated(Exception):
    """There is a direction along which the likelihood rises for ever."""


class Unconverged(Exception):
    pass


@cache
def _success() -> Callable[[Array], list[Array]]:
    """The derived log-likelihood, score and information of a success. They hold nothing that a user typed."""
    return sp.lambdify(ETA, observation().success, "numpy", cse=True)


def _at(blocks: Sequence[Block], point: Array) -> tuple[float, Array, Array]:
    """The log-likelihood, the score and the information."""
    loglik: Any = 0.0
    score = information = loglik
    for terms, offset in blocks:
        odds = point.dot(terms) if offset is None else point.dot(terms) + offset
        if odds.dot(odds) > FARTHEST**2 and abs(odds).max() > FARTHEST:
            loglik += np.minimum(odds + FARTHEST, 0).sum()  # far out it is a straight line
            odds = odds.clip(-FARTHEST, FARTHEST)
        values, slopes, weights = _success()(odds)
        loglik += values.sum()
        score = score + terms.dot(slopes)
        information = information + (terms * weights).dot(terms.T)
    return float(loglik), score, information


def maximum(blocks: Sequence[Block], start: Array) -> Maximum:
    """The terms are orthonormal. There may be none."""
    point = _on_some_rows(blocks, start) if len(blocks) > 2 * STRIDE else start
    loglik, score, information = _at(blocks, point)
    if not len(point):
        return Maximum(point, loglik, information)
    doubted, last = False, inf
    for count in range(MOST_STEPS):
        whitening = inverse_root(information)
        # Rounding can hide a ridge that still rises, but not that it is flat.
        flat = whitening is None or not np.vdot(whitening, whitening) < FLAT
        if not doubted and (flat or count == PATIENCE):
            doubted = True
            if is_separated(blocks):
                raise Separated
        if whitening is None:
            break
        distance = whitening @ score  # from the maximum, in standard errors
        step, gain = distance @ whitening, distance @ distance
        if gain < CLOSE**2 or last / 4 < gain < ROUNDED**2:
            return Maximum(point + step, loglik, whitening)
        for _ in range(MOST_HALVINGS):
            further = _at(blocks, moved := point + step)
            if further[0] >= loglik - 1e-12 * (1 - loglik):
                break
            step /= 2
        point, last, (loglik, score, information) = moved, gain, further
    raise Unconverged


def _on_some_rows(blocks: Sequence[Block], start: Array) -> Array:
    """A better start, for little work."""
    terms = np.hstack([block.terms[:, ::STRIDE] for block in blocks])
    offsets = [block.offset[::STRIDE] for block in blocks if block.offset is not None]
    try:
        return maximum([Block(terms, np.hstack(offsets) if offsets else None)], start).point
    except (Separated, Unconverged):
        return start


def is_separated(blocks: Sequence[Block]) -> bool:
    """Whether some direction lowers no row's log odds and raises some, by linear programming.

    Only the rows that the last answer violated join the constraints, so a long table costs little more.
    """
    from scipy.optimize import linprog  # slow to import

    rows = np.concatenate([block.terms.T for block in blocks])
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    gain, held = rows.mean(axis=0), np.arange(len(rows)) % (len(rows) // BATCH + 1) == 0
    while True:
        found = linprog(
            -gain,
            -rows[held],
            np.zeros(held.sum()),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": FEASIBLE / 10},
        )
        if not found.success:
            raise Unconverged
        margins = rows @ found.x
        violated = np.flatnonzero((margins < -FEASIBLE) & ~held)
        if not len(violated):
            return margins.max() > 1000 * FEASIBLE
        held[violated[np.argsort(margins[violated])[:BATCH]]] = True
