"""The EM algorithm, from many divisions of the data among a mixture's parts."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import Any

import numpy as np

from symstat.data.fitting.model import Values
from symstat.data.fitting.newton import Terrain, climb
from symstat.data.fitting.objective import completed, shares_of
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.starts import quantiles, ranked
from symstat.data.tables.cells import Floats

SUMMARY = 300
ROUNDS = 8
RANDOM_DIVISIONS = 4
MOST_ORDERS = 6
MOST_EXAMINED, FEW = 10**5, 2
SOFTENING = 1e-3


def em_starts(problem: Problem, theta: Values, free: Sequence[int]) -> Iterator[Values]:
    """EM is sure-footed far from a peak and slow near one, so Newton's method takes over from these."""
    model = problem.model
    x = np.sort(problem.x)
    x = x[np.linspace(0, len(x) - 1, min(len(x), SUMMARY)).round().astype(int)]
    moving = climbable(problem, free)

    def maximised(start: Values, shares: Floats, most: int) -> Values:
        terrain = Terrain(completed(model, x, shares), problem.box, problem.allows, len(x))
        return climb(terrain, start, moving, most).theta if model.derived else start

    for labels in _divisions(x, len(model.parts)):
        for start in _best_for(problem, theta, free, x, labels):
            possible = np.array([part(start, x) > -math.inf for part in model.parts])
            shares = possible * (SOFTENING / len(x) + (labels == np.arange(len(model.parts))[:, None]))
            start = maximised(start, shares / shares.sum(axis=0), 20) if model.derived else start
            for _ in range(ROUNDS * model.derived):
                logs, shares = shares_of(model, start, x)
                if not np.isfinite(logs).all():
                    break
                start = maximised(start, shares, 1)
            yield start


def _best_for(problem: Problem, theta: Values, free: Sequence[int], x: Floats, labels: Any) -> list[Values]:
    """The point of the grid at which each part best explains the observations that it is given."""
    groups = [(part, x[labels == j]) for j, part in enumerate(problem.model.parts)]
    typical = [(part, quantiles(own, 8), len(own)) for part, own in groups if len(own)]

    def score(columns: list[Any]) -> Floats:
        fits = (np.maximum(part(columns, some), -1e6).mean(axis=-1) * n for part, some, n in typical)
        return np.asarray(sum(fits))

    return ranked(problem, theta, free, quantiles(x), score)[:1]


def _divisions(x: Floats, count: int) -> Iterator[Any]:
    """A part for each sorted observation: by place, at the widest gaps, by distance, and at random."""
    ranks, orders = np.arange(len(x)), [*islice(permutations(range(count)), MOST_ORDERS)]
    even = np.arange(1, count) / count
    gaps = np.sort(np.argsort(np.diff(x))[:-count:-1] + 1) / len(x)
    outwards = np.argsort(np.argsort(np.abs(x - np.median(x))))
    cuts = [
        (ranks, even),
        (ranks, even**2),
        (ranks, 1 - (1 - even) ** 2),
        (ranks, gaps),
        (outwards, even**0.4),
    ]
    for order in orders:
        for position, levels in cuts if order in (orders[0], orders[-1]) else cuts[:1]:
            yield np.array(order)[np.searchsorted(levels * len(x), position, side="right")]
    rng = np.random.default_rng(0)
    for _ in range(RANDOM_DIVISIONS * (count - 1)):
        yield np.abs(x - rng.choice(x, count)[:, None]).argmin(axis=0)


def collapsed(problem: Problem, theta: Values) -> bool:
    """Whether a part is an accident: it rests on too few values, or on a few that the others explain."""
    x = problem.x[:: len(problem.x) // MOST_EXAMINED + 1]
    scale, x = len(problem.x) / len(x), np.unique(x)
    for part, share in zip(problem.model.parts, shares_of(problem.model, theta, x)[1], strict=True):
        members = scale * share.sum()
        if members < part.needs - 0.5:
            return True
        if part.needs > 2 and members < FEW * part.needs:
            # The fall in the log-likelihood if the part were dropped, against a penalty like Schwarz's.
            fall = -scale * np.log1p(-share).sum() - members
            if fall < part.needs * math.log(problem.size) / 2:
                return True
    return False


def climbable(problem: Problem, free: Sequence[int]) -> list[int]:
    """A slope says nothing of an integer, or of the place of a jump."""
    plan = problem.model.plan
    return [i for i in free if i not in plan.integers and not (plan.jumps and i in plan.corners)]
