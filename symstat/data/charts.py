"""The results of the commands whose point is a picture."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.core.progress import with_progress
from symstat.data.result import Result
from symstat.derivation import Derivation
from symstat.numeric.floats import Array
from symstat.plots.chart import Chart
from symstat.plots.draws import draws_chart
from symstat.render.outline import Block
from symstat.sampling.arguments import Values
from symstat.sampling.base import Sampler, Target

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLOCK = 2**17


class Charted(Result):
    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    def findings(self) -> list[Block]:
        return [*self.chart.summary, *self.chart.findings]

    def outline(self) -> list[Block]:
        return [*self.chart.findings]

    def draw(self, figure: "Figure") -> None:
        self.chart.draw(figure)

    def data(self) -> dict[str, Any]:
        return self.chart.data()


class Draws(Charted):
    """They are made as they are asked for. The chart shows the first block of them."""

    def __init__(self, target: Target, source: Any, count: int, seed: int | None, values: Values) -> None:
        self.target, self.source, self.count, self.values = target, source, count, values
        self.seed = np.random.SeedSequence(seed)

    @property
    def derivation(self) -> Derivation | None:
        """Of the textbook's method, if one was chosen."""
        return getattr(self.source, "derivation", None)

    def blocks(self, showing_progress: bool = False) -> Iterator[Array]:
        rng, starts = np.random.default_rng(self.seed), range(0, self.count, BLOCK)
        for start in with_progress(starts, "Drawing") if showing_progress and len(starts) > 8 else starts:
            yield self.source.sample(min(BLOCK, self.count - start), rng=rng, **self.values)

    @cached_property
    def chart(self) -> Chart:  # type: ignore[override]
        sampler = self.source if isinstance(self.source, Sampler) else None
        return draws_chart(self.target, next(self.blocks()), self.values, sampler)

    def outline(self) -> list[Block]:
        return [*(self.derivation.outline() if self.derivation else ()), *self.findings()]
