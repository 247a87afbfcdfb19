"""The work that runs under a time limit. Each job is a generator of values that pickle."""

from collections.abc import Iterator
from importlib import import_module

from sympy import Rational

from symstat.checking.steps import check_steps
from symstat.core import memo
from symstat.core.codec import decode, encode
from symstat.core.errors import ModelError, NoClosedForm
from symstat.model.build import build_model
from symstat.questions import drawing
from symstat.questions.answer import answer
from symstat.questions.concavity import concavity_fault
from symstat.questions.formulas import formulas_of, subject_of
from symstat.questions.sheet import sheet_questions


def derive(question: str, given: str) -> Iterator[bytes]:
    """The result first, and apart, since most callers never look at the steps."""
    try:
        trace = answer(question, given)
    except RecursionError:
        raise ModelError("this model or question is nested too deeply to work with") from None
    yield encode((trace.result, trace.solved))
    yield encode(trace)


def check(trace: bytes) -> Iterator[tuple[str, str]]:
    for verdict, grounds in check_steps(decode(trace)):
        yield verdict.value, grounds


def questions(given: str) -> Iterator[tuple[str, str]]:
    yield from sheet_questions(build_model(given))


def recipe(given: str, of: str) -> Iterator[bytes]:
    yield encode(drawing.recipe(given, of))


def concavity(given: str, of: str, values: dict[str, Rational]) -> Iterator[str | None]:
    yield concavity_fault(given, of, values)


def clear_caches() -> Iterator[None]:
    memo.clear_caches()
    yield from ()


def describe(given: str, of: str | None) -> Iterator[str | None]:
    """The subject; then why its law has no formulas, if it has none."""
    yield (subject := subject_of(given, of))
    try:
        formulas_of(given, subject)
    except NoClosedForm as error:
        yield str(error)
    else:
        yield None


def export_law(given: str, of: str, target: str, name: str) -> Iterator[str]:
    yield import_module("symstat.codegen.export").law_source(given, of, target, name)


def export_value(trace: bytes, target: str, name: str) -> Iterator[str]:
    yield import_module("symstat.codegen.export").value_source(decode(trace), target, name)
