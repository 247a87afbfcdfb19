"""A typed joint law, as the marginal law of the first variable and that of each given those before it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import sympy as sp
from sympy import Basic, Expr, S, oo
from sympy.core.relational import Relational

from symstat.calculus.evaluate import evaluate, is_closed
from symstat.calculus.regions import pieces
from symstat.calculus.working import Working
from symstat.core.build import (
    NOT_FINITE,
    conjuncts,
    only_if,
    parameter,
    piecewise,
    relation,
    substitute,
    symbols_in,
    whole,
)
from symstat.core.cases import by_cases
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part, Stretch
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.step import Message, Step, almost_everywhere
from symstat.core.text import text
from symstat.model.forms import pairs
from symstat.model.parts import span, taking_a_value
from symstat.model.typed import Declaration
from symstat.notation.syntax import Node
from symstat.numeric.evaluate import evaluate as numerically
from symstat.numeric.numbers import sign
from symstat.numeric.points import described, points

TRIALS = 200


def joint_laws(
    variables: Sequence[RandomVariable], xs: Sequence[Expr], first: Declaration, call: Node
) -> list[Law]:
    """`xs` are the variables of the formulas, and `first` builds the first law."""
    form, facts = call.text.lower(), first.facts
    if form == "table":
        return _table(variables, xs, first, call)
    if form not in ("density", "kernel", "pmf") or not call.children:
        others = "a table, MultivariateNormal, Multinomial, Dirichlet or Any"
        raise call.error(f"several variables take density, kernel or pmf(formula, region), {others}")
    values = {x: parameter(x.name) for x in xs}
    formula = substitute(first.value(call.children[0]), values)
    region = sp.And(*map(first.reader.condition, call.children[1:]))
    region, integers = substitute(facts.reduce(region), values), [*map(whole, values.values())]
    kind = Lattice if form == "pmf" or set(integers) <= set(conjuncts(region)) else Stretch
    region = sp.And(*(part for part in conjuncts(region) if kind is Stretch or part not in integers))
    region = sp.And(region, *_domain(region))
    if not first.unknowns:
        _refuse_negative(formula, sp.And(region, *integers) if kind is Lattice else region, facts)
    joint = only_if(region, formula)
    named = () if form == "kernel" or first.unknowns or symbols_in(joint) & first.parents else variables
    cells = _Cells(kind, values, _marginals(joint, kind, values, first, named))
    cells.cut(0, facts, sp.true, S.One)
    if not cells.parts[0] or any(part.formula in NOT_FINITE for part in cells.parts[0]):
        raise ModelError(f"this {form} has no finite, positive total over {text(region)}")
    back = dict(zip(values.values(), variables, strict=True))
    marginal, *rest = (Law(x, tuple(cells.parts[i])).substituted(back) for i, x in enumerate(xs))
    return [first.as_kernel(marginal) if form == "kernel" else first.checked(marginal, form), *rest]


def _domain(region: Basic) -> Iterator[Basic]:
    """What the roots and logarithms in its bounds need."""
    for bound in (part for part in conjuncts(region) if isinstance(part, Relational)):
        roots = (power for power in bound.atoms(sp.Pow) if power.exp.is_Rational and not power.exp.is_Integer)
        yield from (relation(sp.Gt, f.args[0], 0) for f in (*roots, *bound.atoms(sp.log)) if symbols_in(f))


def _marginals(
    joint: Expr,
    kind: type[Part],
    values: dict[Expr, Expr],
    first: Declaration,
    variables: Sequence[RandomVariable],
) -> list[Expr]:
    """The formula of the first variable, of the first two, and so on: the laws of `variables`, if given."""

    def law_of(count: int) -> Quantity:
        sides = (list(side)[:count] for side in (variables, values.values()))
        return Quantity.of(
            "pmf" if kind is Lattice else "pdf", *(sp.Tuple(*side) if side[1:] else side[0] for side in sides)
        )

    found = [joint]
    if variables:
        generic = frozenset(values.values() if kind is Stretch else ())
        first.steps.append(
            Step(
                Message("read off"),
                law_of(len(values)),
                joint,
                (*first.facts.conditions, *map(whole, set(values.values()) - generic)),
                generic=generic,
            )
        )
    for count, (x, value) in reversed(list(enumerate(values.items()))[1:]):
        facts = first.facts
        for other in islice(values.values(), count):
            facts = taking_a_value(Law(x, (kind(S.One, -oo, oo),)), other, facts)
        total = kind(substitute(found[0], {value: x}), -oo, oo).total(S.One, x)
        work = Working(law_of(count) if variables else total, facts)
        work.then(total, "marginal", x=x)
        evaluate(work)
        if not is_closed(work.line):
            raise Declined(f"the total over {x.name} has no closed form")
        first.steps += almost_everywhere(work.steps, facts.generic)
        found.insert(0, work.line)
    return found


@dataclass
class _Cells:
    """Cuts the region into cells, in each of which a variable's limits are functions of those before it."""

    kind: type[Part]
    values: dict[Expr, Expr]
    marginals: list[Expr]
    parts: dict[int, list[Part]] = field(default_factory=lambda: defaultdict(list))

    def cut(self, level: int, facts: Facts, within: Basic, divisor: Expr) -> None:
        *earlier, (x, value) = islice(self.values.items(), level + 1)
        line, marginal = self.kind(S.One, -oo, oo), substitute(self.marginals[level], {value: x})
        for case in by_cases(lambda f: pieces(marginal, span(line, x, f)), facts, {v for _, v in earlier}):
            when = sp.And(within, *map(facts.condition, case.path))
            cells = [(height, cell) for height, cell in case.value if height != 0]
            joins, whole_numbers = {cell.hi for _, cell in cells}, self.kind is Lattice
            for height, cell in cells:
                closed = (whole_numbers or cell.lo in joins, whole_numbers)
                self.parts[level].append(part := self.kind(height / divisor, cell.lo, cell.hi, closed, when))
                if level + 1 < len(self.values):
                    inside = taking_a_value(Law(x, (part,)), value, case.facts)
                    self.cut(
                        level + 1, inside, sp.And(when, part.support(value)), substitute(height, {x: value})
                    )


def _refuse_negative(formula: Expr, region: Basic, facts: Facts) -> None:
    if facts.assume(region).nonnegative(formula):
        return
    for point in islice(points([*map(facts.condition, facts.stated), region], symbols_in(formula)), TRIALS):
        if sign(numerically(formula, point)) < 0:
            where = described(point)
            raise ModelError(f"{text(formula)} is negative at {where}")


def _table(
    variables: Sequence[RandomVariable], xs: Sequence[Expr], first: Declaration, call: Node
) -> list[Law]:
    totals: dict[tuple[Expr, ...], Expr] = {}
    """The mass of each cell, and of each beginning of one."""
    for cell, weight in pairs(call):
        if cell.kind != "group" or len(cell.children) != len(xs):
            raise cell.error(f"write {len(xs)} values in brackets here, one for each variable")
        values, mass = tuple(map(first.value, cell.children)), first.probability(weight)
        if values in totals or symbols_in(sp.Tuple(*values[:-1])):
            raise ModelError("a joint table lists each cell once, and all its values but the last as numbers")
        for start in (values[: i + 1] for i in range(len(xs))):
            totals[start] = totals.get(start, S.Zero) + mass
    atoms: list[list[Part]] = [[] for _ in xs]
    for (*earlier, value), mass in totals.items():
        if mass != 0:
            when = sp.And(*(relation(sp.Eq, *pair) for pair in zip(variables, earlier, strict=False)))
            atoms[len(earlier)].append(Atom(mass / totals.get(tuple(earlier), 1), value, value, when=when))
    marginal, *rest = (Law(x, tuple(parts)) for x, parts in zip(xs, atoms, strict=True))
    if not first.unknowns and not symbols_in(sp.Tuple(*(cell[-1] for cell in totals))) and not first.parents:
        point = sp.Tuple(*(parameter(x.name) for x in xs))
        cells = (
            (mass, sp.And(*(relation(sp.Eq, *pair) for pair in zip(point, cell, strict=True))))
            for cell, mass in totals.items()
            if len(cell) == len(xs)
        )
        joint = Quantity.of("pmf", sp.Tuple(*variables), point)
        first.steps.append(
            Step(Message("read off"), joint, piecewise([*cells, (S.Zero, sp.true)]), first.facts.conditions)
        )
    return [first.checked(marginal, "table"), *rest]
