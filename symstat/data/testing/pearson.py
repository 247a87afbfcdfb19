"""Pearson's chi-squared tests: of fit, and of independence in a table."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp

from symstat.core.errors import DataError
from symstat.core.step import Message, caption, captions
from symstat.data.blocks import blocks
from symstat.data.tables.cells import Floats
from symstat.data.testing.cells import FEWEST_EXPECTED, with_law
from symstat.data.testing.claim import Claim, estimates_grid
from symstat.data.testing.contingency import contingency
from symstat.data.testing.counts import with_probs
from symstat.data.testing.laws import Formula, Law
from symstat.data.testing.method import pearson_limit
from symstat.data.testing.options import Setup, allow
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.samples import BLOCK, one_column, only
from symstat.data.testing.wording import numeral, say
from symstat.derivation import Derivation
from symstat.notation.reader import read
from symstat.plots.chart import Panel, Series
from symstat.plots.style import DATA, THEORY
from symstat.render.outline import Block, Equations, Grid

TERM = Formula(read("(O_j - E_j)^2/E_j"))
MOST_SHOWN = 40
WIDEST_SHOWN = 8
MOST_PLOTTED = 12


class _Pearson(Outcome):
    law: Law
    letter = "C"

    def __init__(self, setup: Setup, observed: Floats, probs: Floats, freedom: int) -> None:
        setup.need_no_side()
        self.setup, self.observed, self._probs, n = setup, observed.copy(), probs, observed.sum()
        pairs = zip(blocks(observed, BLOCK), blocks(probs, BLOCK), strict=True)
        self.statistic = math.fsum(TERM({"O_j": o, "E_j": n * p}).sum() for o, p in pairs)
        self.law = pearson_limit(setup.timeout).at({"nu": freedom})
        self.pvalue = self.law.sf(self.statistic)

    @cached_property
    def expected(self) -> Floats:
        return self.observed.sum() * self._probs

    @cached_property
    def derivation(self) -> Derivation:
        return pearson_limit(self.setup.timeout).derivation

    def _cautions(self) -> list[Message]:
        few = np.count_nonzero(self.expected < FEWEST_EXPECTED * (1 - 1e-9))
        return [Message("test few expected", count=str(few), cells=str(self.expected.size))] * bool(few)

    def _pearson(self, expected: str) -> list[Block]:
        total = read("Sum(t, j, 1, k)", {"t": TERM.expr})
        law = pearson_limit(self.setup.timeout).named
        return [say(expected), Equations(sp.Symbol(self.letter), [total]), say("test pearson", law=law)]

    def _left_out(self, shown: int) -> list[Block]:
        hidden = [say("test more cells", count=str(self.observed.size - shown))] * (
            shown < self.observed.size
        )
        return [*hidden, *[say("test dropped", count=str(self.dropped))] * bool(self.dropped)]

    def _details(self) -> dict[str, Any]:
        return {"observed": self.observed.astype(int).tolist(), "expected": self.expected.tolist()}


class GoodnessOfFit(_Pearson):
    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        source = ("given", "edges") if "given" in options else ("probs", "given")
        allow(setup.kind, options, (*source, "tally", "column", "by"))
        counts, column = (
            only(setup.kind, data, "list of counts"),
            one_column(setup.kind, options.get("column")),
        )
        self.claim = Claim(options["given"], setup.timeout) if "given" in options else None
        cells = (
            with_law(self.claim, counts, options, column)
            if self.claim
            else with_probs(counts, options, column)
        )
        if len(cells.counts) < 2 or not cells.counts.max():
            raise DataError("the chi2 test needs two or more cells, and some observations")
        self._labels, self.estimates, self.dropped = cells.labels, cells.estimates, cells.dropped
        if not cells.probs.min() > 0:
            label = self.labels[int(cells.probs.argmin())]
            raise DataError(f"the cell {label!r} has the probability 0; leave it out, or join it to another")
        self._cells_were_seen = bool(options.get("tally")) and not {"given", "probs"} & {*options}
        freedom = len(cells.counts) - 1 - len(cells.estimates)
        super().__init__(setup, cells.counts, cells.probs, freedom)

    def _cautions(self) -> list[Message]:
        """A value that never came up is the strongest evidence against equal chances, and is left out."""
        whole = self._cells_were_seen and all(isinstance(label, int) for label in self.labels)
        gaps = [a + 1 for a, b in pairwise(self.labels) if b > a + 1] if whole else []
        return [*(Message("test unseen value", value=str(gap)) for gap in gaps[:1]), *super()._cautions()]

    def _design(self) -> dict[str, Any]:
        if self.estimates:
            raise DataError("the power of a test with estimated parameters is not worked out")
        return {"n": self.observed.sum(), "probs": self._probs}

    @property
    def labels(self) -> list[Any]:
        return [str(label) if isinstance(label, Message) else label for label in self._labels]

    def _hypotheses(self) -> Message:
        alpha = self.setup.alpha
        return self.claim.hypotheses(alpha) if self.claim else Message("test cells", alpha=numeral(alpha))

    def _evidence(self) -> list[Block]:
        cells = zip(self._labels[:MOST_SHOWN], self.observed, self.expected, strict=False)
        rows: list[list[str | float]] = [
            [str(label), int(o), e, TERM({"O_j": o, "E_j": e})] for label, o, e in cells
        ]
        grid = Grid(captions("cell", "observed", "expected", "term"), rows)
        return [*estimates_grid(self.estimates), grid, *self._left_out(len(rows))]

    def _data_panel(self) -> Panel | None:
        if (count := len(self.observed)) > MOST_PLOTTED:
            return None
        series = [
            Series("observed", "bars", np.arange(count + 1) - 0.5, self.observed, DATA),
            Series("expected", "stems", np.arange(count), self.expected, THEORY),
        ]
        return Panel("cell", "count", series, names=[str(label)[:20] for label in self.labels])

    def _theory(self) -> list[Block]:
        return self._pearson("test expected fitted" if self.estimates else "test expected")

    def _details(self) -> dict[str, Any]:
        return {"cells": [*map(str, self.labels)], "estimates": self.estimates, **super()._details()}


class Independence(_Pearson):
    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        allow(setup.kind, options, ("tally", "column"))
        table = contingency(data, options.get("column"), bool(options.get("tally")))
        self.rows, self.columns, self.dropped = table.rows, table.columns, table.dropped
        across, down = table.counts.sum(1), table.counts.sum(0)
        for side, labels, totals in (("row", self.rows, across), ("column", self.columns, down)):
            if len(totals) < 2:
                raise DataError(f"the table needs two or more {side}s of counts")
            if not totals.all():
                raise DataError(
                    f"the {side} {labels[int(totals.argmin())]!r} has no observations; leave it out"
                )
        freedom = (len(across) - 1) * (len(down) - 1)
        super().__init__(setup, table.counts, np.outer(across / across.sum(), down / down.sum()), freedom)

    def _design(self) -> dict[str, Any]:
        return {"n": self.observed.sum()}

    def _hypotheses(self) -> Message:
        return Message("test independent", alpha=numeral(self.setup.alpha))

    def _evidence(self) -> list[Block]:
        shown = np.s_[:MOST_SHOWN, :WIDEST_SHOWN]
        grids = (
            Grid(
                [caption(title), *map(str, self.columns[:WIDEST_SHOWN])],
                [[str(r), *row] for r, row in zip(self.rows, values[shown].tolist(), strict=False)],
            )
            for title, values in (("observed", self.observed.astype(int)), ("expected", self.expected))
        )
        return [*grids, *self._left_out(self.observed[shown].size)]

    def _theory(self) -> list[Block]:
        return self._pearson("test expected margins")

    def _details(self) -> dict[str, Any]:
        return {"rows": [*map(str, self.rows)], "columns": [*map(str, self.columns)], **super()._details()}
