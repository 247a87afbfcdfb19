"""Whether what a user typed is a distribution."""

from itertools import islice

import sympy as sp
from sympy import Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.regions import chosen, where_true
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, relation, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part
from symstat.core.signs import NEGATIVE
from symstat.core.text import text
from symstat.model.parts import span
from symstat.numeric.evaluate import Point, evaluate
from symstat.numeric.numbers import Infinite, Unevaluable, size
from symstat.numeric.points import points
from symstat.numeric.search import survey

TRIALS = 4


def negative_place(law: Law, facts: Facts) -> str | None:
    """Where the density or a mass is negative, in words."""
    for part in law.parts:
        if part.formula.has(*NOT_FINITE, sp.I):
            raise ModelError(f"{text(part.formula)} is not a real, finite formula")
        if isinstance(part, Atom):
            if facts.decide(part.formula, NEGATIVE):
                return f"at {text(part.lo)}"
        elif not span(part, law.x, facts).inside.nonnegative(part.formula):
            try:
                cells = where_true(relation(sp.Lt, part.formula, 0), span(part, law.x, facts))
            except Declined:
                if place := _negative_sample(part, law.x, facts):
                    return place
            else:
                if cells:
                    return f"from {text(cells[0].lo)} to {text(cells[0].hi)}"
    return None


def _sample(exprs: list[Expr], facts: Facts, count: int) -> list[Point]:
    symbols = {s for expr in exprs for s in symbols_in(expr) if not isinstance(s, sp.Dummy)}
    return list(islice(points(map(facts.condition, facts.stated), symbols), count))


def _negative_sample(part: Part, x: Expr, facts: Facts) -> str | None:
    for point in _sample([part.formula, part.lo, part.hi], facts, 3 * TRIALS):

        def density(at: object, point: Point = point) -> object:
            return evaluate(
                part.formula,
                {**point, x.name: evaluate(sp.floor(x), {x.name: at}) if isinstance(part, Lattice) else at},
            )

        for at, value in survey(density, evaluate(part.lo, point), evaluate(part.hi, point)):
            if value < 0:
                return f"near {x.name} = {float(at):.4g}" + "".join(
                    f", {name} = {v}" for name, v in point.items()
                )
    return None


def wrong_total(total: Expr, facts: Facts) -> str | None:
    """The total probability in words, unless it is 1."""
    total = chosen(total, facts)
    if total in NOT_FINITE or (is_closed(total) and facts.nonzero(total - 1)):
        return text(total)
    if tidy(total - 1, facts) is S.Zero:
        return None
    evaluated = False
    for point in _sample([total], facts, TRIALS):
        try:
            value = evaluate(total, point)
        except Unevaluable:
            continue
        evaluated = True
        if isinstance(value, Infinite) or size(value - 1) > 1e-13:
            return text(total) if is_closed(total) or point else f"{float(value):.12g}"
    if not evaluated:
        raise Declined(f"its total, {text(total)}, could not be evaluated")
    return None


def may_be_infinite(total: Expr, facts: Facts) -> bool:
    """Whether an integral with no closed form is not seen, numerically, to be finite."""
    try:
        return any(isinstance(evaluate(total, point), Infinite) for point in _sample([total], facts, TRIALS))
    except Unevaluable:
        return True
