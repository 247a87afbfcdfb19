"""Products and fractions in LaTeX: what goes above the line, below it and beside it."""

import re

import sympy as sp
from sympy import Basic, Expr

from symstat.core.layout import Fraction, is_negative
from symstat.core.nodes import Binder
from symstat.core.printer import Printer

TRAILING = (Binder, sp.Piecewise, sp.exp)


def is_tall(source: str) -> bool:
    return bool(re.search(r"\\(frac|int|sum|binom|left|begin)", source))


class LatexArithmetic(Printer):
    def __init__(self, small: bool = False, nested: bool = False) -> None:
        self.small = small
        """In an exponent or a limit, where a fraction is written with a slash."""
        self.nested = nested
        """Above or below a fraction's line, where that holds for the arguments of functions."""

    def script(self, expr: Basic) -> str:
        return type(self)(small=True).show(expr)

    def fenced(self, inner: str, left: str, right: str) -> str:
        return rf"\left{left}{inner}\right{right}" if is_tall(inner) else f"{left}{inner}{right}"

    def brackets(self, inner: str) -> str:
        return self.fenced(inner, "(", ")")

    def product(self, factors: list[Expr], alone: bool = False) -> str:
        """With `alone`, a single sum needs no brackets."""
        if alone and len(factors) == 1:
            return self.show(factors[0])
        shown = [self.factor(factor) for factor in factors]
        bases = [factor.base if factor.is_Pow else factor for factor in factors]
        joints = (
            r" \cdot " if a == b and a.is_Symbol else self.joint(after)
            for a, b, after in zip(bases, bases[1:], shown[1:], strict=False)
        )
        return "".join(map(str.__add__, ["", *joints], shown)) or "1"

    def joint(self, following: str) -> str:
        return r" \cdot " if following[0].isdigit() else r"\, " if following.startswith(r"\mathit") else " "

    def fraction(self, parts: Fraction) -> str:
        sign, parts = "-" * parts.negative, parts if self.small else self.lowered(parts)
        if not parts.below:
            return sign + self.product(parts.above)
        if self.small:
            below = self.product(parts.below)
            return (
                f"{sign}{self.product(parts.above)}/{self.brackets(below) if len(parts.below) > 1 else below}"
            )
        inner = type(self)(nested=True)
        beside = [factor for factor in parts.above if inner.stands_beside(factor, parts)]
        above = inner.product([factor for factor in parts.above if factor not in beside], alone=True)
        shown = rf"\frac{{{above}}}{{{inner.product(parts.below, alone=True)}}}"
        if counts := [factor for factor in beside if isinstance(factor, sp.binomial)]:
            shown, beside = f"{self.product(counts)} {shown}", [f for f in beside if f not in counts]
        return sign + (rf"{shown}\, {self.product(beside)}" if beside else shown)

    def lowered(self, parts: Fraction) -> Fraction:
        """With a power such as x^(-a - 1) below the line, unless its base is a fraction itself."""
        low = {
            factor: sp.Pow(factor.base, -factor.exp, evaluate=False)
            for factor in parts.above
            if factor.is_Pow
            and all(map(is_negative, sp.Add.make_args(factor.exp)))
            and not is_tall(self.show(factor.base))
        }
        above = [factor for factor in parts.above if factor not in low]
        if not low or (not parts.below and all(isinstance(factor, sp.exp) for factor in above)):
            return parts
        plain = [factor for factor in parts.below if factor.is_number or factor.as_base_exp()[0].is_Symbol]
        below = [*plain, *low.values(), *(factor for factor in parts.below if factor not in plain)]
        return Fraction(parts.negative, above, below)

    def unreduced(self, above: list[Expr], below: list[Expr]) -> str:
        def shown(factor: Expr, alone: bool) -> str:
            if below and factor.is_Rational:  # a fraction within a fraction would be tiny
                return self.script(factor) if alone else type(self)(small=True).base(factor)
            return self.brackets(self.show(factor)) if is_negative(factor) else self.factor(factor)

        top, bottom = (r" \cdot ".join(shown(f, len(side) == 1) for f in side) for side in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}" if below else top

    def stands_beside(self, factor: Expr, parts: Fraction) -> bool:
        """Whether a factor is better written after a fraction than on top of it."""
        if isinstance(factor, sp.binomial):
            return not any(isinstance(divisor, sp.binomial) for divisor in parts.below)
        if factor.has(Binder, sp.Piecewise) or (
            is_tall(self.show(factor)) and not factor.is_Add and len(parts.above) > 1
        ):
            return True
        if len(parts.above) == 1 and any(f.is_Add for f in parts.below) and "/" not in self.show(factor):
            return False
        return isinstance(factor, TRAILING) and not any(divisor.has(sp.exp) for divisor in parts.below)

    def root(self, base: Expr) -> str:
        return rf"\sqrt{{{self.show(base)}}}"
