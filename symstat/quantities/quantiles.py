"""Quantiles, by inverting the distribution function."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.evaluate import is_closed, value_of
from symstat.calculus.growth import end_limits
from symstat.calculus.integrals.substitution import centre_of
from symstat.calculus.inverse import inverse, stages
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import at, refine
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INFINITE, apply, bound, depends, parameter, relation, substitute, symbols_in
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import LeastInteger, Quantity, Root
from symstat.core.signs import NONNEGATIVE
from symstat.model.parts import in_order, present
from symstat.quantities.distribution import cdf
from symstat.quantities.solver import Solver

MOST_THRESHOLDS = 12


def median(solver: Solver, work: Working, quantity: Quantity) -> None:
    if (centre := _centre_of_symmetry(solver, quantity)) is not None:
        work.then(centre, "symmetry", centre=centre)
        return
    work.then(half := quantity.another("quantile", quantity.subject, S.Half), "median")
    quantile(solver, work, half)


def _centre_of_symmetry(solver: Solver, quantity: Quantity) -> Expr | None:
    """The point about which a density in one piece, with no gap there, is symmetric."""
    if solver.has_several(quantity):
        return None
    variable, law = solver.variable(quantity)
    if quantity != Quantity.of("median", variable) or len(law.parts) > 1 or not law.continuous:
        return None
    x, facts, (part,) = law.x, solver.facts, law.parts
    has_corners = part.formula.has(sp.Abs, sp.Piecewise, sp.Max, sp.Min, sp.sign, sp.floor)
    if has_corners and not facts.within(x, part.lo, part.hi).positive(part.formula):
        return None
    if (part.lo, part.hi) == (-oo, oo):
        centre = centre_of(part.formula, x, facts) or S.Zero
    elif (centre := tidy((part.lo + part.hi) / 2, facts)).has(*INFINITE):
        return None
    inside = facts.within(x, S.Zero, oo if part.hi is oo else part.hi - centre)
    right, left = (tidy(substitute(part.formula, {x: centre + way * x}), inside) for way in (1, -1))
    return centre if tidy(right - left, inside) == 0 else None


def quantile(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Where an elementary distribution function has no inverse, its form in a special function may."""
    x = parameter(solver.name("xyz", quantity))
    function, dummy = quantity.another("cdf", quantity.subject, x), bound(x.name)

    def invert(formula: Expr, work: Working) -> None:
        if not solver.has_several(quantity):
            list(present(solver.variable(quantity)[1], work.facts))  # a degenerate law is a case of its own
        _invert(substitute(formula, {x: dummy}), dummy, quantity.options[0], work)

    for special in (False, True):
        with solver.tentatively():
            trial = Working(work.line, work.facts)
            formula = solver.value(function, partial(cdf, special=special))
            trial.cases(partial(invert, formula))
            if not is_closed(trial.line):
                raise Declined("no inverse")
            work.steps, work.line = work.steps + trial.steps, trial.line
            return
    work.cases(partial(invert, solver.value(function)))


def _invert(formula: Expr, x: Expr, u: Expr, work: Working) -> None:
    facts = work.facts
    if not is_closed(formula):
        raise Declined("the distribution function has no closed form")
    u, found = facts.reduce(u), pieces(facts.reduce(formula), Interval(x, -oo, oo, facts))
    cells = {cell: piece for piece, cell in found}
    for cell in in_order(list(cells), facts):
        piece = cells[cell]
        if any(depends(step, x) for step in piece.atoms(sp.floor, sp.ceiling)):
            if _among_integers(work, piece, u, cell):
                return
            continue
        low, high = end_limits(piece, x, cell.lo, cell.hi, facts)
        if facts.decide(low - u, NONNEGATIVE):
            work.then(cell.lo, "quantile at a jump", level=low, u=u)
            return
        if cell.hi is oo or facts.decide(high - u, NONNEGATIVE):
            _solve(work, piece, u, cell)
            return


def _solve(work: Working, formula: Expr, u: Expr, where: Interval) -> None:
    def equation(left: Expr, right: Expr) -> Expr:
        return (
            right if left == where.x else Root.over(relation(sp.Eq, left, right), where.x, where.lo, where.hi)
        )

    work.then(equation(formula, u), "quantile", u=u, x=where.x)
    found = list(stages(formula, u, where))
    for (left, right, message), following in zip_longest(found, found[1:]):
        if following is None or following[2].key != message.key:
            work.then(equation(left, tidy(right, work.facts)), message)


def _among_integers(work: Working, formula: Expr, u: Expr, cell: Interval) -> bool:
    """Finds the quantile if it is one of the integers at which this piece steps up."""
    facts, k = work.facts, work.facts.fresh("kjn", formula)
    level = substitute(formula, {sp.floor(cell.x, evaluate=False): k})
    if depends(level, cell.x) or not all(end in INFINITE or facts.integer(end) for end in (cell.lo, cell.hi)):
        raise Declined("a distribution function with irregular steps")

    def height(point: Expr) -> Expr:
        return value_of(at(level, k, point, facts), facts)

    last = cell.hi if cell.hi is oo or (not level.has(sp.Sum) and height(cell.hi) == 1) else cell.hi - 1
    if last is not oo and not facts.decide(height(last) - u, NONNEGATIVE):
        return False
    work.then(LeastInteger.over(relation(sp.Ge, level, u), k, cell.lo, last), "discrete quantile", u=u)
    where = Interval(k, cell.lo - 1, last, facts)
    if symbols_in(sp.Tuple(level, u)) != {k} and _rises_to(level, u, where):
        root = tidy(inverse(level, u, where), facts)
        work.then(refine(apply(sp.ceiling, root), facts), "round up", root=root)
    else:
        work.then(_search(height, u, cell.lo, last, facts), "accumulate", u=u)
    return True


def _rises_to(level: Expr, u: Expr, where: Interval) -> bool:
    if level.has(sp.Sum) or (slope := level.diff(where.x)).has(sp.Derivative):
        return False
    rising = where.inside.positive(tidy(slope, where.inside))
    return rising and where.facts.positive(u - end_limits(level, where.x, where.lo, where.hi, where.facts)[0])


def _search(height: Callable[[Expr], Expr], u: Expr, lo: Expr, hi: Expr, facts: Facts) -> Expr:
    """The first integer at which the level is reached, by doubling and then halving."""
    few = (hi - lo).is_Integer and hi - lo <= MOST_THRESHOLDS
    if not lo.is_Integer or not (few or not symbols_in(height(lo) - u)):
        raise Declined("no formula for the first integer at which the level is reached")
    below, reach = lo - 1, 1
    while (above := sp.Min(below + reach, hi)) != hi and not facts.decide(height(above) - u, NONNEGATIVE):
        below, reach = above, 2 * reach
    while above - below > 1:
        middle = (above + below) // 2
        below, above = (below, middle) if facts.decide(height(middle) - u, NONNEGATIVE) else (middle, above)
    return above
