"""The test of Kolmogorov and Smirnov, of a sample against a continuous law."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symstat.core.errors import DataError, ModelError, SymstatError
from symstat.core.progress import with_progress
from symstat.core.step import Message, caption
from symstat.data.tables import read_column
from symstat.data.tables.cells import Floats
from symstat.data.testing.claim import Claim, estimates_grid
from symstat.data.testing.kolmogorov import LARGEST_EXACT, Kolmogorov
from symstat.data.testing.options import Setup, allow, count
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.samples import BLOCK, one_column, only
from symstat.data.testing.wording import counted_grid, say
from symstat.derivation import Derivation
from symstat.plots.chart import Panel
from symstat.plots.curves import Curve, totals
from symstat.plots.shapes import MOST_ATOMS, Drawn, Exact, view_of
from symstat.plots.style import DATA, THEORY
from symstat.render.outline import Block

SIMULATIONS = 999
MOST_DRAWN = 2 * 10**8
MOST_UNFITTED = 0.01
AGAINST = {"two-sided": "another law", "greater": "somewhere greater", "less": "somewhere less"}


@dataclass(frozen=True)
class Simulated:
    """The law of a statistic, from its values in ascending order. The observed one counts as one more."""

    values: Floats

    def sf(self, x: Any) -> Any:
        return (len(self.values) - self.values.searchsorted(x) + 1) / (len(self.values) + 1)

    def isf(self, chance: float) -> float:
        beyond = max(math.floor(chance * (len(self.values) + 1) * (1 + 1e-15)), 1)
        return float(np.nextafter(self.values[-beyond], math.inf))

    def __str__(self) -> str:
        return caption("simulated", count=str(len(self.values)))


class KolmogorovSmirnov(Outcome):
    """Kolmogorov's law is wrong once parameters are estimated, so the law is then simulated."""

    letter = "D"
    plotted_points = 50

    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        allow(setup.kind, options, ("given", "column", "simulations", "seed"))
        column = read_column(only(setup.kind, data, "sample"), one_column(setup.kind, options.get("column")))
        self.setup, self.claim = setup, Claim(options.get("given", ""), setup.timeout)
        if not self.claim.continuous:
            raise ModelError("the ks test needs a continuous law; for a discrete one, use the chi2 test")
        self.name, self.n, self.dropped = column.name, len(column.values), column.dropped
        self.estimates = self._estimated(column.values)
        ordered = np.sort(column.values)
        self._spaced = ordered[:: self.n // MOST_ATOMS + 1].copy()
        self.ties = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
        self.statistic = self._gap(ordered, self.estimates)
        if self.estimates:
            runs = count("simulations", options.get("simulations", SIMULATIONS), 1)
            self.law = self._simulated(runs, count("seed", options.get("seed", 0), 0))
        else:
            self.law = Kolmogorov(self.n, setup.alternative == "two-sided", setup.timeout)
        self.pvalue = float(self.law.sf(self.statistic))

    def _estimated(self, values: Floats) -> dict[str, float]:
        names = self.claim.law.parameters
        if names and len(values) <= len(names):
            raise DataError(
                f"{len(values)} values are too few to estimate {', '.join(names)} and then test the fit"
            )
        estimates = self.claim.fit(values).estimates if names else {}
        return {name: float(estimates[name]) for name in names}

    def _gap(self, ordered: Floats, parameters: dict[str, float]) -> float:
        """The sample's distribution function rises from i/n by 1/n at its value with the index i."""
        n, cdf = len(ordered), self.claim.law.cdf
        most, least = -math.inf, math.inf
        for start in range(0, n, BLOCK):
            gaps = cdf(ordered[start : start + BLOCK], **parameters)
            gaps -= np.arange(start, start + len(gaps), dtype=float) / n
            most, least = max(gaps.max(), most), min(gaps.min(), least)
        sides = {"less": most, "greater": 1 / n - least}
        return float(sides.get(self.setup.alternative, max(sides.values())))

    def _simulated(self, runs: int, seed: int) -> Simulated:
        """Each sample is drawn from the fitted law, and is fitted afresh."""
        if runs * self.n > MOST_DRAWN:
            raise DataError(
                f"{runs} simulated samples of {self.n} pass the limit of {MOST_DRAWN:g} draws: "
                "ask for fewer simulations, or use the chi2 test with tally"
            )
        if (runs + 1) * self.setup.alpha < 1:
            raise DataError(f"this alpha needs {math.ceil(1 / self.setup.alpha) - 1} or more simulations")
        rng, gaps, unfitted = np.random.default_rng(seed), [], 0
        for _ in with_progress(range(runs), "Simulating"):
            sample = np.sort(self.claim.law.sample(self.n, rng, None, **self.estimates))
            try:
                gaps.append(self._gap(sample, self._estimated(sample)))
            except SymstatError as error:
                gaps.append(1.0)  # the greatest gap there is, so that the test errs on the safe side
                if (unfitted := unfitted + 1) > MOST_UNFITTED * runs:
                    raise DataError(
                        f"the test cannot be calibrated, as simulated samples fail to fit: {error}"
                    ) from None
        return Simulated(np.sort(gaps))

    @cached_property
    def derivation(self) -> Derivation:
        return self.claim.derivation

    def _cautions(self) -> list[Message]:
        return [Message("test ties", count=str(self.ties))] * bool(self.ties)

    def _hypotheses(self) -> Message:
        return self.claim.hypotheses(self.setup.alpha, AGAINST[self.setup.alternative])

    def _evidence(self) -> list[Block]:
        return [
            counted_grid({"sample": self.name, "n": self.n}, self.dropped),
            *estimates_grid(self.estimates),
        ]

    def _theory(self) -> list[Block]:
        exact = self.n <= LARGEST_EXACT or self.setup.alternative != "two-sided"
        law = "test ks simulated" if self.estimates else "test ks exact" if exact else "test ks expanded"
        return [say(f"test gap {self.setup.alternative}"), say(law)]

    def _data_panel(self) -> Panel:
        data, law = Drawn(self._spaced), Exact(self.claim.law, self.estimates)
        curves = [Curve("data", data, DATA), Curve("claimed law", law, THEORY)]
        return totals(curves, view_of([data, law]), self.name)

    def _details(self) -> dict[str, Any]:
        return {"n": self.n, "estimates": self.estimates}
