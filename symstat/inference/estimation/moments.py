"""The method of moments: the law's first moments are set equal to the sample's."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Basic, Expr, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.size import size
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, arms, conjuncts, depends, relation, substitute, symbols_in
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Quantity
from symstat.core.ring import linear_in
from symstat.core.step import Message
from symstat.core.text import text
from symstat.inference.estimation.averages import Averages
from symstat.inference.estimation.estimates import Estimates
from symstat.inference.estimation.sample import Sample, interior
from symstat.quantities.solver import Restart

SPARE_ORDERS = 2


class Moments:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.averages, self.solver = sample, Averages(sample), sample.solver()
        self.conditions: tuple[Basic, ...] = ()
        """Under which the moments exist."""
        self.matched: list[tuple[Expr, Expr]] = []
        """Each moment of the law, and the sample's."""
        self._match()
        self.estimates = Estimates("mom", self.averages, list(self.solver.steps))
        pending = list(self.matched)
        # Eliminating from a large mixture's equations only makes them longer.
        worthwhile = not sample.overlapping or len(sample.unknown) < 3
        while worthwhile and (found := min(self._candidates(pending), key=lambda f: f[:2], default=None)):
            index, _, theta, formula = found
            equation = relation(sp.Eq, *map(self.averages.shown, self.matched[index]))
            why = Message("match a moment", equation=equation, parameter=theta)
            self.estimates.record(theta, formula, why, self.conditions)
            pending[index] = (sp.S.Zero, sp.S.Zero)
            pending = [(tidy(substitute(law, {theta: formula}), self._facts()), own) for law, own in pending]
        self.estimates.equations = [relation(sp.Eq, law, own) for law, own in pending if own != 0]
        if not all(sample.varies(equation) for equation in self.estimates.equations):
            raise ModelError("the first moments do not determine the parameters")

    def _match(self) -> None:
        """The first moments that involve a parameter; about the mean, once that has been matched."""
        sample, averages = self.sample, self.averages
        x, variable, centred = sample.x, sample.variable, False
        for order in range(1, len(sample.unknown) + SPARE_ORDERS + 1):
            quantity = Quantity.of("E", variable**order)
            body = (x - averages.statistic("mean", x)) ** 2 if centred and order == 2 else x**order
            if sample.varies(
                moment := self._finite(sample.quantity("Var") if centred and order == 2 else quantity)
            ):
                own = averages.statistic("mean", body)
                if order % 2 == 0:
                    averages.facts = averages.facts.assume(relation(sp.Gt, own, 0))
                self.matched.append((moment, own))
                centred |= order == 1
            if len(self.matched) == len(sample.unknown):
                return
        raise ModelError("the first moments do not determine the parameters")

    def _finite(self, quantity: Quantity) -> Expr:
        try:
            value = self.solver.value(quantity)
        except Restart:
            value = quantity
        cases = arms(value)
        earlier: list[Basic] = []
        for formula, case in cases:
            if formula not in NOT_FINITE and not isinstance(case, sp.Eq):
                if not is_closed(formula) or formula.has(sp.Sum, sp.Piecewise):
                    raise NoClosedForm(f"the method of moments needs {text(quantity)} in closed form")
                new = (part for whole in (*earlier, case) for part in conjuncts(whole))
                self.conditions = tuple(dict.fromkeys((*self.conditions, *new)))
                return formula
            earlier.append(sp.Not(case).to_nnf(simplify=False))
        raise ModelError(f"the method of moments needs {text(quantity)}, which is not finite")

    def _constraints(self) -> tuple[Basic, ...]:
        """With the formulas so far put in."""
        return tuple(map(self.estimates.explicit, (*self.sample.constraints, *self.conditions)))

    def _facts(self) -> Facts:
        facts = self.averages.facts
        for fact in interior(self._constraints(), facts.names).stated:
            facts = facts.add(fact)
        return facts

    def _candidates(self, pending: list[tuple[Expr, Expr]]) -> Iterator[tuple[int, float, Expr, Expr]]:
        """Only an equation that is monotone in a parameter is solved for it, since its root is unique."""
        facts = self._facts()
        for index, (law, own) in enumerate(pending):
            for theta in (theta for theta in self.estimates.remaining if depends(law, theta)):
                with suppress(Declined, Split):
                    if line := linear_in(law, theta):
                        root = (own - line[0]) / line[1]
                    elif len(facts.signs(tidy(law.diff(theta), facts))) == 1:
                        lows, highs = self.sample.bounds(theta, list(self._constraints()))
                        root = inverse(law, own, Interval(theta, [*lows, -oo][0], [*highs, oo][0], facts))
                    else:
                        continue
                    root = tidy(root, facts)
                    yield index, size(root) + 9 * len(symbols_in(root)), theta, root
