"""The search for a short sequence of rules that evaluates an integral or a sum."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Basic, Expr

from symstat.calculus import integrals, sums
from symstat.calculus.closing import evaluate_bracket, evaluate_derivative
from symstat.calculus.goal import Goal, Rewrite, Rule
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import Binder, Bracket, DerivativeAt, Integral, Quantity, Sum, Unsolved, outermost
from symstat.core.step import Message

MOST_SUBSTITUTIONS = 3
LONGEST_PATH = 14
MOST_GOALS = 60

RULES: dict[type, tuple[Rule, ...]] = {
    Integral: integrals.DIRECT,
    Sum: sums.RULES,
    Bracket: (evaluate_bracket,),
    DerivativeAt: (evaluate_derivative,),
}


@dataclass(frozen=True)
class Plan:
    before: Binder
    after: Expr
    message: Message
    rest: tuple["Plan", ...]
    """The plans for what `after` leaves to be done."""

    @property
    def height(self) -> int:
        return 1 + max((plan.height for plan in self.rest), default=0)


def pending(expr: Basic) -> list[Binder]:
    return [part for part in outermost(expr, (Binder, Quantity, Unsolved)) if type(part) in RULES]


@memo
def plan_for(node: Binder, facts: Facts, special: bool = False) -> Plan | None:
    """Uses as few substitutions as it can, and special functions only where nothing elementary is found."""
    fewest = 2 if special else 0
    budgets = range(fewest, MOST_SUBSTITUTIONS + 1) if isinstance(node, Integral) else [0]
    for mode in (True,) if special else (False, True):
        search = _Search()
        for budget in budgets:
            if found := search.solve(Goal(node, facts, mode), budget, ()):
                return found
    return None


class _Search:
    def __init__(self) -> None:
        self.goals: dict[Goal, Goal] = {}
        self.failed: set[tuple[Goal, int]] = set()

    def solve(self, goal: Goal, budget: int, path: tuple[Binder, ...]) -> Plan | None:
        if goal.node in path or len(path) > LONGEST_PATH or (goal, budget) in self.failed:
            return None
        if goal not in self.goals and len(self.goals) > MOST_GOALS:
            return None
        goal = self.goals.setdefault(goal, goal)
        for rewrite, cost in _rewrites(goal, budget):
            if found := self._follow(goal, rewrite, budget - cost, (*path, goal.node)):
                return found
        self.failed.add((goal, budget))
        return None

    def _follow(self, goal: Goal, rewrite: Rewrite, budget: int, path: tuple[Binder, ...]) -> Plan | None:
        rest = []
        for node in pending(rewrite.after):
            inner = replace(goal, node=node)
            plan = (
                self._follow(inner, rewrite.then, budget, path)
                if rewrite.then
                else self.solve(inner, budget, path)
            )
            if plan is None:
                return None
            rest.append(plan)
        return Plan(goal.node, rewrite.after, rewrite.message, tuple(rest))


def _rewrites(goal: Goal, budget: int) -> Iterator[tuple[Rewrite, int]]:
    """What can be done next, the most direct first, each with what it costs of the budget."""
    yield from ((found, 0) for rule in RULES[type(goal.node)] if (found := _attempt(rule, goal)))
    if isinstance(goal.node, Integral):
        # On a bounded range the terms of a sum seldom need each other, and no one substitution suits all.
        if goal.node.body.is_Add and goal.bounded:
            yield from ((found, 0) for rule in integrals.SPLITTING[:1] if (found := _attempt(rule, goal)))
        if budget:
            yield from ((found, 1) for found in integrals.substitutions(goal))
        yield from ((found, 0) for rule in integrals.SPLITTING if (found := _attempt(rule, goal)))
        if budget:
            yield from ((found, 1) for rule in integrals.COSTLY if (found := _attempt(rule, goal)))


@memo
def _attempt(rule: Rule, goal: Goal) -> Rewrite | None:
    try:
        return rule(goal)
    except (Declined, ZeroDivisionError):
        return None
