"""Which random variables depend on which. A law's parents are the variables that its formulas mention."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.core.build import conjuncts
from symstat.core.law import Law
from symstat.core.memo import memo
from symstat.core.nodes import Observation, RandomVariable, Statistic, random_variables

Laws = Mapping[RandomVariable, Law]
"""Parents come first."""


@memo
def parents(law: Law) -> frozenset[RandomVariable]:
    return frozenset(random_variables(sp.Tuple(law.formulas, law.count)))


def with_ancestors(
    variables: Iterable[RandomVariable], laws: Laws, fixed: Iterable[RandomVariable] = ()
) -> list[RandomVariable]:
    """Those variables and all that they depend on, in order, not looking past the ones that are fixed."""
    known = set(fixed)
    needed = set(variables) - known
    for variable in reversed(list(laws)):
        if variable in needed:
            needed |= parents(laws[variable]) - known
    return [variable for variable in laws if variable in needed]


def sources(expr: Basic, laws: Laws) -> list[RandomVariable]:
    """All the variables that bear on an expression, in order."""
    return with_ancestors(random_variables(expr), laws)


def unrelated(a: Basic, b: Basic, laws: Laws) -> bool:
    """Whether two expressions have no source in common, and so are independent."""
    first, second = (set(sources(side, laws)) for side in (a, b))
    first_samples, second_samples = (
        {v.sample for v in side if isinstance(v, Observation)} for side in (first, second)
    )
    return not (first & second or first_samples & second or second_samples & first)


def with_observations(laws: Laws, observations: Iterable[Observation]) -> Laws:
    """With a law for each of these members of the samples."""
    return {
        **laws,
        **{member: laws[member.sample].at(member.index) for member in sorted(observations, key=str)},
    }


def typed_kernel(subject: Basic, given: Basic, laws: Laws) -> Law | None:
    """The subject's law without its constant, if it is a variable whose own law was typed as a kernel."""
    law = laws.get(subject)
    if law is None or given is not sp.true or parents(law) or not law.parts:
        return None
    parts = [replace(part, formula=part.kernel) for part in law.parts if part.kernel is not None]
    return Law(law.x, tuple(parts)) if len(parts) == len(law.parts) else None


def gives_a_value(part: Basic, fixed: Mapping[Basic, Basic]) -> bool:
    """Whether this part of a condition is one of those that `fixed_values` took."""
    return isinstance(part, sp.Eq) and any(fixed.get(a) == b for a, b in (part.args, part.args[::-1]))


def fixed_values(subject: Basic, given: Basic, laws: Laws) -> dict[Basic, Basic]:
    """The values in a condition such as N = n that can simply be put into the laws that remain.

    That is so unless they say something about a variable that remains, as an effect does of its cause.
    """
    equations = {}
    for part in (part for part in conjuncts(given) if isinstance(part, sp.Eq)):
        for variable, value in (part.args, part.args[::-1]):
            in_a_statistic = isinstance(variable, Observation) and sp.Tuple(subject, given).has(Statistic)
            if variable in laws and not (random_variables(value) or in_a_statistic):
                equations[variable] = part, value
    while True:
        used = [part for part, _ in equations.values()]
        rest = sp.Tuple(subject, *(part for part in conjuncts(given) if part not in used))
        remaining = set(with_ancestors(random_variables(rest), laws, equations))
        effects = [v for v in equations if remaining & set(with_ancestors(parents(laws[v]), laws, equations))]
        if not effects:
            return {variable: value for variable, (_, value) in equations.items()}
        del equations[effects[0]]
