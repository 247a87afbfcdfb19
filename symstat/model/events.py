"""Abstract events. The unknowns are the probabilities of their intersections, which fix all others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, product

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.ranges import Interval
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import zeros
from symstat.core.build import parameter, relation, substitute, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.law import Atom, Law
from symstat.core.nodes import Event, Quantity, RandomVariable, outermost, random_variables
from symstat.core.ring import Ring, expanded, linear_in
from symstat.core.text import text
from symstat.model.assumptions import Assumptions
from symstat.model.statements import Statements

MOST_EVENTS = 8
MOST_OUTCOMES_BOUNDED = 32
OUTCOME = RandomVariable("#outcome", real=True)

Outcomes = frozenset[int]
"""Bit j of an outcome tells whether event j happens."""


@dataclass
class Space:
    events: Sequence[Event]
    facts: Facts
    stated: list[Basic] = field(default_factory=list)
    independent: list[set[Basic]] = field(default_factory=list)
    values: dict[Basic, Basic] = field(default_factory=dict)
    """Of the unknowns that the statements fix, in terms of the others."""
    divisors: list[Expr] = field(default_factory=list)
    """What solving for them took not to be 0."""

    @property
    def everything(self) -> Outcomes:
        return frozenset(range(2 ** len(self.events)))

    def outcomes(self, event: Basic) -> Outcomes:
        if event in self.events:
            return frozenset(w for w in self.everything if w >> self.events.index(event) & 1)
        if isinstance(event, sp.Not):
            return self.everything - self.outcomes(event.args[0])
        if isinstance(event, sp.And) or event is sp.true:
            return self.everything.intersection(*map(self.outcomes, event.args))
        if isinstance(event, sp.Or) or event is sp.false:
            return frozenset().union(*map(self.outcomes, event.args))
        raise ModelError(f"nothing ties {text(event)} to the events of the model")

    def _intersection(self, members: int) -> Expr:
        """The probability that all of some events happen."""
        chosen = [j for j in range(len(self.events)) if members >> j & 1]
        if not chosen or (
            len(chosen) > 1 and any({self.events[j] for j in chosen} <= g for g in self.independent)
        ):
            return sp.Mul(*(self._intersection(1 << j) for j in chosen))
        return parameter(f"#{members}")

    def measure(self, outcomes: Outcomes) -> Expr:
        """By inclusion and exclusion."""
        weights = [int(w in outcomes) for w in sorted(self.everything)]
        for bit in (1 << j for j in range(len(self.events))):
            weights = [weight - weights[w ^ bit] if w & bit else weight for w, weight in enumerate(weights)]
        total = sp.Add(*(weight * self._intersection(w) for w, weight in enumerate(weights) if weight))
        return expanded(substitute(total, self.values))

    def value(self, expr: Expr) -> Expr:
        """With each probability in terms of the unknowns."""
        values = {}
        for quantity in outermost(expr, Quantity):
            if quantity.name != "P":
                raise ModelError(f"{text(quantity)} has no meaning for events: only P(...) has")
            given = self.outcomes(quantity.given)
            if (divisor := self.measure(given)) == 0:
                raise ModelError(f"the condition {text(quantity.given)} has probability 0")
            values[quantity] = self.measure(self.outcomes(quantity.subject) & given) / divisor
        return tidy(substitute(substitute(expr, values), self.values), self.facts)

    def masses(self) -> list[Expr]:
        return [self.measure(frozenset({w})) for w in sorted(self.everything)]

    def witness(self) -> tuple[Law, dict[RandomVariable, Basic]]:
        """A law of outcomes that meets the statements whatever its unknowns are, and each event in it."""
        atoms = (Atom(mass, sp.Integer(w), sp.Integer(w)) for w, mass in enumerate(self.masses()))
        meanings = {e: sp.Or(*(relation(sp.Eq, OUTCOME, w) for w in self.outcomes(e))) for e in self.events}
        return Law(parameter("#w"), tuple(atoms)), meanings

    def extremes(self, expr: Expr) -> tuple[Expr, Expr] | None:
        """The least and the greatest value that leave no outcome a negative mass, if all is linear."""
        from sympy.solvers.simplex import InfeasibleLPError, linprog  # slow to import, and seldom needed

        masses = self.masses() if len(self.everything) <= MOST_OUTCOMES_BOUNDED else []
        names = sorted(unknowns(sp.Tuple(*masses)), key=str)
        rows = [[entry.coeff(name) for name in names] for entry in map(expanded, (expr, *masses))]
        starts = [substitute(entry, dict.fromkeys(names, S.Zero)) for entry in (expr, *masses)]
        linear = expanded(expr - starts[0] - sp.Add(*map(sp.Mul, rows[0], names))) == 0
        if not (names and linear and all(entry.is_Rational for row in (*rows, starts) for entry in row)):
            return None
        try:
            low, high = (
                way * linprog([way * c for c in rows[0]], (-sp.Matrix(rows[1:])).tolist(), starts[1:])[0]
                for way in (1, -1)
            )
        except InfeasibleLPError:
            raise ModelError("the stated probabilities contradict each other") from None
        return starts[0] + low, starts[0] + high

    def solve(self, equations: list[Expr], asked: Sequence[Expr] = ()) -> None:
        """Fix as many unknowns as there are equations. Those `asked` for are solved for last."""
        while pending := [top for e in equations if (top := _numerator(substitute(e, self.values))) != 0]:
            choices = [
                (e, u) for e in pending for u in (*sorted(unknowns(e), key=_size, reverse=True), *asked)
            ]
            ways = (
                partial(self._linear, asked=asked),
                self._root,
                partial(self._linear, asked=asked, assuming=True),
            )
            found = next((solved for way in ways for e, u in choices for solved in way(e, u)), None)
            if found is None and any(not symbols_in(equation) for equation in pending):
                raise ModelError("the stated probabilities contradict each other")
            if found is None:
                raise Declined("the stated probabilities could not be solved for one value of each")
            self.values = {
                u: tidy(substitute(old, found), self.facts) for u, old in self.values.items()
            } | found

    def _linear(
        self, equation: Expr, u: Expr, asked: Sequence[Expr], assuming: bool = False
    ) -> Iterator[dict[Basic, Basic]]:
        line = linear_in(equation, u)
        known = line is not None and not unknowns(line[1]) and not symbols_in(line[1]) & set(asked)
        if line and known and (assuming or self.facts.nonzero(line[1])):
            self.divisors.append(line[1])
            yield {u: tidy(-line[0] / line[1], self.facts)}

    def _root(self, equation: Expr, u: Expr) -> Iterator[dict[Basic, Basic]]:
        if symbols_in(equation) == {u}:
            try:
                roots = {r for r in zeros(equation, Interval(u, -sp.oo, sp.oo, Facts())) if 0 <= r <= 1}
            except Split:
                return
            if len(roots) == 1:
                yield {u: roots.pop()}


def unknowns(expr: Basic) -> set[Expr]:
    return {symbol for symbol in symbols_in(expr) if symbol.name.startswith("#")}


def _size(unknown: Expr) -> tuple[int, int]:
    members = int(unknown.name[1:])
    return members.bit_count(), members


def _numerator(expr: Expr) -> Expr:
    ring = Ring([expr])
    return ring.expression(ring.fraction(expr)[0])


def event_space(statements: Statements, assumptions: Assumptions) -> tuple[Space, Assumptions]:
    if len(statements.events) > MOST_EVENTS:
        raise ModelError(f"a model may have at most {MOST_EVENTS} events")
    stated = list(statements.equations)
    for equation in stated:
        if not isinstance(equation, sp.Eq):
            raise ModelError(f"{text(equation)} cannot be assumed: state probabilities by equations")
        for side, other in (equation.args, equation.args[::-1]):
            if isinstance(side, Quantity) and not other.has(Quantity):
                low, high = (sp.Gt, sp.Lt) if symbols_in(other) else (sp.Ge, sp.Le)
                inside = sp.And(relation(low, other, 0), relation(high, other, 1))
                assumptions = assumptions.plus(inside, f"{text(side)} is a probability")
    groups = statements.groups.items()
    for pair in (
        pair for (word, _), group in groups if word == "disjoint" for pair in combinations(group, 2)
    ):
        stated.append(relation(sp.Eq, Quantity.of("P", sp.And(*pair)), 0))
    independent = [set(group) for (word, _), group in groups if word == "independent"]
    space = Space(statements.events, assumptions.facts, stated, independent)
    empty = frozenset().union(*(_impossible(equation, space) for equation in stated))
    equations = [space.value(equation.lhs - equation.rhs) for equation in stated]
    space.solve([*(space.measure(frozenset({w})) for w in sorted(empty)), *equations], statements.unknowns)
    space.solve([space.measure(frozenset({w})) for w in sorted(_empty_cells(space))])
    for equation in stated:
        space.value(equation.lhs - equation.rhs)  # a condition may prove to be impossible only now
    assumptions = assumptions.plus(sp.And(*(relation(sp.Ne, divisor, 0) for divisor in space.divisors)))
    for unknown in statements.unknowns:
        if unknown not in space.values or unknowns(space.values[unknown]):
            raise ModelError(f"the model does not determine the unknown {unknown.name}")
        assumptions = assumptions.plus(relation(sp.Eq, unknown, space.values[unknown]))
    for mass in (mass for mass in space.masses() if not unknowns(mass)):
        nonnegative = relation(sp.Ge, tidy(mass, space.facts), 0)
        assumptions = assumptions.plus(nonnegative, "the stated probabilities must leave none negative")
    space.extremes(S.Zero)
    return space, assumptions


def _impossible(equation: Basic, space: Space) -> Outcomes:
    """The outcomes that a probability of 0 or 1 rules out."""
    quantity, value = equation.args
    if not isinstance(quantity, Quantity) or quantity.name != "P" or value not in (0, 1):
        return frozenset()
    return space.outcomes(sp.And(quantity.given, sp.Not(quantity.subject) if value else quantity.subject))


def _empty_cells(space: Space) -> Outcomes:
    """The outcomes within an intersection of events and complements that has proved to have probability 0."""
    if len(space.everything) > MOST_OUTCOMES_BOUNDED or not unknowns(sp.Tuple(*space.masses())):
        return frozenset()
    sides = ((sp.true, event, sp.Not(event)) for event in space.events)
    cells = (space.outcomes(sp.And(*choice)) for choice in product(*sides))
    return frozenset().union(*(cell for cell in cells if space.measure(cell) == 0))


def is_about_events(quantity: Quantity) -> bool:
    return any(isinstance(variable, Event) for variable in random_variables(quantity.arguments))
