"""What every test gives: its decision, its report, its worked solution and its plot."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from sympy import Basic

from symstat.core.build import relation
from symstat.core.step import Message, caption
from symstat.data.result import Result
from symstat.data.testing.laws import NullLaw
from symstat.data.testing.options import Setup
from symstat.data.testing.planning import Plan
from symstat.data.testing.wording import (
    appendix,
    chance,
    digits_for,
    numeral,
    region_condition,
    say,
    shown_law,
)
from symstat.data.values import finite
from symstat.derivation import Derivation
from symstat.plots.chart import Panel
from symstat.plots.legend import legend_below
from symstat.plots.style import MARK, REJECTED, TWO_PANELS
from symstat.render.outline import Block, Equations, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOTTED_TAILS = (0.9995, 0.75, 0.25, 0.0005)
PLOTTED_REACH = 5
"""In interquartile ranges: a heavy tail is cut off there."""


class Outcome(Result):
    """Only the statistic and the p-value are worked out at once."""

    setup: Setup
    letter: str
    statistic: float
    pvalue: float
    law: NullLaw
    """Of the statistic, under the null hypothesis."""
    estimate: float | None = None
    dropped: int = 0
    """How many rows had a missing value."""
    plotted_points = 160

    @property
    def reject(self) -> bool:
        return bool(self.pvalue <= self.setup.alpha)

    @cached_property
    def region(self) -> tuple[float, float]:
        """The null hypothesis is rejected at or below the first, and at or above the second."""
        return -math.inf, float(self.law.isf(self.setup.alpha))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """Of level 1 - alpha, if the test is of one parameter."""
        return None

    @property
    def cautions(self) -> list[str]:
        return [*map(str, self._cautions())]

    @property
    @abstractmethod
    def derivation(self) -> Derivation: ...

    def against(self, effect: Any = None, *, true: Any = None, power: float | None = None) -> Plan:
        """This test's errors at another truth; or, for a `power`, the sample size that it would need."""
        design = self._design()
        if power is not None:
            design = {word: value for word, value in design.items() if word not in ("n", "n2")}
        return Plan(self.setup, {**design, "effect": effect, "true": true, "power": power}, self)

    def _design(self) -> dict[str, Any]:
        """The options of a plan that has this test's sizes and null hypothesis."""
        return {}

    def _cautions(self) -> list[Message]:
        return []

    @abstractmethod
    def _hypotheses(self) -> Message: ...

    @abstractmethod
    def _evidence(self) -> list[Block]:
        """A summary of the data."""

    @abstractmethod
    def _theory(self) -> list[Block]:
        """The statistic and its law, in symbols."""

    @abstractmethod
    def _details(self) -> dict[str, Any]:
        """For JSON."""

    def _interval_working(self) -> list[Block]:
        return []

    def _rejected(self) -> Basic | None:
        return region_condition(self.letter, self.region)

    def _conclusion(self) -> list[Block]:
        verdict = say("test reject" if self.reject else "test retain", alpha=numeral(self.setup.alpha))
        return [verdict, *(Prose([caution]) for caution in self._cautions())]

    def _estimates(self) -> list[list[str]]:
        if self.interval is None or self.estimate is None:
            return []
        low, high = self.interval
        digits = digits_for(self.estimate, min(self.estimate - low or high, high - self.estimate or low))
        return [
            [caption("estimate"), f"{self.estimate:.{digits}g}"],
            [
                caption("interval at", percent=f"{100 * (1 - self.setup.alpha):.15g}%"),
                caption("ends", low=f"{low:.{digits}g}", high=f"{high:.{digits}g}"),
            ],
        ]

    def findings(self) -> list[Block]:
        rejected = self._rejected()
        observed = relation(sp.Eq, sp.Symbol(self.letter), numeral(self.statistic))
        rows: list[Sequence[str | Message]] = [
            [caption("null law"), Message("text", text=shown_law(self.law))],
            [
                caption("rejection region"),
                caption("empty") if rejected is None else Message("text", text=rejected),
            ],
            [caption("p-value"), chance(self.pvalue)],
            *self._estimates(),
        ]
        return [
            Heading(1, Message(f"test title {self.setup.kind}")),
            Prose([self._hypotheses()]),
            *self._evidence(),
            Grid([caption("statistic"), Message("text", text=observed)], rows),
            *self._conclusion(),
        ]

    def solution(self) -> list[Block]:
        """The worked solution, without the derivation that it rests on."""
        rejected, law = self._rejected(), shown_law(self.law)
        place = "test inside" if self.reject else "test outside"
        return [
            Heading(1, Message(f"test title {self.setup.kind}")),
            Heading(2, Message("test part hypotheses")),
            Prose([self._hypotheses()]),
            Heading(2, Message("test part statistic")),
            *self._theory(),
            Heading(2, Message("test part region")),
            say("test no region", law=law)
            if rejected is None
            else say("test region", law=law, region=rejected),
            Heading(2, Message("test part data")),
            *self._evidence(),
            say("test observed"),
            Equations(sp.Symbol(self.letter), [numeral(self.statistic)]),
            Heading(2, Message("test part conclusion")),
            say(place, pvalue=chance(self.pvalue)),
            *self._conclusion(),
            *self._interval_working(),
        ]

    def outline(self) -> list[Block]:
        return [*self.solution(), *self._appendix()]

    def _appendix(self) -> list[Block]:
        return appendix(self.derivation)

    def data(self) -> dict[str, Any]:
        return {
            "kind": self.setup.kind,
            "alternative": self.setup.alternative,
            "alpha": self.setup.alpha,
            "statistic": finite(float(self.statistic)),
            "law": str(self.law),
            "pvalue": float(self.pvalue),
            "reject": self.reject,
            "region": [*map(finite, self.region)],
            "estimate": finite(self.estimate),
            "interval": self.interval and [*map(finite, self.interval)],
            "dropped": self.dropped,
            "cautions": self.cautions,
            **self._details(),
        }

    def draw(self, figure: "Figure") -> None:
        axes = figure.add_subplot(1, 2 if (panel := self._data_panel()) else 1, 1)
        if panel:
            figure.figure.set_figwidth(TWO_PANELS[0])
            panel.draw(figure.add_subplot(1, 2, 2))
        least, lower, upper, most = (float(self.law.isf(tail)) for tail in PLOTTED_TAILS)
        reach = PLOTTED_REACH * ((upper - lower) or 1)
        ends = [max(least, lower - reach), min(most, upper + reach)]
        marks = [end for end in (*self.region, self.statistic) if math.isfinite(end)]
        near = [x for x in marks if abs(x - sum(ends) / 2) < 1.5 * (ends[1] - ends[0])]
        low, high = min(*ends, *near), max(*ends, *near)
        margin = (high - low) / 25 or 1
        low, high = low - margin, high + margin
        self._draw_law(axes, low, high)
        shown = f"{self.letter} = {self.statistic:.4g}, p-value {chance(self.pvalue)}"
        if low <= self.statistic <= high:
            axes.axvline(self.statistic, color=MARK, label=shown)
        else:
            side = self.statistic > high
            marker = ">" if side else "<"
            place = {"transform": axes.transAxes, "clip_on": False}
            axes.plot(side, 0.03, marker, color=MARK, label=f"{shown} (off the scale)", **place)
        axes.set(xlabel=self.letter, xlim=(low, high), title=str(Message(f"test title {self.setup.kind}")))
        axes.set_ylim(bottom=0)
        legend_below(figure)

    def _data_panel(self) -> Panel | None:
        """The data against the claim, where a picture of them says more than the statistic does."""
        return None

    def _draw_law(self, axes: "Axes", low: float, high: float) -> None:
        """The density is the slope of the tail, which every null law has."""
        edges = np.linspace(low, high, self.plotted_points)
        density = -np.diff(self.law.sf(edges)) / np.diff(edges)
        middles = (edges[1:] + edges[:-1]) / 2
        axes.plot(middles, density, label=f"null law: {self.law}")
        label = f"rejection region, level {self.setup.alpha:g}"
        for start, stop in ((low, self.region[0]), (self.region[1], high)):
            if start < stop:
                x = np.linspace(start, stop, self.plotted_points)
                axes.fill_between(x, np.interp(x, middles, density), color=REJECTED, alpha=0.6, lw=0)
                axes.axvspan(start, stop, color=REJECTED, alpha=0.1, lw=0, label=label)
                label = ""
        axes.set_ylabel("density")
