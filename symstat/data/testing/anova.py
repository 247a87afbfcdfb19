"""One-way analysis of variance."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import sympy as sp

from symstat.core.errors import DataError
from symstat.core.step import Message, captions
from symstat.data.testing.laws import Law
from symstat.data.testing.method import variance_ratio
from symstat.data.testing.options import Setup, allow
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.samples import several_samples, summary_grid
from symstat.data.testing.wording import numeral, say
from symstat.derivation import Derivation
from symstat.render.outline import Block, Equations, Grid


class Anova(Outcome):
    law: Law
    letter = "F"

    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        allow(setup.kind, options, ("column", "by"))
        setup.need_no_side()
        self.setup = setup
        self.samples = groups = several_samples(setup.kind, data, options.get("column"), options.get("by"))
        if len(groups) < 2:
            raise DataError(f"the anova test takes two or more samples, not {len(groups)}")
        n, origin = sum(group.n for group in groups), groups[0].mean
        self.within = math.fsum(group.squares for group in groups)
        if not self.within:
            raise DataError("no group has values that vary, so there is no spread to judge by")
        centre = math.fsum(group.n * (group.mean - origin) for group in groups) / n
        self.between = math.fsum(group.n * (group.mean - origin - centre) ** 2 for group in groups)
        values = {"S_A": self.between, "S_E": self.within, "n": n, "k": len(groups)}
        ratio = variance_ratio(setup.timeout)
        self.statistic, self.law = ratio.subject(values), ratio.at(values)
        self.pvalue, self.dropped = self.law.sf(self.statistic), sum(group.dropped for group in groups)

    @property
    def derivation(self) -> Derivation:
        return variance_ratio(self.setup.timeout).derivation

    def _design(self) -> dict[str, Any]:
        return {"n": [s.n for s in self.samples], "sd": math.sqrt(self.within / self.law.parameters["df2"])}

    def _hypotheses(self) -> Message:
        return Message("test equal means", count=str(len(self.samples)), alpha=numeral(self.setup.alpha))

    def _evidence(self) -> list[Block]:
        sources = zip(
            captions("between groups", "within groups"),
            (self.between, self.within),
            self.law.parameters.values(),
            strict=True,
        )
        rows: list[list[str | float]] = [[name, total, int(df), total / df] for name, total, df in sources]
        return [
            summary_grid(self.samples),
            Grid(captions("source", "sum of squares", "df", "mean square"), rows),
        ]

    def _theory(self) -> list[Block]:
        ratio = variance_ratio(self.setup.timeout)
        return [
            say("test model anova"),
            Equations(sp.Symbol(self.letter), [ratio.subject.expr]),
            say("test has law", law=ratio.named),
        ]

    def _details(self) -> dict[str, Any]:
        return {"between": self.between, "within": self.within, "samples": [*map(asdict, self.samples)]}
