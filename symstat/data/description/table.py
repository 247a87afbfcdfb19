"""The description of several columns."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from symstat.core.errors import DataError
from symstat.core.step import Message, caption
from symstat.data.blocks import blocks
from symstat.data.description import formulas, plots
from symstat.data.description.sample import Description, shown, summary, worked
from symstat.data.lemmas import Lemmas
from symstat.data.result import Result
from symstat.data.tables import Table
from symstat.data.tables.cells import Floats
from symstat.data.tables.table import listed, matching
from symstat.data.values import finite
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEMMAS = (*formulas.OF_A_SAMPLE, formulas.CORRELATION)
MOST_COLUMNS = 2000
WIDEST_MATRIX_SHOWN = 20


class TableDescription(Result):
    """Each numeric column's description by name. The matrices are of the rows that have every one of them."""

    def __init__(self, table: Table, level: float) -> None:
        self.names = [n for n in table.names if table.is_numeric(n) and not np.isnan(table.numbers(n)).all()]
        if not self.names:
            raise DataError(f"none of the columns {listed(table.names)} holds numbers")
        if len(self.names) > MOST_COLUMNS:
            raise DataError(f"there are more than {MOST_COLUMNS} numeric columns; choose one")
        self.columns = {name: Description(table.column(name), level) for name in self.names}
        self.others = [name for name in table.names if name not in self.columns]
        complete, self.dropped = table.complete(self.names)
        self.n = len(complete)
        units = np.array([sample.unit for sample in self.columns.values()])
        self._scaled = _covariance([*map(complete.numbers, self.names)], units)
        with np.errstate(over="ignore"):
            self.covariance: Floats = self._scaled * units * units[:, None]

    def __getitem__(self, name: str) -> Description:
        if (found := matching(name, self.names)) is None:
            raise DataError(f"there is no numeric column {name!r}, only {listed(self.names)}")
        return self.columns[found]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def correlation(self) -> Floats:
        variances = self._scaled.diagonal()
        matrix = formulas.CORRELATION(s_11=variances, s_22=variances[:, None], s_12=self._scaled)
        np.fill_diagonal(matrix, np.where(variances > 0, 1, np.nan))
        return matrix.clip(-1, 1)

    @cached_property
    def derivation(self) -> Derivation:
        return Lemmas(LEMMAS)

    def findings(self) -> list[Block]:
        return [summary([*self.columns.values()]), *self._relations()]

    def outline(self) -> list[Block]:
        heading, numbers, *details = worked([*self.columns.values()])
        return [heading, numbers, *self._relations(), *details, *self.derivation.outline()]

    def _relations(self) -> list[Block]:
        blocks: list[Block] = []
        if len(self) > WIDEST_MATRIX_SHOWN:
            blocks.append(Prose([Message("matrices not shown")]))
        elif len(self) > 1:
            for title, matrix in (("covariance", self.covariance), ("correlation", self.correlation)):
                rows = [[name, *map(shown, row)] for name, row in zip(self, matrix.tolist(), strict=True)]
                blocks.append(Grid([caption(title), *self.names], rows))
        if self.dropped and len(self) > 1:
            blocks.append(
                Prose([Message("matrices of complete rows", n=str(self.n), dropped=str(self.dropped))])
            )
        if self.others:
            blocks.append(Prose([Message("columns not described", names=listed(self.others))]))
        return blocks

    def data(self) -> dict[str, Any]:
        return {
            "columns": {name: sample.data() for name, sample in self.columns.items()},
            "not_numeric": self.others,
            "n": self.n,
            "dropped": self.dropped,
            "covariance": [[*map(finite, row)] for row in self.covariance.tolist()],
            "correlation": [[*map(finite, row)] for row in self.correlation.tolist()],
        }

    def draw(self, figure: "Figure") -> None:
        plots.draw_table(figure, [*self.columns.values()], self.correlation)


def _covariance(columns: list[Floats], units: Floats) -> Floats:
    """With each column in its own unit."""
    n, sums, products = len(columns[0]), np.zeros(len(columns)), np.zeros((len(columns), len(columns)))
    if n < 2:
        return products * np.nan
    # A typical value is near enough to the mean for few digits to cancel, and leaves a constant exactly 0.
    origins = (
        np.array([np.sort(some := values[:: 1 + n // 1000])[len(some) // 2] for values in columns]) / units
    )
    for parts in zip(*map(blocks, columns), strict=True):
        deviations = np.array(parts).T / units - origins
        sums += deviations.sum(axis=0)
        products += deviations.T @ deviations
    return (products - np.outer(sums, sums) / n) / (n - 1)
