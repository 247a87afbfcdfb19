"""The calls of the Python interface."""

from symstat import worker
from symstat.core import memo
from symstat.core.errors import NoClosedForm
from symstat.core.step import Step
from symstat.core.text import text
from symstat.core.wording import language
from symstat.derivation import DEFAULT_TIMEOUT, Derivation, Report
from symstat.distributions import Distribution
from symstat.sheet import Sheet, entry, questions_of

__all__ = [
    "Derivation",
    "Distribution",
    "Report",
    "Sheet",
    "Step",
    "clear_caches",
    "derive",
    "distribution",
    "fact_sheet",
    "language",
    "text",
]


def derive(
    question: str, given: str = "", *, timeout: float | None = DEFAULT_TIMEOUT, lang: str | None = None
) -> Derivation:
    """Derive a quantity, such as "Var[X]", from a model, such as "X ~ Gamma(shape=k, scale=theta)"."""
    derivation = Derivation.of(question, given, timeout, lang)
    if not derivation.solved:
        problem = f"no closed form was found for {text(derivation.question)}"
        raise NoClosedForm(f"{problem}; this error's .derivation has the steps so far", derivation)
    return derivation


def fact_sheet(given: str, *, timeout: float | None = DEFAULT_TIMEOUT, lang: str | None = None) -> Sheet:
    """Derive the usual facts about the model's last variable. The time limit is for each of them."""
    return Sheet(tuple(entry(*asked, given, timeout, lang) for asked in questions_of(given, timeout)), lang)


def distribution(
    given: str, of: str | None = None, *, timeout: float | None = DEFAULT_TIMEOUT
) -> Distribution:
    """The law of the model's last variable, or `of` a function of its variables, to compile or to export."""
    return Distribution(given, of, timeout)


def clear_caches() -> None:
    """Forget every model and result, here and in the idle workers."""
    memo.clear_caches()
    worker.for_each_idle("clear_caches")
