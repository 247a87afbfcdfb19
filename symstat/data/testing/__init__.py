"""Tests of hypotheses, each from its pivot, with their intervals, power and sample sizes."""

from collections.abc import Callable, Sequence
from typing import Any

from symstat.data.testing.anova import Anova
from symstat.data.testing.ks import KolmogorovSmirnov
from symstat.data.testing.normal import PivotTest
from symstat.data.testing.options import Setup
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.pearson import GoodnessOfFit, Independence
from symstat.data.testing.pivots import PIVOTS
from symstat.data.testing.planning import Plan
from symstat.data.testing.proportion import Proportion
from symstat.derivation import DEFAULT_TIMEOUT

__all__ = ["Outcome", "Plan", "plan", "power", "sample_size", "test"]

KINDS: dict[str, Callable[[Setup, Sequence[Any], dict[str, Any]], Outcome]] = {
    **dict.fromkeys(PIVOTS, PivotTest),
    "proportion": Proportion,
    "anova": Anova,
    "chi2": GoodnessOfFit,
    "independence": Independence,
    "ks": KolmogorovSmirnov,
}


def test(
    kind: str,
    *data: Any,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    timeout: float | None = DEFAULT_TIMEOUT,
    **options: Any,
) -> Outcome:
    """A test such as `test("t", x, mean=0.5)`. docs/testing.md has each kind, with its data and options."""
    setup = Setup.of(kind, KINDS, alternative, alpha, timeout)
    return KINDS[setup.kind](setup, data, {word: v for word, v in options.items() if v is not None})


test.__test__ = False  # type: ignore[attr-defined]  # pytest would run it wherever it is imported


def plan(
    kind: str,
    *,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    timeout: float | None = DEFAULT_TIMEOUT,
    **options: Any,
) -> Plan:
    """What `power` gives for `n`, or `sample_size` for `power`, with a worked solution and a plot."""
    return Plan(Setup.of(kind, KINDS, alternative, alpha, timeout), options)


def power(kind: str, *, n: Any, **options: Any) -> float:
    """The chance of rejection if the parameter exceeds the claim by `effect`, or equals `true`."""
    return plan(kind, n=n, **options).power


def sample_size(kind: str, *, power: float = 0.8, **options: Any) -> int:
    """The least size of each sample at which the test has that power."""
    return plan(kind, power=power, **options).n
