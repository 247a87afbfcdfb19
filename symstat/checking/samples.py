"""Checks the steps of an estimator on seeded samples. There an estimate is found by a plain search."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from symstat.core.build import conjuncts, depends, only_if, relation, substitute, symbols_in, whole_subject
from symstat.core.law import Atom, Stretch
from symstat.core.nodes import Binder, DerivativeAt, Quantity, Statistic, Unsolved, outermost
from symstat.core.step import Step
from symstat.core.trace import Trace
from symstat.numeric.draws import drawn
from symstat.numeric.evaluate import Point, evaluate, exact
from symstat.numeric.floats import Array, floats
from symstat.numeric.numbers import Unevaluable, ball
from symstat.numeric.points import points

OF_THE_SAMPLE = ("likelihood", "loglik", "score", "mle", "mom", "sufficient")
SIZE, LARGEST_SIZE = 41, 5000
SAMPLES, MOST_TRIES = 2, 10
EXACT, SEARCHED = 1e-9, 3e-5
"""How closely the sides must agree, without and with an estimate in them."""
CLEAR_OF_THE_EDGE = 1e-3
Numbers = dict[str, Any]


class Samples:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.tried = trace, list[_Sample]()
        ((self.variable, law),) = trace.laws.items()
        self.law = law.substituted({law.x: self.variable})
        self.names = [theta.name for theta in trace.estimated]

    def concerns(self, step: Step) -> bool:
        quantities = {quantity.name for quantity in step.before.atoms(Quantity)}
        return step.before.has(Statistic, AppliedUndef) or not quantities.isdisjoint(OF_THE_SAMPLE)

    def judge(self, step: Step) -> tuple[bool | None, str]:
        """Whether the step holds, if that can be told; and the grounds."""
        agreed, grounds = 0, "no point meets its conditions"
        for sample in self._samples(step.conditions):
            try:
                with np.errstate(all="ignore"):
                    if fault := sample.fault(step):
                        return False, f"{fault} on a sample of {len(sample.x)} drawn at {sample.place}"
            except Unevaluable as reason:
                grounds = str(reason)
            else:
                if (agreed := agreed + 1) == SAMPLES:
                    break
        return (
            (True, f"the sides agree on {agreed} seeded sample{'s' * (agreed > 1)}")
            if agreed
            else (None, grounds)
        )

    def _samples(self, conditions: tuple[Basic, ...]) -> Iterator["_Sample"]:
        size, symbols = self.law.count, replace(self.law, size=None).symbols
        sized = [relation(sp.Eq, size, SIZE)] if size.is_Symbol else []
        strict = [*map(_strict, (part for whole in self.trace.assumptions for part in conjuncts(whole)))]
        found = list(islice(points((*strict, *conditions, *sized), symbols | symbols_in(size)), MOST_TRIES))
        for seed, point in enumerate((found * MOST_TRIES)[:MOST_TRIES]):
            known = (s for s in self.tried if (s.seed, s.point) == (seed, point))
            if (sample := next(known, None)) is None:
                self.tried.append(sample := _Sample(self, point, seed))
            yield sample

    @cached_property
    def terms(self) -> list[Expr]:
        """Of the density, with respect to length and a unit mass at each atom."""
        x, parts = self.variable, self.law.parts
        apart = sp.And(*(relation(sp.Ne, x, part.lo) for part in parts if isinstance(part, Atom)))
        return [
            only_if(sp.And(p.support(x), apart if isinstance(p, Stretch) else True), p.formula) for p in parts
        ]


def _strict(condition: Basic) -> Basic:
    return (
        relation(sp.Lt, condition.lts, condition.gts) if isinstance(condition, sp.Le | sp.Ge) else condition
    )


def _number(expr: Basic, at: Numbers) -> float:
    return float(ball(evaluate(expr, {s.name: exact(float(at[s.name])) for s in symbols_in(expr)})).mid())


class _Sample:
    def __init__(self, owner: Samples, point: Point, seed: int) -> None:
        self.owner, self.point, self.seed = owner, point, seed
        self.truth = {name: np.float64(float(ball(value).mid())) for name, value in point.items()}
        self.place = ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))

    @cached_property
    def x(self) -> Array:
        return self._drawn(self.seed)

    def _drawn(self, seed: int) -> Array:
        law, variable = self.owner.law, self.owner.variable
        if (size := round(_number(law.size, self.truth))) > LARGEST_SIZE:
            raise Unevaluable("a sample too large to simulate")
        values = {c: sp.Float(_number(c, self.truth)) for c in outermost(law.formulas, Unsolved)}
        single = replace(law.substituted({**values, variable: sp.Symbol("#x")}), size=None)
        draws = drawn({variable: single}, self.truth, {})
        weights = draws.weights / draws.weights.sum()
        return np.random.default_rng(seed).choice(draws.columns[variable.name], size, p=weights)

    def fault(self, step: Step) -> str | None:
        before, after = step.before, step.after
        method = before.name if isinstance(before, Quantity) else ""
        if method == "sufficient":
            return self._insufficient(after if isinstance(after, sp.Tuple) else sp.Tuple(after))
        parts = list(after) if isinstance(after, sp.Tuple) else [after]
        if isinstance(parts[0], sp.Eq):
            at = self._inside(self.estimates(method), [*map(_strict, self.owner.trace.assumptions)])
            pairs = [
                (self._size(part, at), self.value(part.lhs, at), self.value(part.rhs, at)) for part in parts
            ]
            return next(filter(None, (_differ(a, b, SEARCHED, scale) for scale, a, b in pairs)), None)
        if method in ("mle", "mom"):
            claims = {
                t.name: self.value(part, self.truth) for t, part in zip(before.options, parts, strict=True)
            }
            best = self.estimates(method)
            fault = next(
                filter(None, (_differ(best[name], claims[name], SEARCHED, 0.1) for name in claims)), None
            )
            # A likelihood may have a flat top, as at the median of an even number.
            return None if fault and method == "mle" and self._is_as_likely(claims) else fault
        searched = any(q.name in ("mle", "mom") for q in sp.Tuple(before, after).atoms(Quantity))
        tolerance = 10 * SEARCHED if searched else 1e3 * EXACT if method == "score" else EXACT
        scale = 0.0 if method == "likelihood" or searched else self._size(after, self.truth)
        return _differ(self.value(before, self.truth), self.value(after, self.truth), tolerance, scale)

    def _size(self, expr: Basic, at: Numbers) -> float:
        """Of its largest term, and at least that of a typical observation's."""
        sides = expr.args if isinstance(expr, sp.Eq) else [expr]
        return max(
            1.0, *(np.max(np.abs(self.value(t, at))) for side in sides for t in sp.Add.make_args(side))
        )

    def value(self, expr: Basic, at: Numbers, x: Array | None = None) -> Any:
        """One for each observation, if the variable stands outside any statistic."""
        x = self.x if x is None else x
        parts = outermost(expr, (Statistic, Quantity, Binder, AppliedUndef))
        symbols = {part: sp.Symbol(f"#{i}") for i, part in enumerate(parts)}
        values = {symbols[part].name: np.asarray(self._part(part, at, x)) for part in parts}
        plain = substitute(expr, symbols).replace(Unsolved, lambda inner: inner) if parts else expr
        return floats(plain, {**at, self.owner.variable.name: x, **values})

    def _part(self, part: Basic, at: Numbers, x: Array) -> Any:
        if isinstance(part, Statistic):
            values = np.broadcast_to(self.value(part.body, at, x), x.shape)
            if part.kind == "order":
                return np.sort(values)[round(float(self.value(part.rank, at, x))) - 1]
            return getattr(np, part.kind)(values)
        if isinstance(part, AppliedUndef):
            terms = [self.value(term, at, x) for term in self.owner.terms]
            return terms[int(part.func.__name__.removeprefix("r_")) - 1] / sum(terms)
        if isinstance(part, DerivativeAt) and part.has(Quantity):
            where = {**at, part.span[0].name: self.value(part.span[1], at, x)}
            return _slope(lambda moved: self.value(part.body, moved, x), where, part.span[0].name)
        if isinstance(part, Binder):
            return _number(part, at)
        if part.name == "score":
            return _slope(self.loglik, at, part.options[0].name)
        if part.name in ("mle", "mom"):
            return self.estimates(part.name)[part.options[0].name]
        return self.loglik(at) if part.name == "loglik" else np.exp(self.loglik(at))

    @cached_property
    def _density(self) -> Expr:
        return sp.Add(*self.owner.terms)

    def loglik(self, at: Numbers, x: Array | None = None) -> float:
        return float(np.log(self.value(self._density, at, x)).sum())

    def estimates(self, method: str) -> Numbers:
        if isinstance(found := self._likeliest if method == "mle" else self._matching, Unevaluable):
            raise found
        return found

    def _inside(self, at: Numbers, conditions: list[Basic]) -> Numbers:
        margins = (
            c.gts - c.lts for whole in conditions for c in conjuncts(whole) if isinstance(c, sp.Lt | sp.Gt)
        )
        near = any(
            self.value(m, at) < CLEAR_OF_THE_EDGE
            for m in margins
            if {s.name for s in symbols_in(m)} <= set(at)
        )
        if near or any(abs(at[name]) > 300 * (1 + abs(self.truth[name])) for name in self.owner.names):
            raise Unevaluable("the estimates lie at the edge of their range")
        return at

    def _allowed(self, at: Numbers) -> bool:
        conditions = self.owner.trace.assumptions
        return all(floats(c, at) for c in conditions if {s.name for s in symbols_in(c)} <= set(at))

    def _search(self, start: Numbers, names: list[str]) -> tuple[Numbers, float]:
        """By Nelder and Mead's simplex, which needs no derivative; integers go a step at a time."""
        stated = (whole_subject(part) for whole in self.owner.trace.assumptions for part in conjuncts(whole))
        whole = [subject.name for subject in stated if subject is not None and str(subject) in names]
        real = [name for name in names if name not in whole]

        def cost(values: Any, at: Numbers) -> float:
            at = {**at, **dict(zip(real, values, strict=True))}
            value = self.loglik(at) if self._allowed(at) else -math.inf
            return -value if math.isfinite(value) else 1e300

        def polished(at: Numbers) -> tuple[Numbers, float]:
            values, options = (
                [at[name] for name in real],
                {"xatol": 1e-9, "fatol": 1e-12, "maxfev": 600 * len(real)},
            )
            for _ in range(2 if real else 0):
                values = optimize.minimize(cost, values, (at,), "Nelder-Mead", options=options).x
            return {**at, **dict(zip(real, values, strict=True))}, -cost(values, at)

        best, height = polished(start)
        for _ in range(200):
            near = (polished({**best, name: best[name] + way}) for name in whole for way in (-1, 1))
            if (step := max(near, key=lambda found: found[1], default=(best, height)))[1] <= height:
                return best, height
            best, height = step
        raise Unevaluable("the search did not end")

    @cached_property
    def _likeliest(self) -> Numbers | Unevaluable:
        try:
            best, height = self._search(self.truth, self.owner.names)
            near = (
                {**best, name: best[name] * by} for name in self.owner.names for by in (1 - 1e-5, 1 + 1e-5)
            )
            if any(self._allowed(at) and self.loglik(at) > height + 1e-10 for at in near):
                raise Unevaluable("the search stalled")
            return self._inside(best, list(self.owner.trace.assumptions))
        except Unevaluable as reason:
            return reason

    def _is_as_likely(self, claims: Numbers) -> bool:
        best = self.estimates("mle")
        others = [name for name in self.owner.names if name not in claims]
        return self._search({**best, **claims}, others)[1] >= self.loglik(best) - 1e-9

    @cached_property
    def _matching(self) -> Numbers | Unevaluable:
        """Solves the first equations that involve a parameter, with each moment by quadrature."""
        names, law = self.owner.names, self.owner.law.substituted({self.owner.variable: sp.Symbol("#x")})
        try:
            nearby = {name: self.truth[name] * (1 + (k + 1) / 97) for k, name in enumerate(names)}
            moments = ((k, law.expectation(law.x**k)) for k in range(1, len(names) + 3))
            varying = (
                (moment, np.mean(self.x**k))
                for k, moment in moments
                if abs(_number(moment, self.truth) - _number(moment, {**self.truth, **nearby})) > 1e-12
            )
            chosen = list(islice(varying, len(names)))

            def gaps(values: Any) -> list[float]:
                at = {**self.truth, **dict(zip(names, values, strict=True))}
                return [_number(m, at) - target if self._allowed(at) else 1e9 for m, target in chosen]

            found = optimize.root(
                gaps, [self.truth[name] for name in names], options={"maxfev": 60, "factor": 0.3}
            )
            if not found.success or np.abs(found.fun).max() > 1e-6 * max(1, *(abs(t) for _, t in chosen)):
                raise Unevaluable("the moments of the sample could not be matched")
        except (Unevaluable, TypeError) as reason:
            return Unevaluable(str(reason))
        return {**self.truth, **dict(zip(names, found.x, strict=True))}

    def _insufficient(self, statistics: sp.Tuple) -> str | None:
        """Over many samples, a log-likelihood ratio must be a linear function of the statistics."""
        parts, unknown = self.owner.law.parts, self.owner.trace.estimated
        for kind, end in (("min", parts[0].lo), ("max", parts[-1].hi)):
            if (
                any(depends(end, theta) for theta in unknown)
                and Statistic.of(kind, self.owner.variable) not in statistics
            ):
                return f"the support moves, and the {kind} is left out"
        rng, rows = np.random.default_rng(self.seed), list[list[float]]()
        other = {
            **self.truth,
            **{name: self.truth[name] * rng.uniform(0.98, 1.02) for name in self.owner.names},
        }
        for x in (rng.choice(self.x, len(self.x)) for _ in range(200)):
            if math.isfinite(ratio := self.loglik(other, x) - self.loglik(self.truth, x)) and len(rows) < 16:
                rows.append([ratio, 1.0, *(float(self.value(s, self.truth, x)) for s in statistics)])
        if len(rows) < len(statistics) + 4:
            raise Unevaluable("too few samples are possible under both values of the parameters")
        ratios, design = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        left = ratios - design @ np.linalg.lstsq(design, ratios)[0]
        return (
            "the likelihood ratio depends on more"
            if np.abs(left).max() > 1e-7 * (1 + np.abs(ratios).max())
            else None
        )


def _slope(function: Any, at: Numbers, name: str) -> float:
    step = 1e-4 * (abs(at[name]) or 1.0)
    far, near = (
        function({**at, name: at[name] + h}) - function({**at, name: at[name] - h}) for h in (2 * step, step)
    )
    if not abs(far - 2 * near) <= 1e-3 * (abs(near) + step):
        raise Unevaluable("a derivative at a corner")
    return float((8 * near - far) / (12 * step))


def _differ(left: Any, right: Any, tolerance: float, scale: float) -> str | None:
    left, right = np.broadcast_arrays(left, right)
    if not (np.isfinite(left).all() and np.isfinite(right).all()) or not (scale or left.any()):
        raise Unevaluable("a side has no finite value")
    gaps = np.abs(left - right) - tolerance * np.maximum(np.abs(left), scale)
    worst = int(gaps.argmax())
    return f"the sides are {left.flat[worst]:.12g} and {right.flat[worst]:.12g}" if gaps.max() > 0 else None
