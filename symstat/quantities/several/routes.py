"""The routes to a mean, a probability or a density of several variables, in the order of trying."""

from contextlib import suppress
from functools import partial

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational

from symstat.calculus.evaluate import evaluate, is_closed
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, divisors
from symstat.core.build import bound, components, depends, relation, substitute
from symstat.core.errors import Declined, ModelError, as_a_detour
from symstat.core.law import Atom, Law, Stretch
from symstat.core.network import parents, sources
from symstat.core.nodes import DerivativeAt, Quantity, Statistic, random_variables
from symstat.core.step import almost_everywhere
from symstat.core.text import text
from symstat.quantities.samples import laws as sample_laws
from symstat.quantities.samples import moments as sample_moments
from symstat.quantities.samples.deviations import by_deviations
from symstat.quantities.samples.order import by_order_formula
from symstat.quantities.several import structure
from symstat.quantities.several.counting import by_counting, outcomes, table_law
from symstat.quantities.several.derived import by_the_cdf, density_at, derived_law, law_from
from symstat.quantities.several.gaussian import by_normal_theory
from symstat.quantities.several.integrals import by_integrals
from symstat.quantities.several.mapping import in_one_step
from symstat.quantities.several.regrouping import (
    cores,
    one_sided,
    regroup,
    replaced,
    single_functions,
)
from symstat.quantities.several.sums import by_named_sums
from symstat.quantities.several.unspecified import from_moments
from symstat.quantities.several.values import is_discrete, is_whole, signs_of, with_values_inside
from symstat.quantities.solver import Method, Solver

MOST_COEFFICIENTS = 8


def reduce(solver: Solver, work: Working, quantity: Quantity) -> None:
    if not with_values_inside(solver, work, quantity):
        _refuse_division_by_zero(solver, quantity)
        solver.first_of(_routes(solver, quantity), work, quantity)
        if work.line == quantity:
            solver.require_laws(quantity)


def _refuse_division_by_zero(solver: Solver, quantity: Quantity) -> None:
    subject = quantity.subject
    guarded = quantity.given is not sp.true or subject.has(sp.Piecewise, sp.And, sp.Or)
    for divisor in () if guarded else filter(random_variables, divisors(subject)):
        if is_discrete(solver, divisor) and 0 in signs_of(solver, divisor):
            chance = solver.aside().closed(Quantity.of("P", relation(sp.Eq, divisor, 0)), solver.facts)
            if chance != 0:
                raise ModelError(
                    f"{text(subject)} divides by {text(divisor)}, which is 0 with positive probability"
                )


def _routes(solver: Solver, quantity: Quantity) -> list[Method]:
    kind = quantity.name if quantity.given is sp.true else "conditional"
    laws = [solver.laws[variable] for variable in sources(quantity.arguments, solver.laws)]
    routes: list[Method] = []
    if quantity.has(Statistic):
        if kind == "E":
            routes.append(by_deviations)
            routes += [sample_moments.by_cumulants, sample_moments.by_powers, structure.by_linearity]
            routes += [structure.by_the_tower_rule]
        if not any(law.moments for law in laws):
            routes += [
                sample_laws.by_listing_few,
                by_order_formula,
                sample_laws.by_their_laws,
                sample_laws.by_listing,
                _by_the_pgf,
            ]
        return routes
    if any(law.moments for law in laws):
        return [from_moments, structure.by_linearity, structure.by_the_tower_rule] if kind == "E" else []
    if kind in ("E", "P"):
        routes += [structure.by_linearity if kind == "E" else structure.by_independent_events, by_counting]
    if kind == "P":
        routes.append(structure.by_difference)
    tower = [structure.by_the_tower_rule] if kind == "E" else []
    hierarchy = any(law.family and parents(law) for law in laws)
    if tower and hierarchy and quantity.subject.is_polynomial(*solver.laws):
        routes += tower
    routes += [by_normal_theory, by_named_sums]
    if all(_is_a_table(law) for law in laws):
        routes.append(_by_its_core)
    if kind == "pdf" and isinstance(quantity.subject, sp.Max | sp.Min):
        routes.append(partial(by_the_cdf, terms=quantity.subject.args))
    return list(dict.fromkeys([*routes, by_integrals, _by_its_core, _by_single_functions, *tower]))


def _is_a_table(law: Law) -> bool:
    """Whether its masses are few and unequal, so that a table of results will be shorter than a formula."""
    few = law.discrete and all((part.hi - part.lo).is_Integer for part in law.parts)
    return few and any(isinstance(part, Atom) or depends(part.formula, law.x) for part in law.parts)


def density(solver: Solver, work: Working, quantity: Quantity) -> None:
    """First for all but single points, at which a change of variables may break down; then at those."""
    subject, (point,) = quantity.subject, quantity.options
    joint = isinstance(subject, sp.Tuple)
    for part in components(subject):
        if is_discrete(solver, part):
            raise ModelError(f"{text(part)} has atoms, so it has no density: ask for its pmf or its cdf")
    points, constrained = components(point), sp.Tuple(*(fact.expr for fact in work.facts.stated))
    about = sp.Tuple(subject, quantity.given, *(law.formulas for law in solver.laws.values()))
    free = [p for p in points if p.is_Symbol and not depends(about, p)]
    passing = joint or point in work.facts.generic
    if passing or (free and not depends(constrained, point)):
        trial = Working(quantity, work.facts)
        for symbol in free:
            trial.facts = trial.facts.almost_everywhere(symbol)
        reduce(solver, trial, quantity)
        if joint and len(free) == len(points):
            in_one_step(solver, trial, quantity)
        work.steps, work.line = work.steps + almost_everywhere(trial.steps, trial.facts.generic), trial.line
        if passing or not is_closed(trial.line):
            return
        final = Working(quantity, work.facts)
        with suppress(Declined):
            final.look_up(
                lambda f: density_at(law_from(trial.line, point, Stretch, f), point, f), "whole line"
            )
            if final.line != work.line:
                work.steps += almost_everywhere(final.steps, trial.facts.generic)
                work.line = final.line
    else:
        work.look_up(
            lambda f: tidy(density_at(derived_law(solver, quantity, f), f.reduce(point), f), f),
            "at the point",
        )


def _by_the_pgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    """For the first few values of a count."""
    event = quantity.subject
    if quantity != Quantity.of("P", event) or not isinstance(event, Relational) or not event.rhs.is_Integer:
        raise Declined("not an event of a few values")
    count, top = event.lhs, int(event.rhs)
    if not (0 <= top <= MOST_COEFFICIENTS and is_whole(solver, count)) or -1 in signs_of(solver, count):
        raise Declined("not a count")
    z = solver.symbol("zsw", quantity)
    pgf = solver.apart(Quantity.of("pgf", count, z), solver.facts.naming(z).within(z, S.Zero, S.One))
    if not is_closed(pgf) or pgf.has(sp.Piecewise, sp.Sum):
        raise Declined("no plain generating function")
    x, beyond = bound(z.name), bool(event.func(top + 1, top))
    masses = (
        DerivativeAt.over(substitute(pgf, {z: x}), x, S.Zero, sp.Integer(k)) / sp.factorial(k)
        for k in range(top + 1)
        if bool(event.func(k, top)) != beyond
    )
    work.then(1 - sp.Add(*masses) if beyond else sp.Add(*masses), "coefficients of the pgf")
    evaluate(work)


def _law_of(solver: Solver, part: Expr) -> Law:
    if is_discrete(solver, part):
        with suppress(Declined):
            return table_law(solver, part)
    return derived_law(solver, Quantity.of("law", part), solver.facts)


def _by_parts(solver: Solver, work: Working, quantity: Quantity, parts: set[Expr], why: str) -> None:
    laws = {}
    for part in sorted(parts, key=sp.default_sort_key):
        with as_a_detour():
            laws[variable := solver.introduce(part)] = _law_of(solver, part)
        quantity = quantity.each_argument(partial(replaced, part=part, new=variable))
    regroup(solver, work, quantity, laws, why)


def _by_its_core(solver: Solver, work: Working, quantity: Quantity) -> None:
    """If it is about one function of the variables, find the law of that first."""
    quantity = quantity.each_argument(one_sided)
    found = cores(quantity.arguments)
    if len(found) > 1 or (quantity.name == "pdf" and quantity.subject in found and quantity.given is sp.true):
        raise Declined("not about one function")
    (core,) = found
    if len(sources(core, solver.laws)) == 1:
        raise Declined("about one variable already")
    finite = is_discrete(solver, core) and _is_finite(solver, core)
    _by_parts(solver, work, quantity, found, "tabulate" if finite else "name the parts")


def _is_finite(solver: Solver, expr: Expr) -> bool:
    with suppress(Declined):
        return bool(outcomes(solver, expr))
    return False


def _by_single_functions(solver: Solver, work: Working, quantity: Quantity) -> None:
    """If each of some independent variables enters through one function, find the laws of those first."""
    parts = single_functions(quantity.arguments)
    variables = sources(sp.Tuple(*parts), solver.laws)
    if (
        len(parts) != len(variables)
        or any(parents(solver.laws[v]) for v in variables)
        or parts == set(variables)
    ):
        raise Declined("not functions of independent variables")
    _by_parts(solver, work, quantity, parts - set(variables), "name the parts")
