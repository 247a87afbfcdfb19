"""Answers one question."""

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.working import Working, agrees
from symstat.core.build import conjuncts, substitute, symbols_in
from symstat.core.cases import Case, join
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.network import with_ancestors, with_observations
from symstat.core.nodes import (
    Limit,
    Observation,
    Quantity,
    RandomVariable,
    declared,
    outermost,
    random_variables,
)
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.inference.estimation.questions import estimation
from symstat.model.assumptions import Assumptions
from symstat.model.build import Model, build_model
from symstat.model.events import OUTCOME
from symstat.model.laws import always
from symstat.notation.vocabulary import ESTIMATION
from symstat.quantities import METHODS
from symstat.quantities.asymptotics import limit
from symstat.quantities.information import information_matrix
from symstat.quantities.preparing import PREPARATIONS
from symstat.quantities.solver import Solver, is_answer, starting_point
from symstat.questions.reading import premises, read_question


class Setting:
    """What a question adds to its model: names, premises and observations."""

    def __init__(self, model: Model, question: Expr) -> None:
        self.model, self.involved = model, _involved(question, model)
        observations = [variable for variable in self.involved if isinstance(variable, Observation)]
        written = symbols_in(sp.Tuple(question, *(member.index for member in observations)))
        self.names = frozenset(symbol.name for symbol in written) - model.assumptions.facts.names
        self.assumptions = _with_premises(model, question)
        self.laws = with_observations(model.laws, observations)
        self.introduced: dict[Basic, RandomVariable] = {}

    def solver(self, facts: Facts) -> Solver:
        return Solver(self.model, facts, self.laws, METHODS, PREPARATIONS, self.introduced)


def answer(source: str, given: str) -> Trace:
    model = build_model(given)
    question = read_question(source, model)
    if isinstance(question, Quantity) and question.name in ESTIMATION:
        return estimation(question, given)
    return trace_of(question, model)


def trace_of(question: Expr, model: Model) -> Trace:
    setting = Setting(model, question)
    assumptions = setting.assumptions

    def derive(facts: Facts) -> tuple[Expr, list[Step]]:
        with starting_point():
            return _derive(question, setting.solver(facts))

    try:
        assumptions, cases = assumptions.narrowed(derive, setting.names)
        result, steps = _joined(question, cases, assumptions.facts)
    except Declined:
        result, steps = question, []
    involved = setting.involved.union(*(step.before.atoms(RandomVariable) for step in model.steps))
    needed = with_ancestors(map(declared, involved), model.laws)
    shown = {variable: model.laws[variable] for variable in needed} or dict(model.laws)
    meanings = {variable: meaning for meaning, variable in setting.introduced.items()}
    if model.space:
        shown[OUTCOME], events = model.space.witness()
        meanings |= events
    return Trace(
        question,
        substitute(result, {v: sp.Symbol(v.name) for v in random_variables(result)})
        if is_answer(result)
        else result,
        (*model.steps, *steps),
        assumptions.shortened(),
        shown,
        model.definitions,
        is_answer(result),
        meanings,
        tuple(model.space.stated if model.space else ()),
        tuple(tuple(sorted(group, key=str)) for group in model.space.independent) if model.space else (),
    )


def _with_premises(model: Model, question: Expr) -> Assumptions:
    assumptions = model.assumptions
    for condition, origin in premises(question, model):
        for part in conjuncts(condition):
            if not random_variables(part):
                assumptions = assumptions.plus(part, origin)
            elif not always(part, model.laws, assumptions.facts):
                raise ModelError(f"{origin}, and {text(part)} could not be shown to be certain")
    return assumptions


def _derive(question: Expr, solver: Solver) -> tuple[Expr, list[Step]]:
    if isinstance(question, Quantity) and question.name == "fisher" and not question.options:
        return information_matrix(solver, question), _each_once(solver.steps)
    if isinstance(question, Quantity | Limit):
        line = solver.value(question) if isinstance(question, Quantity) else limit(solver, question)
        return line, _each_once(solver.steps)
    work = Working(question, solver.facts)
    work.then(
        substitute(question, {node: limit(solver, node) for node in outermost(question, Limit)}),
        "known values",
    )
    solver.use(work)
    return work.line, _each_once(solver.steps) + work.steps


def _each_once(steps: list[Step]) -> list[Step]:
    """A step is repeated only where a new chain of steps would otherwise break off."""
    seen, kept = set[tuple[Basic, ...]](), list[Step]()
    for previous, step in zip([*steps[:1], *steps], steps, strict=False):
        continues = bool(kept) and kept[-1] is previous and previous.after == step.before
        if (key := (step.before, step.after, *step.conditions)) not in seen or continues:
            seen.add(key)
            kept.append(step)
    return kept


def _joined(
    question: Expr, cases: list[Case[tuple[Expr, list[Step]]]], facts: Facts
) -> tuple[Expr, list[Step]]:
    if len(cases) == 1:
        return cases[0].value
    result = join([Case(case.facts, case.path, case.value[0]) for case in cases], facts, agrees)
    substeps = tuple(step for case in cases for step in case.value[1])
    return result, [Step(Message("cases"), question, result, (), substeps)]


def _involved(expr: Basic, model: Model) -> set[RandomVariable]:
    found = expr.atoms(RandomVariable)
    return found.union(*(_involved(model.definitions[v], model) for v in found if v in model.definitions))
