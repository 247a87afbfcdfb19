"""What a linear and a logistic regression share: their rows, and inference from estimates and errors."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import hypot, isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr

from symstat.core.errors import DataError, ModelError
from symstat.core.step import Message, caption, captions
from symstat.data.regression.deriving import derive
from symstat.data.regression.design import Design
from symstat.data.regression.formula import Formula
from symstat.data.regression.source import Rows, Source
from symstat.data.regression.squares import Collinear, Solution, least_squares
from symstat.data.regression.wide import LARGEST, Wide
from symstat.data.result import Result
from symstat.data.tables import read_table
from symstat.data.tables.memory import as_rows
from symstat.data.tables.table import listed, matching
from symstat.data.values import confidence_level, finite, plain
from symstat.derivation import Derivation
from symstat.distributions import Functions
from symstat.numeric.floats import Array
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Test(NamedTuple):
    statistic: float
    pvalue: float
    df: tuple[int, ...]


def design_of(formula: Formula, rows: Rows, spare: int = 1) -> Design:
    """A `spare` row is what errors are estimated from."""
    if (count := rows.values.shape[1]) < len(formula.terms) + spare:
        missing = f", after {rows.dropped} with missing values were dropped" * bool(rows.dropped)
        raise DataError(
            f"too few rows: estimating {', '.join(formula.terms)}{' with errors' * spare} takes at least "
            f"{len(formula.terms) + spare}, and the data have {count}{missing}"
        )
    terms = [formula.terms[name] for name in formula.order]
    columns = dict(zip(formula.columns, rows.values, strict=True))
    return Design(terms, columns, count, formula.shown, rows.where)


def solve(formula: Formula, design: Design, names: Sequence[str], target: Expr) -> Solution:
    """Least squares on the terms of these coefficients."""
    try:
        return least_squares(design.of([*(formula.terms[name] for name in names), target]))
    except Collinear as found:
        *others, last = (formula.summand(names[k]) for k in found.args[0])
        if not others:
            raise DataError(f"the term of {last} is 0 in every row, so it cannot be estimated") from None
        raise DataError(
            f"{', '.join(others)} and {last} are collinear in these data: to within rounding, one term is a "
            "combination of the others, so their coefficients cannot be told apart; leave one out"
        ) from None


class Regression(Result):
    """`estimates`, `se`, `statistics` and `pvalues` are by coefficient. Each test is two-sided, against 0."""

    family: ClassVar[str]
    pivot: ClassVar[str]
    """The letter of an estimate over its standard error."""
    estimates: dict[str, float]
    se: dict[str, float]
    _solution: Solution
    _estimates: Wide
    """In the order of `formula.order`."""

    def __init__(self, formula: Formula, source: Source, timeout: float | None) -> None:
        self.formula, self._timeout, self._header = formula, timeout, source.header
        rows = self._read(source)
        self._design = design_of(formula, rows)
        self.n, self.dropped = self._design.rows, rows.dropped
        self.df = self.n - len(formula.terms)
        self._fit()

    def _read(self, source: Source) -> Rows:
        return source.rows(self.formula.columns.values())

    @abstractmethod
    def _fit(self) -> None:
        """Ends by calling `_keep`."""

    @abstractmethod
    def _squared(self, count: int = 1) -> tuple[Functions, dict[str, int]]:
        """The law of the statistic that tests so many coefficients. For one, that is the pivot's square."""

    @abstractmethod
    def _spread(self, terms: Wide) -> Array:
        """The standard error of the right side, for each row of a block."""

    @abstractmethod
    def _test(self, free: list[str], fixed: Mapping[str, Expr]) -> Test: ...

    @abstractmethod
    def _summary(self) -> list[Message]: ...

    @cached_property
    @abstractmethod
    def overall(self) -> Test:
        """The test that nothing but a constant is needed."""

    def _mean(self, right_side: Array) -> Array:
        return right_side

    def _keep(self, estimates: Wide, errors: Array) -> None:
        self._estimates = estimates
        if not hypot(*estimates.high.tolist(), *errors.tolist()) < LARGEST:
            raise DataError("the numbers are too large or too small to work with; rescale the columns")
        self.estimates, self.se = self.formula.by_name(estimates.high), self.formula.by_name(errors)

    @cached_property
    def statistics(self) -> dict[str, float]:
        return {name: estimate / self.se[name] for name, estimate in self.estimates.items()}

    @cached_property
    def pvalues(self) -> dict[str, float]:
        functions, parameters = self._squared()
        tails = functions.sf(np.square([*self.statistics.values()]), **parameters)
        return dict(zip(self.statistics, tails.tolist(), strict=True))

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """The confidence interval of a coefficient."""
        self._require([name])
        margin = self._quantile(level) * self.se[name]
        return self.estimates[name] - margin, self.estimates[name] + margin

    def test(self, /, **values: float) -> Test:
        """Tests that the named coefficients all have these values."""
        self._require([*values])
        if not values or not all(isinstance(v, Real) and isfinite(v) for v in values.values()):
            raise ModelError("give a number for each coefficient that is tested, as in test(b=0, c=1)")
        fixed = {name: sp.Rational(float(value)) for name, value in values.items()}
        return self._test([name for name in self.formula.order if name not in fixed], fixed)

    def _with(self, fixed: Mapping[str, Expr]) -> Expr:
        """The offset, with the terms whose coefficients are known."""
        return self.formula.offset + sum(value * self.formula.terms[name] for name, value in fixed.items())

    def _require(self, names: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in self.estimates]:
            raise ModelError(f"{unknown[0]!r} is not a coefficient; they are {', '.join(self.estimates)}")

    def _quantile(self, level: float) -> float:
        functions, parameters = self._squared()
        return float(functions.isf(1 - confidence_level(level), **parameters)) ** 0.5

    def predict(self, rows: Any = None, /, **values: Any) -> Any:
        """The mean of the left side: for a table of rows, or for columns by keyword, which broadcast."""
        return plain(self._mean(self._at(rows, values, spread=False)[0]))

    def mean_interval(self, rows: Any = None, /, level: float = 0.95, **values: Any) -> tuple[Any, Any]:
        """The confidence interval of what `predict` gives."""
        centre, spread = self._at(rows, values)
        margin = self._quantile(level) * spread
        return plain(self._mean(centre - margin)), plain(self._mean(centre + margin))

    @cached_property
    def fitted(self) -> Array:
        """For each row that was used."""
        return self._mean(self._on(self._design, spread=False)[0])

    def _on(self, design: Design, spread: bool) -> tuple[Array, Array]:
        centres, spreads = [], []
        for block in design.of([*design.terms, self.formula.offset]).wide_blocks(self._solution.precise):
            centres.append((self._estimates.dot(block[:-1]) + block[-1]).high)
            spreads.append(self._spread(block[:-1]) if spread else centres[-1])
        return np.concatenate(centres or [[]]), np.concatenate(spreads or [[]])

    def _at(self, rows: Any, values: dict[str, Any], spread: bool = True) -> tuple[Array, Array]:
        """The right side and its standard error. A row with a missing value gets NaN."""
        shape, columns = self._new_rows(rows, values)
        known = np.flatnonzero(~np.isnan(sum(columns.values(), np.zeros(shape).ravel())))
        columns = {symbol: column[known] for symbol, column in columns.items()}
        design = Design(
            self._design.terms, columns, len(known), self.formula.shown, lambda i: f"row {known[i] + 1}"
        )
        found = np.full((2, int(np.prod(shape))), np.nan)
        found[:, known] = self._on(design, spread)
        return found[0].reshape(shape), found[1].reshape(shape)

    def _new_rows(self, rows: Any, values: dict[str, Any]) -> tuple[tuple[int, ...], dict[str, Array]]:
        names = {symbol: self.formula.columns[symbol] for symbol in self.formula.predictors}
        if rows is not None and values:
            raise DataError("give either a table of rows or the columns by keyword, not both")
        if strays := [word for word in values if word not in names and not matching(word, self._header)]:
            raise DataError(
                f"{strays[0]} is not an option or a column; the formula needs {listed([*names.values()])}"
            )
        if isinstance(rows, Mapping):
            rows, values = None, dict(rows)
        if rows is not None:
            if not np.iterable(rows) and not hasattr(rows, "__fspath__"):
                raise DataError(f"give each value by keyword: {', '.join(f'{name}=...' for name in names)}")
            table = read_table(as_rows(rows, names.values()))
            shape: tuple[int, ...] = (len(table),)
        else:
            try:
                arrays = np.broadcast_arrays(*values.values())
            except ValueError as error:
                raise DataError(f"the columns do not broadcast: {error}") from None
            shape = arrays[0].shape if arrays else ()
            if not values and names:
                raise DataError(f"give a value for {', '.join(names.values())}")
            if not names:
                return shape, {}
            table = read_table({name: array.ravel() for name, array in zip(values, arrays, strict=True)})
        return shape, {
            s: table.numbers(s if not table.find(name) and table.find(s) else name)
            for s, name in names.items()
        }

    @cached_property
    def derivation(self) -> Derivation:
        return derive(self.formula, self.family, self._timeout)[0]

    def _rows(self) -> list[list[Any]]:
        return [
            [
                name,
                self.formula.shown(term),
                self.estimates[name],
                self.se[name],
                self.statistics[name],
                self.pvalues[name],
                *self.interval(name),
            ]
            for name, term in self.formula.terms.items()
        ]

    def findings(self) -> list[Block]:
        formula = self.formula
        notes = [
            Message(f"{self.family} regression", response=formula.shown(formula.response), rows=f"{self.n:,}")
        ]
        notes += [Message("regression dropped", count=f"{self.dropped:,}")] * bool(self.dropped)
        notes += [Message("regression offset", offset=formula.shown(formula.offset))] * (formula.offset != 0)
        header = ["", *captions("term", "estimate", "se"), self.pivot, "p"]
        header += [caption("lower end", percent="95%"), caption("upper end")]
        rows = [["-" if cell != cell else cell for cell in row] for row in self._rows()]
        return [Prose(notes), Grid(header, rows), Prose(self._summary())]

    def _working(self) -> list[Block]:
        return []

    def outline(self) -> list[Block]:
        return [
            *self.derivation.outline(),
            Heading(2, Message("regression numbers")),
            *self._working(),
            *self.findings(),
        ]

    def data(self) -> dict[str, Any]:
        return {
            "family": self.family,
            "response": self.formula.shown(self.formula.response),
            "terms": {name: self.formula.shown(term) for name, term in self.formula.terms.items()},
            "offset": self.formula.shown(self.formula.offset),
            **{name: getattr(self, name) for name in ("n", "dropped", "df", "estimates", "se")},
            "statistics": {name: finite(value) for name, value in self.statistics.items()},
            "pvalues": {name: finite(value) for name, value in self.pvalues.items()},
            "intervals": {name: self.interval(name) for name in self.estimates},
            "overall": {
                "statistic": finite(self.overall.statistic),
                "pvalue": finite(self.overall.pvalue),
                "df": self.overall.df,
            },
        }

    def draw(self, figure: "Figure") -> None:
        from symstat.data.regression.plots import draw

        draw(self, self._design.columns, self._design.values(self.formula.response), figure)
