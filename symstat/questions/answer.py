"""Answers one question."""

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import is_closed
from symstat.calculus.working import Working, agrees
from symstat.core.build import NOT_FINITE, relation, symbols_in
from symstat.core.cases import Case, join
from symstat.core.errors import Declined, ModelError, NotationError
from symstat.core.facts import Facts, Split
from symstat.core.network import with_ancestors
from symstat.core.nodes import Quantity, RandomVariable, random_variables
from symstat.core.ring import leaves
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.model.assumptions import Assumptions
from symstat.model.build import Model, build_model
from symstat.notation.reader import Reader, names_in
from symstat.notation.syntax import parse
from symstat.quantities import METHODS
from symstat.quantities.solver import Restart, Solver


def answer(source: str, given: str) -> Trace:
    model = build_model(given)
    question = _read(source, model)
    names = frozenset(symbol.name for symbol in symbols_in(question)) - model.assumptions.facts.names
    assumptions = _with_levels(model.assumptions, question)

    def derive(facts: Facts) -> tuple[Expr, list[Step]]:
        try:
            return _derive(question, Solver(model, facts, METHODS))
        except Restart as restart:
            raise Split(*restart.args) from None

    try:
        assumptions, cases = assumptions.narrowed(derive, names)
        result, steps = _joined(question, cases, assumptions.facts)
    except Declined:
        result, steps = question, []
    involved = with_ancestors(_involved(question, model), model.laws)
    laws = {variable: law for variable, law in model.laws.items() if variable in involved}
    steps = [*model.steps, *steps]
    return Trace(
        question,
        result,
        tuple(steps),
        assumptions.shortened(),
        laws or model.laws,
        model.definitions,
        is_closed(result),
    )


def _read(source: str, model: Model) -> Expr:
    nodes = parse(source)
    if len(nodes) != 1:
        raise NotationError("ask one question, such as Var[X]", source, nodes[1].position if nodes else 0)
    question = Reader(model.reader.names | names_in(nodes), model.reader.meanings).anything(nodes[0])
    if not isinstance(question, Expr):
        raise nodes[0].error(f"a question is a quantity: for a probability, ask P({text(question)})")
    if loose := random_variables(question):
        name = min(variable.name for variable in loose)
        advice = "ask for E[...], Var[...] or cdf(...) of it"
        raise ModelError(f"{name} is random, so {text(question)} has no one value: {advice}")
    for quantity in question.atoms(Quantity):
        if quantity.name not in ("KL", "Cov", "Corr") and random_variables(sp.Tuple(*quantity.options)):
            raise ModelError(f"in {text(quantity)}, only the first argument may be random")
        limitless = quantity.name in ("P", "cdf", "sf")
        if sp.Tuple(*quantity.options).has(sp.I, sp.nan) or (not limitless and _is_infinite(quantity)):
            raise ModelError(f"in {text(quantity)}, the arguments must be real and finite")
    return question


def _is_infinite(quantity: Quantity) -> bool:
    return any(leaf in NOT_FINITE for arg in (quantity.subject, *quantity.options) for leaf in leaves(arg))


def _with_levels(assumptions: Assumptions, question: Expr) -> Assumptions:
    for quantity in sorted(question.atoms(Quantity), key=text):
        if quantity.name == "quantile" and not (u := quantity.options[0]).has(Quantity):
            inside = sp.And(relation(sp.Gt, u, 0), relation(sp.Lt, u, 1))
            assumptions = assumptions.plus(inside, "a quantile needs a level between 0 and 1")
    return assumptions


def _derive(question: Expr, solver: Solver) -> tuple[Expr, list[Step]]:
    if isinstance(question, Quantity):
        return solver.value(question), solver.steps
    work = Working(question, solver.facts)
    solver.use(work)
    return work.line, solver.steps + work.steps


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
