"""The cells into which a law's range is cut, and their probabilities at its estimated parameters."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from symstat import worker
from symstat.core.errors import DataError, ModelError
from symstat.core.memo import memo
from symstat.core.step import Message
from symstat.data.tables import read_table
from symstat.data.tables.cells import Floats
from symstat.data.testing.claim import Claim
from symstat.data.testing.counts import Cells, labelled_counts
from symstat.data.testing.options import numbers

FEWEST_EXPECTED = 5
MOST_LISTED = 10**4
"""Of the values of a discrete law, and of the made-up observations from which a fit starts."""
SCORING_STEPS = 200
NEARBY = 1e-9


def _probabilities(claim: Claim, cuts: Floats, parameters: dict[str, float]) -> Floats:
    """Of the cells that end at each cut, and of the rest; each from the tail in which it is accurate."""
    below = np.concatenate([[0], claim.law.cdf(cuts, **parameters), [1]])
    above = np.concatenate([[1], claim.law.sf(cuts, **parameters), [0]])
    return np.where(below[1:] < above[:-1], np.diff(below), -np.diff(above))


def _from_counts(claim: Claim, cuts: Floats, counts: Floats, values: Floats) -> dict[str, float]:
    """The estimates that make the counts most likely, by Fisher's scoring from a fit to the values.

    Only with these does each parameter cost Pearson's statistic a whole degree of freedom.
    """
    if not (names := claim.law.parameters):
        return {}
    if len(counts) < len(names) + 2:
        raise DataError(
            f"{len(counts)} cells are too few to estimate {', '.join(names)} and then test the fit"
        )
    start = claim.fit(values)
    point = np.array([start.estimates[name] for name in names], dtype=float)
    unit = np.array([start.se[name] for name in names], dtype=float) * math.sqrt(len(values))
    seen, used = counts / counts.sum(), counts > 0

    def probs(move: Floats) -> Floats:
        try:
            return _probabilities(claim, cuts, dict(zip(names, point + unit * move, strict=True)))
        except ModelError:
            return np.full(len(counts), np.nan)

    with np.errstate(all="ignore"):
        for _ in range(SCORING_STEPS):
            here = probs(np.zeros(len(names)))
            slopes = np.array([(probs(h) - probs(-h)) / 2e-5 for h in 1e-5 * np.eye(len(names))])
            weighted = np.where(here > 0, slopes / np.sqrt(here), 0 * slopes).T
            if not np.isfinite(weighted).all() or np.linalg.matrix_rank(weighted, 1e-6) < len(names):
                break
            move = np.linalg.lstsq(weighted, np.where(here > 0, (seen - here) / np.sqrt(here), 0))[0]
            if abs(move).max() < 1e-8:
                return dict(zip(names, (point + unit * move).tolist(), strict=True))
            while abs(move).max() > 1e-7 and not seen[used] @ np.log(probs(move) / here)[used] >= 0:
                move /= 2
            point += unit * move
    raise DataError(
        f"the counts give no regular estimate of {', '.join(names)}, so Pearson's limit does not hold: "
        "state the value of any parameter that is a whole number or an end of the range"
    )


@memo
def _first_values(claim: Claim, count: int) -> Floats:
    job, name = "symstat.inference.support:first_values", claim.law.distribution.of
    found = (
        [*worker.stream(job, claim.given, name, count, timeout=claim.timeout)] if count <= MOST_LISTED else []
    )
    if not found:
        raise DataError(f"say which value of {name} each count is for: with a dict, or a column named by by")
    if len(found) < count:
        raise DataError(f"there are {count} counts, but {name} takes only {len(found)} values")
    return np.array(found)


def _require_possible(
    claim: Claim, values: Floats, estimates: dict[str, float], where: Callable[[int], str]
) -> None:
    logs = (claim.law.logpdf if claim.continuous else claim.law.logpmf)(values, **estimates)
    if claim.continuous:  # a density may vanish at an end of its range
        logs = np.fmax(logs, claim.law.logpdf(np.nextafter(values, np.median(values)), **estimates))
    absent = np.isneginf(logs)
    if not claim.continuous:  # it may have a density between its atoms
        around = values[absent] * np.array([[1 - NEARBY], [1 + NEARBY]])
        tails = (tail(around, **estimates) for tail in (claim.law.cdf, claim.law.sf))
        absent[absent] = np.all([below == above for below, above in tails], axis=0)
    if absent.any():
        row = int(absent.argmax())
        raise DataError(f"{where(row)}: {values[row]:g} is not a value that this law can take")


def _cells(claim: Claim, cuts: Floats, counts: Floats, values: Floats, dropped: int = 0) -> Cells:
    estimates = _from_counts(claim, cuts, counts, values)
    ends = [f"{cut:.8g}" for cut in cuts]
    labels: list[Any] = [
        Message("caption up to", high=ends[0]),
        *(Message("caption over, up to", low=a, high=b) for a, b in pairwise(ends)),
        Message("caption over", low=ends[-1]),
    ]
    probs = _probabilities(claim, cuts, estimates)
    if not claim.continuous:
        points = np.append(cuts, values.max())
        alone = np.isclose(probs, claim.law.pmf(points, **estimates), 1e-9, 0)
        alone[-1] &= points[-1] > cuts[-1]
        labels = [f"{x:.8g}" if one else label for x, one, label in zip(points, alone, labels, strict=True)]
    return Cells(labels, counts, probs, estimates, dropped)


def _tallied(claim: Claim, data: Any, column: str | None, edges: Floats | None) -> Cells:
    """With no edges, the cells are about equally likely, and each expects at least five observations."""
    sample = read_table(data).column(column)
    values, n = np.sort(sample.values), len(sample.values)
    if edges is None:
        names, cells = claim.law.parameters, min(n // FEWEST_EXPECTED, math.ceil(2 * n**0.4))
        estimates = claim.fit(values).estimates if names else {}
        first = {name: estimates[name] for name in names}
        kept, reached = [], 0.0
        for cut in np.unique(claim.law.ppf(np.arange(1, cells) / max(cells, 1), **first)):
            expected = n * claim.law.cdf(cut, **first)
            if min(expected - reached, n - expected) > FEWEST_EXPECTED - 1e-6:
                kept.append(cut)
                reached = expected
        if not kept:
            raise DataError(f"{n} observations are too few to fill two cells")
    cuts = np.array(kept) if edges is None else edges[1:-1]
    counts = np.diff(values.searchsorted(cuts, "right"), prepend=0, append=n).astype(float)
    found = _cells(claim, cuts, counts, values, sample.dropped)
    _require_possible(claim, sample.values, found.estimates, sample.where)
    return found


def with_law(claim: Claim, data: Any, options: dict[str, Any], column: str | None) -> Cells:
    """The first cell and the last take in the law's tails."""
    edges = _edges(options["edges"]) if "edges" in options else None
    if options.get("tally"):
        return _tallied(claim, data, column, edges)
    labels, counts = labelled_counts(data, column, options.get("by"))
    if len(counts) < 2 or not counts.any():
        raise DataError("the chi2 test needs two or more cells, and some observations")
    if edges is not None:
        if len(edges) != len(counts) + 1:
            raise DataError(f"{len(counts)} cells have {len(counts) + 1} edges, not {len(edges)}")
        cuts = edges[1:-1]
        points = np.append(cuts, cuts[-1] + 1)
        if claim.continuous:
            nudge = np.diff(cuts).min(initial=abs(cuts).max() or 1) / 100
            points = np.concatenate([cuts[:1] - nudge, (cuts[1:] + cuts[:-1]) / 2, cuts[-1:] + nudge])
        else:
            points = np.floor(points)
    elif claim.continuous:
        raise DataError("for a continuous law give the cells' edges, or raw observations and tally")
    else:
        points = _first_values(claim, len(counts)) if labels is None else numbers("the cells' values", labels)
        order = points.argsort()
        points, counts = points[order], counts[order]
        cuts = points[:-1]
    repeats = np.ceil(counts * min(1, MOST_LISTED / counts.sum())).astype(int)
    found = _cells(claim, cuts, counts, np.repeat(points, repeats))
    if edges is None:
        _require_possible(claim, points, found.estimates, lambda _: "the cells")
    return found


def _edges(given: Any) -> Floats:
    try:
        edges = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise DataError("edges must be a list of numbers") from None
    if edges.ndim != 1 or len(edges) < 3 or not (edges[1:] > edges[:-1]).all():
        raise DataError("edges must be three or more numbers in ascending order")
    return edges
