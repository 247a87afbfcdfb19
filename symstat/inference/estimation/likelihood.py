"""A sample's likelihood, its logarithm and its scores, and the statistics through which it sees the data."""

from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import depends, only_if, substitute
from symstat.core.errors import Declined
from symstat.core.law import Atom
from symstat.core.nodes import Binder, DerivativeAt, Integral, Statistic, Sum, Unsolved, outermost
from symstat.core.step import Message, Step
from symstat.inference.estimation.averages import Averages, by_parts
from symstat.inference.estimation.sample import Sample


class Likelihood:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.averages = sample, Averages(sample)
        parts = sample.law.parts
        inner = (end for part in parts for end in (part.lo, part.hi) if end not in sample.ends)
        self.blended = sample.overlapping or any(map(sample.varies, inner))
        """Whether the part that an observation came from is unknown."""

    @cached_property
    def terms(self) -> list[Expr]:
        """Of the density, on its support."""
        sample = self.sample
        if len(sample.law.parts) == 1:
            return [sample.law.parts[0].formula]
        return [only_if(sample.region(part), part.formula) for part in sample.law.parts]

    @cached_property
    def logarithm(self) -> Expr:
        """Of one observation's density."""
        if self.blended:
            return sp.log(sp.Add(*self.terms), evaluate=False)
        return by_parts(self.sample, list(self.sample.logarithms))

    @cached_property
    def shares(self) -> dict[Expr, Expr]:
        """The chance that an observation came from each part."""
        total = sp.Add(*self.terms)
        return {sp.Function(f"r_{j}")(self.sample.x): term / total for j, term in enumerate(self.terms, 1)}

    def score(self, theta: Expr) -> Expr:
        """Of one observation."""
        slopes = [_derivative(log, theta) for log in self.sample.logarithms]
        if self.blended:
            return sp.Add(*(share * slope for share, slope in zip(self.shares, slopes, strict=True)))
        return by_parts(self.sample, slopes)

    def steps(self, in_statistics: bool = False) -> list[Step]:
        """The logarithm may go on to a form in which the data enter only through sums."""
        sample, averages = self.sample, self.averages
        product = Statistic.of("prod", averages.shown(self._factor()))
        key = "likelihood on its support" if sample.varies(sp.Tuple(*sample.ends)) else "likelihood"
        steps = [Step(Message(key), sample.quantity("likelihood", *sample.unknown), product)]
        work = Working(sample.quantity("loglik", *sample.unknown), sample.facts)
        work.then(averages.shown(averages.total(self.logarithm)), "log-likelihood")
        if in_statistics and self.separable:
            work.then(averages.shown(averages.total(self.logarithm, sample.unknown)), "over the statistics")
        shares = self.shares.items() if self.blended else ()
        meanings = (Step(Message("share of a part"), *map(averages.shown, pair)) for pair in shares)
        return [*steps, *work.steps, *meanings]

    def _factor(self) -> Expr:
        """One observation's. Two masses make one formula, as p^x*(1 - p)^(1 - x) does."""
        parts = self.sample.law.parts
        if self.blended or len(parts) != 2 or not all(isinstance(part, Atom) for part in parts):
            return sp.Add(*self.terms)
        powers = (by_parts(self.sample, [*pair]) for pair in ((S.One, S.Zero), (S.Zero, S.One)))
        return sp.Mul(*(part.formula**power for part, power in zip(parts, powers, strict=True)))

    def score_step(self, theta: Expr) -> Step:
        total = self.averages.shown(self.averages.total(self.score(theta), [theta]))
        key = "score of a mixture" if self.sample.overlapping else "score"
        return Step(Message(key, parameter=theta), self.sample.quantity("score", theta), total)

    @cached_property
    def separable(self) -> bool:
        """Whether the parameters meet the data only as coefficients of statistics."""
        terms = self.averages.separated(self.logarithm, self.sample.unknown)
        return not (self.blended or any(map(self.sample.varies, terms)))

    def sufficient(self) -> Basic:
        """Statistics whose coefficients vary in step are added up."""
        sample, averages = self.sample, self.averages
        if not self.separable:
            raise Declined("the likelihood does not factor")
        groups: dict[tuple[Expr, ...], Expr] = {}
        for function, coefficient in averages.separated(self.logarithm, sample.unknown).items():
            if function != 1 and sample.varies(coefficient):
                slopes = tuple(coefficient.diff(theta) for theta in sample.unknown)
                ratios = ((old, r) for old in groups if (r := self._ratio(slopes, old)) is not None)
                group, ratio = next(ratios, (slopes, S.One))
                groups[group] = groups.get(group, S.Zero) + ratio * function
        found = sorted((averages.total(body) for body in groups.values()), key=sp.default_sort_key)
        extremes = zip((averages.least, averages.greatest), sample.ends, strict=True)
        found += [extreme for extreme, end in extremes if sample.varies(end)]
        return averages.shown(found[0] if len(found) == 1 else sp.Tuple(*found))

    def _ratio(self, new: tuple[Expr, ...], old: tuple[Expr, ...]) -> Expr | None:
        pairs = [(a, b) for a, b in zip(new, old, strict=True) if a != 0 or b != 0]
        ratios = {tidy(a / b, self.sample.facts) if b != 0 else S.NaN for a, b in pairs}
        constant = len(ratios) == 1 and S.NaN not in ratios and not self.sample.varies(sp.Tuple(*ratios))
        return ratios.pop() if constant else None


def _derivative(expr: Expr, theta: Expr) -> Expr:
    """A constant with no closed form is differentiated under its integral or sum."""
    constants = {part: sp.Dummy(real=True) for part in outermost(expr, Unsolved)}
    plain = substitute(expr, constants)
    slope = plain.diff(theta)
    for constant, symbol in constants.items():
        if depends(constant, theta):
            slope += plain.diff(symbol) * Unsolved(_under_the_sign(constant.args[0], theta))
    unknown = [d for d in slope.atoms(sp.Derivative) if d.variables == (theta,)]
    if any(isinstance(symbol, sp.Dummy) for d in unknown for symbol in d.free_symbols):
        raise Declined("no derivative is known")
    held = {d: Unsolved(DerivativeAt.over(d.expr, theta, theta, S.One)) for d in unknown}
    if (slope := substitute(slope, held)).has(sp.Derivative, sp.Subs, sp.Heaviside, sp.re, sp.meijerg):
        raise Declined("no derivative is known")
    return substitute(slope, {symbol: constant for constant, symbol in constants.items()})


def _under_the_sign(expr: Expr, theta: Expr) -> Expr:
    totals = {part: sp.Dummy(real=True) for part in outermost(expr, Binder)}
    if not all(isinstance(t, Integral | Sum) and not depends(t.args[1], theta) for t in totals):
        raise Declined("a range that moves")
    plain = substitute(expr, totals)
    slopes = (plain.diff(symbol) * t.over(t.body.diff(theta), *t.span) for t, symbol in totals.items())
    return substitute(sp.Add(plain.diff(theta), *slopes), {symbol: t for t, symbol in totals.items()})
