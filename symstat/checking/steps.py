"""Evaluates both sides of each step at seeded points."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from importlib import import_module
from itertools import islice

import sympy as sp
from sympy import Basic, Expr

from symstat.checking.agreement import agree, roughly_agree, shown
from symstat.checking.definitions import Definitions
from symstat.checking.estimates import Estimates, LazyPoint
from symstat.core.build import (
    conjuncts,
    only_if,
    parameters_in,
    relation,
    substitute,
    symbols_in,
    whole_subject,
)
from symstat.core.law import Distribution
from symstat.core.nodes import Limit, Observation, Quantity, RandomVariable, outermost, random_variables
from symstat.core.step import Step, all_steps
from symstat.core.trace import Trace
from symstat.numeric.evaluate import Point, evaluate, exact
from symstat.numeric.numbers import Unevaluable, Value
from symstat.numeric.points import described, points, strict

POINTS = 4
SPARE_POINTS = 2
MOST_POINTS = 12
SMALL_SAMPLE = 6
LEVELS = (sp.Rational(3, 10), sp.Rational(4, 5))
METHODS = {
    "enumeration": "by going through the outcomes",
    "simulation": "by simulation to within a few per cent",
}


class Verdict(Enum):
    HELD = "held"
    FAILED = "failed"
    UNCHECKED = "unchecked"


def check_steps(trace: Trace) -> Iterator[tuple[Verdict, str]]:
    """A verdict and its grounds for each step, in the order of `all_steps`."""
    checker = _Checker(trace)
    return (checker.judge(step) for step in all_steps(trace.steps))


@dataclass
class _Evidence:
    """What has been seen of one step."""

    counts: list[int] = field(default_factory=list)
    """For each of its cases, at how many points the sides agreed."""
    methods: set[str] = field(default_factory=set)
    obstacle: str = "no point meets its conditions"


class _Checker:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.definitions = trace, Definitions(trace)
        sides = [side for step in all_steps(trace.steps) for side in (step.before, step.after)]
        sizes = [law.size for law in trace.laws.values() if law.size is not None]
        formulas = [*sides, *trace.definitions.values(), *trace.introduced.values()]
        formulas += [symbol for law in self.definitions.laws.values() for symbol in law.symbols]
        formulas += [member.index for side in sides for member in side.atoms(Observation)]
        formulas += [node.span[0] for side in sides for node in side.atoms(Limit)]
        self.symbols = {s for formula in formulas for s in parameters_in(formula)}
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
        regions = [
            (case, found)
            for case, branch in _branches(step.after)
            if (found := self.points(step.conditions + branch, step.generic))
        ]
        evidence, wanted = _Evidence(), POINTS if len(regions) == 1 else POINTS // 2
        for case, region in regions:
            if fault := self._compare(step, case, region, wanted, evidence):
                return Verdict.FAILED, fault
        if not evidence.counts or not all(evidence.counts):
            return Verdict.UNCHECKED, evidence.obstacle
        count = sum(evidence.counts)
        grounds = [f"the sides agree at {count} {'points' if count > 1 else 'point'}"]
        grounds += [METHODS[method] for method in sorted(evidence.methods)]
        if evidence.methods and self.small:
            grounds.append("with small samples")
        return Verdict.HELD, ", ".join(grounds)

    def _compare(
        self, step: Step, case: Basic, region: list[Point], wanted: int, evidence: _Evidence
    ) -> str | None:
        """How the sides differ in one case of a step, if they do. Otherwise it adds to the evidence."""
        agreed, at = 0, self.definitions.at({})
        for tried, point in enumerate(region):
            if tried >= POINTS + SPARE_POINTS and (agreed or "simulation" not in at.methods):
                break
            at = self.definitions.at(point)
            try:
                if fault := _difference(self._sides(step, case), at):
                    return f"{fault} at {described(point)}" if point else fault
                agreed += 1
                evidence.methods |= at.methods
            except Unevaluable as reason:
                evidence.obstacle = str(reason)
            if agreed >= (wanted // 2 if "simulation" in evidence.methods else wanted):
                break
        evidence.counts.append(agreed)
        return None

    def _sides(self, step: Step, case: Basic) -> list[Basic]:
        """Two expressions whose values must agree. `case` is the formula of `after` that applies."""
        before, after, define = step.before, step.after, self.definitions.of
        if isinstance(before, Quantity) and before.name in ("law", "asymptotic"):
            if isinstance(case, Distribution):
                return self._laws(before, case)
            if not isinstance(after, Quantity):
                raise Unevaluable("a law that was not named")
            if before.name == "asymptotic":
                return [define(side.another("asymptotic", side.subject)) for side in (before, after)]
            point = define(before.another("median", before.subject)) + sp.Rational(1, 97)
            return [define(side.another("cdf", side.subject, point)) for side in (before, after)]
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
            x = float(estimates.quantile(LazyPoint(point, estimates), variable, sp.true, level).mid())
            return exact(float(f"{x:.4g}") if law.continuous else round(x) + 0.5)

        cuts = [self.definitions.estimates.symbol(cut, level) for level in LEVELS]
        return [
            self.definitions.of(sp.Tuple(*(question.another("cdf", question.subject, x) for x in cuts))),
            sp.Tuple(*(law.expectation(only_if(relation(sp.Le, law.x, x))) for x in cuts)),
        ]


def _difference(sides: list[Basic], at: LazyPoint) -> str | None:
    left, right = (evaluate(side, at) for side in sides)
    compare = roughly_agree if "simulation" in at.methods else agree
    if compare(left, right):
        return None
    if at.blind:
        raise Unevaluable("too few of the simulated points matter")
    return f"the sides are {shown(left)} and {shown(right)}"


def _terms(expr: Basic) -> Basic:
    """With the terms of each sequence in place of its limit."""
    return substitute(expr, {node: node.body for node in outermost(expr, Limit)})


def _strict(condition: Basic, generic: frozenset[Basic]) -> Basic:
    if isinstance(condition, sp.Or | sp.And):
        return condition.func(*(_strict(part, generic) for part in condition.args))
    return strict(condition) if symbols_in(condition) & generic else condition


def _branches(formula: Basic) -> Iterator[tuple[Basic, tuple[Basic, ...]]]:
    """Each case of a formula, and its conditions."""
    earlier: tuple[Basic, ...] = ()
    cases = isinstance(formula, sp.Piecewise) and not random_variables(formula)
    for value, condition in formula.args if cases else [(formula, sp.true)]:
        yield value, earlier if condition is sp.true else (*earlier, condition)
        earlier += (sp.Not(condition).to_nnf(simplify=False),)
