"""law(...): the named family that a function of the variables follows."""

import sympy as sp

from symstat.calculus.working import Working, agrees
from symstat.core.cases import Case, join, tried_by_cases
from symstat.core.errors import Declined
from symstat.core.facts import Facts, Split
from symstat.core.law import Distribution
from symstat.core.network import parents
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.model.named import Named
from symstat.model.recognition import distribution, recognised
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
    first = preferred_names(solver, quantity.subject)

    def named(facts: Facts) -> Distribution:
        if (found := recognised(derived_law(solver, quantity, facts), facts, first)) is None:
            raise Declined("it is not a named family")
        return found

    cases, failed = tried_by_cases(named, work.facts)
    if failed:
        raise Split(cases[0].path[0])
    first_found = min(cases, key=lambda case: len(case.facts.values)).value.law
    widest = Named.of(first_found.family, **dict(first_found.parameters))
    general = distribution(widest, first_found.x, work.facts)

    def is_general(case: Case[Distribution]) -> bool:
        """A special value of a parameter may give the same law a more specific name."""
        special = recognised(widest.law(first_found.x, case.facts), case.facts, first)
        return any(same and same.args[:2] == case.value.args[:2] for same in (general, special))

    merged = [Case(case.facts, case.path, general if is_general(case) else case.value) for case in cases]
    work.then(join(merged, work.facts, agrees), "same density")
