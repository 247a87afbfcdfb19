"""The laws of all the declared variables, under the assumptions that make them distributions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import sympy as sp
from sympy import Basic, Expr

from symstat.core.build import INDEX, bound, depends, parameter, relation, unused, whole
from symstat.core.cases import Case, by_cases, region
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Part
from symstat.core.network import Laws, sources, with_ancestors
from symstat.core.nodes import RandomVariable, random_variables
from symstat.core.step import Step
from symstat.core.text import text
from symstat.model.assumptions import Assumptions
from symstat.model.forms import FORMS, named_within
from symstat.model.joint import joint_laws
from symstat.model.multivariate import USAGE, Multivariate
from symstat.model.parts import taking_a_value
from symstat.model.statements import Draw, Statements
from symstat.model.typed import Declaration
from symstat.notation.reader import Reader

Declared = tuple[Laws, list[Declaration]]


def variables_of(draw: Draw, reader: Reader) -> list[Expr]:
    """The variables of the laws' formulas."""
    names = [variable.name.lower() for variable in draw.variables]
    if draw.call.text.lower() in FORMS:
        return [bound(name) for name in names]
    # d, e and i mean other things in a formula
    natural = (name if len(name) == 1 and name not in "dei" else "x" for name in names)
    return [bound(unused([name, *"xyw"], reader.names)) for name in natural]


def requirements(draw: Draw, reader: Reader) -> Iterator[tuple[Basic, str]]:
    """Each condition on the parameters and on the size of a sample, and who needs it."""
    if draw.size is not None:
        size = reader.value(draw.size)
        least = relation(sp.Ge, size, 0 if random_variables(size) else 1)
        yield from ((part, "the size of a sample is a whole number") for part in (whole(size), least))
    for named in named_within(draw.call, reader):
        yield from named.requirements()


def varies(condition: Basic, draw: Draw) -> bool:
    """Whether a condition is about other variables or the place in a sample, and so cannot be assumed."""
    return bool(random_variables(condition)) or (draw.size is not None and depends(condition, INDEX))


def declare(statements: Statements, facts: Facts, unknowns: Sequence[Expr] = ()) -> Declared:
    """The laws in one case of the parameters, and what building them produced."""
    laws, made, reader = dict[RandomVariable, Law](), list[Declaration](), statements.spelt_out()
    for draw in statements.draws:
        size = None if draw.size is None else facts.reduce(reader.value(draw.size))
        indexed = size is not None and any(node.text == INDEX.name for node in draw.call.walk())
        local = facts.among(INDEX, sp.S.One, sp.oo if random_variables(size) else size) if indexed else facts
        for condition, origin in requirements(draw, reader):
            if varies(condition, draw) and not always(condition, laws, local):
                raise ModelError(f"{origin}, and {text(condition)} could not be shown to be certain")
        try:
            found = _drawn(draw, reader, laws, local, frozenset(unknowns), made)
        except ZeroDivisionError:
            raise ModelError("this model divides by zero") from None
        laws |= {
            variable: replace(law, size=size) for variable, law in zip(draw.variables, found, strict=True)
        }
    return laws, made


def _drawn(
    draw: Draw, reader: Reader, laws: Laws, facts: Facts, unknowns: frozenset[Expr], made: list[Declaration]
) -> list[Law]:
    xs, form = variables_of(draw, reader), draw.call.text.lower()
    if form in USAGE:
        return Multivariate(draw.variables, xs, draw.call, reader, facts).laws()
    values: dict[Basic, Basic] = {}
    if form in FORMS:  # a typed law is checked for every value of its parents
        for parent in with_ancestors(draw.parents, laws):
            values[parent] = parameter(parent.name)
            facts = taking_a_value(laws[parent].substituted(values), values[parent], facts)
        own = {name: x for v, x in zip(draw.variables, xs, strict=True) for name in (v.name, x.name)}
        reader = reader.binding({name: old.xreplace(values) for name, old in reader.meanings.items()} | own)

    parents = frozenset({*values.values(), INDEX} if draw.size is not None else values.values())

    def build(local: Facts) -> list[Law]:
        made.append(first := Declaration(xs[0], reader, local, unknowns, parents))
        return joint_laws(draw.variables, xs, first, draw.call) if len(xs) > 1 else [first.law(draw.call)]

    cases = by_cases(build, facts, parents)
    back = {value: parent for parent, value in values.items()}
    joined = (one_law([Case(c.facts, c.path, c.value[i]) for c in cases], facts) for i in range(len(xs)))
    return [law.substituted(back) if back else law for law in joined]


def always(condition: Basic, laws: Laws, facts: Facts) -> bool:
    """Whether a condition on random variables holds wherever their laws put them."""
    variables = sources(condition, laws)
    for parts in product(*(laws[variable].parts for variable in variables)):
        local = facts
        for variable, part in zip(variables, parts, strict=True):
            local = local.assume(part.interior(variable))
        try:
            cases = by_cases(lambda case: case.settle(condition), local, {*variables, INDEX})
        except Declined:
            return False
        if not all(case.value for case in cases):
            return False
    return True


def build_laws(
    statements: Statements, assumptions: Assumptions
) -> tuple[Laws, Assumptions, tuple[Step, ...]]:
    assumptions, cases = assumptions.narrowed(partial(declare, statements))
    laws = {
        variable: one_law([Case(c.facts, c.path, c.value[0][variable]) for c in cases], assumptions.facts)
        for variable in cases[0].value[0]
    }
    steps = {(s.before, s.after): s for case in cases for made in case.value[1] for s in made.steps}
    return laws, assumptions, tuple(steps.values())


def one_law(cases: list[Case[Law]], facts: Facts) -> Law:
    """One law whose parts say in which case they apply."""
    groups: dict[Law, list[Case[Law]]] = {}
    for case in sorted(cases, key=lambda case: len(case.facts.values)):
        special = dict(case.facts.values)
        general = next(
            (old for old in groups if special and old.substituted(special) == case.value), case.value
        )
        groups.setdefault(general, []).append(case)
    if len(groups) == 1:
        return next(iter(groups))
    parts: list[Part] = []
    for law, group in groups.items():
        when = region(group, [case for case in cases if case not in group], facts)
        parts += [replace(part, when=sp.And(when, part.when)) for part in law.parts]
    return Law(law.x, tuple(parts), size=law.size, moments=law.moments)
