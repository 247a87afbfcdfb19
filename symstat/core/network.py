"""Which random variables depend on which. A law's parents are the variables that its formulas mention."""

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Basic

from symstat.core.build import conjuncts, substitute
from symstat.core.law import Law
from symstat.core.nodes import RandomVariable, random_variables

Laws = Mapping[RandomVariable, Law]
"""In the order of declaration, so parents come first."""


def parents(law: Law) -> set[RandomVariable]:
    return random_variables(
        sp.Tuple(*(side for part in law.parts for side in (part.formula, part.lo, part.hi, part.when)))
    )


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


def fixed_values(subject: Basic, given: Basic, laws: Laws) -> dict[Basic, Basic] | None:
    """The values in a condition such as N = n, if they can simply be put into the laws that remain.

    That is so unless they say something about a variable that remains, as an effect does of its cause.
    """
    values = {}
    for part in conjuncts(given):
        if (
            not (isinstance(part, sp.Eq) and part.lhs in laws and not random_variables(part.rhs))
            or part.lhs in values
        ):
            return None
        values[part.lhs] = part.rhs
    remaining = with_ancestors(random_variables(subject), laws, values)
    return values if remaining and not set(remaining) & set(with_ancestors(values, laws)) else None


def observation(subject: Basic, given: Basic, laws: Laws) -> tuple[RandomVariable, RandomVariable] | None:
    """The cause and the effect, if what is given is a variable that depends on the subject's alone."""
    if not (isinstance(given, sp.Eq) and given.lhs in laws) or random_variables(given.rhs):
        return None
    cause, *others = with_ancestors([given.lhs], laws)
    return (cause, given.lhs) if others == [given.lhs] and random_variables(subject) == {cause} else None


def likelihood(given: Basic, laws: Laws) -> Basic:
    """The density or mass of the observed value, as a function of its cause."""
    effect = laws[given.lhs]
    return substitute(effect.density, {effect.x: given.rhs})
