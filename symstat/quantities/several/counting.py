"""Finite spaces, by going through their outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.calculus.evaluate import evaluate
from symstat.calculus.regions import chosen
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import bound, substitute, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law
from symstat.core.memo import memo
from symstat.core.network import parents, sources
from symstat.core.nodes import Quantity, random_variables
from symstat.core.ring import to_rational
from symstat.core.text import text
from symstat.numeric.evaluate import evaluate as numerically
from symstat.numeric.numbers import Unevaluable
from symstat.quantities.solver import Solver

MOST_OUTCOMES = 8000
EXACT = (sp.Piecewise, sp.Abs, sp.floor, sp.ceiling, sp.Mod, sp.sign)

Outcome = tuple[dict[Basic, Expr], Expr]


@memo
def atoms_of(law: Law, facts: Facts) -> list[tuple[Expr, Expr]]:
    """The values and masses of a finite law."""
    counts = [part.hi - part.lo + 1 for part in law.parts]
    if not law.discrete or not all(count.is_Integer for count in counts) or sum(counts) > MOST_OUTCOMES:
        raise Declined("not a finite law")
    found = (
        (part.lo + i, chosen(substitute(part.formula, {law.x: part.lo + i}), facts))
        for part, count in zip(law.parts, counts, strict=True)
        if facts.settle(part.when)
        for i in range(count)
    )
    return [(value, mass) for value, mass in found if mass != 0]


def outcomes(solver: Solver, expr: Basic) -> list[Outcome]:
    found: list[Outcome] = [({}, S.One)]
    variables = sources(expr, solver.laws)
    if not all(solver.laws[variable].discrete for variable in variables):
        raise Declined("not a finite space")
    for variable in variables:
        law, earlier, found = solver.laws[variable], found, []
        for values, so_far in earlier:
            own = (
                law.substituted({parent: values[parent] for parent in parents(law)}) if parents(law) else law
            )
            found += [
                ({**values, variable: value}, so_far * mass) for value, mass in atoms_of(own, solver.facts)
            ]
            if len(found) > MOST_OUTCOMES:
                raise Declined("too many outcomes")
    return found


def _values(expr: Basic, found: list[Outcome], facts: Facts) -> Iterator[Basic]:
    """By exact arithmetic where that is enough, since it is much faster than substitution."""
    numeric = symbols_in(expr) == random_variables(expr) and not expr.atoms(sp.Function) - expr.atoms(*EXACT)
    numeric = (
        numeric
        and all(power.exp.is_Integer for power in expr.atoms(sp.Pow))
        and not expr.has(sp.NumberSymbol)
    )
    for values, _ in found:
        if numeric and all(value.is_Rational for value in values.values()):
            with suppress(Unevaluable):
                value = numerically(expr, {v.name: fmpq(x.p, x.q) for v, x in values.items()})
                if isinstance(value, bool | fmpq):
                    yield sp.sympify(value) if isinstance(value, bool) else to_rational(value)
                    continue
        special = substitute(expr, values)
        yield (
            tidy(chosen(special, facts), facts)
            if isinstance(expr, Expr)
            else sp.sympify(facts.settle(special))
        )


def _rows(solver: Solver, *exprs: Basic) -> Iterator[tuple[Expr, tuple[Basic, ...]]]:
    """Each outcome's mass, and the values of some expressions there."""
    found = outcomes(solver, sp.Tuple(*exprs))
    values = zip(*(_values(expr, found, solver.facts) for expr in exprs), strict=True)
    return zip((mass for _, mass in found), values, strict=True)


def table(solver: Solver, *exprs: Basic) -> dict[tuple[Basic, ...], Expr]:
    """The joint masses of some expressions."""
    masses = defaultdict(list)
    for mass, values in _rows(solver, *exprs):
        masses[values].append(mass)
    return {values: sp.Add(*terms) for values, terms in masses.items()}


def table_law(solver: Solver, expr: Expr, given: Basic = sp.true) -> Law:
    masses = {value: mass for (value, kept), mass in table(solver, expr, given).items() if kept}
    total = sp.Add(*masses.values()) if given is not sp.true else S.One
    if total == 0:
        raise ModelError(f"the condition {text(given)} has probability 0")
    values = sorted(masses, key=sp.default_sort_key)
    return Law(
        bound(solver.name("kj")), tuple(Atom(tidy(masses[v] / total, solver.facts), v, v) for v in values)
    )


def by_counting(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject = quantity.subject
    switches = sp.Tuple(*subject.atoms(Relational, sp.Abs, sp.Max, sp.Min))
    if symbols_in(switches) != random_variables(switches):
        raise Declined("the outcomes that count depend on a parameter")
    masses = {} if quantity.name == "P" else table(solver, subject)
    if quantity.name == "P":
        work.add_up([[mass] for mass, (kept,) in _rows(solver, subject) if kept is sp.true], "count")
    elif any(value.has(sp.zoo, sp.nan, sp.I) and not subject.has(sp.I) for (value,) in masses):
        raise ModelError(f"{text(subject)} has no real value at a point of positive probability")
    else:
        work.add_up([(value, mass) for (value,), mass in masses.items()], "outcomes")
    evaluate(work)
