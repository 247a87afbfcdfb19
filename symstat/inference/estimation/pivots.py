"""Functions of the data and a parameter whose law is known, found from the shape of the score.

If the score is (T(x) - m)/v, then T is normal; if it is (a/c - T(x)) times the slope of c, then c*T is a
gamma variable of shape a. Either follows from the density's integral being 1 whatever the parameter.
"""

from contextlib import suppress

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE, depends, relation, substitute, symbols_in
from symstat.core.errors import Declined
from symstat.core.facts import Split
from symstat.core.nodes import Quantity
from symstat.core.step import Message, Step
from symstat.inference.estimation.kernels import of_each, program
from symstat.inference.estimation.maximum import Maximum
from symstat.inference.estimation.plan import Pivot


class Pivots:
    def __init__(self, maximum: Maximum) -> None:
        self.maximum, self.sample, self.averages = maximum, maximum.sample, maximum.averages
        self.found: dict[Expr, Pivot] = {}
        self.steps: list[Step] = []
        sample, formulas = self.sample, maximum.estimates.settled()
        plain = len(formulas) == len(sample.unknown) <= 2 and not sp.Tuple(*formulas.values()).has(
            sp.Max, sp.Min
        )
        if plain and sample.law.continuous and len(sample.law.parts) == 1:
            self.t = sample.solver().symbol("tuv", sample.law.formulas, sample.size, sample.x)
            for way in (self._normal, self._gamma):
                for theta in sample.unknown:
                    if (
                        theta in maximum.scores
                        and theta not in self.found
                        and not sample.moves_support(theta)
                    ):
                        with suppress(Declined, Split):
                            way(theta)

    def _line(self, theta: Expr) -> tuple[Expr, Expr, Expr]:
        """The score as A - B*T(x)."""
        terms = self.averages.separated(self.maximum.scores[theta], [theta])
        constant = terms.pop(S.One, S.Zero)
        first = next(iter(terms.values()), S.One)
        function = sp.Add(*(tidy(c / first, self.sample.facts) * f for f, c in terms.items()))
        if depends(function, theta) or not terms:
            raise Declined("not an exponential family")
        return constant, -first, function

    def _normal(self, theta: Expr) -> None:
        sample = self.sample
        constant, slope, function = self._line(theta)
        variance = tidy(-1 / slope, sample.facts)
        centred = tidy(constant * variance + theta, sample.facts) == 0
        if centred and not depends(variance, theta) and not sample.varies(sp.Tuple(function, *sample.ends)):
            others = [other for other in sample.unknown if other != theta]
            if all(depends(variance, other) for other in others):
                generating = sp.exp(theta * self.t + variance * self.t**2 / 2)
                self._show(function, generating, Message("normal pivot", parameter=theta))
                self.found[theta] = Pivot("normal", of_each(sample, variance, "t"), 1.0, len(others))

    def _gamma(self, theta: Expr) -> None:
        sample, facts = self.sample, self.sample.facts
        constant, slope, function = self._line(theta)
        ends = (substitute(function, {sample.x: end}) for end in sample.ends if end not in INFINITE)
        for offset in (S.Zero, *(end for end in ends if not end.has(*NOT_FINITE))):
            if (mean := tidy(constant / slope - offset, facts)) == 0 or not depends(mean, theta):
                continue
            rate = tidy(1 / mean, facts)
            shape = tidy(slope / rate.diff(theta), facts)
            others = [other for other in sample.unknown if other != theta]
            if (
                shape.is_number
                and shape > 0
                and all(self._costs_one(o, shape, function - offset) for o in others)
            ):
                if not symbols_in(rate).isdisjoint(others):
                    return
                lows, highs = sample.bounds(theta, list(sample.constraints))
                ratio = sp.Dummy(positive=True)
                where = Interval(theta, [*lows, -oo][0], [*highs, oo][0], facts)
                body = program(sample, ratio=ratio)
                source = body.function("t, ratio", body.name(inverse(rate, rate * ratio, where)))
                why = Message("gamma pivot", shape=shape, parameter=theta)
                self._show(shape * rate * (function - offset), (1 - self.t) ** -shape, why)
                self.found[theta] = Pivot("gamma", source, float(shape), len(others))
                return

    def _costs_one(self, other: Expr, shape: Expr, function: Expr) -> bool:
        """Whether estimating the other parameter takes one observation's worth from the gamma law.

        It does for a normal mean, by Cochran's theorem, and for the origin of an exponential law.
        """
        if other in self.found:
            return self.found[other].law == "normal" and shape == S.Half
        shifts = tidy(function.diff(other).diff(self.sample.x), self.averages.inside) == 0
        return shape == 1 and shifts and sum(depends(end, other) for end in self.sample.ends) == 1

    def _show(self, function: Expr, generating: Expr, why: Message) -> None:
        question = Quantity.of("mgf", self.averages.shown(function), self.t)
        self.steps.append(Step(why, question, generating, (relation(sp.Lt, self.t, 1),)))
