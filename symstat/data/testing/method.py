"""What is derived from a pivot: its law, its interval, and its statistic under an alternative."""

from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Basic

from symstat.core.build import relation, substitute, symbols_in
from symstat.core.memo import memo
from symstat.core.nodes import RandomVariable, Statistic
from symstat.core.text import text
from symstat.data.chapters import joined
from symstat.data.testing.laws import DerivedLaw, Formula, Law, Values, algebra, derived_law
from symstat.data.testing.pivots import PIVOTS
from symstat.data.testing.wording import appendix, say
from symstat.derivation import Derivation
from symstat.notation.reader import read
from symstat.render.outline import Block

if TYPE_CHECKING:
    from symstat.inference.pivots import Departure, Inversion

SUMMARIES = {"m": "mean", "v": "samplevar"}
TRIALS = "X[1..n] ~ Bernoulli(p)"


def renamed(expr: Basic, meanings: dict[str, Basic]) -> Basic:
    return substitute(expr, {s: meanings[s.name] for s in symbols_in(expr) if s.name in meanings})


class Method:
    """Each part is derived when it is first needed."""

    def __init__(self, kind: str, timeout: float | None) -> None:
        self.pivot = pivot = PIVOTS[kind]
        self.timeout = timeout
        self.summaries = {
            letter + suffix: Statistic.of(name, RandomVariable(variable))
            for suffix, variable in pivot.samples.items()
            for letter, name in SUMMARIES.items()
        }
        self.statistic = Formula(renamed(read(pivot.formula), {pivot.unknown: sp.Symbol(pivot.claimed)}))
        self.estimate = Formula(read(pivot.estimate))
        if pivot.matched:
            self.null = derived_law("Z/sqrt(U/nu)", "Z ~ N(0, 1); U ~ ChiSquared(nu)", timeout)
        else:
            subject = renamed(read(pivot.formula), {pivot.unknown: read(pivot.meaning)})
            self.null = derived_law(text(self.spelt_out(subject)), pivot.given, timeout)

    def spelt_out(self, expr: Basic) -> Basic:
        """With the samples' statistics in place of their letters."""
        return renamed(expr, self.summaries)

    def law(self, values: Values) -> Law:
        return self.null.at({"nu": self.freedom(values)} if self.pivot.matched else values)

    @cached_property
    def _matching(self) -> Derivation:
        """The degrees of freedom of a scaled chi-squared variable, from its mean and its variance."""
        estimate = text(self.spelt_out(read(self.pivot.matched)))
        return Derivation.of(f"2*E[{estimate}]^2/Var[{estimate}]", self.pivot.given, self.timeout)

    @cached_property
    def freedom(self) -> Formula:
        spreads = {f"sigma{suffix}": sp.sqrt(sp.Symbol(f"v{suffix}")) for suffix in self.pivot.samples}
        return Formula(sp.factor_terms(renamed(self._matching.result, spreads), fraction=False))

    def _known(self, *positive: str) -> str:
        pivot = self.pivot
        spreads = [*pivot.known.values()] or [f"v{suffix}" for suffix in pivot.samples]
        sizes = (f"n{suffix} >= 2" for suffix in pivot.samples)
        return " and ".join([*sizes, *(f"{name} > 0" for name in (*spreads, *positive * pivot.positive))])

    @cached_property
    def inversion(self) -> "Inversion":
        pivot, ends = self.pivot, ("0" if self.pivot.positive else "-oo", "oo")
        return algebra("invert", pivot.formula, pivot.unknown, ends, self._known("q"), timeout=self.timeout)

    @cached_property
    def bound(self) -> Formula:
        return Formula(self.inversion.bound)

    @cached_property
    def departure(self) -> "Departure":
        names = self.pivot.unknown, self.pivot.claimed
        return algebra("depart", self.pivot.formula, *names, self._known(*names), timeout=self.timeout)

    @cached_property
    def amount(self) -> Formula:
        return Formula(self.departure.amount)

    @cached_property
    def derivation(self) -> Derivation:
        matching = [self._matching] if self.pivot.matched else []
        return joined(self.null.derivation, *matching, self.inversion.step, self.departure.step)

    def appendix(self) -> list[Block]:
        """The derivation, with the meanings of its letters."""
        meanings = {
            name: self.summaries[name] for name in sorted(self.statistic.names) if name in self.summaries
        }
        if self.pivot.meaning != self.pivot.unknown:
            meanings[self.pivot.unknown] = read(self.pivot.meaning)
        letters = tuple(relation(sp.Eq, sp.Symbol(name), value) for name, value in meanings.items())
        return appendix(self.derivation, say("test letters", letters=letters))


method_of = memo(Method)


def variance_ratio(timeout: float | None) -> DerivedLaw:
    """Of the mean squares between k groups and within them. Cochran's theorem gives the two sums' laws."""
    sums = "S_A ~ Gamma(shape=(k - 1)/2, scale=2*w); S_E ~ Gamma(shape=(n - k)/2, scale=2*w)"
    return derived_law("(S_A/(k - 1))/(S_E/(n - k))", f"{sums}; n > k > 1", timeout)


def pearson_limit(timeout: float | None) -> DerivedLaw:
    return derived_law("sum(Z^2)", "Z[1..nu] ~ N(0, 1)", timeout)


def successes(timeout: float | None) -> DerivedLaw:
    return derived_law("sum(X)", TRIALS, timeout)
