"""Derives what fitting needs of a model. Each job runs under the time limit."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.core.build import substitute
from symstat.core.codec import encode
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.facts import Split
from symstat.core.law import Stretch
from symstat.core.special import Phi
from symstat.core.step import Message, Step
from symstat.inference.estimation.kernels import of_each, piece
from symstat.inference.estimation.moments import Moments
from symstat.inference.estimation.plan import Matching, Piece, Plan
from symstat.inference.estimation.planning import formulas_of, margin_of, maximised, plan_of
from symstat.inference.estimation.sample import logarithm, sample_of
from symstat.inference.estimation.source import Program

MOST_PARAMETERS = 20


def plan(given: str, name: str | None, method: str) -> Iterator[Plan]:
    sample = sample_of(given, name)
    if len(sample.unknown) > MOST_PARAMETERS:
        raise ModelError(f"a model to fit may have at most {MOST_PARAMETERS} unknown parameters")
    try:
        found = plan_of(sample, covering=method == "mle")
        yield maximised(found, sample) if method == "mle" else found
    except Declined as reason:
        raise NoClosedForm(f"the likelihood cannot be computed: {reason}") from None


def matching(given: str, name: str | None) -> Iterator[Matching]:
    sample = sample_of(given, name)
    moments = Moments(sample)
    averages, (laws, own) = moments.averages, zip(*moments.matched, strict=True)
    mean = {averages.statistic("mean", sample.x): sp.Dummy()}
    powers = Program((), sample.x, dict.fromkeys(mean.values(), "x.mean()"))
    try:
        yield Matching(
            formulas_of(moments.estimates),
            of_each(sample, sp.Tuple(*laws), "t"),
            powers.function("x", powers.listed(substitute(averages.meanings[m][1], mean) for m in own)),
            of_each(sample, sp.Tuple(*map(margin_of, moments.conditions)), "t"),
            encode(moments.estimates.trace(sample.unknown, moments.conditions)),
        )
    except Declined as reason:
        raise NoClosedForm(f"the moments cannot be computed: {reason}") from None


def survival(given: str, name: str | None) -> Iterator[tuple[Piece | None, bytes]]:
    """The logarithm of the survival function, if it has a formula that keeps its digits; and the steps."""
    sample = sample_of(given, name)
    solver, x = sample.solver(), sample.solver().symbol([sample.x.name, "t"], *sample.unknown, *sample.known)
    inside = sample.facts.naming(x).within(x, *sample.ends)
    ranges = tuple(c for c in inside.conditions if c not in sample.facts.conditions)
    question, found, steps = sp.log(sample.quantity("sf", x), evaluate=False), None, []
    if len(sample.law.parts) == 1 and sample.law.continuous:
        density = sp.log(sample.quantity("pdf", x), evaluate=False)
        steps = [
            Step(
                Message("log-density of an event"),
                density,
                substitute(sample.logarithms[0], {sample.x: x}),
                ranges,
            )
        ]
    result = question
    with suppress(Declined, Split):
        if is_closed(tail := chosen(solver.apart(question.args[0], inside), inside)):
            result = logarithm(tidy(tail, inside), inside)
            steps += [
                *solver.steps,
                Step(Message("log-survival of a censored time"), question, result, ranges),
            ]
            if sample.law.continuous and _keeps_digits(result) and not sample.varies(sp.Tuple(*sample.ends)):
                log, part = substitute(result, {x: sample.x}), Stretch(S.One, *sample.ends)
                found = piece(sample, log, sample.inside(part), part.interior(sample.x))
    trace = replace(sample.trace(question, result, steps, result != question), estimated=(), source="")
    yield found if found and found.kernel else None, encode(trace)


def _keeps_digits(log: Expr) -> bool:
    elementary = all(isinstance(f, sp.exp | sp.log | Phi) for f in log.atoms(sp.Function))
    sums = (term for f in log.atoms(sp.log) for term in sp.Add.make_args(f.args[0]))
    return elementary and not any(term.could_extract_minus_sign() for term in sums)
