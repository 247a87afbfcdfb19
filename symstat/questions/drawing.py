"""The recipe for drawing a subject from the model itself."""

from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.core.build import INDEX, components, conjuncts, substitute, symbols_in, unused
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law
from symstat.core.network import fixed_values, gives_a_value, parents, with_ancestors
from symstat.core.nodes import (
    Quantity,
    RandomVariable,
    Statistic,
    declared,
    outermost,
    random_variables,
)
from symstat.core.recipe import Ingredient, Recipe
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.model.build import Model, build_model
from symstat.model.parts import on_the_integers
from symstat.questions.answer import Setting, answer
from symstat.questions.reading import read_subject


def recipe(given: str, of: str) -> Recipe:
    model = build_model(given)
    question = read_subject(of, model)
    assumptions = Setting(model, question).assumptions
    facts = assumptions.facts
    asked = facts.reduce(model.spelt_out(sp.Tuple(question.subject, question.given)))
    # A quantity, such as the mean in X - E[X], is a constant to be derived first.
    constants = {quantity: _derived(quantity, given) for quantity in outermost(asked, Quantity)}
    subject, condition = substitute(asked, {quantity: trace.result for quantity, trace in constants.items()})
    if model.space or not random_variables(subject):
        raise ModelError(f"{text(question.subject)} has no random variable in it, so it cannot be drawn")
    pinned = fixed_values(subject, condition, model.laws)
    if any(model.laws[variable].size is not None for variable in pinned):
        raise ModelError(f"in {text(condition)}, say which observation is meant, as in X[1]")
    kept = sp.And(*(part for part in conjuncts(condition) if not gives_a_value(part, pinned)))
    about = sp.Tuple(subject, kept)
    needed = with_ancestors(map(declared, random_variables(about)), model.laws, pinned)
    possible = [_possible(model.laws[v].substituted(pinned), value) for v, value in pinned.items()]
    premises = [*possible, *(part for trace in constants.values() for part in trace.assumptions)]
    taken = {*facts.names, *model.reader.meanings, *(symbol.name for symbol in symbols_in(question))}
    return Recipe(
        subject,
        kept,
        pinned,
        tuple(_ingredient(variable, model.laws[variable], taken) for variable in needed),
        (*assumptions.shortened(), *(part for part in premises if not random_variables(part))),
        frozenset(facts.names - set(model.reader.meanings)),
        all(_is_whole(side, model, facts) for side in components(subject)),
    )


def _derived(quantity: Quantity, given: str) -> Trace:
    if random_variables(quantity) or not (trace := answer(text(quantity), given)).solved:
        raise ModelError(f"write a formula in place of {text(quantity)}, which cannot be drawn")
    return trace


def _possible(law: Law, value: Basic) -> Basic:
    return substitute(sp.Or(*(sp.And(part.when, part.support(law.x)) for part in law.parts)), {law.x: value})


def _ingredient(variable: RandomVariable, law: Law, taken: set[str]) -> Ingredient:
    if not law.parts:
        raise ModelError(f"{variable.name} cannot be drawn, since only its moments are known")
    if law.indexed and random_variables(law.count):
        raise ModelError(f"{variable.name} cannot be drawn: its size is random, and its law uses the place i")
    inputs: dict[str, Basic] = {}
    causes = sorted(parents(replace(law, size=None)), key=str)
    for source in [*causes, INDEX] if law.indexed else causes:
        inputs[unused(["v"], {*taken, *inputs})] = source
    place = "".join(f"[{name}]" for name, source in inputs.items() if source == INDEX)
    values = " and ".join(f"{source.name} = {name}" for name, source in inputs.items() if source != INDEX)
    subject = variable.name + place
    return Ingredient(variable, law, f"{subject} | {values}" if values else subject, inputs)


def _is_whole(expr: Basic, model: Model, facts: Facts) -> bool:
    if isinstance(expr, RandomVariable):
        return on_the_integers(model.laws[declared(expr)], facts)
    if isinstance(expr, Statistic):
        return expr.kind not in ("mean", "samplevar") and _is_whole(expr.body, model, facts)
    if isinstance(expr, sp.Piecewise):
        return all(_is_whole(value, model, facts) for value, _ in expr.args)
    power = expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
    if power or isinstance(expr, sp.Add | sp.Mul | sp.Max | sp.Min | sp.Abs | sp.Mod):
        return all(_is_whole(arg, model, facts) for arg in expr.args)
    return isinstance(expr, sp.floor | sp.ceiling) or (not random_variables(expr) and facts.integer(expr))
