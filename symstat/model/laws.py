"""The laws of all the declared variables, under the assumptions that make them distributions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product, takewhile

from sympy import Basic, Expr

from symstat.core.build import bound, unused
from symstat.core.cases import Case, region
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Part, Stretch
from symstat.core.network import parents, with_ancestors
from symstat.core.nodes import RandomVariable, random_variables
from symstat.core.step import Step
from symstat.core.text import text
from symstat.model.assumptions import Assumptions
from symstat.model.joint import joint_laws
from symstat.model.statements import Statements
from symstat.model.typed import FORMS, Declaration, named_within
from symstat.notation.reader import Reader, names_in

Laws = dict[RandomVariable, Law]
Declared = tuple[Laws, list[Declaration]]


def variable_of(variable: RandomVariable, statements: Statements) -> tuple[Expr, Reader]:
    """The variable of a law's formulas, and the reader that knows it."""
    reader, call, name = statements.reader, statements.draws[variable], variable.name.lower()
    others = (names_in([call]) & set(reader.meanings)) - (
        {variable.name, name} if call.text.lower() in FORMS else set()
    )
    if (together := {other.name for other in statements.draws if statements.draws[other] is call}) != {
        variable.name
    }:
        others -= together
    earlier = {other.name for other in takewhile(lambda other: other != variable, statements.draws)}
    if others - earlier or (others and call.text.lower() in FORMS):
        problem = f"the law of {variable.name} depends on {min(others - earlier or others)}"
        raise ModelError(
            f"{problem}, but only a named family can, and only on a variable with a law before it"
        )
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
        laws: Laws = {}
        for variable, call in statements.draws.items():
            if second := statements.pairs.get(variable):
                laws[variable], laws[second] = joint_laws(variable, made[variable], made[second], call)
            elif variable not in laws:
                laws[variable] = made[variable].law(call)
    except ZeroDivisionError:
        raise ModelError("this model divides by zero") from None
    for variable, call in statements.draws.items():
        for named in named_within(call, statements.reader) if parents(laws[variable]) else ():
            for condition, origin in named.requirements():
                if random_variables(condition) and not _always(condition, laws, facts):
                    raise ModelError(f"{origin}, and {text(condition)} could not be shown to be certain")
    return laws, list(made.values())


def _always(condition: Basic, laws: Laws, facts: Facts) -> bool:
    """Whether a condition on random variables holds wherever their laws put them."""
    variables = with_ancestors(random_variables(condition), laws)
    for parts in product(*(laws[variable].parts for variable in variables)):
        local = facts
        for variable, part in zip(variables, parts, strict=True):
            inside = replace(part, closed=(False, False)) if isinstance(part, Stretch) else part
            local = local.assume(inside.support(variable))
        if not local.truth(condition):
            return False
    return True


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
