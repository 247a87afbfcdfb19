"""A design gives a test's chances of rejecting at a supposed truth, for each sample size."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic

from symstat.core.build import relation
from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.searching import first
from symstat.data.testing.noncentral import Chances
from symstat.data.testing.options import Setup, count, number
from symstat.data.testing.wording import appendix, numeral
from symstat.derivation import Derivation
from symstat.render.outline import Block

COMMON = ("n", "power", "true")
MOST_OBSERVATIONS = 10**10


def least(enough: Callable[[int], bool], start: int) -> int:
    """The least size at which something holds that goes on holding."""
    if (size := first(enough, range(start, MOST_OBSERVATIONS + 1))) > MOST_OBSERVATIONS:
        raise DataError(
            f"no sample of up to {MOST_OBSERVATIONS:g} has that power: "
            "the effect is too small, or is not on the side of the alternative"
        )
    return size


class Design(ABC):
    smallest = 1
    unit = "test size"
    """The sentence that says what n counts."""

    @abstractmethod
    def __init__(self, setup: Setup, options: dict[str, Any]) -> None: ...

    @abstractmethod
    def chances(self, n: Any) -> Chances: ...

    @abstractmethod
    def truth(self) -> tuple[Basic, ...]:
        """The equations that say what is supposed."""

    @abstractmethod
    def theory(self) -> Message: ...

    @property
    @abstractmethod
    def derivation(self) -> Derivation: ...

    def appendix(self) -> list[Block]:
        return appendix(self.derivation)

    def checked(self, n: Any) -> Any:
        return count("n", n, self.smallest)

    def size_for(self, power: float) -> int:
        return least(lambda n: bool(self.chances(n).power >= power), self.smallest)


def equations(**values: Any) -> tuple[Basic, ...]:
    def shown(value: Any) -> Basic:
        return sp.Tuple(*map(shown, value)) if isinstance(value, np.ndarray) else numeral(float(value))

    return tuple(relation(sp.Eq, sp.Symbol(name), shown(value)) for name, value in values.items())


def true_value(options: dict[str, Any], claimed: float, lo: float, hi: float) -> tuple[float, float]:
    """The parameter, and its excess over the claim."""
    if ("effect" in options) == ("true" in options):
        raise DataError("give either true, the parameter's real value, or effect, its excess over the claim")
    if "true" in options:
        return (true := number("true", options["true"], lo, hi)), true - claimed
    effect = number("effect", options["effect"])
    return number("the claim plus the effect", claimed + effect, lo, hi), effect
