"""The law that a test of fit claims for the data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symstat.core.build import unused
from symstat.core.errors import DataError, NoClosedForm
from symstat.core.step import Message, caption, captions
from symstat.data.tables.cells import Floats
from symstat.data.testing.wording import numeral
from symstat.derivation import Derivation
from symstat.distributions import Functions, functions_of
from symstat.render.outline import Block, Grid

if TYPE_CHECKING:
    from symstat.data.fitting.result import Fit


@dataclass(frozen=True)
class Claim:
    given: str
    timeout: float | None

    def __post_init__(self) -> None:
        if not isinstance(self.given, str) or not self.given:
            raise DataError("give the law to test as text, such as given='X ~ Normal(mean=0, sd=1)'")
        if problem := self.law.distribution.problem:
            raise NoClosedForm(problem)

    @property
    def law(self) -> Functions:
        return functions_of(self.given, None, self.timeout)

    @property
    def continuous(self) -> bool:
        return hasattr(self.law, "pdf")

    @property
    def derivation(self) -> Derivation:
        name = self.law.distribution.of
        return Derivation.of(
            f"cdf({name}, {unused('xytu', (name, *self.law.parameters))})", self.given, self.timeout
        )

    def fit(self, values: Floats) -> "Fit":
        from symstat.data.fitting import fit  # slow to import, and seldom needed

        return fit(self.given, values, timeout=self.timeout)

    def hypotheses(self, alpha: float, against: str = "another law") -> Message:
        key = "test follows some" if self.law.parameters else "test follows"
        return Message(
            key, given=" ".join(self.given.split()), against=caption(against), alpha=numeral(alpha)
        )


def estimates_grid(estimates: dict[str, float]) -> list[Block]:
    return [Grid(captions("parameter", "estimate"), [*estimates.items()])] if estimates else []
