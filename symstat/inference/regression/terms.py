"""A regression's terms, their sums over the rows, and the pages of its derivation."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import parameter, relation, substitute, symbols_in, unused
from symstat.core.nodes import DerivativeAt, Quantity, RandomVariable, Root, Statistic
from symstat.core.step import Message, Step

WIDEST = 6
"""With more coefficients than this, no sum is multiplied out."""


class Title(NamedTuple):
    key: str


class Shown(NamedTuple):
    """An equation that defines or is to be solved, and so is no step."""

    left: Basic
    right: Basic
    boxed: bool = False


Page = Title | Message | Shown | Step


class Derived(NamedTuple):
    pages: list[Page]
    result: Basic
    estimates: dict[str, Expr]


class Terms:
    """Inside a statistic, each column stands for its value in one row."""

    def __init__(self, response: Expr, offset: Expr, terms: dict[str, Expr]) -> None:
        columns = {s: RandomVariable(s.name) for s in symbols_in(sp.Tuple(response, offset, *terms.values()))}
        self.columns = sorted(columns.values(), key=str)
        self.response, self.offset = (substitute(part, columns) for part in (response, offset))
        self.terms = {parameter(name): substitute(term, columns) for name, term in terms.items()}
        self.mean = self.offset + self.combined(self.terms)
        self.taken = {symbol.name for symbol in (*columns, *self.terms)}
        self.size = self.fresh("n", "N")
        self.residual = RandomVariable(self.fresh("r", "e").name)
        self.columns.append(self.residual)
        self.assumptions: list[Basic] = []

    def fresh(self, *preferred: str) -> Expr:
        """A symbol that the formula does not use."""
        self.taken.add(name := unused(preferred, self.taken))
        return parameter(name)

    def named(self, name: str, *parameters: Expr) -> Quantity:
        """A label, such as that of an estimate ("mle") or of a derivative ("score")."""
        return Quantity.of(name, self.response, *parameters)

    def combined(self, weights: Iterable[Expr]) -> Expr:
        return sp.Add(*(weight * term for weight, term in zip(weights, self.terms.values(), strict=True)))

    def total(self, body: Expr) -> Expr:
        constant, varying = body.as_independent(*self.columns, as_Add=False)
        return constant * (self.size if varying == 1 else Statistic.of("sum", varying))

    def average(self, body: Expr) -> Expr:
        constant, varying = body.as_independent(*self.columns, as_Add=False)
        return constant * (S.One if varying == 1 else Statistic.of("mean", varying))

    @cached_property
    def matrix(self) -> sp.Matrix:
        """X'X."""
        return sp.Matrix([[self.total(u * v) for v in self.terms.values()] for u in self.terms.values()])

    @cached_property
    def moments(self) -> sp.Matrix:
        """X'y."""
        return sp.Matrix([self.total(term * (self.response - self.offset)) for term in self.terms.values()])


def slope(expr: Expr, variable: Expr) -> Expr:
    return DerivativeAt.over(expr, variable, variable, S.One)


def root(left: Expr, right: Expr, variable: Expr, lowest: Expr = -sp.oo) -> Expr:
    return Root.over(relation(sp.Eq, left, right), variable, lowest, sp.oo)


def chain(start: Basic, *lines: tuple[Message, Basic], label: Basic | None = None) -> Sequence[Step]:
    """Steps that each go on from the last. One that changes nothing is left out."""
    steps: list[Step] = []
    for why, line in lines:
        steps += [Step(why, start, line, label=None if steps else label)] * (line != start)
        start = line
    return steps
