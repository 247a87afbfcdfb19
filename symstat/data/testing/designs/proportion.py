"""The exact power of the test of a proportion."""

import math
from typing import Any

from sympy import Basic

from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.testing import binomial
from symstat.data.testing.designs.base import COMMON, Design, equations, least, true_value
from symstat.data.testing.laws import Law
from symstat.data.testing.method import successes
from symstat.data.testing.noncentral import Chances, chances
from symstat.data.testing.options import Setup, allow, number
from symstat.derivation import Derivation

MOST_SCANNED = 60_000


class OfProportion(Design):
    def __init__(self, setup: Setup, options: dict[str, Any]) -> None:
        allow(setup.kind, options, [*COMMON, "effect", "p"])
        self.setup, self.claimed = setup, number("p", options.get("p"), 0, 1)
        self.true, _ = true_value(options, self.claimed, 0, 1)

    @property
    def derivation(self) -> Derivation:
        return successes(self.setup.timeout).derivation

    def _null(self, n: int) -> Law:
        return successes(self.setup.timeout).at({"n": n, "p": self.claimed})

    def chances(self, n: int) -> Chances:
        low, high = binomial.region(null := self._null(n), self.setup)
        return chances(null.but(p=self.true), low, high - 1)

    def _best_power(self, n: int) -> float:
        """Of the randomised one-sided test. No test has more, by Neyman and Pearson, and it rises with n."""
        null, true, alpha = self._null(n), self.true, self.setup.alpha
        if true < self.claimed:
            null, true = null.but(p=1 - self.claimed), 1 - true
        edge, other = null.isf(alpha), null.but(p=true)
        return other.sf(edge) + (alpha - null.sf(edge)) * math.exp(other.logpmf(edge) - null.logpmf(edge))

    def size_for(self, power: float) -> int:
        """The power does not rise steadily, so every size is tried from the least that could do."""
        if self.setup.alternative == ("less" if self.true > self.claimed else "greater"):
            raise DataError("no sample has that power: the effect is not on the side of the alternative")
        start = least(lambda n: self._best_power(n) >= power, 1)
        if (enough := super().size_for(power)) - start > MOST_SCANNED:
            raise DataError(
                f"the exact search is limited to {MOST_SCANNED} sizes; "
                f"{enough} trials have that power, and fewer than {start} do not"
            )
        return next(n for n in range(start, enough + 1) if self.chances(n).power >= power)

    def truth(self) -> tuple[Basic, ...]:
        return equations(p=self.true, p_0=self.claimed)

    def theory(self) -> Message:
        return Message("test power binomial")
