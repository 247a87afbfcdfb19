"""A seeded sample, on which statistics are computed and estimates are found by a plain search."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from symstat.core.build import conjuncts, only_if, relation, substitute, symbols_in, whole_subject
from symstat.core.law import Atom, Stretch
from symstat.core.nodes import Binder, DerivativeAt, Quantity, Statistic, Unsolved, outermost
from symstat.core.trace import Trace
from symstat.numeric.draws import drawn
from symstat.numeric.evaluate import Point, evaluate, exact
from symstat.numeric.floats import Array, floats
from symstat.numeric.numbers import Unevaluable, ball
from symstat.numeric.points import strict

LARGEST_SIZE = 5000
CLEAR_OF_THE_EDGE = 1e-3
Numbers = dict[str, Any]


def _number(expr: Basic, at: Numbers) -> float:
    return float(ball(evaluate(expr, {s.name: exact(float(at[s.name])) for s in symbols_in(expr)})).mid())


class Seeded:
    """A sample drawn at one point of the parameters."""

    def __init__(self, trace: Trace, point: Point, seed: int) -> None:
        self.trace, self.point, self.seed = trace, point, seed
        ((self.variable, law),) = trace.laws.items()
        self.law = law.substituted({law.x: self.variable})
        self.names = [theta.name for theta in trace.estimated]
        self.truth = {name: np.float64(float(ball(value).mid())) for name, value in point.items()}

    @cached_property
    def x(self) -> Array:
        law, variable = self.law, self.variable
        if (size := round(_number(law.size, self.truth))) > LARGEST_SIZE:
            raise Unevaluable("a sample too large to simulate")
        values = {c: sp.Float(_number(c, self.truth)) for c in outermost(law.formulas, Unsolved)}
        single = replace(law.substituted({**values, variable: sp.Symbol("#x")}), size=None)
        draws = drawn({variable: single}, self.truth, {})
        weights = draws.weights / draws.weights.sum()
        return np.random.default_rng(self.seed).choice(draws.columns[variable.name], size, p=weights)

    @cached_property
    def terms(self) -> list[Expr]:
        """Of the density, with respect to length and a unit mass at each atom."""
        x, parts = self.variable, self.law.parts
        apart = sp.And(*(relation(sp.Ne, x, part.lo) for part in parts if isinstance(part, Atom)))
        return [
            only_if(sp.And(p.support(x), apart if isinstance(p, Stretch) else True), p.formula) for p in parts
        ]

    def value(self, expr: Basic, at: Numbers, x: Array | None = None) -> Any:
        """One for each observation, if the variable stands outside any statistic."""
        x = self.x if x is None else x
        parts = outermost(expr, (Statistic, Quantity, Binder, AppliedUndef))
        symbols = {part: sp.Symbol(f"#{i}") for i, part in enumerate(parts)}
        values = {symbols[part].name: np.asarray(self._part(part, at, x)) for part in parts}
        plain = substitute(expr, symbols).replace(Unsolved, lambda inner: inner) if parts else expr
        return floats(plain, {**at, self.variable.name: x, **values})

    def _part(self, part: Basic, at: Numbers, x: Array) -> Any:
        if isinstance(part, Statistic):
            values = np.broadcast_to(self.value(part.body, at, x), x.shape)
            if part.kind == "order":
                return np.sort(values)[round(float(self.value(part.rank, at, x))) - 1]
            return getattr(np, part.kind)(values)
        if isinstance(part, AppliedUndef):
            terms = [self.value(term, at, x) for term in self.terms]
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
        return sp.Add(*self.terms)

    def loglik(self, at: Numbers, x: Array | None = None) -> float:
        return float(np.log(self.value(self._density, at, x)).sum())

    def estimates(self, method: str) -> Numbers:
        found = self._likeliest if method == "mle" else self._matching
        if isinstance(found, Unevaluable):
            raise found
        return found

    def inside(self, at: Numbers, closed_too: bool = False) -> Numbers:
        conditions = map(strict, self._constraints) if closed_too else self._constraints
        margins = (self.value(c.gts - c.lts, at) for c in conditions if isinstance(c, sp.Lt | sp.Gt))
        near = any(margin < CLEAR_OF_THE_EDGE for margin in margins)
        if near or any(abs(at[name]) > 300 * (1 + abs(self.truth[name])) for name in self.names):
            raise Unevaluable("the estimates lie at the edge of their range")
        return at

    @cached_property
    def _constraints(self) -> list[Basic]:
        own = self.law.symbols
        return [
            part for whole in self.trace.assumptions for part in conjuncts(whole) if symbols_in(part) <= own
        ]

    def _allowed(self, at: Numbers) -> bool:
        return all(floats(condition, at) for condition in self._constraints)

    def _search(self, start: Numbers, names: list[str]) -> tuple[Numbers, float]:
        """By Nelder and Mead's simplex, which needs no derivative; integers go a step at a time."""
        stated = (whole_subject(part) for whole in self.trace.assumptions for part in conjuncts(whole))
        whole = [subject.name for subject in stated if subject is not None and str(subject) in names]
        real = [name for name in names if name not in whole]

        def cost(values: Any, at: Numbers) -> float:
            at = {**at, **dict(zip(real, values, strict=True))}
            value = self.loglik(at) if self._allowed(at) else -math.inf
            return -value if math.isfinite(value) else 1e300

        def polished(at: Numbers) -> tuple[Numbers, float]:
            values = [at[name] for name in real]
            options = {"xatol": 1e-9, "fatol": 1e-12, "maxfev": 600 * len(real)}
            for _ in range(2 if real else 0):
                values = optimize.minimize(cost, values, (at,), "Nelder-Mead", options=options).x
            return {**at, **dict(zip(real, values, strict=True))}, -cost(values, at)

        best, height = polished(start)
        for _ in range(200):
            near = (polished({**best, name: best[name] + way}) for name in whole for way in (-1, 1))
            neighbour, its_height = max(near, key=lambda found: found[1], default=(best, height))
            if its_height <= height:
                return best, height
            best, height = neighbour, its_height
        raise Unevaluable("the search did not end")

    @cached_property
    def _likeliest(self) -> Numbers | Unevaluable:
        try:
            best, height = self._search(self.truth, self.names)
            near = ({**best, name: best[name] * by} for name in self.names for by in (1 - 1e-5, 1 + 1e-5))
            if any(self._allowed(at) and self.loglik(at) > height + 1e-10 for at in near):
                raise Unevaluable("the search stalled")
            return self.inside(best)
        except Unevaluable as reason:
            return reason

    def is_as_likely(self, claims: Numbers) -> bool:
        best = self.estimates("mle")
        others = [name for name in self.names if name not in claims]
        return self._search({**best, **claims}, others)[1] >= self.loglik(best) - 1e-9

    @cached_property
    def _matching(self) -> Numbers | Unevaluable:
        """Solves the first equations that involve a parameter, with each moment by quadrature."""
        names, law = self.names, self.law.substituted({self.variable: sp.Symbol("#x")})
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


def _slope(function: Any, at: Numbers, name: str) -> float:
    step = 1e-4 * (abs(at[name]) or 1.0)
    far, near = (
        function({**at, name: at[name] + h}) - function({**at, name: at[name] - h}) for h in (2 * step, step)
    )
    if not abs(far - 2 * near) <= 1e-3 * (abs(near) + step):
        raise Unevaluable("a derivative at a corner")
    return float((8 * near - far) / (12 * step))
