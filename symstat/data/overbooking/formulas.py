"""The profit, the risk and the best sale, in symbols."""

from dataclasses import replace
from functools import cache
from typing import Any

import sympy as sp

from symstat.core.build import parameter
from symstat.core.step import Message
from symstat.data.chapters import Chapters, derivation_of
from symstat.data.result import InSymbols
from symstat.derivation import Derivation
from symstat.inference.overbooking import Flight, derive_flight
from symstat.questions.answer import answer
from symstat.render.outline import Equations, Heading, Prose

TICKETS = parameter("m")
PROFIT, RISK = sp.Function("S")(TICKETS), sp.Function("P_j")(TICKETS)


@cache
def flight() -> Flight:
    """With no text of the user's in it, this needs no time limit."""
    return derive_flight(answer)


@cache
def worked() -> Derivation:
    profit, risk, best = flight()[:3]
    return Chapters(
        replace(
            profit,
            question=sp.Tuple(profit.question, risk.question),
            result=sp.Tuple(profit.result, risk.result),
        ),
        [
            Heading(1, Message("overbooking")),
            Prose([Message("overbooking terms")]),
            replace(profit, steps=()),
            Heading(2, Message("expected profit", name=PROFIT)),
            *profit.steps,
            Heading(2, Message("overbooking risk", name=RISK)),
            *risk.steps,
            Heading(2, Message("best number of tickets")),
            *best.steps,
            Heading(2, Message("summary")),
            Equations(PROFIT, [profit.result], boxed=True),
            Equations(RISK, [risk.result], boxed=True),
            Prose([Message("overbooking rule", rule=flight().rule)]),
        ],
    )


class Formulas(InSymbols):
    """`profit` is S(m) and `risk` is P_j(m). Each is a derivation, which compiles."""

    def __init__(self) -> None:
        self.profit, self.risk, self.tickets = map(derivation_of, flight()[:3])

    @property
    def derivation(self) -> Derivation:
        return worked()

    def data(self) -> dict[str, Any]:
        return {name: getattr(self, name).data() for name in ("profit", "risk", "tickets")}
