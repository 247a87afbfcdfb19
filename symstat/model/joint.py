"""A joint law of two variables, as the marginal law of the first and the law of the second given it."""

from collections import defaultdict
from itertools import islice

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.evaluate import evaluate, is_closed
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, only_if, parameter, relation, substitute, symbols_in, whole
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part, Stretch
from symstat.core.nodes import RandomVariable
from symstat.core.signs import POSITIVE
from symstat.core.text import text
from symstat.model.parts import span
from symstat.model.typed import BIVARIATE_NORMAL, Declaration, pairs
from symstat.notation.syntax import Node
from symstat.numeric.evaluate import evaluate as numerically
from symstat.numeric.numbers import sign
from symstat.numeric.points import points

TRIALS = 200


def joint_laws(
    variable: RandomVariable, first: Declaration, second: Declaration, call: Node
) -> tuple[Law, Law]:
    """`variable` is the first of the two."""
    form = call.text.lower()
    if form == "table":
        return _table(variable, first, second, call)
    if form == BIVARIATE_NORMAL:
        return _normal(variable, first, second, call)
    if form not in ("density", "kernel", "pmf") or len(call.children) not in (1, 2):
        raise call.error(
            "a pair takes density, kernel or pmf(formula, region), a table, or MultivariateNormal"
        )
    x, y, facts = parameter(first.x.name), second.x, first.facts
    reader = second.reader.binding({x.name: x, variable.name: x})
    formula = facts.reduce(reader.value(call.children[0]))
    region = facts.reduce(reader.condition(call.children[1])) if len(call.children) == 2 else sp.true
    kind = Lattice if form == "pmf" else Stretch
    if not first.unknowns:
        _refuse_negative(formula, sp.And(region, whole(x), whole(y)) if kind is Lattice else region, facts)
    section = kind(only_if(region, formula), -oo, oo)
    work = Working(section.total(S.One, y), facts.assume(whole(x)) if kind is Lattice else facts)
    evaluate(work)
    if not is_closed(work.line):
        raise Declined(f"the marginal law of {variable.name} has no closed form")
    first.steps += work.steps
    found = pieces(substitute(work.line, {x: first.x}), span(section, first.x, facts))
    cells = [(height, cell) for height, cell in found if height != 0]
    joins = {cell.hi for _, cell in cells}
    parts = [kind(f, c.lo, c.hi, (kind is Lattice or c.lo in joins, kind is Lattice)) for f, c in cells]
    if not parts or any(part.formula in NOT_FINITE for part in parts):
        raise ModelError(f"this {form} has no finite, positive total over {text(region)}")
    marginal = Law(first.x, tuple(parts))
    given = tuple(_given(section, part, first.x, x, variable) for part in parts)
    return first.as_kernel(marginal) if form == "kernel" else first.checked(marginal, form), Law(y, given)


def _normal(variable: RandomVariable, first: Declaration, second: Declaration, call: Node) -> tuple[Law, Law]:
    """The second is normal about its regression on the first."""
    match [_entries(item, keyword) for item, keyword in zip(call.children, ("mean", "cov"), strict=False)]:
        case [means, rows] if len(call.children) == 2 and [len(_entries(row)) for row in rows] == [
            len(means)
        ] * 2 == [2, 2]:
            m, n = map(first.value, means)
            a, b, c, d = (first.value(entry) for row in rows for entry in _entries(row))
        case _:
            raise call.error("write MultivariateNormal(mean=[m, n], cov=[[u, c], [c, v]])")
    facts = first.facts
    if tidy(b - c, facts) != 0 or not (facts.decide(a, POSITIVE) and facts.decide(a * d - b * c, POSITIVE)):
        raise ModelError("the covariance matrix is not symmetric and positive definite")

    def normal(x: Expr, mean: Expr, variance: Expr) -> Law:
        density = sp.exp(-((x - mean) ** 2) / (2 * variance)) / tidy(sp.sqrt(2 * sp.pi * variance), facts)
        return Law(x, (Stretch(density, -oo, oo),), "Normal", (("mean", mean), ("var", variance)))

    return normal(first.x, m, a), normal(second.x, n + b / a * (variable - m), tidy(d - b * c / a, facts))


def _entries(node: Node, keyword: str = "") -> tuple[Node, ...]:
    """The items of a list, which may be given by keyword."""
    if node.kind == "comparison" and node.children[0].text.lower() == keyword:
        node = node.children[2]
    return node.children if node.kind == "group" else ()


def _given(section: Part, marginal: Part, bound: Expr, x: Expr, variable: RandomVariable) -> Part:
    conditional = type(section)(section.formula / marginal.formula, -oo, oo, when=marginal.support(bound))
    return conditional.substituted({bound: variable, x: variable})


def _refuse_negative(formula: Expr, region: Basic, facts: Facts) -> None:
    if facts.assume(region).nonnegative(formula):
        return
    for point in islice(points([*map(facts.condition, facts.stated), region], symbols_in(formula)), TRIALS):
        if sign(numerically(formula, point)) < 0:
            where = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
            raise ModelError(f"{text(formula)} is negative at {where}")


def _table(variable: RandomVariable, first: Declaration, second: Declaration, call: Node) -> tuple[Law, Law]:
    rows: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    for cell, weight in pairs(call):
        if cell.kind != "group" or len(cell.children) != 2:
            raise cell.error("write a pair of values here, such as (0, 1)")
        x, y = map(first.value, cell.children)
        if y in rows[x] or symbols_in(x):
            raise ModelError("a joint table lists each pair of values once, and the first as a number")
        rows[x][y] = first.probability(weight)
    totals = {x: total for x, row in rows.items() if (total := sp.Add(*row.values())) != 0}
    marginal = Law(first.x, tuple(Atom(total, x, x) for x, total in totals.items()))
    given = (
        Atom(mass / total, y, y, when=relation(sp.Eq, variable, x))
        for x, total in totals.items()
        for y, mass in rows[x].items()
        if mass != 0
    )
    return first.checked(marginal, "table"), Law(second.x, tuple(given))
