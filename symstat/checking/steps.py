"""Evaluates both sides of each step at seeded points."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from itertools import islice

import sympy as sp
from sympy import Basic

from symstat.checking.definitions import Definitions
from symstat.core.build import symbols_in
from symstat.core.nodes import RandomVariable, Simulated
from symstat.core.step import Step, all_steps
from symstat.core.trace import Trace
from symstat.numeric.evaluate import Point, evaluate
from symstat.numeric.numbers import Infinite, Unevaluable, Value, ball, size
from symstat.numeric.points import points

POINTS = 4
SPARE_POINTS = 2
ROUGH_TOLERANCE = 0.05
TOLERANCE = 1e-10
"""Two values are equal if their balls, widened by this share, overlap and are no wider than it."""


class Verdict(Enum):
    HELD = "held"
    FAILED = "failed"
    UNCHECKED = "unchecked"


def check_steps(trace: Trace) -> Iterator[tuple[Verdict, str]]:
    """A verdict and its grounds for each step, in the order of `all_steps`."""
    checker = _Checker(trace)
    return (checker.judge(step) for step in all_steps(trace.steps))


class _Checker:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.definitions = trace, Definitions(trace.laws, trace.definitions)
        formulas = [side for step in all_steps(trace.steps) for side in (step.before, step.after)]
        formulas += [law.expectation(sp.S.One) for law in trace.laws.values()] + list(
            trace.definitions.values()
        )
        self.symbols = {
            s for formula in formulas for s in symbols_in(formula) if not isinstance(s, RandomVariable)
        }
        self.points = cache(self._points)

    def _points(self, conditions: tuple[Basic, ...]) -> list[Point]:
        return list(
            islice(points((*self.trace.assumptions, *conditions), self.symbols), POINTS + SPARE_POINTS)
        )

    def judge(self, step: Step) -> tuple[Verdict, str]:
        try:
            sides = [self.definitions.of(side) for side in (step.before, step.after)]
        except Unevaluable as reason:
            return Verdict.UNCHECKED, str(reason)
        simulated = any(side.has(Simulated) for side in sides)
        compare = roughly_agree if simulated else agree
        regions = [
            found for branch in _branches(step.after) if (found := self.points(step.conditions + branch))
        ]
        verdict, grounds, count = (
            Verdict.HELD if regions else Verdict.UNCHECKED,
            "no point meets its conditions",
            0,
        )
        for region in regions:
            agreed = 0
            for point in region:
                try:
                    left, right = (evaluate(side, point) for side in sides)
                    if not compare(left, right):
                        where = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
                        return (
                            Verdict.FAILED,
                            f"the sides are {_shown(left)} and {_shown(right)}{' at ' * bool(where)}{where}",
                        )
                    agreed += 1
                except Unevaluable as reason:
                    grounds = str(reason)
                if agreed == (POINTS if len(regions) == 1 else POINTS // 2):
                    break
            verdict, count = verdict if agreed else Verdict.UNCHECKED, count + agreed
        method = ", by simulation to about two digits" * simulated
        agreement = f"the sides agree at {count} point{'s' * (count > 1)}{method}"
        return verdict, agreement if verdict is Verdict.HELD else grounds


def _branches(formula: Basic) -> Iterator[tuple[Basic, ...]]:
    """The conditions of each case of a formula."""
    earlier: tuple[Basic, ...] = ()
    for _, condition in formula.args if isinstance(formula, sp.Piecewise) else [(formula, sp.true)]:
        yield earlier if condition is sp.true else (*earlier, condition)
        earlier += (sp.Not(condition).to_nnf(simplify=False),)


def agree(left: Value, right: Value) -> bool:
    """Whether two values are equal. If their balls are too wide to tell, that is `Unevaluable`."""
    if isinstance(left, tuple) or isinstance(right, tuple):
        left, right = (side if isinstance(side, tuple) else (side,) for side in (left, right))
        return len(left) == len(right) and all(map(agree, left, right))
    if isinstance(left, Infinite) or isinstance(right, Infinite):
        return left is right
    gap, scale = ball(left - right), size(left).max(size(right))
    if size(gap) > 16 * gap.rad() + scale * TOLERANCE / 100:
        return False
    if gap.rad() <= scale * TOLERANCE or (
        gap.rad() <= TOLERANCE / 100 and ball(left).contains(0) and ball(right).contains(0)
    ):
        return True
    raise Unevaluable("the values are not accurate enough to compare")


def roughly_agree(left: Value, right: Value) -> bool:
    """The same for a simulated side. Its error bound is only statistical, so a failure must be gross."""
    if isinstance(left, Infinite | tuple) or isinstance(right, Infinite | tuple):
        raise Unevaluable("simulation cannot tell whether a value is infinite")
    gap = ball(left - right)
    if size(gap) > 8 * gap.rad() + TOLERANCE:
        return False
    if gap.contains(0) and gap.rad() <= ROUGH_TOLERANCE * size(left).max(size(right)).max(ball(0.1)):
        return True
    raise Unevaluable("simulation is not accurate enough to compare the sides")


def _shown(value: Value) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(map(_shown, value)) + "}"
    return repr(value) if isinstance(value, Infinite) else ball(value).mid().str(12, radius=False)
