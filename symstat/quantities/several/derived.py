"""The law of a function of several variables, read from its density or its masses."""

import re
from collections.abc import Iterable
from contextlib import suppress

from sympy import Expr, S, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.growth import Approach
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, divisors, vanishes
from symstat.core.build import INFINITE, bound, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.law import Lattice, Law, Part, Stretch
from symstat.core.network import sources
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.core.signs import ZERO
from symstat.model.parts import in_order, span
from symstat.quantities.several.counting import table_law
from symstat.quantities.several.values import has_atoms, is_discrete, is_whole
from symstat.quantities.solver import Solver


def law_from(formula: Expr, point: Expr, kind: type[Part], facts: Facts) -> Law:
    """The law whose density or masses, as a function of `point`, a formula in cases gives."""
    if not is_closed(formula):
        raise Declined("the law has no closed form")
    x = bound(point.name)
    found = pieces(facts.reduce(substitute(formula, {point: x})), span(kind(S.One, -oo, oo), x, facts))
    parts: list[Part] = []
    for part in in_order([kind(height, cell.lo, cell.hi) for height, cell in found if height != 0], facts):
        if (
            parts
            and parts[-1].hi + int(kind is Lattice) == part.lo
            and (whole := _merged(parts[-1], part, x, facts))
        ):
            parts[-1] = whole
        else:
            parts.append(part)
    return Law(x, tuple(parts))


def _merged(a: Part, b: Part, x: Expr, facts: Facts) -> Part | None:
    """Two neighbours as one, if either's formula serves for both."""
    for wide, other in ((a, b), (b, a)):
        single = other.lo == other.hi
        gap = substitute(wide.formula - other.formula, {x: other.lo} if single else {})
        with suppress(ZeroDivisionError):
            if gap == 0 or (single and tidy(gap, facts) == 0):
                return type(a)(wide.formula, a.lo, b.hi)
    return None


def derived_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    """Of the quantity's subject, given its condition."""
    subject, discrete = quantity.subject, is_discrete(solver, quantity.subject)
    if discrete and not is_whole(solver, subject):
        if quantity.has(Statistic):
            raise Declined("a statistic that is not on the integers")
        return table_law(solver, subject, quantity.given)
    point = solver.symbol(_letters(solver, subject, "kjm" if discrete else "xyzw"), quantity)
    formula = solver.value(quantity.another("pmf" if discrete else "pdf", subject, point))
    return law_from(formula, point, Lattice if discrete else Stretch, facts)


def _letters(solver: Solver, subject: Expr, usual: str) -> list[str]:
    """For the subject's value: its own letter if it has one, and not that of another variable."""
    own = [str(subject).lower()] if re.fullmatch("[A-CF-HJKMNP-Z]", str(subject)) else []
    others = {variable.name.lower() for variable in sources(subject, solver.laws)}
    return [*own, *sorted(usual, key=lambda letter: letter in others)]


def density_at(law: Law, point: Expr, facts: Facts) -> Expr:
    """Where two formulas meet it is the limit from above, as single values were passed over."""
    for part in law.parts:
        inside = span(part, law.x, facts).inside
        plain = (
            part.lo not in INFINITE and Approach(law.x, part.lo, 1, inside).value(part.formula) is not None
        )
        closed = plain or part is not law.parts[0]
        if (not facts.less(point, part.lo) if closed else facts.less(part.lo, point)) and facts.less(
            point, part.hi
        ):
            singular = (
                closed and not plain and part.lo not in INFINITE and facts.decide(point - part.lo, ZERO)
            )
            if singular or any(
                vanishes(substitute(d, {law.x: point}), facts) for d in divisors(part.formula)
            ):
                return tidy(Approach(law.x, facts.reduce(point), 1, inside).limit(part.formula), facts)
            return facts.reduce(substitute(part.formula, {law.x: point}))
    return S.Zero


def by_the_cdf(solver: Solver, work: Working, quantity: Quantity, terms: Iterable[Expr]) -> None:
    """The density of the greatest or least of some terms, which has no atoms if they have none."""
    (x,) = quantity.options
    if x not in work.facts.generic or any(not random_variables(t) or has_atoms(solver, t) for t in terms):
        raise Declined("it may have atoms")
    function = quantity.another("cdf", quantity.subject, x)
    solver.value(function)
    work.look_up(lambda facts: tidy(solver.closed(function, facts).diff(x), facts), "density from cdf")
