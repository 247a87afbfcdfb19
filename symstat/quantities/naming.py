"""law(...): the named family that a function of the variables follows."""

from functools import partial

import sympy as sp

from symstat.calculus.working import Working, agrees
from symstat.core.cases import Case, join
from symstat.core.errors import Declined
from symstat.core.law import Distribution, Law
from symstat.core.network import parents
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.model.named import Named
from symstat.model.recognition import distribution, has_law, recognised
from symstat.quantities.several.derived import derived_law
from symstat.quantities.several.structure import linear_parts
from symstat.quantities.several.sums import additive_sums, by_its_mgf, preferred_names
from symstat.quantities.several.values import with_values_inside
from symstat.quantities.solver import Solver


def law(solver: Solver, work: Working, quantity: Quantity) -> None:
    solver.require_laws(quantity)
    if with_values_inside(solver, work, quantity):
        return
    subject, parts = quantity.subject, linear_parts(quantity.subject)
    independent = quantity.given is sp.true and not any(
        parents(solver.laws[v]) for v in random_variables(subject)
    )
    of_a_sample = len(parts) == 1 and all(
        isinstance(s, Statistic) and s.kind in ("sum", "mean") for s in parts
    )
    if independent and of_a_sample and not next(iter(parts)).body.has(Statistic):
        solver.first_of([by_its_mgf], work, quantity)
    elif independent and any(
        random_variables(s) == random_variables(subject)
        for s in additive_sums(solver, subject)
        if subject.is_Add
    ):
        solver.first_of([by_its_mgf, _by_its_density], work, quantity)
    else:
        _by_its_density(solver, work, quantity)


def _by_its_density(solver: Solver, work: Working, quantity: Quantity) -> None:
    cases = work.in_every_case(partial(derived_law, solver, quantity))
    names: dict[Case[Law], Distribution] = {}
    # A special value of a parameter may have a more specific name, but the general one serves there too.
    for case in sorted(cases, key=lambda case: len(case.facts.values)):
        if case not in names:
            if (
                found := recognised(case.value, case.facts, preferred_names(solver, quantity.subject))
            ) is None:
                raise Declined("it is not a named family")
            named = Named.of(found.family, **dict(found.law.parameters))
            general = distribution(named, found.law.x, work.facts)
            names |= {
                c: general
                for c in cases
                if c is case or (c not in names and has_law(named, c.value, c.facts))
            }
    work.then(join([Case(c.facts, c.path, names[c]) for c in cases], work.facts, agrees), "same density")
