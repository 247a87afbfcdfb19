"""How many tickets to sell for a flight."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import ModelError
from symstat.data.overbooking.formulas import Formulas
from symstat.data.overbooking.sale import Overbooking

MOST_SEATS = 10**9


def overbook(
    *,
    seats: int | None = None,
    no_show: float | None = None,
    load: float | None = None,
    compensation: float | None = None,
    bumped: int = 5,
    risk: float = 0.05,
) -> Overbooking | Formulas:
    """The most profitable sale at which more than `bumped` are turned away with probability at most `risk`.

    `load` is the share of the seats that pays for the flight, and `compensation` a share of the fare.
    With no numbers, the result is in symbols.
    """
    given = {"seats": seats, "no_show": no_show, "load": load, "compensation": compensation}
    if all(value is None for value in given.values()):
        return Formulas()
    if absent := [name for name, value in given.items() if value is None]:
        raise ModelError(f"give {' and '.join(absent)} too, or no numbers at all for the formulas")
    return Overbooking(
        int(_checked("seats", seats, f"whole, from 1 to {MOST_SEATS:,}", lambda v: _whole(v, 1))),
        _checked("no_show", no_show, "a probability below 1, such as 0.05", lambda v: 0 <= v < 1),
        _checked("load", load, "a share of the seats, above 0 and at most 1", lambda v: 0 < v <= 1),
        _checked("compensation", compensation, "0 or a multiple of the fare", lambda v: 0 <= v < np.inf),
        int(_checked("bumped", bumped, f"whole, from 0 to {MOST_SEATS:,}", lambda v: _whole(v, 0))),
        _checked("risk", risk, "a probability, such as 0.05, or 1 for no limit", lambda v: 0 <= v <= 1),
    )


def _whole(value: float, least: int) -> bool:
    return least <= value <= MOST_SEATS and value % 1 == 0


def _checked(name: str, value: Any, wanted: str, valid: Callable[[float], bool]) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not valid(value):  # type: ignore[arg-type]
        raise ModelError(f"{name} must be {wanted}; not {value!r}")
    return float(value)
