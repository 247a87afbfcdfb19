"""The law of a function of one variable, by the Jacobian on each monotone piece."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import is_closed, value_of
from symstat.calculus.factors import powers_of, product
from symstat.calculus.growth import Approach, end_limits
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.regions import chosen, pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import depends, only_if, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part, Stretch
from symstat.core.text import text
from symstat.model.parts import span


def image(law: Law, g: Expr, facts: Facts) -> Law:
    """The law of g(X), where `g` is an expression in the law's variable."""
    return Law(law.x, tuple(new for part in law.parts for new in _image(part, g, law.x, facts)))


def _image(part: Part, g: Expr, x: Expr, facts: Facts) -> Iterator[Part]:
    if not isinstance(part, Stretch):
        where = span(part, x, facts)
        if not (where.hi - where.lo).is_Integer or where.hi - where.lo > 200:
            raise Declined("a function of a variable with many values")
        for k in (where.lo + i for i in range(where.hi - where.lo + 1)):
            point = tidy(chosen(substitute(g, {x: k}), facts), facts)
            yield Atom(substitute(part.formula, {x: k}), point, point)
        return
    if g.has(sp.floor, sp.ceiling, sp.Mod):
        raise Declined("a function with steps")
    for formula, piece in pieces(g, span(part, x, facts)):
        if not depends(formula, x):
            weight = chosen(
                value_of(Stretch(part.formula, piece.lo, piece.hi).total(sp.S.One, x), facts), facts
            )
            if not is_closed(weight):
                raise Declined("an atom with no closed form")
            yield Atom(weight, formula, formula)
            continue
        y = facts.fresh("yzw", formula, part.formula)
        yield from (_monotone(part.formula, branch, x, y, facts) for branch in branches(formula, y, piece))


def by_inverses(
    law: Law, g: Expr, y: Expr, density: Callable[[Expr], Expr], facts: Facts
) -> tuple[Expr, list[Expr]]:
    """The density of g(X) at `y`, in terms of that of X; and the solutions of g = y."""
    terms: dict[Basic, dict[Expr, Expr]] = defaultdict(dict)
    for formula, piece in (pair for part in law.parts for pair in pieces(g, span(part, law.x, facts))):
        new = facts.fresh("yzw", formula, law.formulas)
        for root, way, lo, hi in branches(formula, new, piece):
            slope = tidy(way * root.diff(new), facts.within(new, lo, hi))
            root, slope = (substitute(side, {new: y}) for side in (root, slope))
            terms[Stretch(slope, lo, hi).interior(y)][root] = density(root) * slope
    line = sp.Add(*(only_if(where, sp.Add(*found.values())) for where, found in terms.items()))
    return line, list(dict.fromkeys(root for found in terms.values() for root in found))


class Branch(NamedTuple):
    """A monotone piece of an inverse: `root` runs `way` as its argument goes from `lo` to `hi`."""

    root: Expr
    way: int
    lo: Expr
    hi: Expr


def branches(g: Expr, y: Expr, where: Interval) -> Iterator[Branch]:
    """The solutions of g = y, for a smooth g."""
    x, facts = where.x, where.facts
    edges = [zero for edge in (*singular_parts(g, where), g.diff(x)) for zero in zeros(edge, where)]
    for cell in cut(where, edges):
        if substitute(g, {x: cell.middle}).is_extended_real is False:
            raise ModelError(f"{text(g)} has no real value between {text(cell.lo)} and {text(cell.hi)}")
        if not (way := cell.sign(g.diff(x))):
            raise Declined("a function that is constant in this case")
        lo, hi = end_limits(g, x, cell.lo, cell.hi, facts)[::way]
        yield Branch(tidy(inverse(g, y, cell), facts.within(y, lo, hi)), way, lo, hi)


def _monotone(density: Expr, branch: Branch, x: Expr, y: Expr, facts: Facts) -> Part:
    root, way, lo, hi = branch
    inside = facts.within(y, lo, hi)
    formula = tidy(substitute(density, {x: root}) * way * root.diff(y), inside)
    finite = (
        form
        for form in (formula, product(powers_of(formula, inside)))
        if Approach(y, lo, 1, inside).value(form) is not None
    )
    at_the_start = next(finite, None)
    formula = formula if at_the_start is None else at_the_start
    return Stretch(substitute(formula, {y: x}), lo, hi, (at_the_start is not None, False))
