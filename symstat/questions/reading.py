"""Reads a question, refuses one that has no meaning, and finds what it takes for granted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr

from symstat.core.build import NOT_FINITE, components, relation, whole
from symstat.core.errors import ModelError, NotationError
from symstat.core.network import with_observations
from symstat.core.nodes import (
    Event,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    Sum,
    declared,
    loose_variables,
    outermost,
    random_variables,
)
from symstat.core.ring import leaves
from symstat.core.text import text
from symstat.model.build import Model
from symstat.notation.reader import names_in
from symstat.notation.syntax import parse
from symstat.notation.vocabulary import ESTIMATION, OF_TWO
from symstat.quantities.samples.sums import samples_in, size_of

NOT_NUMBERS = ("law", "asymptotic", "independent", *ESTIMATION)
OF_WHOLE_SAMPLES = ("lyapunov", "crlb", *ESTIMATION)


def read_question(source: str, model: Model) -> Expr:
    nodes = parse(source)
    if len(nodes) != 1:
        raise NotationError("ask one question, such as Var[X]", source, nodes[1].position if nodes else 0)
    question = replace(model.reader, names=model.reader.names | names_in(nodes)).anything(nodes[0])
    if not isinstance(question, Expr) or isinstance(question, Event):
        raise nodes[0].error(f"a question is a quantity: for a probability, ask P({text(question)})")
    if loose := [part for part in outermost(question, (Quantity, RandomVariable)) if part.is_Symbol]:
        name = min(variable.name for variable in loose)
        advice = "ask for E[...], Var[...] or cdf(...) of it"
        raise ModelError(f"{name} is random, so {text(question)} has no one value: {advice}")
    for quantity in question.atoms(Quantity):
        matrix = quantity.name == "fisher" and not quantity.options
        if (quantity.name in NOT_NUMBERS or matrix) and quantity != question:
            raise ModelError(f"{text(quantity)} is not a number, so it must be the whole question")
        _check_arguments(quantity)
        _check_samples(quantity, model)
    return question


def read_subject(of: str, model: Model) -> Quantity:
    """A question about the subject, which may be a tuple and may have a condition."""
    first = parse(f"cdf({of}, 0)")[0].children[0]
    first = first.children[0] if first.kind == "given" else first
    point = ", ".join("0" * (len(first.children) if first.kind == "group" else 1))
    question = read_question(f"cdf({of}, ({point}))", model)
    if not isinstance(question, Quantity) or isinstance(question.given, sp.Tuple):
        raise NotationError(f"cannot draw {of}: write a function of the variables, such as X + Y or (X, Y)")
    return question


def _check_arguments(quantity: Quantity) -> None:
    options = sp.Tuple(*quantity.options)
    if quantity.name not in OF_TWO and random_variables(options):
        raise ModelError(f"in {text(quantity)}, only the first argument may be random")
    sides = (part for arg in (quantity.subject, *options) for part in components(arg))
    infinite = quantity.name not in ("P", "cdf", "sf") and any(
        leaf in NOT_FINITE for s in sides for leaf in leaves(s)
    )
    imaginary = quantity.name != "E" and quantity.subject.has(sp.I)
    if infinite or imaginary or options.has(sp.I, sp.nan):
        raise ModelError(f"in {text(quantity)}, the arguments must be real and finite")


def _check_samples(quantity: Quantity, model: Model) -> None:
    """A sample's bare name means any one observation, which is enough only if no other is in the question."""
    about = model.spelt_out(quantity.arguments)
    specific = {
        declared(v)
        for part in outermost(about, (Statistic, Observation, Quantity))
        for v in random_variables(part)
    }
    for sample in loose_variables(about) & model.reader.samples:
        if sample in specific or (model.laws[sample].indexed and quantity.name not in OF_WHOLE_SAMPLES):
            raise ModelError(
                f"in {text(quantity)}, say which observation {sample.name} is, as in {sample.name}[1]"
            )


def premises(question: Expr, model: Model) -> Iterator[tuple[Basic, str]]:
    """Each condition that the question needs, and why."""
    for quantity in sorted(question.atoms(Quantity), key=text):
        point = next((option for option in quantity.options if not option.has(Quantity)), None)
        if point is not None and quantity.name == "quantile":
            yield (
                sp.And(relation(sp.Gt, point, 0), relation(sp.Lt, point, 1)),
                "a quantile needs a level between 0 and 1",
            )
        if point is not None and quantity.name in ("markov", "chebyshev"):
            yield relation(sp.Gt, point, 0), "the bound needs a positive threshold"
    for total in sorted(question.atoms(Sum), key=text):
        for end in total.span[1:]:
            # A limit that varies with an outer sum or a random variable is not a matter of assumption.
            if not end.has(*NOT_FINITE, sp.Dummy, RandomVariable):
                yield whole(end), "the limits of a sum must be integers"
    about = sp.Tuple(question, *(model.spelt_out(v) for v in question.atoms(RandomVariable)))
    members = sorted(about.atoms(Observation), key=str)
    laws = with_observations(model.laws, members)
    for member in members:
        yield (
            _among(member.index, model.laws[member.sample].size, member),
            f"{member.name} must be in the sample",
        )
    # A statistic of several samples, such as sum(X*Y), ties their observations place by place.
    tied = any(len(samples_in(statistic.body, laws)) > 1 for statistic in about.atoms(Statistic))
    for a, b in combinations(members, 2):
        if a.sample == b.sample or (tied and a.index != b.index):
            yield relation(sp.Ne, a.index, b.index), f"{a.name} and {b.name} must be different observations"
    for statistic in sorted(about.atoms(Statistic), key=text):
        size = size_of(statistic, laws)
        if statistic.kind == "order":
            yield _among(statistic.rank, size, statistic), f"{text(statistic)} needs a rank in the sample"
        elif statistic.kind != "sum":
            least = 2 if statistic.kind == "samplevar" else 1
            yield (
                _among(sp.Integer(least), size, statistic),
                f"{text(statistic)} needs {least} or more observations",
            )


def _among(index: Expr, size: Expr, part: Basic) -> Basic:
    if random_variables(index):
        raise ModelError(f"the place of {text(part)} in its sample cannot be random")
    return sp.And(whole(index), relation(sp.Ge, index, 1), relation(sp.Ge, size, index))
