"""Maximises a likelihood over one parameter after another, for as long as there is a formula."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.factors import powers_of, product
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.size import shortest, size
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, apply, depends, relation, substitute, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.nodes import DerivativeAt, Unsolved
from symstat.core.ring import expanded, linear_in, polynomial_in
from symstat.core.step import Message, Step
from symstat.inference.estimation.estimates import Estimates
from symstat.inference.estimation.likelihood import Likelihood
from symstat.inference.estimation.sample import is_inequality, with_logarithms_apart


@dataclass
class Found:
    """The best value of one parameter, given those that remain."""

    theta: Expr
    formula: Expr
    why: str
    second_order: list[Step] = field(default_factory=list)


class Maximum:
    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.sample, self.averages = likelihood, likelihood.sample, likelihood.averages
        self.estimates = Estimates("mle", self.averages, likelihood.steps())
        self.scores: dict[Expr, Expr] = {}
        for theta in self.sample.unknown:
            with suppress(Declined):
                if not depends(sp.Tuple(*self.sample.corners), theta):
                    self.scores[theta] = likelihood.score(theta)
                    if not self.sample.facts.integer(theta):
                        self.estimates.steps.append(likelihood.score_step(theta))
        self.eliminated: dict[Basic, Basic] = {}
        """The formulas that depend on parameters which remained, and so go into their scores."""
        if not likelihood.blended:
            self._both_ends()
            while found := min(self._candidates(), key=self._cost, default=None):
                self._accept(found)
        remaining = self.estimates.remaining
        if all(theta in self.scores and self._is_regular(theta) for theta in remaining):
            self.estimates.equations = [*map(self._equation, remaining)]

    def _is_regular(self, theta: Expr) -> bool:
        return self.sample.is_smooth(theta) and not self.sample.moves_support(theta)

    def _others(self, found: Found) -> set[Basic]:
        return self.averages.mentioned(found.formula) & set(self.estimates.remaining)

    def _cost(self, found: Found) -> tuple[int, float]:
        return len(self._others(found)), size(found.formula)

    def _candidates(self) -> Iterator[Found]:
        for theta in self.estimates.remaining:
            with suppress(Declined, Split):
                if theta not in self.scores:
                    yield self._at_a_corner(theta)
                elif self.sample.moves_support(theta):
                    yield self._on_the_edge(theta)
                elif self._is_regular(theta):
                    yield self._stationary(theta)

    def _accept(self, found: Found) -> None:
        if self._others(found):
            self.eliminated[found.theta] = found.formula
        self.estimates.record(found.theta, found.formula, Message(found.why, parameter=found.theta))
        self.estimates.steps += found.second_order

    def _score(self, theta: Expr) -> Expr:
        """The mean score, with the eliminated parameters at their best: the slope of the profile."""
        score = self.averages.mean(self.scores[theta], [theta, *self.eliminated])
        for pair in self.eliminated.items():
            score = self.averages.put(score, dict([pair]))
        return score

    def _closed_bounds(self, theta: Expr) -> tuple[list[Expr], list[Expr]]:
        sample = self.sample
        covered = Facts().assume(sp.And(*sample.covering(self.averages.least, self.averages.least)))
        weak = [c for c in sample.constraints if isinstance(c, sp.Le | sp.Ge) and depends(c, theta)]
        weak = [c for c in weak if not covered.truth(c)]
        lows, highs = self.sample.bounds(theta, weak)
        if len(lows + highs) < len(weak) or self.sample.varies(sp.Tuple(*lows, *highs)):
            raise Declined("the maximum may lie on an edge that several parameters share")
        return lows, highs

    def _clamped(self, theta: Expr, formula: Expr) -> Expr:
        """A likelihood with one peak is greatest at the allowed value that is nearest to it."""
        for kind, way, bounds in zip((sp.Max, sp.Min), (1, -1), self._closed_bounds(theta), strict=True):
            if open_ := [b for b in bounds if not self.averages.facts.nonnegative(way * (formula - b))]:
                formula = apply(kind, formula, *open_)
        return formula

    def _on_the_edge(self, theta: Expr) -> Found:
        sample, averages = self.sample, self.averages
        covering = [c for c in sample.covering(averages.least, averages.greatest) if depends(c, theta)]
        lows, highs = sample.bounds(theta, covering)
        signs = averages.inside.signs(tidy(self.scores[theta], averages.inside))
        if signs == {0} and len(sample.unknown) == 1:
            raise ModelError(
                f"the likelihood is the same for each {theta.name} that the data allow, so it has no one "
                "maximum; use the method of moments"
            )
        rising = 1 in signs
        edges = highs if rising else lows
        unsolved = len(lows + highs) < len(covering) or sample.varies(sp.Tuple(*lows, *highs))
        if signs not in ({1}, {-1}) or not edges or unsolved or self.eliminated:
            raise Declined("no edge is plainly the best")
        edge = apply(sp.Min if rising else sp.Max, *edges) if edges[1:] else edges[0]
        whole = substitute(edge, dict.fromkeys((averages.least, averages.greatest), theta))
        if sample.facts.integer(theta) and not (sample.law.discrete and sample.facts.integer(whole)):
            edge = apply(sp.floor if rising else sp.ceiling, edge)
        edge = self._clamped(theta, tidy(edge, averages.facts))
        return Found(theta, edge, "rising to the edge" if rising else "falling from the edge")

    def _both_ends(self) -> None:
        """Two parameters that together place a flat density, as a centre and a width do."""
        sample, averages = self.sample, self.averages
        (lo, hi), (part, *others) = sample.ends, sample.law.parts
        shared = any(depends(lo, theta) and depends(hi, theta) for theta in sample.unknown)
        if others or not shared or len(sample.unknown) != 2 or depends(part.formula, sample.x):
            return
        matrix = sp.Matrix([lo, hi]).jacobian(sample.unknown)
        if all(entry.is_number for entry in matrix) and matrix.det() != 0:
            gaps = substitute(
                sp.Tuple(averages.least - lo, averages.greatest - hi), dict.fromkeys(sample.unknown, S.Zero)
            )
            for theta, value in zip(sample.unknown, matrix.inv() * sp.Matrix(gaps), strict=True):
                self._accept(Found(theta, tidy(value, averages.facts), "narrowest range"))

    def _at_a_corner(self, theta: Expr) -> Found:
        """A sum of absolute deviations is least at the median."""
        x, averages = self.sample.x, self.averages
        terms = averages.separated(self.likelihood.logarithm, ()).items()
        (deviation, weight), *others = [pair for pair in terms if depends(sp.Tuple(*pair), theta)]
        line = linear_in(deviation.args[0], theta) if isinstance(deviation, sp.Abs) else None
        if others or not line or depends(weight, theta) or not averages.facts.positive(-weight):
            raise Declined("not a sum of absolute deviations")
        centre = tidy(-line[0] / line[1], averages.inside)
        if depends(line[1], x) or self.sample.varies(centre) or self.sample.facts.integer(theta):
            raise Declined("not a plain median")
        if self.sample.moves_support(theta):
            raise Declined("the median may be out of range")
        return Found(theta, self._clamped(theta, averages.statistic("median", centre)), "least deviations")

    def _stationary(self, theta: Expr) -> Found:
        averages, score = self.averages, self._score(theta)
        if theta in averages.hidden(score) or score.has(Unsolved) or not depends(score, theta):
            raise Declined("the parameter cannot be parted from the data")
        curvature = self._curvature(score, theta)
        root = tidy(self._root(score, theta), averages.facts)
        if root.has(*NOT_FINITE, sp.I, theta):
            raise Declined("no real root")
        if (clamped := self._clamped(theta, root)) != root:
            if not averages.mentioned(root).isdisjoint(self.estimates.remaining):
                raise Declined("the profile would have a corner")
            return Found(theta, clamped, "nearest allowed value")
        others = {other: hat for other, hat in self.estimates.hats.items() if other != theta}
        n, hats = self.sample.size, self.estimates.hats
        slope = DerivativeAt.over(n * averages.shown(score, others), theta, hats[theta], S.One)
        # Of a profile, it is not the log-likelihood's own second derivative.
        label = (
            None
            if self.eliminated
            else DerivativeAt.over(
                self.sample.quantity("loglik", *self.sample.unknown), theta, hats[theta], sp.Integer(2)
            )
        )
        why = Message("second order", parameter=theta)
        check = Step(why, slope, n * averages.shown(curvature, hats), label=label)
        return Found(theta, root, "profile is stationary" if self.eliminated else "score is zero", [check])

    def _curvature(self, score: Expr, theta: Expr) -> Expr:
        """The score's slope wherever the score is 0. If it is negative, there is one peak at most."""
        facts, slope = self.averages.facts, score.diff(theta)
        forms = [slope]
        for statistic in sorted(symbols_in(score) & set(self.averages.meanings), key=str):
            if line := linear_in(score, statistic):
                forms.append(substitute(slope, {statistic: -line[0] / line[1]}))
        for form in sorted((tidy(form, facts) for form in forms), key=size):
            if facts.positive(-form):
                return form
        raise Declined("a stationary point may not be the maximum")

    def _root(self, score: Expr, theta: Expr) -> Expr:
        facts = self.averages.facts
        powers = powers_of(score, facts)
        vanishing = [
            base
            for base, n in powers.items()
            if depends(base, theta) and not n.is_negative and not facts.nonzero(base)
        ]
        if len(vanishing) != 1:
            raise Declined("the score may have several roots")
        (factor,) = vanishing
        terms = polynomial_in(factor, theta) or ()
        if len(terms) == 2:
            return -terms[0] / terms[1]
        if len(terms) == 3 and terms[1] != 0 and facts.nonzero(terms[2]):
            way = facts.sign(product({base: n for base, n in powers.items() if base != factor}))
            c, b, a = terms  # the root at which the score falls
            return (-b - way * sp.sqrt(tidy(b**2 - 4 * a * c, facts))) / (2 * a)
        lows, highs = self.sample.bounds(theta, [*filter(is_inequality, self.sample.constraints)])
        return inverse(factor, S.Zero, Interval(theta, [*lows, -oo][0], [*highs, oo][0], facts))

    def _equation(self, theta: Expr) -> Basic:
        """The score at 0, with the terms that are known on the right."""
        averages, remaining = self.averages, set(self.estimates.remaining)
        score = self.estimates.explicit(self._score(theta))
        if not self.likelihood.blended and not score.has(Unsolved):
            score = self._shortened(score)
        if not averages.mentioned(score) & remaining:
            raise ModelError(f"{theta.name} cannot be estimated: the likelihood has no peak in it")
        known = sp.Add(*(t for t in sp.Add.make_args(score) if not averages.mentioned(t) & remaining))
        return relation(sp.Eq, score - known, -known)

    def _shortened(self, score: Expr) -> Expr:
        """As a sum, without a factor that cannot vanish."""
        facts = self.averages.facts
        score = with_logarithms_apart(tidy(score, facts) if self.estimates.formulas else score, facts)
        terms = sp.Add.make_args(shortest(expanded(score), sp.expand_mul(score, deep=False)))
        plain = (
            sp.Mul(
                *(
                    f
                    for f in sp.Mul.make_args(t)
                    if f.as_base_exp()[0] in self.sample.unknown or f.is_Rational
                )
            )
            for t in terms
        )
        divisors = [S.One, S.NegativeOne, *filter(facts.nonzero, plain)]
        return shortest(*(sp.Add(*(term / divisor for term in terms)) for divisor in divisors))
