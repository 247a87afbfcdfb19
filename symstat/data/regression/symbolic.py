"""A regression in symbols."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr

from symstat.core.errors import DataError, NoClosedForm
from symstat.core.text import text
from symstat.data.regression.deriving import derive
from symstat.data.regression.fitted import Regression, design_of, solve
from symstat.data.regression.formula import Formula
from symstat.data.regression.linear import Linear
from symstat.data.regression.source import Source
from symstat.data.result import InSymbols
from symstat.derivation import Derivation
from symstat.inference.regression.terms import Terms


class Formulas(InSymbols):
    def __init__(self, formula: Formula, kind: type[Regression], timeout: float | None) -> None:
        self.formula, self._kind, self._timeout = formula, kind, timeout

    @property
    def derivation(self) -> Derivation:
        return derive(self.formula, self._kind.family, self._timeout)[0]

    @cached_property
    def estimates(self) -> dict[str, Expr]:
        """In sums over the rows. For more than three coefficients they are ratios of determinants."""
        if self._kind is not Linear:
            raise NoClosedForm(
                "the estimates have no closed form; compile() solves for them", self.derivation
            )
        return derive(self.formula, self._kind.family, self._timeout)[1] or self._by_cramers_rule()

    def _by_cramers_rule(self) -> dict[str, Expr]:
        terms = Terms(self.formula.response, self.formula.offset, self.formula.terms)
        matrix = terms.matrix

        def determinant(replaced: int | None) -> Expr:
            columns = (terms.moments if k == replaced else matrix[:, k] for k in range(matrix.cols))
            return sp.Determinant(sp.ImmutableMatrix.hstack(*columns))

        return {name: determinant(k) / determinant(None) for k, name in enumerate(self.formula.terms)}

    def compile(self) -> Callable[..., dict[str, float]]:
        """A function from the columns, by keyword, to the solution of the equations."""
        return self._solved

    def _solved(self, /, *unnamed: Any, **values: Any) -> dict[str, float]:
        formula = self.formula
        if unnamed or not values:
            raise DataError(
                f"give each column by keyword: {', '.join(f'{name}=...' for name in formula.columns)}"
            )
        source = Source({formula.columns.get(name, name): column for name, column in values.items()})
        if self._kind is not Linear:
            return self._kind(formula, source, self._timeout).estimates
        design = design_of(formula, source.rows(formula.columns.values()), spare=0)
        return formula.by_name(solve(formula, design, formula.order, formula.target).estimates.high)

    def data(self) -> dict[str, Any]:
        estimates = derive(self.formula, self._kind.family, self._timeout)[1]
        return self.derivation.data() | {
            "estimates": {name: text(value) for name, value in estimates.items()}
        }
