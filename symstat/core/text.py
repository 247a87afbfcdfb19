"""Expressions in the plain notation."""

from collections.abc import Mapping
from typing import Any, ClassVar

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.conventions import Conventions
from symstat.core.law import Follows
from symstat.core.layout import Fraction, is_negative
from symstat.core.nodes import Quantity, Statistic
from symstat.core.printer import KEYWORD, Printer

SQUARE_BRACKETED = ("E", "Var", "SD", "Skew", "Kurt", "ExKurt", "Cov", "Corr")
NAMES = {sp.Abs: "abs", sp.Max: "max", sp.Min: "min", sp.Mod: "mod", sp.ceiling: "ceil"}
BINDERS = {
    "Integral": "Integral({body}, {variable}, {lo}, {hi})",
    "Sum": "Sum({body}, {variable}, {lo}, {hi})",
    "Bracket": "[{body} from {variable} = {lo} to {hi}]",
    "Root": "[{variable} such that {body}]",
    "LeastInteger": "[least integer {variable} with {body}]",
    "ArgMax": "argmax({body}, {variable}, {lo}, {hi})",
    "IntegerArgMax": "argmax({body}, {variable} = {lo}..{hi})",
    "Supremum": "sup({body}, {variable}, {lo}, {hi})",
    "Limit": "Limit({body}, {variable}, {lo})",
    "DerivativeAt": "[derivative {hi} of {body} at {variable} = {lo}]",
}


def _quotient(top: str, bottom: str, divisors: int) -> str:
    if not divisors:
        return top
    return f"{top}/({bottom})" if divisors > 1 else f"{top}/{bottom}"


class TextPrinter(Printer):
    words: ClassVar[Mapping[object, str]] = {
        S.Exp1: "e",
        S.ImaginaryUnit: "1j",
        sp.Eq: "=",
        sp.Ne: "!=",
        sp.Lt: "<",
        sp.Le: "<=",
        sp.Gt: ">",
        sp.Ge: ">=",
        sp.And: " and ",
        sp.Or: " or ",
        sp.Not: "not ",
        Follows: " ~ ",
    }

    def symbol(self, name: str) -> str:
        return self.style.word(name.removeprefix(KEYWORD)) if name.startswith(KEYWORD) else name

    def brackets(self, inner: str) -> str:
        return f"({inner})"

    def fraction(self, parts: Fraction) -> str:
        above, below = ("*".join(map(self.factor, side)) for side in (parts.above, parts.below))
        return ("-" if parts.negative else "") + _quotient(above or "1", below, len(parts.below))

    def unreduced(self, above: list[Expr], below: list[Expr]) -> str:
        if len(above) == 1 and not below and not is_negative(above[0]):
            return self.factor(above[0])
        top, bottom = (
            "*".join(self.show(f) if f.is_Pow else self.base(f) for f in side) for side in (above, below)
        )
        return _quotient(top, bottom, len(below))

    def root(self, base: Expr) -> str:
        return f"sqrt({self.show(base)})"

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.base(base)}^{self.base(exponent)}"

    def whole(self, subject: Expr, holds: bool) -> str:
        return self.style.word("# integer" if holds else "not # integer").replace("#", self.show(subject))

    def quantity(self, quantity: Quantity) -> str:
        if (braced := self.braced(quantity)) is not None:
            quantity = braced
        subject, options = self.show(quantity.subject), quantity.options
        if quantity.name in ("Cov", "Corr"):
            subject, options = self.listed([quantity.subject, *options]), ()
        if quantity.given is not sp.true:
            subject += f" | {self.given(quantity)}"
        inner = ", ".join([subject, *map(self.show, options)])
        square = quantity.name in SQUARE_BRACKETED and (not self.style.round_moments or "(" in inner)
        left, right = "[]" if square else "()"
        if braced is not None:
            left, right = "{}"
        return f"{self.style.signs.get(quantity.name, quantity.name)}{left}{inner}{right}"

    def statistic(self, statistic: Statistic) -> str:
        without = f" without {self.listed(statistic.without)}" if statistic.without else ""
        rank = f", {self.show(statistic.rank)}" if statistic.kind == "order" else ""
        return f"{statistic.kind}({self.show(statistic.body)}{without}{rank})"

    def binder(self, kind: str, body: Expr, variable: Expr, lo: Expr, hi: Expr) -> str:
        body_, variable_, lo_, hi_ = map(self.show, (body, variable, lo, hi))
        return self.style.word(BINDERS[kind]).format(body=body_, variable=variable_, lo=lo_, hi=hi_)

    def function(self, expr: Basic) -> str:
        if isinstance(expr, sp.hyper):
            return f"hyper([{self.listed(expr.ap)}], [{self.listed(expr.bq)}], {self.show(expr.argument)})"
        if isinstance(expr, sp.FiniteSet):
            return f"{{{self.listed(expr.args)}}}"
        if isinstance(expr, sp.Interval | sp.Range):
            return f"{type(expr).__name__}({self.listed(expr.args[:2])})"
        if isinstance(expr, sp.Tuple):
            return self.brackets(self.listed(expr.args))
        name = NAMES.get(expr.func, expr.func.__name__)
        return f"{self.style.signs.get(name, name)}({self.listed(expr.args)})"


class _NotationPrinter(TextPrinter):
    style = Conventions()


def text(expr: Any) -> str:
    """An expression in the notation that symstat reads, whatever the language."""
    return _NotationPrinter().show(sp.sympify(expr, strict=True))


def customary(expr: Basic) -> str:
    """An expression in plain text, with the conventions of the current language."""
    return TextPrinter().show(expr)
