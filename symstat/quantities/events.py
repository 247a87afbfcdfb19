"""Probabilities of abstract events, by the rules that a textbook would use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.working import Working
from symstat.core.build import parameter
from symstat.core.errors import Declined, ModelError
from symstat.core.nodes import Quantity, outermost, random_variables
from symstat.core.text import text
from symstat.model.events import Outcomes, Space, unknowns
from symstat.quantities.association import independent
from symstat.quantities.solver import Solver

DEEPEST = 4

Rewrite = tuple[Expr, str]


def P(event: Basic, given: Basic = sp.true) -> Quantity:
    return Quantity.of("P", event, given=given)


def _not(event: Basic) -> Basic:
    return sp.Not(event).to_nnf(simplify=False)


def derive(solver: Solver, work: Working, quantity: Quantity, space: Space) -> None:
    if quantity.name == "independent":
        independent(solver, work, quantity)
        return
    value, rules = _determined(quantity, space), _Rules(space)
    if (stated := rules.stated.get(rules.key(quantity))) is not None:
        work.then(stated, "stated")
    elif quantity.given is sp.true and (outcomes := space.outcomes(quantity.subject)) in (
        space.everything,
        frozenset(),
    ):
        work.then(value, "certain" if outcomes else "impossible")
    elif found := next(filter(None, (rules.plan(quantity, depth) for depth in range(1, DEEPEST + 1))), None):
        work.then(*found)
        solver.use(work)
    else:
        work.then(value, "solve the statements")


def _determined(quantity: Quantity, space: Space) -> Expr:
    if not unknowns(value := space.value(quantity)):
        return value
    extremes = space.extremes(value)
    if extremes and extremes[0] == extremes[1]:
        space.solve([value - extremes[0]])
        return extremes[0]
    between = f" (it may be anything from {text(extremes[0])} to {text(extremes[1])})" if extremes else ""
    missing = " and ".join(map(text, _missing(quantity, space)))
    raise ModelError(f"the model does not determine {text(quantity)}{between}: state {missing}")


def _missing(quantity: Quantity, space: Space) -> list[Quantity]:
    """Few and simple probabilities that would determine the quantity."""
    groups = (group for size in range(1, len(space.events) + 1) for group in combinations(space.events, size))
    candidates = [p for group in groups if unknowns(space.value(p := P(sp.And(*group))))]

    def suffice(chosen: list[Quantity]) -> bool:
        fuller = replace(space, values=dict(space.values))
        try:
            fuller.solve([space.value(p) - parameter(f"given {i}") for i, p in enumerate(chosen)])
        except Declined:
            return False
        return not unknowns(fuller.value(quantity))

    needed = unknowns(space.value(quantity))
    chosen = [p for p in candidates if unknowns(space.value(p)) & needed]
    single = next(([p] for p in chosen if suffice([p])), None)
    return single or [p for p in chosen if space.value(p) in needed] or [quantity]


class _Rules:
    """Searches for the shortest way from a probability to the stated ones."""

    def __init__(self, space: Space) -> None:
        self.space, self.plans = space, dict[tuple[Quantity, int], Rewrite | None]()
        pairs = ((a, b) for equation in space.stated for a, b in (equation.args, equation.args[::-1]))
        given = {a: b for a, b in pairs if isinstance(a, Quantity) and not b.has(Quantity)}
        self.stated = {self.key(probability): value for probability, value in given.items()}
        self.conditional = [probability for probability in given if probability.given is not sp.true]

    def key(self, probability: Quantity) -> tuple[Outcomes, Outcomes]:
        given = self.space.outcomes(probability.given)
        return self.space.outcomes(probability.subject) & given, given

    def reached(self, probability: Quantity, depth: int) -> bool:
        key = self.key(probability)
        return key in self.stated or (depth > 0 and self.plan(probability, depth) is not None)

    def plan(self, probability: Quantity, depth: int) -> Rewrite | None:
        if (probability, depth) not in self.plans:
            self.plans[probability, depth] = None
            event, given = probability.subject, probability.given
            with suppress(ModelError):
                if not unknowns(self.space.value(probability)):
                    rewrites = self._plain(event) if given is sp.true else self._conditional(event, given)
                    usable = (
                        r
                        for r in rewrites
                        if all(self.reached(p, depth - 1) for p in outermost(r[0], Quantity))
                    )
                    self.plans[probability, depth] = next(usable, None)
        return self.plans[probability, depth]

    def _conditional(self, event: Basic, given: Basic) -> Iterator[Rewrite]:
        if self.key(P(_not(event), given)) in self.stated:
            yield 1 - P(_not(event), given), "complement"
        if any(self.key(P(side, event)) in self.stated for side in (given, _not(given))):
            yield P(given, event) * P(event) / P(given), "Bayes"
        if (both := self.key(P(event, given))[0]) and both != self.space.outcomes(given):
            yield (
                P(event if both == self.space.outcomes(event) else sp.And(event, given)) / P(given),
                "conditional probability",
            )

    def _plain(self, event: Basic) -> Iterator[Rewrite]:
        outcomes, parts = self.space.outcomes(event), event.args
        yield 1 - P(_not(event)), "complement"
        if isinstance(event, sp.And | sp.Or) and self._are_independent(parts):
            if isinstance(event, sp.And):
                yield sp.Mul(*map(P, parts)), "independent events"
            else:
                yield 1 - sp.Mul(*(P(_not(part)) for part in parts)), "none of independent events"
        causes = []
        for probability in self.conditional:
            for effect in (probability.subject, _not(probability.subject)):
                if self.space.outcomes(sp.And(effect, probability.given)) == outcomes:
                    yield P(effect, probability.given) * P(probability.given), "multiplication rule"
                if self.space.outcomes(effect) == outcomes:
                    causes.append(probability.given)
        if causes and self._is_a_partition(causes):
            yield sp.Add(*(P(event, cause) * P(cause) for cause in causes)), "total probability"
        if isinstance(event, sp.Or) and self._are_disjoint(parts):
            yield sp.Add(*map(P, parts)), "disjoint events"
        if isinstance(event, sp.Or) and len(parts) <= 4:
            groups = (group for size in range(len(parts)) for group in combinations(parts, size + 1))
            possible = (group for group in groups if self.space.outcomes(sp.And(*group)))
            yield (
                sp.Add(*((-1) ** (len(group) + 1) * P(sp.And(*group)) for group in possible)),
                "inclusion-exclusion",
            )
        if isinstance(event, sp.And):
            for part in parts:
                rest = sp.And(*(other for other in parts if other != part))
                yield P(rest) - P(sp.And(rest, _not(part))), "difference"
            if len(parts) == 2:
                yield P(parts[0]) + P(parts[1]) - P(sp.Or(*parts)), "inclusion-exclusion"
        for other in self.space.events if len(self.space.events) <= 3 else ():
            if other not in random_variables(event):
                yield P(sp.And(event, other)) + P(sp.And(event, _not(other))), "additivity"

    def _are_independent(self, parts: tuple[Basic, ...]) -> bool:
        events = [event for part in parts for event in random_variables(part)]
        return len(set(events)) == len(events) and any(
            set(events) <= group for group in self.space.independent
        )

    def _are_disjoint(self, events: Sequence[Basic]) -> bool:
        outcomes = map(self.space.outcomes, events)
        return all(self.space.measure(a & b) == 0 for a, b in combinations(outcomes, 2))

    def _is_a_partition(self, causes: list[Basic]) -> bool:
        return self._are_disjoint(causes) and self.space.measure(self.space.outcomes(sp.Or(*causes))) == 1
