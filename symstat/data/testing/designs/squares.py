"""The power of the analysis of variance, and of Pearson's tests."""

import math
from typing import Any

import numpy as np
from sympy import Basic

from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.tables.cells import Floats
from symstat.data.testing.designs.base import COMMON, Design, equations
from symstat.data.testing.laws import DerivedLaw
from symstat.data.testing.method import pearson_limit, variance_ratio
from symstat.data.testing.noncentral import Chances, mixed
from symstat.data.testing.options import Setup, allow, count, numbers, positive, shares
from symstat.derivation import Derivation


class _OfSquares(Design):
    """The statistic is a sum of squares, or a ratio of two, which a departure makes noncentral."""

    setup: Setup
    null: DerivedLaw

    @property
    def derivation(self) -> Derivation:
        return self.null.derivation

    def _noncentral(self, values: dict[str, float], noncentrality: float) -> Chances:
        self.setup.need_no_side()
        law = self.null.at(values)
        return mixed(law, law.isf(self.setup.alpha), noncentrality)


class OfGroups(_OfSquares):
    smallest, unit = 2, "test size each"

    def __init__(self, setup: Setup, options: dict[str, Any]) -> None:
        allow(setup.kind, options, [*COMMON, "sd"])
        self.means, self.sd = (
            numbers("true, the groups' means,", options.get("true")),
            positive("sd", options.get("sd")),
        )
        if len(self.means) < 2:
            raise DataError("true must have the means of two or more groups")
        self.setup, self.null = setup, variance_ratio(setup.timeout)

    def checked(self, n: Any) -> Any:
        if np.isscalar(n):
            return super().checked(n)
        sizes = [count("n", size, 1) for size in numbers("n", n)]
        if len(sizes) != len(self.means) or sum(sizes) == len(sizes):
            raise DataError(f"true has {len(self.means)} means, so n needs as many sizes, and not all 1")
        return sizes

    def chances(self, n: Any) -> Chances:
        sizes = np.broadcast_to(n, self.means.shape)
        gaps = (self.means - np.average(self.means, weights=sizes)) / self.sd
        return self._noncentral({"n": sizes.sum(), "k": len(sizes)}, sizes @ gaps**2)

    def truth(self) -> tuple[Basic, ...]:
        return equations(mu=self.means, sigma=self.sd)

    def theory(self) -> Message:
        return Message("test power groups")


class OfCells(_OfSquares):
    def __init__(self, setup: Setup, options: dict[str, Any]) -> None:
        allow(setup.kind, options, [*COMMON, *["probs"] * (setup.kind == "chi2")])
        self.setup, self.null = setup, pearson_limit(setup.timeout)
        self.true, self.claimed = (self._cells if setup.kind == "chi2" else self._table)(options)
        self.freedom = math.prod(side - 1 for side in self.true.shape)
        if not self.freedom or not self.claimed.all():
            raise DataError(
                "there must be two or more cells each way, and the null hypothesis must allow each"
            )

    @staticmethod
    def _cells(options: dict[str, Any]) -> tuple[Floats, Floats]:
        true = shares("true", numbers("true, the cells' probabilities,", options.get("true")))
        claimed = shares("probs", numbers("probs", options.get("probs", np.full(len(true), 1 / len(true)))))
        if len(true) != len(claimed):
            raise DataError(f"true has {len(true)} cells, but probs has {len(claimed)}")
        return true, claimed

    @staticmethod
    def _table(options: dict[str, Any]) -> tuple[Floats, Floats]:
        given = options.get("true")
        rows = (
            [] if given is None or np.isscalar(given) else [numbers("each row of true", row) for row in given]
        )
        if len({*map(len, rows)}) != 1:
            raise DataError("true must be a table of the cells' probabilities, with rows of one length")
        true = shares("true", np.array(rows))
        return true, np.outer(true.sum(1), true.sum(0))

    def chances(self, n: int) -> Chances:
        return self._noncentral(
            {"nu": self.freedom}, n * ((self.true - self.claimed) ** 2 / self.claimed).sum()
        )

    def truth(self) -> tuple[Basic, ...]:
        return equations(p=self.true, p_0=self.claimed)

    def theory(self) -> Message:
        return Message("test power cells")
