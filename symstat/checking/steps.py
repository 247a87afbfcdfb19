"""Evaluates both sides of each step at seeded points."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import cache
from importlib import import_module
from itertools import islice

import sympy as sp
from sympy import Basic, Expr

from symstat.checking.definitions import Definitions
from symstat.checking.estimates import Estimates, LazyPoint
from symstat.core.build import conjuncts, only_if, relation, substitute, symbols_in, whole_subject
from symstat.core.law import Distribution
from symstat.core.nodes import Limit, Observation, Quantity, RandomVariable, outermost, random_variables
from symstat.core.step import Step, all_steps
from symstat.core.trace import Trace
from symstat.numeric.evaluate import Point, evaluate, exact
from symstat.numeric.numbers import Infinite, Unevaluable, Value, ball, size
from symstat.numeric.points import points

POINTS = 4
SPARE_POINTS = 2
MOST_POINTS = 12
SMALL_SAMPLE = 6
LEVELS = (sp.Rational(3, 10), sp.Rational(4, 5))
METHODS = {
    "enumeration": "by going through the outcomes",
    "simulation": "by simulation to within a few per cent",
}
ROUGH_TOLERANCE = 0.08
GROSS = 0.03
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
        self.trace, self.definitions = trace, Definitions(trace)
        sides = [side for step in all_steps(trace.steps) for side in (step.before, step.after)]
        sizes = [law.size for law in trace.laws.values() if law.size is not None]
        formulas = [*sides, *trace.definitions.values(), *trace.introduced.values()]
        formulas += [symbol for law in self.definitions.laws.values() for symbol in law.symbols]
        formulas += [member.index for side in sides for member in side.atoms(Observation)]
        formulas += [node.span[0] for side in sides for node in side.atoms(Limit)]
        self.symbols = {
            s for formula in formulas for s in symbols_in(formula) if not isinstance(s, RandomVariable)
        }
        self.small = tuple(
            relation(sp.Le, size, SMALL_SAMPLE)
            for size in sizes
            if symbols_in(size) <= self.symbols and size.free_symbols
        )
        self.points = cache(self._points)
        # NumPy and SciPy are slow to import.
        self.samples = import_module("symstat.checking.samples").Samples(trace) if trace.estimated else None

    def _points(self, conditions: tuple[Basic, ...], generic: frozenset[Basic]) -> list[Point]:
        """With small samples, if it can."""
        parts = [_strict(part, generic) for condition in conditions for part in conjuncts(condition)]
        if any(
            isinstance(part, sp.Eq) and whole_subject(part) is None and symbols_in(part) & generic
            for part in parts
        ):
            return []
        for extra in dict.fromkeys((self.small, ())):
            found = points((*self.trace.assumptions, *parts, *extra), self.symbols)
            if chosen := list(islice(found, MOST_POINTS)):
                break
        return chosen

    def judge(self, step: Step) -> tuple[Verdict, str]:
        if self.samples and self.samples.concerns(step):
            holds, grounds = self.samples.judge(step)
            return {True: Verdict.HELD, False: Verdict.FAILED, None: Verdict.UNCHECKED}[holds], grounds
        if step.before.has(Limit) and step.after.has(Limit) and step.before.has(Quantity):
            termwise = replace(step, before=_terms(step.before), after=_terms(step.after))
            if (outcome := self.judge(termwise))[0] is Verdict.HELD:
                return outcome
        verdict, grounds, count, notes = Verdict.UNCHECKED, "no point meets its conditions", 0, set[str]()
        regions = [
            (value, found)
            for value, branch in _branches(step.after)
            if (found := self.points(step.conditions + branch, step.generic))
        ]
        for i, (value, region) in enumerate(regions):
            agreed, at = 0, self.definitions.at({})
            for tried, point in enumerate(region):
                if tried >= POINTS + SPARE_POINTS and (agreed or "simulation" not in at.methods):
                    break
                at = self.definitions.at(point)
                try:
                    left, right = (evaluate(side, at) for side in self._sides(step, value))
                    if not (roughly_agree if "simulation" in at.methods else agree)(left, right):
                        if at.blind:
                            raise Unevaluable("too few of the simulated points matter")
                        where = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))
                        return (
                            Verdict.FAILED,
                            f"the sides are {_shown(left)} and {_shown(right)}{' at ' * bool(where)}{where}",
                        )
                    agreed, notes = agreed + 1, notes | at.methods
                except Unevaluable as reason:
                    grounds = str(reason)
                if agreed >= (POINTS if len(regions) == 1 else POINTS // 2) // (1 + ("simulation" in notes)):
                    break
            verdict = Verdict.HELD if agreed and (not i or verdict is Verdict.HELD) else Verdict.UNCHECKED
            count += agreed
        method = "".join(f", {METHODS[note]}" for note in sorted(notes)) + ", with small samples" * bool(
            notes and self.small
        )
        agreement = f"the sides agree at {count} point{'s' * (count > 1)}{method}"
        return verdict, agreement if verdict is Verdict.HELD else grounds

    def _sides(self, step: Step, case: Basic) -> list[Basic]:
        """Two expressions whose values must agree. `case` is the formula of `after` that applies."""
        before, after, define = step.before, step.after, self.definitions.of
        if isinstance(before, Quantity) and before.name in ("law", "asymptotic"):
            if isinstance(case, Distribution):
                return self._laws(before, case)
            if not isinstance(after, Quantity):
                raise Unevaluable("a law that was not named")
            name = "cdf" if before.name == "law" else "asymptotic"
            point = [define(before.another("median", before.subject)) + sp.Rational(1, 97)] * (name == "cdf")
            return [define(side.another(name, side.subject, *point)) for side in (before, after)]
        if random_variables(before):  # functions of a variable are compared through two means
            (variable, *_) = sorted(random_variables(before), key=str)
            return [
                define(sp.Tuple(*(Quantity.of("E", side * f) for f in (1, sp.atan(variable)))))
                for side in (before, after)
            ]
        return [define(before), define(after)]

    def _laws(self, question: Quantity, named: Distribution) -> list[Basic]:
        """Two laws are compared at two points in the bulk of the named one."""
        if question.name == "asymptotic":
            return [
                self.definitions.of(question),
                sp.Tuple(named.parameters["mean"], named.parameters["var"]),
            ]
        variable, law = RandomVariable("#named"), named.law
        estimates = Estimates({variable: law})

        def cut(point: LazyPoint, level: Expr) -> Value:
            value = estimates.quantile(LazyPoint(point, estimates), variable, sp.true, level)
            return exact(
                float(f"{float(value.mid()):.4g}") if law.continuous else round(float(value.mid())) + 0.5
            )

        cuts = [self.definitions.estimates.symbol(cut, level) for level in LEVELS]
        return [
            self.definitions.of(sp.Tuple(*(question.another("cdf", question.subject, x) for x in cuts))),
            sp.Tuple(*(law.expectation(only_if(relation(sp.Le, law.x, x))) for x in cuts)),
        ]


def _terms(expr: Basic) -> Basic:
    """With the terms of each sequence in place of its limit."""
    return substitute(expr, {node: node.body for node in outermost(expr, Limit)})


def _strict(condition: Basic, generic: frozenset[Basic]) -> Basic:
    if isinstance(condition, sp.Or | sp.And):
        return condition.func(*(_strict(part, generic) for part in condition.args))
    weak = isinstance(condition, sp.Le | sp.Ge) and symbols_in(condition) & generic
    return relation(sp.Lt, condition.lts, condition.gts) if weak else condition


def _branches(formula: Basic) -> Iterator[tuple[Basic, tuple[Basic, ...]]]:
    """Each case of a formula, and its conditions."""
    earlier: tuple[Basic, ...] = ()
    cases = isinstance(formula, sp.Piecewise) and not random_variables(formula)
    for value, condition in formula.args if cases else [(formula, sp.true)]:
        yield value, earlier if condition is sp.true else (*earlier, condition)
        earlier += (sp.Not(condition).to_nnf(simplify=False),)


def agree(left: Value, right: Value) -> bool:
    """Whether two values are equal. If their balls are too wide to tell, that is `Unevaluable`."""
    if isinstance(left, tuple) or isinstance(right, tuple):
        left, right = (side if isinstance(side, tuple) else (side,) for side in (left, right))
        return len(left) == len(right) and all(map(agree, left, right))
    if isinstance(left, Infinite | bool) or isinstance(right, Infinite | bool):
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
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, tuple) and isinstance(right, tuple):
        return all(map(roughly_agree, left, right))
    if isinstance(left, Infinite | tuple) or isinstance(right, Infinite | tuple):
        raise Unevaluable("simulation cannot tell whether a value is infinite")
    gap = ball(left - right)
    if size(gap) > 6 * gap.rad() + GROSS * size(left).max(size(right)) + TOLERANCE:
        return False
    if size(gap) <= 1.5 * gap.rad() + TOLERANCE and gap.rad() <= ROUGH_TOLERANCE * size(left).max(
        size(right)
    ).max(ball(0.1)):
        return True
    raise Unevaluable("simulation is not accurate enough to compare the sides")


def _shown(value: Value) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(map(_shown, value)) + "}"
    return repr(value) if isinstance(value, Infinite | bool) else ball(value).mid().str(12, radius=False)
