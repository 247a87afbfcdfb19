"""The exact test of a proportion, with the interval of Clopper and Pearson."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symstat.core.errors import DataError
from symstat.core.memo import memo
from symstat.core.step import Message
from symstat.core.text import text
from symstat.data.chapters import joined
from symstat.data.tables import read_table
from symstat.data.tables.table import listed
from symstat.data.testing import binomial
from symstat.data.testing.laws import Formula, Law, algebra
from symstat.data.testing.method import TRIALS, renamed, successes
from symstat.data.testing.options import Setup, allow, count, number
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.samples import one_column, only
from symstat.data.testing.wording import counted_grid, hypotheses, numeral, say
from symstat.derivation import Derivation
from symstat.plots.style import REJECTED
from symstat.render.outline import Block, Equations, Heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Limits:
    """The p at which k or more successes have the probability q. It is a quantile of a beta law."""

    def __init__(self, timeout: float | None) -> None:
        tail = Derivation.of("P(sum(X) >= k)", f"{TRIALS}; k integer; 1 <= k <= n", timeout)
        inversion = algebra(
            "invert", text(tail.result), "p", ("0", "1"), "1 <= k <= n and 0 < q < 1", timeout=timeout
        )
        self.bound, self.timeout = inversion.bound, timeout
        self.shapes = Formula(sp.Tuple(*self.bound.args[:2]))
        self.derivation = joined(tail, inversion.step)

    def law(self, k: int, n: int) -> Law:
        return Law("Beta", dict(zip("ab", self.shapes({"k": k, "n": n}), strict=True)), self.timeout)


_limits = memo(_Limits)


def _counted(data: Sequence[Any], options: dict[str, Any]) -> tuple[int, int, int]:
    """The successes, the trials and the rows dropped."""
    if "successes" in options or "n" in options:
        if data:
            raise DataError("give the trials themselves, or successes and n, but not both")
        k, n = count("successes", options.get("successes"), 0), count("n", options.get("n"), 1)
        if k > n:
            raise DataError(f"there cannot be {k} successes in {n} trials")
        return k, n, 0
    table = read_table(only("proportion", data, "sample of trials, or successes and n"))
    name = one_column("proportion", options.get("column"))
    if "success" in options:
        levels = table.levels(name or only("proportion", table.names, "column"))
        labels, success = [*map(str, levels.labels)], str(options["success"])
        if success not in labels:
            raise DataError(f"no trial is {success!r}; the outcomes are {listed(labels)}")
        n = int(np.count_nonzero(levels.codes >= 0))
        return int(np.count_nonzero(levels.codes == labels.index(success))), n, len(table) - n
    column = table.column(name)
    ones, trials = column.values == 1, len(column.values)
    if (k := int(np.count_nonzero(ones))) + np.count_nonzero(column.values == 0) != trials:
        row = int((~ones & (column.values != 0)).argmax())
        raise DataError(
            f"{column.where(row)}, column {column.name!r}: a trial is 0 or 1, not {column.values[row]:g}; "
            "for other outcomes give success, and for totals give successes and n"
        )
    return k, trials, column.dropped


class Proportion(Outcome):
    """The statistic is the number of successes."""

    law: Law
    statistic: int
    letter = "K"

    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        allow(setup.kind, options, ("p", "column", "success", "successes", "n"))
        self.setup, self.claimed = setup, number("p", options.get("p"), 0, 1)
        self.statistic, self.n, self.dropped = _counted(data, options)
        self.estimate = self.statistic / self.n
        self.law = successes(setup.timeout).at({"n": self.n, "p": self.claimed})
        self.pvalue = binomial.pvalue(self.law, self.statistic, setup.alternative)

    @property
    def derivation(self) -> Derivation:
        return _limits(self.setup.timeout).derivation

    @cached_property
    def region(self) -> tuple[float, float]:
        return binomial.region(self.law, self.setup)

    @property
    def size(self) -> float:
        """The probability of the region under the null hypothesis, which is less than alpha."""
        return self.law.cdf(self.region[0]) + self.law.sf(self.region[1] - 1)

    @cached_property
    def interval(self) -> tuple[float, float]:
        limits, k, (low, high) = _limits(self.setup.timeout), self.statistic, self.setup.tails
        return (
            limits.law(k, self.n).ppf(high) if high and k > 0 else 0.0,
            limits.law(k + 1, self.n).isf(low) if low and k < self.n else 1.0,
        )

    def _design(self) -> dict[str, Any]:
        return {"n": self.n, "p": self.claimed}

    def _cautions(self) -> list[Message]:
        covered = self.interval[0] <= self.claimed <= self.interval[1]
        return [Message("test interval differs")] * (covered == self.reject)

    def _hypotheses(self) -> Message:
        return hypotheses(sp.Symbol("p"), self.claimed, self.setup.alternative, self.setup.alpha)

    def _evidence(self) -> list[Block]:
        return [counted_grid({"trials": self.n, "successes": self.statistic}, self.dropped)]

    def _theory(self) -> list[Block]:
        rule = "test least likely" if self.setup.alternative == "two-sided" else "test one tail"
        law = successes(self.setup.timeout).named
        return [say("test model proportion", law=law), say(rule, size=numeral(self.size))]

    def _interval_working(self) -> list[Block]:
        blocks: list[Block] = [Heading(2, Message("test part interval")), say("test clopper")]
        bound, k, (low, high) = _limits(self.setup.timeout).bound, self.statistic, self.setup.tails
        for letter, count_, q, end in zip("LU", (k, k + 1), (high, 1 - low), self.interval, strict=True):
            rows = [numeral(end)]
            if 0 < end < 1:
                values = {"k": sp.Integer(count_), "n": sp.Integer(self.n)}
                shapes = (renamed(shape, values) for shape in bound.args[:2])
                rows.insert(0, bound.func(*shapes, numeral(q, 15), evaluate=False))
            blocks.append(Equations(sp.Symbol(letter), rows))
        return blocks

    def _details(self) -> dict[str, Any]:
        return {"claimed": self.claimed, "n": self.n, "size": self.size}

    def _draw_law(self, axes: "Axes", low: float, high: float) -> None:
        first, last = max(math.ceil(low), 0), min(math.floor(high), self.n)
        counts = np.arange(first, last + 1, (last - first) // self.plotted_points + 1)
        rejected = (counts <= self.region[0]) | (counts >= self.region[1])
        for chosen, colour, label in (
            (~rejected, "C0", f"null law: {self.law}"),
            (rejected, REJECTED, f"rejection region, size {self.size:.3g}"),
        ):
            masses = np.exp(self.law.logpmf(counts[chosen]))
            axes.vlines(counts[chosen], 0, masses, color=colour)
            axes.plot(counts[chosen], masses, ".", color=colour, label=label)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.set_ylabel("probability")
