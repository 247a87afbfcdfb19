"""Statistics of a sample as symbols, so that the engine can solve for a parameter in terms of them."""

from collections.abc import Collection, Mapping

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.factors import monomials
from symstat.calculus.tidy import tidy
from symstat.core.build import (
    INFINITE,
    depends,
    only_if,
    parameter,
    relation,
    split_product,
    substitute,
    symbols_in,
)
from symstat.core.facts import Facts
from symstat.core.law import Atom
from symstat.core.nodes import Statistic, Unsolved
from symstat.core.signs import ZERO, Fact
from symstat.inference.estimation.sample import Sample, with_logarithms_apart

within = sp.Function("within")
"""within(j, x) is 1 where the law's part j counts, and 0 elsewhere."""


class Averages:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.facts = sample, sample.facts
        self.meanings: dict[Expr, tuple[str, Expr]] = {}
        """The kind of each statistic, and the function of one observation that it is taken of."""
        first, *others = sample.law.parts
        self.inside = sample.facts.within(sample.x, *sample.ends) if others else sample.inside(first)
        self.least, self.greatest = (self.statistic(kind, sample.x) for kind in ("min", "max"))

    def statistic(self, kind: str, body: Expr) -> Expr:
        """Its symbol. The facts gain what is true of it for all but degenerate samples."""
        for symbol, meaning in self.meanings.items():
            if meaning == (kind, body):
                return symbol
        symbol = parameter(f"#{len(self.meanings)}")
        self.meanings[symbol] = kind, body
        self.facts = self._bounded(symbol, body)
        return symbol

    def _bounded(self, symbol: Expr, body: Expr) -> Facts:
        if isinstance(body, within):
            return self.facts.within(symbol, S.Zero, S.One)
        signs = self.inside.signs(body.replace(within, lambda *_: S.One)) - ZERO
        facts = self.facts.add(Fact(symbol, signs)) if len(signs) == 1 else self.facts
        if body == self.sample.x:
            for kind, end in zip((sp.Gt, sp.Lt), self.sample.ends, strict=True):
                if end not in INFINITE and not self.sample.varies(end):
                    facts = facts.assume(relation(kind, symbol, end))
        return facts

    def separated(self, expr: Expr, apart: Collection[Expr]) -> dict[Expr, Expr]:
        """Each function of x in a sum, with its coefficient; free of those parameters where it can be."""
        x, found = self.sample.x, dict[Expr, Expr]()
        for term in sp.Add.make_args(expr):
            constant, function = split_product(term, x)
            inner = {function: S.One}
            if function.is_Add:
                inner = self.separated(function, apart)
            elif function.has(within) and (
                sums := [f for f in function.args if f.is_Add and function.is_Mul]
            ):
                inner = self.separated(sp.Add(*(function / sums[0] * t for t in sums[0].args)), apart)
            elif mixed := symbols_in(function).intersection(apart):
                parted = monomials(with_logarithms_apart(function, self.inside), x, self.inside)
                if not mixed <= symbols_in(sp.Tuple(*parted)):
                    inner = parted
            for key, coefficient in inner.items():
                found[key] = found.get(key, S.Zero) + constant * coefficient
        return {key: coefficient for key, coefficient in found.items() if coefficient != 0}

    def mean(self, expr: Expr, apart: Collection[Expr] = ()) -> Expr:
        terms = self.separated(expr, apart).items()
        return sp.Add(*(c * (1 if key == 1 else self.statistic("mean", key)) for key, c in terms))

    def total(self, expr: Expr, apart: Collection[Expr] = ()) -> Expr:
        """The sum over the sample, as it is to be shown."""
        terms, facts = self.separated(expr, apart).items(), self.sample.facts
        sums = {key: self.sample.size if key == 1 else self.statistic("sum", key) for key, _ in terms}
        return sp.Add(*((c if c.has(Unsolved) else tidy(c, facts)) * sums[key] for key, c in terms))

    def hidden(self, expr: Basic) -> set[Basic]:
        """The symbols inside the statistics of an expression."""
        bodies = [self.meanings[symbol][1] for symbol in symbols_in(expr) if symbol in self.meanings]
        return set().union(*map(self.mentioned, bodies))

    def mentioned(self, expr: Basic) -> set[Basic]:
        return {*symbols_in(expr), *self.hidden(expr)}

    def put(self, expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
        """Substitutes inside the statistics too."""
        changed = {
            symbol: self.statistic(kind, self.put(body, values))
            for symbol, (kind, body) in list(self.meanings.items())
            if depends(expr, symbol) and not self.mentioned(body).isdisjoint(values)
        }
        return substitute(expr, {**values, **changed})

    def shown(self, expr: Basic, values: Mapping[Basic, Basic] | None = None) -> Basic:
        """With each statistic written out, and with these in place of some parameters."""
        sample = self.sample
        written = {
            s: self._written(*self.meanings[s], values) for s in symbols_in(expr) if s in self.meanings
        }
        return substitute(self.spelt(expr), {**(values or {}), **written, sample.x: sample.variable})

    def spelt(self, expr: Basic) -> Basic:
        """With each `within` as an indicator."""
        regions = {f: self.sample.region(self.sample.law.parts[f.args[0]]) for f in expr.atoms(within)}
        return substitute(expr, {f: only_if(region) for f, region in regions.items()})

    def _written(self, kind: str, body: Expr, values: Mapping[Basic, Basic] | None) -> Expr:
        body, middle = self.shown(body, values), (self.sample.size + 1) / 2
        if kind != "median":
            return Statistic.of(kind, body)
        ranks = (way(middle, evaluate=middle.is_number) for way in (sp.floor, sp.ceiling))
        return sp.Add(*(Statistic.of("order", body, rank) for rank in ranks)) / 2


def by_parts(sample: Sample, values: list[Expr]) -> Expr:
    """The function that has these values on the law's parts, which do not overlap."""
    (*others, last), x = sample.law.parts, sample.x
    if len(others) == 1 and isinstance(last, Atom) and isinstance(first := others[0], Atom):
        return (values[0] * (last.lo - x) + values[1] * (x - first.lo)) / (last.lo - first.lo)
    return values[-1] + sp.Add(*(within(j, x) * (value - values[-1]) for j, value in enumerate(values[:-1])))
