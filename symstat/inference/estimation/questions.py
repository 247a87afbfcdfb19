"""The questions mle, mom and sufficient."""

from sympy import Basic, Expr, true

from symstat.core.errors import Declined, ModelError
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.inference.estimation.likelihood import Likelihood
from symstat.inference.estimation.maximum import Maximum
from symstat.inference.estimation.moments import Moments
from symstat.inference.estimation.sample import Sample, sample_of
from symstat.model.build import build_model


def estimation(question: Quantity, given: str) -> Trace:
    subject, asked = question.subject, question.options
    if subject not in build_model(given).reader.samples or question.given is not true:
        name = subject.name if isinstance(subject, RandomVariable) else "X"
        raise ModelError(f"{question.name} takes a whole sample, which is declared as {name}[1..n] ~ ...")
    sample = sample_of(given, subject.name)
    for theta in asked:
        _require_unknown(theta, sample)
    if question.name == "mle":
        return Maximum(Likelihood(sample)).estimates.trace(asked)
    if question.name == "mom":
        moments = Moments(sample)
        return moments.estimates.trace(asked, moments.conditions)
    likelihood = Likelihood(sample)
    steps = likelihood.steps(in_statistics=True)
    try:
        result: Basic = likelihood.sufficient()
    except Declined:
        return sample.trace(question, question, steps, solved=False)
    why = Message("factorisation theorem", parameters=sample.unknown)
    return sample.trace(question, result, [*steps, Step(why, question, result)])


def _require_unknown(theta: Expr, sample: Sample) -> None:
    if theta in sample.known:
        raise ModelError(f"{text(theta)} is known, so there is nothing to estimate")
    if theta not in sample.unknown:
        names = ", ".join(map(text, sample.unknown))
        raise ModelError(
            f"{text(theta)} is not a parameter of the law of {sample.variable.name}, which has {names}"
        )
