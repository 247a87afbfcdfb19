"""Statements with a tilde: claims about a law, and declarations."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.claims.claim import Claim, reader_for
from symstat.claims.families import written_law
from symstat.claims.judging import of_a_claim
from symstat.claims.link import Link
from symstat.claims.outcome import Outcome, Refutation, Undecided
from symstat.claims.resolving import branches
from symstat.core.build import conjuncts, parameter, symbols_in, unused, whole_subject
from symstat.core.codec import encode
from symstat.core.errors import ModelError, SymstatError
from symstat.core.nodes import Binder, Quantity, declared, random_variables
from symstat.core.text import text
from symstat.model.build import build_model
from symstat.notation.syntax import Node
from symstat.questions.answer import trace_of
from symstat.render.latex import latex

REFERENCE = "W_W"


def of_a_law(link: Link, left: Node, right: Node) -> Outcome:
    """It holds if it does in any reading of the family's name."""
    if (law := written_law(right)) is None:
        raise right.error("this is not a family that is known")
    reader, outcomes = reader_for(link, (left, right)), []
    inside, is_conditional = replace(reader, inside=True), left.kind == "given"
    subject = inside.value(left.children[0] if is_conditional else left)
    event = inside.condition(left.children[1]) if is_conditional else sp.true
    variables = {declared(v).name for v in random_variables(sp.Tuple(subject, event))}
    if not variables or not all(map(reader.declares, variables)):
        raise Undecided(
            f"the law of {min(variables - set(reader.meanings), default=text(subject))} is not declared"
        )
    fixed = dict(link.conventions).get(law.key, 0 if law.key == "Normal" else None)
    for reading in range(len(law.readings)) if fixed is None else [fixed]:
        stated = reader.law_text(law, REFERENCE, reading)
        conditions = reader.conditions(link.conditions)
        with suppress(ModelError):
            claim = Claim(
                subject, "=", subject, conditions, f"{link.given}; {REFERENCE} ~ {stated}", reader.notes
            )
            outcome = _same_law(replace(link, in_document=False), claim, event)
            named = claim.model.reader.names - reader.model.reader.names - {REFERENCE}
            unknown = named ^ ({s.name for s in symbols_in(subject)} - reader.model.reader.names - variables)
            if not outcome.holds and link.in_document and unknown:
                raise Undecided(f"the meaning of {', '.join(sorted(unknown))} is not known")
            outcomes.append(
                replace(outcome, reason=f"{outcome.reason}, reading the law as {stated}")
                if law.readings[1:] and outcome.holds and law.key != "Normal"
                else outcome
            )
    if not outcomes:
        raise Undecided("the law that it names has no meaning under the model")
    return next((outcome for outcome in outcomes if outcome.holds), None) or _corrected(
        outcomes[0], Quantity.of("law", subject, given=event), link.given
    )


def _same_law(link: Link, claim: Claim, event: Basic) -> Outcome:
    reference, x = claim.model.reader.meanings[REFERENCE], parameter(unused("xyz", claim.model.reader.names))
    first = "pmf" if claim.model.laws[reference].discrete else "pdf"

    def by(name: str, *options: Basic, power: int = 1) -> Outcome:
        left = Quantity.of(name, claim.left**power, *options, given=event)
        right = Quantity.of(name, reference**power, *options)
        return of_a_claim(link, replace(claim, left=left, right=right), everywhere=True)

    for name in (first, "cdf"):
        with suppress(Undecided, SymstatError):
            return by(name, x)
    for power in (1, 2):
        with suppress(Undecided, SymstatError):
            if not (outcome := by("E", power=power)).holds:
                return outcome
    raise Undecided(f"no formula was found for the law of {text(claim.left)}")


def _corrected(outcome: Outcome, question: Quantity, given: str) -> Outcome:
    if outcome.refutation is None:
        return outcome
    reason = f"the laws differ: {outcome.reason.partition(';')[0]}"
    with suppress(SymstatError):
        trace = trace_of(question, build_model(given))
        if trace.solved:
            subject = [question.subject] if question.given is sp.true else [question.subject, question.given]
            equation = f"{' | '.join(map(text, subject))} ~ {text(trace.result)}"
            refutation = replace(
                outcome.refutation,
                text=equation,
                latex=r" \mid ".join(map(latex, subject)) + rf" \sim {latex(trace.result)}",
                question=text(trace.question),
                encoded=encode(trace.result),
                slip=None,
            )
            return Outcome("refuted", f"{reason}; in fact {equation}", refutation)
    return Outcome("refuted", reason, Refutation(outcome.refutation.values, outcome.refutation.sides))


def declaration(link: Link, name: str, right: Node) -> str:
    """The right side of `name ~ ...`, in the notation."""
    if (law := written_law(right)) is None:
        raise right.error("this is not a family that is known")
    return reader_for(link, (right,)).law_text(law, name, dict(link.conventions).get(law.key, 0))


def definition(link: Link, right: Node) -> str:
    """The right side of `Y = ...`, which must be a function of declared variables."""
    reader = reader_for(link, (right,))
    value = replace(reader, inside=True).value(right)
    if not (variables := random_variables(value)) or not all(
        reader.declares(declared(v).name) for v in variables
    ):
        raise Undecided("it is not a function of the declared variables")
    return text(value)


def displayed_law(link: Link, name: str, point: str, form: str, formula: Node) -> str:
    """A displayed density or pmf in the notation. It is an error if that is not a distribution."""
    reader, x = (
        reader_for(replace(link, given=""), (formula,)).binding({point: parameter(name.lower())}),
        parameter(name.lower()),
    )
    value = reader.value(formula)
    conditions = reader.conditions(link.conditions)
    support = [c for c in conditions if c.has(x) and not c.has(sp.oo, -sp.oo)]
    cases = [(v, sp.And(case, *support)) for v, case in branches(value) if v != 0]
    if any(whole_subject(part) == x for _, case in cases for part in conjuncts(case)):
        form = "pmf"
    if value.has(Quantity, Binder) or not cases:
        raise Undecided("it is not a plain formula")
    if (
        isinstance(value, sp.Piecewise)
        and value.args[-1].expr == 0
        and all(isinstance(case, sp.Eq) and case.lhs == x for _, case in value.args[:-1])
    ):
        form, cases = "table", []
    pieces = [f"{text(case.rhs)}: {text(mass)}" for mass, case in value.args[:-1]] if form == "table" else []
    for piece, case in cases:
        bounds = sp.And(*(part for part in conjuncts(case) if whole_subject(part) != x))
        if isinstance(bounds, sp.Or) and all(isinstance(part, sp.Eq) for part in bounds.args):
            listed = sorted(part.rhs for part in bounds.args)
            bounds = (
                sp.And(x >= listed[0], x <= listed[-1])
                if listed[-1] - listed[0] == len(listed) - 1
                else bounds
            )
        pieces += [text(piece), *[text(bounds)] * (bounds is not sp.true)]
    stated = "; ".join(
        [
            f"{form}({', '.join(pieces)})",
            *(text(c) for c in conditions if not c.has(x) and symbols_in(c) <= symbols_in(value)),
        ]
    )
    model = build_model(f"{name} ~ {stated}")
    if any(
        not isinstance(part.formula, sp.Expr) for part in model.laws[model.reader.meanings[name]].parts
    ) or (model.assumptions.facts.values and "=" not in stated.replace("<=", "").replace(">=", "")):
        raise Undecided("it is a distribution only at special values of its parameters")
    return stated


def variables(given: str) -> tuple[tuple[str, ...], str]:
    """Those of a model, or its fault."""
    try:
        return tuple(build_model(given).reader.meanings), ""
    except SymstatError as fault:
        return (), str(fault)
