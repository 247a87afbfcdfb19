"""Regression with normal errors."""

from collections.abc import Mapping
from functools import cached_property
from math import hypot, inf, log, nan, pi
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symstat.core.step import Message, caption
from symstat.data.regression.fitted import Regression, Test, solve
from symstat.data.regression.squares import Collinear, Solution, least_squares, lengths
from symstat.data.regression.wide import Wide
from symstat.data.values import finite, plain
from symstat.distributions import Functions, functions_of
from symstat.numeric.floats import Array
from symstat.render.outline import Block, Grid, Prose

WIDEST_MATRIX = 6


class Linear(Regression):
    """`sigma` estimates the errors' standard deviation, on `df` degrees of freedom."""

    family, pivot = "normal", "t"

    def _fit(self) -> None:
        self._solution = solve(self.formula, self._design, self.formula.order, self.formula.target)
        self.sigma = self._solution.residual / self.df**0.5
        self._keep(self._solution.estimates, self.sigma * self._solution.errors)

    def _squared(self, count: int = 1) -> tuple[Functions, dict[str, int]]:
        return functions_of("T ~ F(u, v)", None, None), {"u": count, "v": self.df}

    def _spread(self, terms: Wide) -> Array:
        return self.sigma * lengths(self._solution.whitened(terms))

    @cached_property
    def statistics(self) -> dict[str, float]:
        """NaN after a perfect fit, where they would be ratios of rounding errors."""
        return dict.fromkeys(self.estimates, nan) if self._solution.perfect else super().statistics

    def _test(self, free: list[str], fixed: Mapping[str, Expr]) -> Test:
        target = self.formula.response - self._with(fixed)
        return self._f_test(solve(self.formula, self._design, [*free, *fixed], target).effects[len(free) :])

    def _f_test(self, effects: Array) -> Test:
        df = len(effects), self.df
        if self._solution.perfect or not len(effects):
            return Test(nan, nan, df)
        statistic = (hypot(*effects) / self.sigma) ** 2 / len(effects)
        functions, parameters = self._squared(len(effects))
        return Test(statistic, float(functions.sf(statistic, **parameters)), df)

    @cached_property
    def _with_constant(self) -> Solution | None:
        """The same fit with 1 as its first term, if the terms add up to a constant as group indicators do."""
        if self.formula.constant:
            return self._solution
        terms = list(self._design.terms)
        try:
            least_squares(self._design.of([*terms, sp.S.One, self.formula.target]))
        except Collinear as found:
            del terms[found.args[0][0]]
            return least_squares(self._design.of([sp.S.One, *terms, self.formula.target]))
        return None

    @property
    def _explained(self) -> Array:
        return self._with_constant.effects[1:] if self._with_constant else self._solution.effects

    @cached_property
    def r2(self) -> float:
        """The share of the variation that is explained: about the mean, or with no constant term about 0."""
        if self._solution.perfect:
            varies = (
                np.ptp(self._design.values(self.formula.target))
                if self._with_constant
                else any(self._explained)
            )
            return 1.0 if varies else nan
        return (hypot(*self._explained) / hypot(*self._explained, self._solution.residual)) ** 2

    @property
    def adjusted_r2(self) -> float:
        return self.r2 - (1 - self.r2) * len(self._explained) / self.df

    @cached_property
    def overall(self) -> Test:
        return self._f_test(self._explained)

    @property
    def loglik(self) -> float:
        if not self.sigma:
            return inf
        return -self.n * (log(self._solution.residual) + (log(2 * pi / self.n) + 1) / 2)

    @property
    def residuals(self) -> Array:
        blocks = self._design.of([*self._design.terms, self.formula.target]).wide_blocks(
            self._solution.precise
        )
        return np.concatenate([(block[-1] + -self._estimates.dot(block[:-1])).high for block in blocks])

    def prediction_interval(self, rows: Any = None, /, level: float = 0.95, **values: Any) -> tuple[Any, Any]:
        """Of the left side in a new observation."""
        centre, spread = self._at(rows, values)
        margin = self._quantile(level) * np.hypot(spread, self.sigma)
        return plain(centre - margin), plain(centre + margin)

    def _summary(self) -> list[Message]:
        if self._solution.perfect:
            return [Message("perfect fit")]
        shown = {name: f"{getattr(self, name):.6g}" for name in ("sigma", "r2", "adjusted_r2")}
        sentences = [Message("residual spread", sigma=shown["sigma"], df=f"{self.df:,}")]
        if len(self._explained):
            statistic, pvalue, df = self.overall
            sentences += [
                Message("explained share" if self._with_constant else "explained share about 0", **shown),
                Message(
                    "overall F test",
                    statistic=f"{statistic:.6g}",
                    pvalue=f"{pvalue:.6g}",
                    df=caption("pair", first=str(df[0]), second=f"{df[1]:,}"),
                ),
            ]
        return sentences

    def _working(self) -> list[Block]:
        if len(self.estimates) > WIDEST_MATRIX:
            return []
        design = self._design.of([*self.formula.terms.values(), self.formula.target])
        with np.errstate(all="ignore"):
            sums = sum(block[:-1] @ block.T for block in design.blocks())
        rows = [[name, *row] for name, row in zip(self.estimates, np.asarray(sums).tolist(), strict=True)]
        return [
            Prose([Message("normal equations in numbers")]),
            Grid(["", *self.estimates, caption("right side")], rows),
        ]

    def data(self) -> dict[str, Any]:
        numbers = {name: finite(getattr(self, name)) for name in ("sigma", "r2", "adjusted_r2", "loglik")}
        return super().data() | numbers
