"""The power of a test on normal samples, from the way in which its statistic departs from its pivot."""

import math
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic

from symstat.core.build import relation
from symstat.core.step import Message
from symstat.data.testing.designs.base import COMMON, Design, equations, true_value
from symstat.data.testing.laws import Law
from symstat.data.testing.method import method_of, renamed
from symstat.data.testing.noncentral import Chances, chances, studentised
from symstat.data.testing.options import Setup, allow, count, number, positive
from symstat.data.testing.pivots import PIVOTS
from symstat.data.testing.wording import numeral
from symstat.derivation import Derivation
from symstat.notation.reader import read
from symstat.render.outline import Block

SCORES = np.linspace(-7, 7, 57)
"""Normal scores at which the trapezoidal rule averages over the split of a sum of squares."""


class OfPivot(Design):
    def __init__(self, setup: Setup, options: dict[str, Any]) -> None:
        self.setup, self.pivot = setup, (pivot := PIVOTS[setup.kind])
        two = len(pivot.samples) == 2
        spreads = [] if pivot.positive else ["sd", *["sd2"] * (two and bool(pivot.known or pivot.matched))]
        allow(setup.kind, options, [*COMMON, "effect", pivot.option, *spreads, *["n2"] * two])
        claim = options.get(pivot.option, pivot.default if pivot.positive else 0.0)
        self.claimed = (positive if pivot.positive else number)(pivot.option, claim)
        self.true, self.effect = true_value(
            options, self.claimed, 0 if pivot.positive else -math.inf, math.inf
        )
        sds = [positive(word, options.get(word, options.get("sd"))) for word in spreads]
        self.spreads = dict(zip(pivot.samples, sds * 2, strict=False))
        self.smallest, self.unit = 1 if pivot.known else 2, "test size each" if two else "test size"
        self.second = count("n2", options["n2"], self.smallest) if "n2" in options else None
        self.method = method_of(setup.kind, setup.timeout)

    @property
    def derivation(self) -> Derivation:
        return self.method.derivation

    def appendix(self) -> list[Block]:
        return self.method.appendix()

    def chances(self, n: int) -> Chances:
        method, pivot = self.method, self.pivot
        sizes = {
            f"n{suffix}": size for suffix, size in zip(pivot.samples, (n, self.second or n), strict=False)
        }
        values: dict[str, float] = {**sizes}
        for suffix, sd in self.spreads.items():
            values |= {f"sigma{suffix}": sd, f"v{suffix}": sd * sd}
        law = method.law(values)
        low, high = region = self.setup.region(law)
        if method.departure.scaled:
            factor = method.amount({pivot.unknown: self.true, pivot.claimed: self.claimed})
            return chances(law, low / factor, high / factor)
        shift = self.effect * self._precision(values)
        if pivot.known:
            return chances(law, low - shift, high - shift)
        if pivot.matched:
            return self._over_splits(values, shift)
        return studentised(shift, region, law.parameters["df"], self.setup.timeout)

    def _precision(self, values: dict[str, float]) -> float:
        """The shift of the statistic for each unit of effect."""
        return self.method.amount({**values, self.pivot.unknown: 1.0, self.pivot.claimed: 0.0})

    def _over_splits(self, values: dict[str, float], shift: float) -> Chances:
        """A sample's share of the two chi-squared variables has a beta law, independent of their sum.

        Given the shares, the degrees of freedom are fixed and the statistic is a multiple of a noncentral t.
        """
        timeout, (a, b) = self.setup.timeout, (values["n_1"] - 1, values["n_2"] - 1)
        normal = Law("Normal", {"mean": 0.0, "sd": 1.0}, timeout)
        first = Law("Beta", {"a": a / 2, "b": b / 2}, timeout).ppf(normal.cdf(SCORES))
        found = []
        for share in first:
            seen = {
                "v_1": values["v_1"] * share * (a + b) / a,
                "v_2": values["v_2"] * (1 - share) * (a + b) / b,
            }
            low, high = self.setup.region(self.method.law(values | seen))
            stretch = self._precision(values) / self._precision(values | seen)
            found.append(studentised(shift, (low * stretch, high * stretch), a + b, timeout))
        return Chances(*np.average(found, 0, normal.pdf(SCORES)))

    def truth(self) -> tuple[Basic, ...]:
        others = {f"sigma{suffix}": sd for suffix, sd in self.spreads.items()}
        others |= {"n_2": self.second} if self.second else {}
        true = relation(sp.Eq, read(self.pivot.meaning), numeral(self.true, 12))
        return (
            true,
            relation(sp.Eq, sp.Symbol(self.pivot.claimed), numeral(self.claimed, 12)),
            *equations(**others),
        )

    def theory(self) -> Message:
        pivot, departure = self.pivot, self.method.departure
        spreads = {f"v{suffix}": sp.Symbol(f"sigma{suffix}") ** 2 for suffix in pivot.samples}
        amount = renamed(departure.amount, {**spreads, pivot.unknown: read(pivot.meaning)})
        form = (
            "scaled"
            if departure.scaled
            else "shifted"
            if pivot.known
            else "split"
            if pivot.matched
            else "student"
        )
        return Message(f"test power {form}", amount=amount)
