"""A model together with data that it could have given."""

import math
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from symstat.core.errors import DataError, ModelError
from symstat.data.fitting.model import Model, Values, blocks, function
from symstat.data.fitting.newton import Terrain
from symstat.data.fitting.objective import Blend, Box, Differences, Objective, Sums, Total
from symstat.data.tables import Column
from symstat.data.tables.cells import Floats

ROUNDING = 4 * np.finfo(float).eps
MOST_COUNTED = 10**6


class Problem:
    def __init__(
        self, model: Model, column: Column, censored: Any = None, known: Mapping[str, float] = {}
    ) -> None:
        """`censored` is None, or is true in the rows that are."""
        self.model, self.column, self.censored, self.known = model, column, censored, known
        self.x = column.values if censored is None else column.values[~censored]
        self.tails = None if censored is None else column.values[censored]
        self.size = len(column.values)
        if not len(self.x):
            raise DataError("every observation is censored, so the likelihood has no maximum")
        self.least, self.greatest = float(np.minimum.reduce(self.x)), float(np.maximum.reduce(self.x))
        # An estimate such as max(X)/3 may miss its own edge by a rounding error.
        self._reach = self.least + ROUNDING * abs(self.least), self.greatest - ROUNDING * abs(self.greatest)
        self.blank: Values = [math.nan] * model.count + [*map(self._known, model.plan.known)]
        if model.plan.support:
            self._require_support()

    def _known(self, name: str) -> float:
        if name == self.model.plan.size:
            return float(self.size)
        if name not in self.known:
            raise ModelError(f"{name} is known, so give its value")
        return float(self.known[name])

    def _require_support(self) -> None:
        plan = self.model.plan
        inside = function(plan.support or "")
        if len(plan.pieces) == 1 and plan.continuous:
            if inside(self.least) and inside(self.greatest):
                return
        elif all(inside(block).all() for block in blocks(self.x)):
            return
        raise self.blame(~inside(self.x), f"outside the support of {plan.variable}, {plan.support_text}")

    def blame(self, faulty: Any, problem: str) -> DataError:
        """For the first of these uncensored observations."""
        first, count = int(np.argmax(faulty)), int(faulty.sum())
        row = first if self.censored is None else int(np.flatnonzero(~self.censored)[first])
        others = f" (so {'are' if count > 2 else 'is'} {count - 1} more)" * (count > 1)
        return DataError(f"{self.column.where(row)} has {self.x[first]:.15g}, which is {problem}{others}")

    def margins(self, theta: Any) -> Any:
        return zip(self.model.plan.conditions, self.model.margins(theta, *self._reach), strict=True)

    def broken(self, theta: Values) -> str | None:
        """A condition on the parameters that fails."""
        for (condition, weak), margin in self.margins(theta):
            if not (margin > 0 or (weak and margin == 0)):
                return condition
        return None

    def allows(self, theta: Values) -> bool:
        return self.broken(theta) is None and math.isfinite(sum(theta))

    @cached_property
    def box(self) -> Box:
        box = [(float(lo), float(hi)) for lo, hi in self.model.box(self.blank, self.least, self.greatest)]
        for name, (lo, hi) in zip(self.model.names, box, strict=True):
            if lo > hi:
                raise DataError(
                    f"no value of {name} gives a support that holds both {self.least:g} and {self.greatest:g}"
                )
        return box

    @cached_property
    def tally(self) -> tuple[Floats, Floats | None]:
        """The observations and their weights: for a discrete law, each value once with its count."""
        if not self.model.plan.discrete:
            return self.x, None
        if len(self.model.parts) == 1 and self.greatest - self.least < min(MOST_COUNTED, 8 * self.size):
            counts = np.bincount((self.x - self.least).astype(np.intp))
            return np.flatnonzero(counts).astype(float) + self.least, counts[counts > 0].astype(float)
        return _counted(self.x)

    @cached_property
    def terrain(self) -> Terrain:
        model, objective = self.model, self._observed()
        if self.tails is not None:
            part, (x, weights) = model.survival[0], _counted(self.tails)
            if part and part.region and np.all(part.region(self.blank, x)):
                objective = Total(objective, Sums(part, x, weights))
            else:
                objective = Total(objective, self._differences(partial(model.call, "logsf"), x, weights))
        return Terrain(objective, self.box, self.allows, self.size)

    def _observed(self) -> Objective:
        model = self.model
        if not model.derived:
            return self._differences(model.log_density, *self.tally)
        return Sums(model.parts[0], *self.tally) if len(model.parts) == 1 else Blend(model, *self.tally)

    def _differences(self, rows: Any, x: Floats, weights: Floats | None) -> Differences:
        return Differences(rows, x, weights, self.box, self.allows)

    def thinned(self, size: int) -> "Problem":
        """With a seeded part of the data, and the same bounds on the parameters."""
        rows = np.random.default_rng(0).integers(self.size, size=size)
        if self.model.plan.edges:
            rows[:2] = [np.argmax(self.column.values == end) for end in (self.least, self.greatest)]
        censored = None if self.censored is None else self.censored[rows]
        if censored is not None and (censored.all() or not censored.any()):
            return self
        column = Column(self.column.name, self.column.values[rows], 0, self.column.where)
        part = Problem(self.model, column, censored, self.known)
        part.blank = self.blank
        return part


def _counted(x: Floats) -> tuple[Floats, Floats]:
    values, counts = np.unique(x, return_counts=True)
    return values, counts.astype(float)
