"""A model together with data that it could have given."""

import math
import time
from collections.abc import Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import DataError, ModelError, TimeLimit
from symstat.core.memo import memo
from symstat.data.blocks import blocks
from symstat.data.fitting.model import Function, Model, Values
from symstat.data.fitting.newton import Terrain
from symstat.data.fitting.objective import Blend, Box, Differences, Objective, Sums, Total
from symstat.data.fitting.observations import Observations
from symstat.data.tables.cells import Floats

ROUNDING = 2.0**-50
MOST_COUNTED = 10**6


class Problem:
    spent = 0.0
    """Seconds, on the survival function, for the estimate or the interval in hand."""

    def __init__(self, model: Model, data: Observations, known: Mapping[str, float | None]) -> None:
        """A known parameter that will not be needed may have the value None."""
        self.model, self.data, self.known = model, data, known
        self.x, self.tails, self.size = data.x, data.tails, len(data.values)
        least, greatest = self.least, self.greatest = data.least, data.greatest
        # An estimate such as max(X)/3 may miss its own edge by a rounding error.
        self._reach = least + ROUNDING * abs(least), greatest - ROUNDING * abs(greatest)
        self.blank: Values = [math.nan] * model.count
        """The parameters, with only the known ones filled in."""
        if known or model.plan.known:
            self._fill_in()
        if model.support:
            self._require_support(model.support)

    def _fill_in(self) -> None:
        plan = self.model.plan
        if extra := [name for name in self.known if name not in plan.known]:
            raise ModelError(f"a value is given for {extra[0]}, but the model does not call it known")
        for name in plan.known:
            value = self.size if name == plan.size else self.known.get(name, math.nan)
            if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
                raise ModelError(f"{name} is known, so give its value, or put that in the model")
            self.blank.append(math.nan if value is None else float(value))
        for (condition, weak), margin in self.margins(self.blank):
            if margin < 0 or (margin == 0 and not weak):
                raise ModelError(f"the model needs {condition}, which the known values do not give")

    def _require_support(self, inside: Function) -> None:
        plan, theta = self.model.plan, self.blank
        if len(plan.pieces) == 1 and plan.continuous:
            if inside(theta, self.least) and inside(theta, self.greatest):
                return
        elif all(inside(theta, block).all() for block in blocks(self.x)):
            return
        raise self.data.blame(
            ~inside(theta, self.x), f"outside the support of {plan.variable}, {plan.support_text}"
        )

    def margins(self, theta: Any) -> Any:
        return zip(self.model.plan.conditions, self.model.margins(theta, *self._reach), strict=True)

    def broken(self, theta: Values) -> str | None:
        """A condition on the parameters that fails."""
        failing = (
            c for (c, weak), margin in self.margins(theta) if not (margin > 0 or (weak and margin == 0))
        )
        return next(failing, None)

    def allows(self, theta: Values) -> bool:
        if not math.isfinite(sum(theta)):
            return False
        for margin in self.model.margins(theta, *self._reach):
            if not margin > 0:
                return self.broken(theta) is None
        return True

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
                objective = Total(objective, self._differences(self._log_survival, x, weights))
        return Terrain(objective, self.box, self.allows, self.size)

    def _log_survival(self, theta: Values, x: Floats) -> Floats:
        """With no closed form it is a quadrature for each value, so the time limit applies."""
        start, limit = time.monotonic(), self.model.timeout
        found = self.model.log_survival(theta, x)
        self.spent += time.monotonic() - start
        if limit is not None and self.spent > limit:
            raise TimeLimit(
                f"the survival function of this model took more than {limit:g} s to compute at the censored "
                "values; allow more with a longer timeout"
            )
        return found

    def logs(self, theta: Values) -> Floats:
        """Each observation's term of the log-likelihood, with the censored ones last."""
        if not self.allows(theta):
            return np.full(self.size, math.nan)
        tails = () if self.tails is None else self._log_survival(theta, np.sort(self.tails))
        return np.concatenate([self.model.log_density(theta, self.x), tails])

    def _observed(self) -> Objective:
        model = self.model
        if not model.derived:
            return self._differences(model.log_density, *self.tally)
        return Sums(model.parts[0], *self.tally) if len(model.parts) == 1 else Blend(model, *self.tally)

    def _differences(self, rows: Any, x: Floats, weights: Floats | None) -> Differences:
        return Differences(rows, x, weights, self.box, self.allows)

    def thinned(self, size: int) -> "Problem":
        """With one seeded row of each stretch, and the same bounds on the parameters."""
        values, stride = self.data.values, self.size // size
        rows = np.arange(0, size * stride, stride) + np.resize((_offsets() * stride).astype(np.intp), size)
        if self.model.plan.edges:
            rows[:2] = [np.argmax(values == end) for end in (self.least, self.greatest)]
        censored = None if self.tails is None else self.data.censored[rows]
        if censored is not None and (censored.all() or not censored.any()):
            return self
        part = Problem(self.model, Observations(values[rows], censored), self.known)
        part.blank = self.blank
        return part


@memo
def _offsets() -> Floats:
    return np.random.default_rng(0).random(4093)


def _counted(x: Floats) -> tuple[Floats, Floats]:
    values, counts = np.unique(x, return_counts=True)
    return values, counts.astype(float)
