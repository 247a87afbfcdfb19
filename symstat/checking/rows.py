"""Writes out the sums over a table's rows on a few seeded rows, so that a step with them can be evaluated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import sympy as sp
from sympy import Basic, Expr

from symstat.core.build import substitute, symbols_in, whole_subject
from symstat.core.nodes import Statistic, outermost
from symstat.core.step import mapped
from symstat.core.trace import Trace
from symstat.numeric.floats import floats

ROWS, DRAWS, TRIES = 6, 60, 40
Row = dict[Basic, Basic]


def on_seeded_rows(trace: Trace, terms: Sequence[Expr]) -> Trace | None:
    """The same steps, on rows where the terms have values and are not collinear; if any such are found.

    The number of rows is the one symbol that the trace assumes to be whole.
    """
    if (rows := next(_tables(terms), None)) is None:
        return None
    (size,) = filter(None, map(whole_subject, trace.assumptions))

    @cache
    def written(expr: Basic) -> Basic:
        if isinstance(expr, Statistic):
            total = sp.Add(*(substitute(written_inside(expr.body), row) for row in rows))
            return total / ROWS if expr.kind == "mean" else total
        return written_inside(expr)

    def written_inside(expr: Basic) -> Basic:
        return substitute(
            expr, {size: sp.Integer(ROWS), **{s: written(s) for s in outermost(expr, Statistic)}}
        )

    steps = mapped(
        trace.steps, lambda step: replace(step, before=written(step.before), after=written(step.after))
    )
    assumptions = tuple(condition for condition in trace.assumptions if not condition.has(size))
    return replace(trace, steps=tuple(steps), assumptions=assumptions)


def _tables(terms: Sequence[Expr]) -> Iterator[list[Row]]:
    """Small values first, then those near the numbers in the terms, where a corner or a domain may begin."""
    whole, random = sp.Tuple(*terms), np.random.default_rng(0)
    columns = sorted(symbols_in(whole), key=str)
    marks = [0, *sorted({int(way * number) for number in whole.atoms(sp.Rational) for way in (-1, 1)})]
    for attempt in range(TRIES):
        centres = random.choice(np.array(marks if attempt > 2 else [0], object), (len(columns), DRAWS))
        drawn = 19 * centres + random.integers(-40, 60, centres.shape)  # in nineteenths
        values = {column.name: line.astype(float) / 19 for column, line in zip(columns, drawn, strict=True)}
        with np.errstate(all="ignore"):
            table = np.array([np.broadcast_to(floats(term, values), DRAWS) for term in terms])
        kept = np.flatnonzero(np.isfinite(table).all(axis=0))[:ROWS]
        table = table[:, kept] / (abs(table[:, kept]).max(axis=1, keepdims=True, initial=0) + 1e-300)
        if len(kept) == ROWS and np.linalg.matrix_rank(table) == min(table.shape):
            yield [
                {c: sp.Rational(line[k], 19) for c, line in zip(columns, drawn, strict=True)} for k in kept
            ]
