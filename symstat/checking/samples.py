"""Checks the steps of an estimator on seeded samples."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic
from sympy.core.function import AppliedUndef

from symstat.checking.seeded import Numbers, Seeded
from symstat.core.build import conjuncts, depends, relation, symbols_in
from symstat.core.nodes import Quantity, Statistic
from symstat.core.step import Step
from symstat.core.trace import Trace
from symstat.numeric.numbers import Unevaluable
from symstat.numeric.points import described, points, strict

OF_THE_SAMPLE = ("likelihood", "loglik", "score", "mle", "mom", "sufficient")
SIZE = 41
SAMPLES, MOST_TRIES = 2, 10
EXACT, SEARCHED = 1e-9, 3e-5
"""How closely the sides must agree, without and with an estimate in them."""


class Samples:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.tried = trace, list[Seeded]()
        (self.law,) = trace.laws.values()

    def concerns(self, step: Step) -> bool:
        quantities = {quantity.name for quantity in step.before.atoms(Quantity)}
        return step.before.has(Statistic, AppliedUndef) or not quantities.isdisjoint(OF_THE_SAMPLE)

    def judge(self, step: Step) -> tuple[bool | None, str]:
        """Whether the step holds, if that can be told; and the grounds."""
        agreed, grounds = 0, "no point meets its conditions"
        for sample in self._samples(step.conditions):
            try:
                with np.errstate(all="ignore"):
                    if fault := _fault(sample, step):
                        place = described(sample.point)
                        return False, f"{fault} on a sample of {len(sample.x)} drawn at {place}"
            except Unevaluable as reason:
                grounds = str(reason)
            else:
                agreed += 1
                if agreed == SAMPLES:
                    break
        if not agreed:
            return None, grounds
        return True, f"the sides agree on {agreed} seeded {'samples' if agreed > 1 else 'sample'}"

    def _samples(self, conditions: tuple[Basic, ...]) -> Iterator[Seeded]:
        size, symbols = self.law.count, replace(self.law, size=None).symbols
        sized = [relation(sp.Eq, size, SIZE)] if size.is_Symbol else []
        within = [*map(strict, (part for whole in self.trace.assumptions for part in conjuncts(whole)))]
        found = list(islice(points((*within, *conditions, *sized), symbols | symbols_in(size)), MOST_TRIES))
        for seed, point in enumerate((found * MOST_TRIES)[:MOST_TRIES]):
            known = (s for s in self.tried if (s.seed, s.point) == (seed, point))
            if (sample := next(known, None)) is None:
                self.tried.append(sample := Seeded(self.trace, point, seed))
            yield sample


def _fault(sample: Seeded, step: Step) -> str | None:
    before, after = step.before, step.after
    method = before.name if isinstance(before, Quantity) else ""
    if method == "sufficient":
        return _insufficient(sample, after if isinstance(after, sp.Tuple) else sp.Tuple(after))
    parts = list(after) if isinstance(after, sp.Tuple) else [after]
    if isinstance(parts[0], sp.Eq):
        at = sample.inside(sample.estimates(method), closed_too=True)
        pairs = [
            (_size(sample, part, at), sample.value(part.lhs, at), sample.value(part.rhs, at))
            for part in parts
        ]
        return next(filter(None, (_differ(a, b, SEARCHED, scale) for scale, a, b in pairs)), None)
    if method in ("mle", "mom"):
        claims = {
            t.name: sample.value(part, sample.truth) for t, part in zip(before.options, parts, strict=True)
        }
        best = sample.estimates(method)
        fault = next(
            filter(None, (_differ(best[name], claims[name], SEARCHED, 0.1) for name in claims)), None
        )
        # A likelihood may have a flat top, as at the median of an even number.
        return None if fault and method == "mle" and sample.is_as_likely(claims) else fault
    searched = any(q.name in ("mle", "mom") for q in sp.Tuple(before, after).atoms(Quantity))
    tolerance = 1e3 * EXACT if method == "score" else EXACT
    if searched:
        tolerance = 10 * SEARCHED
    scale = 0.0 if method == "likelihood" or searched else _size(sample, after, sample.truth)
    return _differ(sample.value(before, sample.truth), sample.value(after, sample.truth), tolerance, scale)


def _size(sample: Seeded, expr: Basic, at: Numbers) -> float:
    """Of its largest term, and at least that of a typical observation's."""
    sides = expr.args if isinstance(expr, sp.Eq) else [expr]
    return max(1.0, *(np.max(np.abs(sample.value(t, at))) for side in sides for t in sp.Add.make_args(side)))


def _insufficient(sample: Seeded, statistics: sp.Tuple) -> str | None:
    """Over many samples, a log-likelihood ratio must be a linear function of the statistics."""
    parts, unknown = sample.law.parts, sample.trace.estimated
    for kind, end in (("min", parts[0].lo), ("max", parts[-1].hi)):
        if (
            any(depends(end, theta) for theta in unknown)
            and Statistic.of(kind, sample.variable) not in statistics
        ):
            return f"the support moves, and the {kind} is left out"
    rng, rows = np.random.default_rng(sample.seed), list[list[float]]()
    other = {
        **sample.truth,
        **{name: sample.truth[name] * rng.uniform(0.98, 1.02) for name in sample.names},
    }
    for x in (rng.choice(sample.x, len(sample.x)) for _ in range(200)):
        ratio = sample.loglik(other, x) - sample.loglik(sample.truth, x)
        if math.isfinite(ratio) and len(rows) < 16:
            rows.append([ratio, 1.0, *(float(sample.value(s, sample.truth, x)) for s in statistics)])
    if len(rows) < len(statistics) + 4:
        raise Unevaluable("too few samples are possible under both values of the parameters")
    ratios, design = np.array(rows)[:, 0], np.array(rows)[:, 1:]
    left = ratios - design @ np.linalg.lstsq(design, ratios)[0]
    unexplained = np.abs(left).max() > 1e-7 * (1 + np.abs(ratios).max())
    return "the likelihood ratio depends on more" if unexplained else None


def _differ(left: Any, right: Any, tolerance: float, scale: float) -> str | None:
    left, right = np.broadcast_arrays(left, right)
    if not (np.isfinite(left).all() and np.isfinite(right).all()) or not (scale or left.any()):
        raise Unevaluable("a side has no finite value")
    gaps = np.abs(left - right) - tolerance * np.maximum(np.abs(left), scale)
    worst = int(gaps.argmax())
    return f"the sides are {left.flat[worst]:.12g} and {right.flat[worst]:.12g}" if gaps.max() > 0 else None
