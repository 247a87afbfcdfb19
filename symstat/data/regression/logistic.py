"""Regression of a yes-or-no outcome, whose log odds are the right side."""

from collections.abc import Mapping
from functools import cached_property
from math import nan
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import expit, logit
from sympy import Expr

from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.regression.design import BLOCK
from symstat.data.regression.fitted import Regression, Test, solve
from symstat.data.regression.newton import Block, Maximum, Separated, Unconverged, is_separated, maximum
from symstat.data.regression.source import Rows, Source
from symstat.data.regression.squares import Solution, lengths
from symstat.data.regression.wide import Wide
from symstat.distributions import Functions, functions_of
from symstat.numeric.floats import Array

MOST_PRUNED = 30


class Logistic(Regression):
    """`predict` gives the probability of 1; or of `success`, the later of two words in the alphabet."""

    family, pivot = "bernoulli", "z"

    def _read(self, source: Source) -> Rows:
        columns = self.formula.columns
        rows = source.rows(columns.values(), columns.get(getattr(self.formula.response, "name", "")))
        self.success = rows.success
        return rows

    def _fit(self) -> None:
        response, shown = self.formula.response, self.formula.shown
        outcomes = self._design.values(response)
        successes = np.count_nonzero(outcomes)
        if successes != np.count_nonzero(outcomes == 1):
            row = int(((outcomes != 0) & (outcomes != 1)).argmax())
            raise DataError(
                f"{self._design.where(row)}: {shown(response)} is {outcomes[row]:g}, but must be 0 or 1"
            )
        if successes in (0, self.n):
            raise DataError(
                f"{shown(response)} has the same outcome in every row, so there is nothing to explain"
            )
        self._signs = 2 * outcomes - 1
        self._solution, self._maximum = self._maximise(self.formula.order, self.formula.offset)
        self.loglik, whitening = self._maximum.loglik, self._solution.whitening
        errors = lengths(self._maximum.whitening @ whitening.high)
        point = self._maximum.point
        self._keep(
            Wide(point).dot(whitening) if self._solution.wide else Wide(point @ whitening.high), errors
        )

    def _blocks(self, names: list[str], offset: Expr) -> tuple[Solution, list[Block]]:
        """In orthonormal terms, so that Newton's method does not suffer from how the formula was written."""
        solution = solve(self.formula, self._design, names, self.formula.response)
        design = self._design.of([self.formula.terms[name] for name in names])
        blocks = design.wide_blocks(solution.precise) if solution.wide else map(Wide, design.blocks())
        known = self._design.values(offset) * self._signs if offset else None
        spans = (slice(start, start + BLOCK) for start in range(0, self.n, BLOCK))
        return solution, [
            Block(solution.whitened(block) * self._signs[span], known if known is None else known[span])
            for block, span in zip(blocks, spans, strict=True)
        ]

    def _maximise(self, names: list[str], offset: Expr) -> tuple[Solution, Maximum]:
        solution, blocks = self._blocks(names, offset)
        try:
            return solution, maximum(blocks, self._guess(solution, names, offset))
        except Separated:
            culprits = " and ".join(self.formula.summand(name) for name in self._separators(names))
            raise DataError(
                f"separation by {culprits}: the outcome can be told without error in some rows or in all, "
                "so the likelihood has no maximum; leave a term out, or add data"
            ) from None
        except Unconverged:
            raise DataError(
                "Newton's method found no maximum; the outcomes may be all but separated"
            ) from None

    def _guess(self, solution: Solution, names: list[str], offset: Expr) -> Array:
        """The log odds that discriminant analysis gives, from least squares on the outcomes."""
        if offset or names[0] != self.formula.constant:
            return np.zeros(len(names))
        constant = solution.effects[0]
        share = abs(constant) / self.n**0.5
        guess = solution.effects / max(solution.residual**2 / self.n, share * (1 - share) / 4)
        guess[0] = logit(share) * constant / share
        return guess

    def _separators(self, names: list[str]) -> list[str]:
        """Some that separate the outcomes, of which none can be spared."""
        constant = [name for name in names if name == self.formula.constant]
        needed = [name for name in names if name not in constant]
        for name in reversed(needed[:MOST_PRUNED]):
            fewer = [other for other in needed if other != name]
            if fewer and is_separated(self._blocks(constant + fewer, sp.S.Zero)[1]):
                needed = fewer
        return needed

    def _squared(self, count: int = 1) -> tuple[Functions, dict[str, int]]:
        return functions_of("T ~ ChiSquared(df)", None, None), {"df": count}

    def _mean(self, right_side: Array) -> Array:
        return expit(right_side)

    def _spread(self, terms: Wide) -> Array:
        return lengths(self._maximum.whitening @ self._solution.whitened(terms))

    def _test(self, free: list[str], fixed: Mapping[str, Expr]) -> Test:
        """By the ratio of the likelihoods."""
        offset = self._with(fixed)
        if free:
            restricted = self._maximise(free, offset)[1].loglik
        else:
            restricted = maximum(
                [Block(np.zeros((0, self.n)), self._design.values(offset) * self._signs)], np.zeros(0)
            ).loglik
        statistic = max(2 * (self.loglik - restricted), 0.0)
        functions, parameters = self._squared(len(fixed))
        return Test(statistic, float(functions.sf(statistic, **parameters)), (len(fixed),))

    @cached_property
    def overall(self) -> Test:
        """With no constant term, it tests that every coefficient is 0."""
        zeros = {name: 0.0 for name in self.estimates if name != self.formula.constant}
        return self.test(**zeros) if zeros else Test(nan, nan, (0,))

    def _summary(self) -> list[Message]:
        statistic, pvalue, (df,) = self.overall
        words = {"statistic": f"{statistic:.6g}", "pvalue": f"{pvalue:.6g}", "df": str(df)}
        return [
            Message("log odds of", success=self.success, loglik=f"{self.loglik:.6g}"),
            *[Message("overall likelihood ratio", **words)] * bool(df),
        ]

    def data(self) -> dict[str, Any]:
        return super().data() | {"loglik": self.loglik, "success": self.success}
