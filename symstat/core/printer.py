"""The walk over an expression that plain text and LaTeX share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from typing import ClassVar

import sympy as sp
from flint import fmpz
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.core.build import whole_subject
from symstat.core.conventions import Conventions, conventions
from symstat.core.law import Distribution, Follows
from symstat.core.layout import (
    Fraction,
    as_fraction,
    chains,
    common_denominator,
    denominator,
    is_negative,
    is_reciprocal,
    ordered_terms,
)
from symstat.core.nodes import Binder, Event, Quantity, Statistic, Terms, Unsolved
from symstat.core.special import HeldPower

KEYWORD = ":"
"""Starts the name of a symbol that is printed as a word, such as a family's "shape"."""


def is_a_letter(keyword: str) -> bool:
    """Whether a family's keyword only names the letter that books give it, and so need not be shown."""
    return len(keyword) == 1 or keyword in ("lam", "mu", "sigma", "omega", "df", "df1", "df2")


def negated(term: Expr) -> Expr:
    """-term, without multiplying out -(a + b)."""
    coefficient, rest = term.as_coeff_Mul()
    return (
        rest
        if coefficient == -1
        else sp.Mul._from_args([-coefficient, *(f for f in sp.Mul.make_args(rest) if f != 1)])
    )


class Printer(ABC):
    words: ClassVar[Mapping[object, str]]
    """Constants, relations and connectives."""

    @property
    def style(self) -> Conventions:
        return conventions()

    def word(self, key: object) -> str:
        return re.sub(r"(?<![\\\w])[a-z]+", lambda found: self.style.word(found[0]), self.words[key])

    def show(self, expr: Basic) -> str:
        if expr.is_Atom and expr in self.words:
            return self.word(expr)
        if expr.is_Symbol:
            return self.symbol(expr.name)
        if expr.is_Integer:
            return str(fmpz(expr.p))  # int refuses to print more than 4,300 digits
        if expr.is_Add:
            together = common_denominator(expr)
            return self.fraction(as_fraction(expr)) if together else self.sum(expr)
        if isinstance(expr, Terms):
            return " ".join(self.written(expr))
        if expr.is_Mul or expr.is_Rational or is_reciprocal(expr):
            return self.fraction(as_fraction(expr))
        if expr.is_Pow or isinstance(expr, HeldPower):
            return self.root(expr.args[0]) if expr.args[1] is S.Half else self.power(*expr.args)
        if isinstance(expr, Relational | sp.And | sp.Or | sp.Not):
            return self.condition(expr)
        if isinstance(expr, Unsolved):
            return self.show(expr.args[0])
        if isinstance(expr, Quantity):
            return self.quantity(expr)
        if isinstance(expr, Statistic):
            return self.statistic(expr)
        if isinstance(expr, Distribution):
            return self.law(expr)
        if isinstance(expr, Follows):
            return self.words[Follows].join(map(self.show, expr.args))
        if isinstance(expr, Binder):
            return self.binder(type(expr).__name__, expr.body, *expr.span)
        if isinstance(expr, sp.Integral | sp.Sum) and len(expr.limits) == 1 and len(expr.limits[0]) == 3:
            return self.binder(type(expr).__name__, expr.function, *expr.limits[0])
        return self.function(expr) if expr.args else str(expr)

    def sum(self, expr: Expr) -> str:
        first, *rest = ordered_terms(expr)
        return " ".join([self.show(first), *map(self.signed, rest)])

    def written(self, expr: Terms) -> Iterator[str]:
        """Each term with its sign."""
        for i, term in enumerate(expr.args):
            negative = len(term.args) > 1 and term.args[0] == -1
            above, below = list[Expr](), list[Expr]()
            for factor in term.args[1:] if negative else term.args:
                if is_reciprocal(factor) and len(term.args) > 1:
                    below.append(denominator(factor))
                else:
                    above.append(factor)
            plus, minus = ("+ ", "- ") if i else ("", "-")
            yield (minus if negative else plus) + self.unreduced(above or [S.One], below)

    def signed(self, term: Expr) -> str:
        if term.is_Mul and any(factor.is_Add for factor in term.args):  # a sum may give up a minus sign
            parts = as_fraction(term)
            return f"{'-' if parts.negative else '+'} {self.fraction(parts._replace(negative=False))}"
        return f"- {self.factor(negated(term))}" if is_negative(term) else f"+ {self.show(term)}"

    def factor(self, expr: Expr) -> str:
        shown = expr.args[0] if isinstance(expr, Unsolved) else expr
        return self.brackets(self.show(expr)) if shown.is_Add else self.show(expr)

    def base(self, expr: Expr) -> str:
        compound = (
            expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, HeldPower | Binder | Unsolved)
        )
        signed = expr.is_Number and (is_negative(expr) or (expr.is_Rational and not expr.is_Integer))
        return self.brackets(self.show(expr)) if compound or signed else self.show(expr)

    def listed(self, items: Iterable[Basic]) -> str:
        return ", ".join(map(self.show, items))

    def law(self, law: Distribution) -> str:
        """By its letter if it has one, or else by its keywords."""
        family, known = law.family, law.parameters
        if family in self.style.laws:
            sign, *keywords = self.style.laws[family]
            letter, *power = sign.partition("^")
            values = (known[word] if word in known else known["sd"] ** 2 for word in keywords)
            return "".join([self.symbol(letter), *power, self.brackets(self.listed(values))])
        return self.symbol(KEYWORD + family) + self.brackets(
            ", ".join(starmap(self.keyed, law.shown.items()))
        )

    def keyed(self, keyword: str, value: Expr) -> str:
        return f"{self.symbol(KEYWORD + keyword)}={self.show(value)}"

    def braced(self, quantity: Quantity) -> Quantity | None:
        """The quantity as a probability, if that is written with braces."""
        if not self.style.braced_probability or quantity.has(Event):
            return None
        if quantity.name != "pmf":
            return quantity if quantity.name == "P" else None
        subject, points = quantity.subject, quantity.options
        pairs = (
            zip(subject, points[0], strict=True) if isinstance(subject, sp.Tuple) else [(subject, *points)]
        )
        equations = [sp.Eq(*pair, evaluate=False) for pair in pairs]
        return quantity.another("P", Basic.__new__(sp.And, *equations) if equations[1:] else equations[0])

    def given(self, quantity: Quantity) -> str:
        """What follows the bar: a condition, or the variables of which a conditional mean is a function."""
        given = quantity.given
        return self.listed(given) if isinstance(given, sp.Tuple) else self.show(given)

    def condition(self, expr: Basic) -> str:
        if (subject := whole_subject(expr)) is not None:
            return self.whole(subject, isinstance(expr, sp.Eq))
        if isinstance(expr, Relational):
            return f"{self.show(expr.lhs)} {self.words[type(expr)]} {self.show(expr.rhs)}"
        if isinstance(expr, sp.Not):
            inner = self.show(expr.args[0])
            return self.word(sp.Not) + (self.brackets(inner) if expr.args[0].args else inner)
        parts = chains(expr) if isinstance(expr, sp.And) else expr.args
        return self.word(type(expr)).join(map(self._clause, parts))

    def _clause(self, part: Basic | tuple[Relational, Relational]) -> str:
        if not isinstance(part, tuple):
            return self.brackets(self.show(part)) if isinstance(part, sp.Or) else self.show(part)
        left, right = (self.words[sp.Le if "=" in link.rel_op else sp.Lt] for link in part)
        return f"{self.show(part[0].lts)} {left} {self.show(part[0].gts)} {right} {self.show(part[1].gts)}"

    @abstractmethod
    def symbol(self, name: str) -> str: ...

    @abstractmethod
    def brackets(self, inner: str) -> str: ...

    @abstractmethod
    def fraction(self, parts: Fraction) -> str: ...

    @abstractmethod
    def unreduced(self, above: list[Expr], below: list[Expr]) -> str:
        """A fraction whose factors, which may be numbers or fractions, each stay in sight."""

    @abstractmethod
    def root(self, base: Expr) -> str: ...

    @abstractmethod
    def power(self, base: Expr, exponent: Expr) -> str: ...

    @abstractmethod
    def whole(self, subject: Expr, holds: bool) -> str: ...

    @abstractmethod
    def quantity(self, quantity: Quantity) -> str: ...

    @abstractmethod
    def statistic(self, statistic: Statistic) -> str: ...

    @abstractmethod
    def binder(self, kind: str, body: Expr, variable: Expr, lo: Expr, hi: Expr) -> str: ...

    @abstractmethod
    def function(self, expr: Basic) -> str: ...
