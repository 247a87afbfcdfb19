"""A test's power and type II error at a supposed truth, or the sample size that gives it a power."""

from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.core.errors import DataError
from symstat.core.step import Message, caption
from symstat.data.result import Result
from symstat.data.testing.designs import DESIGNS
from symstat.data.testing.options import Setup, number
from symstat.data.testing.wording import chance, numeral, say
from symstat.derivation import Derivation
from symstat.plots.style import MARK, REJECTED
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symstat.data.testing.outcome import Outcome

PLOTTED_SIZES = 40


class Plan(Result):
    """It has `n`, `power` and `type_ii_error`. If it is for a test, its reports begin with the test's."""

    def __init__(self, setup: Setup, options: dict[str, Any], test: "Outcome | None" = None) -> None:
        options = {word: value for word, value in options.items() if value is not None}
        if setup.kind not in DESIGNS:
            raise DataError(f"the power of the {setup.kind} test has no formula, so it is not worked out")
        if ("n" in options) == ("power" in options):
            raise DataError("give either n, for the power, or power, for the sample size")
        self.setup, self.options, self.test = setup, options, test
        design = DESIGNS[setup.kind](setup, options)
        self.wanted = number("power", options["power"], setup.alpha, 1) if "power" in options else None
        self.n = design.checked(options["n"]) if self.wanted is None else design.size_for(self.wanted)
        self.power, self.type_ii_error = (min(float(value), 1.0) for value in design.chances(self.n))
        self._design = design

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.setup, self.options, self.test)

    @property
    def derivation(self) -> Derivation:
        return self._design.derivation

    def _report(self, *theory: Block) -> list[Block]:
        setup, design = self.setup, self._design
        title = Message("test part power" if self.wanted is None else "test part size")
        supposed = Message(
            "test suppose", truth=design.truth(), side=caption(setup.alternative), alpha=numeral(setup.alpha)
        )
        sizes = ", ".join(map(str, np.atleast_1d(self.n)))
        rows = [
            [caption("power"), chance(self.power)],
            [caption("type II error"), chance(self.type_ii_error)],
        ]
        least = [] if self.wanted is None else [say("test least size", power=numeral(self.wanted, 15))]
        return [
            *([] if self.test else [Heading(1, Message(f"test title {setup.kind}"))]),
            Heading(2, title),
            Prose([supposed]),
            *theory,
            *least,
            Grid([str(Message(design.unit)), sizes], rows),
        ]

    def findings(self) -> list[Block]:
        return [*(self.test.findings() if self.test else []), *self._report()]

    def outline(self) -> list[Block]:
        solution = self.test.solution() if self.test else []
        return [*solution, *self._report(Prose([self._design.theory()])), *self._design.appendix()]

    def data(self) -> dict[str, Any]:
        setup = {"kind": self.setup.kind, "alternative": self.setup.alternative, "alpha": self.setup.alpha}
        plan = {"n": self.n, "power": self.power, "type_ii_error": self.type_ii_error}
        return {**self.test.data(), "plan": plan} if self.test else setup | plan

    def draw(self, figure: "Figure") -> None:
        if self.test:
            figure.set_figheight(2 * figure.get_figheight())
            above, figure = figure.subfigures(2)
            self.test.draw(above)
        axes, design, n = figure.subplots(), self._design, np.mean(self.n)
        sizes = np.unique(np.linspace(design.smallest, 2 * n + 2, PLOTTED_SIZES).round())
        axes.plot(sizes, [design.chances(int(size)).power for size in sizes], ".-", label="power")
        axes.plot(n, self.power, "o", color=MARK, label=f"n = {n:.12g}: power {self.power:.4g}")
        axes.axhline(self.setup.alpha, color=REJECTED, linestyle=":", label=f"level {self.setup.alpha:g}")
        axes.set(xlabel=str(Message(design.unit)), ylabel="power", ylim=(0, 1.02))
        axes.set_title(str(Message(f"test title {self.setup.kind}")))
        axes.legend()
