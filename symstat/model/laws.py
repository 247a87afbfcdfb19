"""The laws of all the declared variables, under the assumptions that make them distributions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sympy import Expr

from symstat.core.build import bound, unused
from symstat.core.cases import Case, region
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Part
from symstat.core.nodes import RandomVariable
from symstat.core.step import Step
from symstat.model.assumptions import Assumptions
from symstat.model.statements import Statements
from symstat.model.typed import FORMS, Declaration
from symstat.notation.reader import Reader, names_in

Laws = dict[RandomVariable, Law]
Declared = tuple[Laws, list[Declaration]]


def variable_of(variable: RandomVariable, statements: Statements) -> tuple[Expr, Reader]:
    """The variable of a law's formulas, and the reader that knows it."""
    reader, call, name = statements.reader, statements.draws[variable], variable.name.lower()
    if others := (names_in([call]) & set(reader.meanings)) - {variable.name, name}:
        problem = f"the law of {variable.name} depends on {min(others)}"
        raise ModelError(f"{problem}; symstat takes independent variables only")
    if call.text.lower() in FORMS:
        return bound(name), reader.binding({name: bound(name), variable.name: bound(name)})
    natural = (
        name if len(name) == 1 and name not in "dei" else "x"
    )  # d, e and i mean other things in a formula
    return bound(unused([natural, *"xyw"], reader.names)), reader


def declare(statements: Statements, facts: Facts, unknowns: Sequence[Expr] = ()) -> Declared:
    """The laws in one case of the parameters, and what building them produced."""
    made = {v: Declaration(*variable_of(v, statements), facts, frozenset(unknowns)) for v in statements.draws}
    try:
        return {v: made[v].law(call) for v, call in statements.draws.items()}, list(made.values())
    except ZeroDivisionError:
        raise ModelError("this model divides by zero") from None


def build_laws(
    statements: Statements, assumptions: Assumptions
) -> tuple[Laws, Assumptions, tuple[Step, ...]]:
    assumptions, cases = assumptions.narrowed(partial(declare, statements))
    laws = {variable: _joined(cases, variable, assumptions.facts) for variable in statements.draws}
    steps = {(s.before, s.after): s for case in cases for made in case.value[1] for s in made.steps}
    return laws, assumptions, tuple(steps.values())


def _joined(cases: list[Case[Declared]], variable: RandomVariable, facts: Facts) -> Law:
    """One law whose parts say in which case they apply."""
    groups: dict[Law, list[Case[Declared]]] = {}
    for case in sorted(cases, key=lambda case: len(case.facts.values)):
        law, special = case.value[0][variable], dict(case.facts.values)
        general = next((old for old in groups if special and old.substituted(special) == law), law)
        groups.setdefault(general, []).append(case)
    if len(groups) == 1:
        return next(iter(groups))
    parts: list[Part] = []
    for law, group in groups.items():
        when = region(group, [case for case in cases if case not in group], facts)
        parts += [replace(part, when=when) for part in law.parts]
    return Law(law.x, tuple(parts))
