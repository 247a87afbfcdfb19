"""The best sale for one flight."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike
from sympy import Basic

from symstat.core.build import parameter, relation, substitute
from symstat.core.errors import DataError, ModelError
from symstat.core.step import Message, caption, captions
from symstat.data.overbooking.formulas import PROFIT, RISK, flight, worked
from symstat.data.result import Result
from symstat.data.searching import first
from symstat.data.values import plain
from symstat.derivation import Derivation
from symstat.numeric.floats import floats
from symstat.plots.legend import legend_below
from symstat.plots.style import REJECTED
from symstat.render.outline import Block, Equations, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TICKETS = 10**13
TIE = 1e-13
"""Probabilities that differ by this share count as equal, since each is rounded."""
TABLE_ROWS, PLOTTED = 24, 200


class Overbooking(Result):
    """`tickets` keeps within the limit on the risk; `unlimited` ignores it, and is None if none is best."""

    def __init__(
        self, seats: int, no_show: float, load: float, compensation: float, bumped: int, limit: float
    ) -> None:
        self.seats, self.no_show, self.load = seats, no_show, load
        self.compensation, self.bumped, self.limit = compensation, bumped, limit
        fare = 1 / (load * seats)
        self._values = {"n": seats, "p": no_show, "j": bumped, "r": 1.0, "g": fare, "b": compensation * fare}
        self.unlimited = self._most_profitable()
        if self.unlimited is not None and self._allowed(self.unlimited):
            self.tickets = self.unlimited
        elif limit < 1:
            self.tickets = _least(lambda m: not self._allowed(m), seats) - 1
        else:
            raise ModelError(
                "the profit has no maximum: with no compensation, each further ticket adds to it; "
                "give a compensation, or a limit on the risk"
            )

    def _most_profitable(self) -> int | None:
        """The least such number, if two tie."""
        if self.compensation == 0 and self.no_show > 0:
            return None
        rule = flight().rule
        return _least(lambda m: self._at(rule.lhs, m) >= self._at(rule.rhs, m) * (1 - TIE), self.seats)

    def _allowed(self, tickets: int) -> bool:
        # A risk too small for a float is still more than none.
        possible = tickets > self.seats + self.bumped
        return not possible or (self.limit > 0 and self.risk(tickets) <= self.limit * (1 + TIE))

    def _at(self, formula: Basic, tickets: Any) -> Any:
        with np.errstate(all="ignore"):
            return floats(formula, {**self._values, "m": np.asarray(tickets, dtype=float)})

    def profit(self, tickets: ArrayLike) -> Any:
        """S(m)/r: the expected profit as a share of the flight's cost."""
        m = _tickets(tickets)
        return plain(
            np.where(m > self.seats, *(self._at(f, m) for f in (flight().profit.result, flight().with_room)))
        )

    def risk(self, tickets: ArrayLike) -> Any:
        """The probability that more than `bumped` are turned away."""
        return plain(self._at(flight().risk.result, _tickets(tickets)))

    def turned_away(self, tickets: ArrayLike) -> Any:
        """Their expected number."""
        m = _tickets(tickets)
        return plain(np.where(m > self.seats, np.maximum(self._at(flight().turned_away, m), 0.0), 0.0))

    @property
    def derivation(self) -> Derivation:
        return worked()

    def _around(self, count: int) -> Any:
        """Sales near the best ones, over the range in which the risk goes from slight to great."""
        best = [self.tickets, self.unlimited or self.tickets]
        spread = max(2 * (best[1] * self.no_show / (1 - self.no_show)) ** 0.5, 3)
        first, last = max(self.seats, round(best[0] - spread)), round(best[1] + spread)
        return np.unique([self.seats, *range(first, last + 1, (last - first) // count + 1), *best])

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        m = self._around(TABLE_ROWS)
        columns = {
            "tickets": m,
            "profit": self.profit(m),
            "risk": self.risk(m),
            "turned_away": self.turned_away(m),
        }
        return [{name: column[i].item() for name, column in columns.items()} for i in range(len(m))]

    def _marks(self) -> dict[int, str]:
        unlimited = {} if self.unlimited is None else {self.unlimited: caption("best without the limit")}
        return unlimited | {self.tickets: caption("best")}

    def findings(self) -> list[Block]:
        shares = {name: f"{getattr(self, name):g}" for name in ("no_show", "load", "compensation")}
        words = {"tickets": f"{self.tickets:,}", "bumped": f"{self.bumped:,}", "limit": f"{self.limit:g}"}
        if self.tickets == self.unlimited:
            advice = [Message("sell the most profitable", **words)]
            advice += [Message("limit is slack", **words)] * (self.limit < 1)
        else:
            beyond = "best without the limit" if self.unlimited else "profit has no maximum"
            advice = [
                Message("sell within the limit", **words),
                Message(beyond, tickets=f"{self.unlimited or 0:,}"),
            ]
        header = captions("tickets", "profit")
        header += [caption("risk", count=str(self.bumped)), caption("mean turned away"), ""]
        marks = self._marks()
        return [
            Prose([Message("flight", seats=f"{self.seats:,}", **shares)]),
            Prose(advice),
            Grid(header, [[*row.values(), marks.get(row["tickets"], "")] for row in self.table]),
            Prose([Message("overbooking table")]),
        ]

    def outline(self) -> list[Block]:
        fare = 1 / (sp.Rational(str(self.load)) * self.seats)
        exact = {name: sp.Rational(str(value)) for name, value in self._values.items()}
        exact |= {"g": fare, "b": sp.Rational(str(self.compensation)) * fare}
        values = {parameter(name): value for name, value in exact.items()}
        formulas = flight()
        profit, risk, rule = (
            substitute(f, values) for f in (formulas.profit.result, formulas.risk.result, formulas.rule)
        )
        return [
            *self.derivation.outline(),
            Heading(2, Message("overbooking numbers")),
            Prose(
                [
                    Message(
                        "overbooking values", values=tuple(relation(sp.Eq, *pair) for pair in values.items())
                    )
                ]
            ),
            Equations(PROFIT, [profit]),
            Equations(RISK, [risk]),
            *[Prose([Message("overbooking rule", rule=rule)])] * (self.unlimited is not None),
            *self.findings(),
        ]

    def data(self) -> dict[str, Any]:
        names = "seats", "no_show", "load", "compensation", "bumped", "limit", "tickets", "unlimited", "table"
        at_best = {"profit": self.profit(self.tickets), "risk": self.risk(self.tickets)}
        return {name: getattr(self, name) for name in names} | at_best

    def draw(self, figure: "Figure") -> None:
        m = self._around(PLOTTED)
        m = m[1:] if m[1] - m[0] > m[-1] - m[1] else m  # the number of seats may lie far to the left
        figure.set_figheight(4.8)
        above, below = figure.subplots(2, sharex=True)
        style = ".-" if len(m) < 60 else "-"
        above.plot(m, self.profit(m), style)
        below.plot(m, self.risk(m), style)
        for (tickets, mark), colour in zip(reversed(self._marks().items()), ("C2", "C1"), strict=False):
            for axes in (above, below):
                axes.axvline(tickets, color=colour, linestyle="--", label=f"{mark}: {tickets:,}")
        if self.limit < 1:
            below.axhline(self.limit, color=REJECTED, linestyle=":", label=f"limit: {self.limit:g}")
        above.set(ylabel="expected\nprofit / cost", title=f"Overbooking {self.seats:,} seats")
        above.ticklabel_format(useOffset=False, style="plain")
        below.set(xlabel="tickets sold", ylabel=f"P(more than {self.bumped:,}\nturned away)")
        below.locator_params(axis="x", integer=True, nbins=7)
        legend_below(figure)


def _tickets(value: ArrayLike) -> Any:
    m = np.asarray(value)
    if m.dtype.kind not in "iuf" or not ((m >= 0) & (m <= MOST_TICKETS) & (m == np.floor(m))).all():
        raise DataError(f"a number of tickets must be whole, from 0 to {MOST_TICKETS:,}")
    return m


def _least(holds: Callable[[int], bool], start: int) -> int:
    """The least whole number from `start` on at which a condition holds that stays true once it is."""
    if (tickets := first(holds, range(start, MOST_TICKETS + 1))) > MOST_TICKETS:
        raise ModelError(f"the best sale is of more than {MOST_TICKETS:,} tickets, which is the limit")
    return tickets
