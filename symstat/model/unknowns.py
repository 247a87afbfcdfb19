"""Solving for the constants that a model marks as unknown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr, oo

from symstat.calculus.evaluate import evaluate
from symstat.calculus.ranges import Interval
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.calculus.zeros import zeros
from symstat.core.build import (
    NOT_FINITE,
    depends,
    only_if,
    relation,
    substitute,
    symbols_in,
)
from symstat.core.cases import where_meaningful
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.network import Laws, sources
from symstat.core.nodes import Quantity, Statistic, outermost
from symstat.core.ring import linear_in
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.model.assumptions import Assumptions
from symstat.model.laws import build_laws, declare
from symstat.model.statements import Statements

Solution = dict[Expr, Expr]


def solve_unknowns(statements: Statements, assumptions: Assumptions) -> tuple[Assumptions, tuple[Step, ...]]:
    """The assumptions with the value of each unknown added, and the steps that found them."""
    unknowns = statements.unknowns
    if not unknowns:
        raise ModelError(f"{text(statements.equations[0])} needs a parameter that is marked as unknown")
    condition, cases = where_meaningful(partial(_equations, statements), assumptions.facts.as_given())
    (equations, steps), facts = cases[0].value, cases[0].facts
    if any(case.value[0] != equations for case in cases):
        raise ModelError(f"the unknowns depend on whether {text(facts.conditions[0])}: state which")
    if not symbols_in(condition) & set(unknowns):
        assumptions = assumptions.plus(condition)
    valid, problem = {}, f"no value of {unknowns[0].name} makes this a distribution"
    for solution in solutions([left - right for left, right in equations], unknowns, facts):
        variables = {variable.name for draw in statements.draws for variable in draw.variables}
        if any(symbol.name in variables for value in solution.values() for symbol in symbols_in(value)):
            raise ModelError(
                "an unknown is a constant, and this one would depend on a variable: write kernel(...)"
            )
        values = sp.And(*(relation(sp.Eq, *pair) for pair in solution.items()))
        try:
            valid[values] = _confirmed(statements, _with_values(assumptions, values, unknowns))
        except ModelError as error:
            problem = f"with {text(values)}, {error}"
    if len(valid) != 1:
        choices = ", or ".join(map(text, valid))
        raise ModelError(f"either {choices}: state a condition that tells which" if valid else problem)
    (assumptions,) = valid.values()
    used = [(a, b) for a, b in equations if a != b and assumptions.facts.zero(a - b)]
    return assumptions, (*steps, *(Step(Message("equation for the unknowns"), *sides) for sides in used))


def _with_values(assumptions: Assumptions, values: Basic, unknowns: list[Expr]) -> Assumptions:
    """An equation eliminates a symbol from outside the model first, so the unknowns pass for such."""
    facts = assumptions.facts
    others = facts.names - {unknown.name for unknown in unknowns}
    found = replace(assumptions, facts=replace(facts, names=others)).plus(values)
    return replace(found, facts=replace(found.facts, names=facts.names))


def _equations(statements: Statements, facts: Facts) -> tuple[list[tuple[Expr, Expr]], list[Step]]:
    """Total probability first, then what the model states, and continuity as a last resort."""
    laws, made = declare(statements, facts, statements.unknowns)
    equations = [pair for one in made for pair in one.equations]
    steps = [step for one in made for step in one.steps]
    for equation in statements.equations:
        if not isinstance(equation, sp.Eq):
            raise ModelError(f"{text(equation)} cannot be assumed: only an equation ties down an unknown")
        left, right = (_evaluated(side, laws, facts) for side in equation.args)
        equations.append((chosen(left.line, facts), chosen(right.line, facts)))
        steps += left.steps + right.steps
    if any(side.has(*NOT_FINITE) for pair in equations for side in pair):
        raise ModelError("the total probability is infinite, whatever the unknowns are")
    for left, right in equations:
        if not symbols_in(left - right) and facts.nonzero(left - right):
            raise ModelError(
                f"the model needs {text(left)} to equal {text(right)}, whatever the unknowns are"
            )
    return equations + [pair for one in made for pair in one.joints], steps


def _confirmed(statements: Statements, assumptions: Assumptions) -> Assumptions:
    """Refuses values that do not give a distribution, or that break an equation not used to find them."""
    laws, assumptions, _ = build_laws(statements, assumptions)
    for equation in statements.equations:
        left, right = (_evaluated(side, laws, assumptions.facts).line for side in equation.args)
        if assumptions.facts.nonzero(left - right):
            raise ModelError(f"{text(equation)} fails")
    return assumptions


def _evaluated(side: Expr, laws: Laws, facts: Facts) -> Working:
    work, meanings = Working(side, facts), {}
    for quantity in outermost(side, Quantity):
        variables = sources(quantity.subject, laws)
        plain = quantity.name in ("E", "P") and quantity.given is sp.true
        if not (
            plain
            and len(variables) == 1
            and laws[variable := variables[0]].parts
            and not quantity.has(Statistic)
        ):
            raise ModelError(f"{text(quantity)} cannot tie down an unknown: use E or P of one variable")
        weight = only_if(quantity.subject) if quantity.name == "P" else quantity.subject
        meanings[quantity] = laws[variable].expectation(substitute(weight, {variable: laws[variable].x}))
    work.then(facts.reduce(substitute(side, meanings)), "definition")
    evaluate(work)
    return work


def solutions(equations: Sequence[Expr], unknowns: Sequence[Expr], facts: Facts) -> Iterator[Solution]:
    """Candidates that make the expressions 0, using as many of them as there are unknowns."""
    if not unknowns:
        yield {}
        return
    pairs = [(equation, c) for equation in equations for c in unknowns if depends(equation, c)]
    if not pairs:
        raise ModelError(f"the model does not determine the unknown {unknowns[0].name}")
    equation, c = next((pair for pair in pairs if pair[0] == pairs[0][0] and linear_in(*pair)), pairs[0])
    line = linear_in(equation, c)
    for root in [-line[0] / line[1]] if line else dict.fromkeys(zeros(equation, _range_of(c, facts))):
        rest = [tidy(substitute(other, {c: root}), facts) for other in equations if other != equation]
        for found in solutions(rest, [other for other in unknowns if other != c], facts):
            if not (value := tidy(substitute(root, found), facts)).has(*NOT_FINITE):
                yield {c: value, **found}


def _range_of(c: Expr, facts: Facts) -> Interval:
    return Interval(c, -oo if -1 in facts.signs(c) else sp.S.Zero, oo, facts)
