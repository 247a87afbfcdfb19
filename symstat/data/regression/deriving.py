"""Has a regression derived under the time limit, and lays out its pages."""

from collections.abc import Sequence

from sympy import Expr

from symstat import worker
from symstat.checking.rows import on_seeded_rows
from symstat.core.build import parameter
from symstat.core.codec import decode, encode
from symstat.core.memo import memo
from symstat.core.step import Message, Step
from symstat.core.trace import Trace
from symstat.data.chapters import Chapters, derivation_of
from symstat.data.regression.formula import Formula
from symstat.derivation import DEFAULT_TIMEOUT, Report
from symstat.inference.regression.terms import Page, Shown, Title
from symstat.render.outline import Block, Equations, Heading, Prose


class OverRows(Chapters):
    """Its steps have sums over the rows of a table. The `terms` are all that varies by row."""

    def __init__(self, trace: Trace, pages: Sequence[Block | Step], terms: Sequence[Expr]) -> None:
        super().__init__(trace, pages)
        self._terms = terms

    def check(self, timeout: float | None = DEFAULT_TIMEOUT) -> Report:
        """Evaluate both sides of every step on a small seeded table."""
        if (written := on_seeded_rows(self.trace, self._terms)) is None:
            return Report([], [], [*self.steps], dict.fromkeys(self.steps, "no rows suit the terms"))
        numeric = derivation_of(written)
        report, own = numeric.check(timeout), dict(zip(numeric.steps, self.steps, strict=True))
        held, failed, unchecked = (
            [own[s] for s in steps] for steps in (report.held, report.failed, report.unchecked)
        )
        return Report(held, failed, unchecked, {own[step]: why for step, why in report.grounds.items()})


@memo
def derive(formula: Formula, family: str, timeout: float | None) -> tuple[OverRows, dict[str, Expr]]:
    """With the estimates, if they have short formulas."""
    parts = encode((formula.response, formula.offset, formula.terms))
    (found,) = worker.stream("symstat.inference.regression.job:derive", family, parts, timeout=timeout)
    trace, (title, model, *pages), estimates, terms = decode(found)
    legend = [
        Message("symbol of a column", symbol=parameter(symbol), column=column)
        for symbol, column in formula.columns.items()
        if symbol != column
    ]
    opening: list[Block] = [Heading(1, Message(title.key)), Prose([*legend, model])]
    return OverRows(trace, [*opening, *map(_laid_out, pages)], terms), estimates


def _laid_out(page: Page) -> Block | Step:
    if isinstance(page, Title):
        return Heading(2, Message(page.key))
    if isinstance(page, Shown):
        return Equations(page.left, [page.right], page.boxed)
    return Prose([page]) if isinstance(page, Message) else page
