"""The special functions that SymPy lacks. Each has `evalf`, and a derivative where one is needed."""

from collections.abc import Callable
from typing import Any

import mpmath
import sympy as sp
from sympy import Expr, S


class Special(sp.Function):
    """A function whose numerical value is `numeric`, applied to mpmath numbers."""

    numeric: Callable[..., Any]

    def _eval_evalf(self, prec: int) -> Expr | None:
        if not all(arg.is_number for arg in self.args):
            return None
        with mpmath.workprec(2 * prec + 32):
            try:
                value = type(self).numeric(*(arg._to_mpmath(2 * prec + 32, False) for arg in self.args))
            except (ValueError, ZeroDivisionError):
                return None
        return Expr._from_mpmath(value, prec)


def _invert(increasing: Callable[[Any], Any], level: Any) -> Any:
    """The real y at which a function rising from 0 to 1 reaches `level`."""
    if not 0 < level < 1:
        raise ValueError("the level is not a probability")
    low, high = mpmath.mpf(-1), mpmath.mpf(1)
    while increasing(low) > level:
        low *= 2
    while increasing(high) < level:
        high *= 2
    for _ in range(mpmath.mp.prec // 2 + 16 + int(mpmath.log(high - low, 2))):
        middle = (low + high) / 2
        low, high = (middle, high) if increasing(middle) < level else (low, middle)
    return (low + high) / 2


class Phi(Special):
    """The standard normal distribution function."""

    nargs = 1

    @staticmethod
    def numeric(z: Any) -> Any:
        return mpmath.erfc(-z / mpmath.sqrt(2)) / 2

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        return {S.Zero: S.Half, S.Infinity: S.One, S.NegativeInfinity: S.Zero}.get(z)

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.exp(-(self.args[0] ** 2) / 2) / sp.sqrt(2 * sp.pi)

    def _eval_rewrite_as_erf(self, z: Expr, **hints: Any) -> Expr:
        return (1 + sp.erf(z / sp.sqrt(2))) / 2


class Phiinv(Special):
    """The standard normal quantile function."""

    nargs = 1

    @staticmethod
    def numeric(u: Any) -> Any:
        return _invert(mpmath.ncdf, u)

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        return {S.Half: S.Zero, S.One: S.Infinity, S.Zero: S.NegativeInfinity}.get(u)

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.sqrt(2 * sp.pi) * sp.exp(self**2 / 2)


class gammainc(Special):
    """The regularised lower incomplete gamma function P(a, x)."""

    nargs = 2

    @staticmethod
    def numeric(a: Any, x: Any) -> Any:
        if x.real > a.real:
            return 1 - mpmath.gammainc(a, x, regularized=True)
        series = mpmath.hyp1f1(1, a + 1, x, maxterms=10**7)
        return series * x**a * mpmath.exp(-x) * mpmath.rgamma(a + 1)

    @classmethod
    def eval(cls, a: Expr, x: Expr) -> Expr | None:
        return {S.Zero: S.Zero, S.Infinity: S.One}.get(x)

    def fdiff(self, argindex: int = 2) -> Expr:
        a, x = self.args
        return x ** (a - 1) * sp.exp(-x) / sp.gamma(a) if argindex == 2 else super().fdiff(argindex)


class gammaincinv(Special):
    """The x with gammainc(a, x) = u."""

    nargs = 2

    @staticmethod
    def numeric(a: Any, u: Any) -> Any:
        return mpmath.exp(_invert(lambda y: gammainc.numeric(a, mpmath.exp(y)), u))

    @classmethod
    def eval(cls, a: Expr, u: Expr) -> Expr | None:
        return {S.Zero: S.Zero, S.One: S.Infinity}.get(u)


class betainc(Special):
    """The regularised incomplete beta function I_x(a, b), with the arguments (a, b, x)."""

    nargs = 3

    @staticmethod
    def numeric(a: Any, b: Any, x: Any) -> Any:
        if not 0 <= x <= 1:
            raise ValueError("outside the unit interval")
        if x > (a + 1) / (a + b + 2):
            return 1 - betainc.numeric(b, a, 1 - x)
        # Below the mean this series has positive, falling terms (DLMF 8.17.8).
        total, term, n = 0, mpmath.mpf(1), 0
        while total + term != total:
            total, term, n = total + term, term * x * (a + b + n) / (a + 1 + n), n + 1
        return total * x**a * (1 - x) ** b / (a * mpmath.beta(a, b))

    @classmethod
    def eval(cls, a: Expr, b: Expr, x: Expr) -> Expr | None:
        if x is S.Half and a == b:
            return x
        return x if x in (S.Zero, S.One) else None

    def fdiff(self, argindex: int = 3) -> Expr:
        a, b, x = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b) if argindex == 3 else super().fdiff(argindex)


class betaincinv(Special):
    """The x with betainc(a, b, x) = u."""

    nargs = 3

    @staticmethod
    def numeric(a: Any, b: Any, u: Any) -> Any:
        return mpmath.sigmoid(_invert(lambda y: betainc.numeric(a, b, mpmath.sigmoid(y)), u))

    @classmethod
    def eval(cls, a: Expr, b: Expr, u: Expr) -> Expr | None:
        return betainc.eval(a, b, u)


class HeldPower(Special):
    """A power of a positive number that is too long to write out, such as 0.98^400."""

    nargs = 2

    @staticmethod
    def numeric(base: Any, exponent: Any) -> Any:
        return base**exponent

    def doit(self, **hints: Any) -> Expr:
        return self.args[0] ** self.args[1]
