"""Two formulas, compared at seeded points all over their domain."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from random import Random

import sympy as sp
from flint import acb, arb, ctx, fmpq
from sympy import Basic

from symstat.claims.resolving import branches
from symstat.core.build import conjuncts, relation, symbols_in, whole_subject
from symstat.core.nodes import Binder, DerivativeAt, Integral, Sum, outermost
from symstat.numeric.evaluate import Point, evaluate
from symstat.numeric.numbers import NAN, Infinite, Unevaluable, Value, ball, real, size
from symstat.numeric.points import points, strict

SIGNS = {"=": (0,), "≈": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "!=": (-1, 1)}
SIMPLE = [
    fmpq(n, d) for n, d in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (3, 1), (-2, 1), (1, 3), (1, 4), (4, 1))
]
EXTREME = [
    fmpq(n, d) for n, d in ((1, 97), (23, 1), (-1, 89), (-19, 1), (97, 98), (61, 1), (99, 98), (1, 11))
]
BITS = 256
ROUGH, FINE = 1e-13, 1e-30
"""How nearly equal two values must be seen to be: from quadrature or a search, and from closed forms."""


@dataclass(frozen=True)
class Trial:
    point: Point
    sides: tuple[Value, Value]
    order: int | None
    """The sign of the left less the right; None if they differ and have no order."""
    holds: bool
    excuse: Basic | None = None
    """A condition that goes without saying, and that fails here."""

    @property
    def refutes(self) -> bool:
        return not self.holds and self.excuse is None

    def exact(self, symbols: Iterable[Basic]) -> dict[str, sp.Rational]:
        """The values of these symbols, as short fractions."""
        names = {symbol.name for symbol in symbols}
        return {
            name: sp.Rational(int(v.p), int(v.q))
            if isinstance(v, fmpq) and v.q <= 10**6
            else sp.nsimplify(float(ball(v).mid()), rational=True)
            for name, v in self.point.items()
            if name in names
        }


@dataclass
class Comparison:
    left: Basic
    sign: str
    right: Basic
    conditions: Sequence[Basic]
    finite: Sequence[Basic] = ()
    support: Sequence[Basic] = ()
    may_diverge: tuple[bool, bool] = (False, False)
    """For each side: whether the claim is only about where it is finite."""
    ties: bool = False
    """Whether single points matter, as they do for a discrete law and do not for a density."""
    usually: Sequence[Basic] = ()
    """What holds at all but the simplest points."""
    problem: str = "no point meets its conditions"
    unseen: list[Sequence[Basic]] = field(default_factory=list)
    """The regions that have points, but none at which both sides could be evaluated."""
    random: Random = field(default_factory=lambda: Random(0))

    @cached_property
    def symbols(self) -> frozenset[Basic]:
        return symbols_in(sp.Tuple(self.left, self.right))

    @cached_property
    def is_slow(self) -> bool:
        return any(
            not isinstance(node, DerivativeAt) for node in sp.Tuple(self.left, self.right).atoms(Binder)
        )

    @cached_property
    def tolerance(self) -> float:
        return ROUGH if sp.Tuple(self.left, self.right).has(Binder) else FINE

    def within(self, region: Sequence[Basic], count: int) -> list[Trial]:
        conditions = [c if self.ties else _open(c) for c in (*self.conditions, *self.usually, *region)]
        tried = list(islice(points(conditions, self.symbols, len(region)), 2 * count))
        found = list(islice(filter(None, map(self.at, tried)), count))
        self.unseen += [region] * bool(tried and not found)
        return found

    @cached_property
    def general(self) -> list[Trial]:
        count = 4 if self.is_slow else 14
        matter = [*self.finite, *self.support]
        found = self.within(matter, count) if matter else []
        found += self.within((), count // 2 if matter else count * 3 // 2)
        if sum(trial.excuse is None for trial in found) < 3:  # most formulas are meant for positive values
            found += self.within([relation(sp.Gt, symbol, 0) for symbol in self.symbols], count)
        return found

    def regions(self, formula: Basic) -> Iterator[list[Trial]]:
        """The trials within each case of a formula."""
        for cases in (
            part for part in outermost(formula, (sp.Piecewise, Binder)) if not isinstance(part, Binder)
        ):
            for _, case in branches(cases):
                yield self.within([case], 3 if self.is_slow else 5)

    def varied(self, values: Sequence[fmpq], count: int) -> Iterator[Trial]:
        for _ in range(count if self.general else 0):
            start, share = self.random.choice(self.general).point, self.random.choice((0.3, 0.7, 1))
            point = {
                name: self.random.choice(values) if self.random.random() < share else old
                for name, old in start.items()
            }
            yield from filter(None, [self.allowed(_with_weights(point))])

    def allowed(self, point: Point) -> Trial | None:
        with suppress(Unevaluable):
            if all(evaluate(condition, point) for condition in self.conditions):
                return self.at(point)
        return None

    def at(self, point: Point) -> Trial | None:
        try:
            sides = [self.value(side, point) for side in (self.left, self.right)]
            with ctx.workprec(BITS):
                order = self._order(*sides)
            holds = order in SIGNS[self.sign] or (order is None and self.sign == "!=")
            excuse = None if holds else self._excuse(point, sides)
        except Unevaluable as reason:
            self.problem = str(reason)
            return None
        return Trial(point, (sides[0], sides[1]), order, holds, excuse)

    def value(self, side: Basic, point: Point) -> Value:
        value = (
            evaluate(side, point, 2.0**-100)
            if side.has(Integral, Sum)
            else evaluate(side, point, 2.0**-1000, BITS)
        )
        if isinstance(value, tuple | bool):
            if isinstance(value, bool) or len(value) != 1:
                raise Unevaluable("a side is not one number")
            (value,) = value
        if value is NAN and any(node.has(sp.Piecewise) for node in side.atoms(Binder)):
            raise Unevaluable("it has 0/0 or log(0) outside the support")
        if isinstance(side, sp.Piecewise) and not any(evaluate(case, point) for _, case in side.args):
            raise Unevaluable("no case applies")
        return value if side.has(sp.I) else real(value)

    def _excuse(self, point: Point, sides: Sequence[Value]) -> Basic | None:
        missing = next((c for c in (*self.finite, *self.support) if not evaluate(c, point)), None)
        diverges = any(
            may and isinstance(side, Infinite) for may, side in zip(self.may_diverge, sides, strict=True)
        )
        return sp.true if missing is None and diverges else missing

    def _order(self, left: Value, right: Value) -> int | None:
        if isinstance(left, Infinite) or isinstance(right, Infinite):
            signs = [side.sign if isinstance(side, Infinite) else None for side in (left, right)]
            if None not in signs:  # books say "infinite" and "undefined" of the same moments
                return 0 if 0 in signs or left is right else left.sign
            return None if 0 in signs else signs[0] or -right.sign
        gap, scale = ball(left - right), size(left).max(size(right))
        if size(gap) > 16 * gap.rad() + (scale * self.tolerance / 10 if self.tolerance == ROUGH else 0):
            return None if isinstance(gap, acb) else 1 if gap > 0 else -1
        zero = ball(left).contains(0) and ball(right).contains(0) and gap.rad() <= self.tolerance
        if gap.rad() <= scale * self.tolerance or zero:
            return 0
        raise Unevaluable("the values are not accurate enough to compare")

    def extreme(self, trials: Sequence[Trial]) -> Trial:
        """The nearest that an inequality comes to failing, by a seeded search from its worst trials."""
        starts = sorted((trial for trial in trials if trial.excuse is None), key=self.margin)[
            : 1 if self.is_slow else 4
        ]
        found = min(map(self._descended, starts), key=self.margin)
        rounded = (
            {name: fmpq(round(float(v) * d), d) for name, v in found.point.items()}
            for d in (1, 2, 3, 4, 10, 12)
        )
        return next((trial for trial in map(self.allowed, rounded) if trial and trial.refutes), found)

    def margin(self, trial: Trial) -> float:
        if trial.refutes or any(isinstance(side, Infinite | acb) for side in trial.sides):
            return -1.0 if trial.refutes else 1.0
        with ctx.workprec(BITS):
            left, right = map(ball, trial.sides)
            return float(abs(left - right) / (abs(left) + abs(right) + arb(2) ** -2000))

    def _descended(self, best: Trial) -> Trial:
        step, steps = 1.0, 30 if self.is_slow else 60 + 15 * min(len(best.point), 8)
        for _ in range(steps if best.point else 0):
            if best.refutes:
                break
            name = self.random.choice(sorted(best.point))
            old, move = float(best.point[name]), self.random.gauss(0, step)
            new = old * 3**move if self.random.random() < 0.6 else old + move
            value = (
                fmpq(*float(f"{new:.5g}").as_integer_ratio()) if 1e-6 < abs(new) < 1e4 else best.point[name]
            )
            trial = self.allowed({**best.point, name: value}) or self.allowed(
                {**best.point, name: fmpq(round(new))} if abs(new) < 300 else best.point
            )
            better = trial is not None and trial.excuse is None and self.margin(trial) < self.margin(best)
            best, step = (trial, min(step * 1.5, 2)) if trial and better else (best, max(step * 0.93, 0.01))
        return best


def _with_weights(point: Point) -> Point:
    """Those of a witness cannot be negative."""
    return {name: abs(value) if name.startswith("#w") else value for name, value in point.items()}


def _open(condition: Basic) -> Basic:
    """Without its boundary, unless it is about whole numbers."""
    if isinstance(condition, sp.And) and any(
        whole_subject(part) is not None for part in conjuncts(condition)
    ):
        return condition
    if isinstance(condition, sp.And | sp.Or):
        return condition.func(*map(_open, condition.args))
    return strict(condition)
