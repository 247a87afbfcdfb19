"""The asymptotic series of a formula, and what is true of it in the end."""

from functools import cache, reduce

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.calculus.growth import Approach
from symstat.calculus.refine import OPAQUE, at, refine
from symstat.calculus.series import CONSTANT, Arithmetic, Series, Terms, constant
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE, apply, bound, depends, gamma, rebuild, substitute
from symstat.core.errors import Declined
from symstat.core.relations import fact_of
from symstat.core.signs import POSITIVE
from symstat.core.special import Phi, betainc, gammainc

ANALYTIC: dict[type, tuple[Expr | int, Expr | int]] = {
    **dict.fromkeys([sp.sin, sp.cos, sp.atan, sp.asinh, Phi], (-sp.oo, sp.oo)),
    **dict.fromkeys([sp.gamma, sp.polygamma, gammainc, sp.lowergamma, sp.uppergamma], (0, sp.oo)),
    **dict.fromkeys([sp.asin, sp.acos, sp.atanh], (-1, 1)),
    betainc: (0, 1),
}
"""Where each function has a Taylor series in its last argument."""


class Expansion:
    def __init__(self, approach: Approach, length: int) -> None:
        self.approach, self.x, self.facts = approach, approach.x, approach.facts
        self.arithmetic = Arithmetic(self.facts, length)
        self.series = cache(self._series)

    def limit(self, expr: Expr) -> Expr:
        return self.arithmetic.limit(self.series(expr))

    def sign(self, expr: Expr) -> int:
        return self.arithmetic.sign(self.series(expr))

    def formula(self, terms: Terms) -> Expr:
        w, facts = self.approach.w, self.facts
        return sp.Add(*(tidy(c, facts) * w**p * sp.log(w) ** q for (p, q), c in terms.items()))

    def holds(self, condition: Basic) -> bool:
        """Whether it is true in the end."""
        if not depends(condition, self.x):
            return self.facts.settle(condition)
        if (truth := self.facts.truth(condition)) is not None:
            return truth
        if isinstance(condition, Relational):
            expr, signs = fact_of(condition)
            return self.sign(self.eventual(expr)) in signs
        if isinstance(condition, sp.Not):
            return not self.holds(condition.args[0])
        return (any if isinstance(condition, sp.Or) else all)(map(self.holds, condition.args))

    def eventual(self, expr: Expr) -> Expr:
        """With each choice between formulas made as it is in the end."""
        if isinstance(expr, sp.Piecewise):
            return next((self.eventual(value) for value, case in expr.args if self.holds(case)), S.NaN)
        if not expr.args or isinstance(expr, OPAQUE):
            return expr
        expr = rebuild(expr, [self.eventual(arg) for arg in expr.args])
        if isinstance(expr, sp.Max | sp.Min) and depends(expr, self.x):
            way = 1 if isinstance(expr, sp.Max) else -1
            return reduce(lambda a, b: a if self.sign(a - b) == way else b, expr.args)
        return expr

    def _series(self, expr: Expr) -> Series:
        arithmetic, approach = self.arithmetic, self.approach
        if expr.has(*NOT_FINITE) or (isinstance(expr, OPAQUE) and depends(expr, self.x)):
            raise Declined("a formula with no series")
        if not depends(expr, self.x):
            return constant(expr)
        if expr == self.x:
            side = sp.Integer(approach.side)
            if approach.far:
                return Series({(S.One, S.Zero): -side})
            return arithmetic.add(constant(approach.point), Series({(S.NegativeOne, S.Zero): side}))
        if expr.is_Add or expr.is_Mul:
            return reduce(arithmetic.add if expr.is_Add else arithmetic.multiply, map(self.series, expr.args))
        if isinstance(expr, sp.exp | sp.log):
            return (arithmetic.exp if expr.func is sp.exp else arithmetic.log)(self.series(expr.args[0]))
        if expr.is_Pow:
            return self._power(*expr.args)
        if (basic := self._in_basic_functions(expr)) is not None:
            return self.series(basic)
        *fixed, z = expr.args
        if isinstance(expr, gammainc | betainc) and any(depends(shape, self.x) for shape in fixed):
            return self._large_shapes(fixed, z)
        if not isinstance(z, Expr) or z.has(sp.I) or any(depends(arg, self.x) for arg in fixed):
            raise Declined("a function of unknown growth")
        target = tidy(self.limit(z), self.facts)
        return self._far(expr, z, 1 if target > 0 else -1) if target in INFINITE else self._near(expr, target)

    def _power(self, base: Expr, exponent: Expr) -> Series:
        arithmetic = self.arithmetic
        if not depends(exponent, self.x):
            return arithmetic.power(self.series(base), exponent)
        if self.sign(base) == 0 and self.sign(exponent) > 0:
            return Series()
        return arithmetic.exp(arithmetic.multiply(self.series(exponent), arithmetic.log(self.series(base))))

    def _in_basic_functions(self, expr: Expr) -> Expr | None:
        match expr.func, expr.args:
            case sp.sinh | sp.cosh | sp.tanh, _:
                return expr.rewrite(sp.exp, deep=False)
            case sp.tan, (z,):
                return sp.sin(z) / sp.cos(z)
            case sp.erf | sp.erfc, (z,):
                tail = 2 * Phi(-sp.sqrt(2) * z)
                return tail if expr.func is sp.erfc else 1 - tail
            case sp.Abs | sp.sign, (z,) if not z.has(sp.I):
                return self.sign(z) * (z if expr.func is sp.Abs else S.One)
            case sp.factorial, (n,):
                return gamma(n + 1)
            case sp.beta, (a, b):
                return gamma(a) * gamma(b) / gamma(a + b)
            case sp.binomial, (n, k) if self.sign(n + 1) > 0:
                return gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1)
            case sp.harmonic, (n,) | (n, S.One):
                return sp.polygamma(0, n + 1) + S.EulerGamma
            case sp.harmonic, (n, s) if s.is_Integer and s > 1:
                return sp.zeta(s) - sp.zeta(s, n + 1)
            case sp.zeta, (s, z) if s.is_Integer and s > 1:
                return (-1) ** s * sp.polygamma(s - 1, z) / sp.factorial(s - 1)
        return None

    def _near(self, expr: Expr, target: Expr) -> Series:
        """A function whose last argument tends to a finite target."""
        *fixed, z = expr.args
        if isinstance(expr, sp.floor | sp.ceiling):
            way = 1 if isinstance(expr, sp.floor) else -1
            level = refine(apply(expr.func, target), self.facts)
            crossed = self.sign(z - target) == -way and self.facts.sign(target - level) == 0
            return constant(level - way * int(crossed))
        if expr.func is sp.gamma and target == 0:
            return self.series(gamma(z + 1) / z)
        if expr.func is gammainc and target == 0 and self.facts.positive(*fixed) and self.sign(z) > 0:
            relative = self.arithmetic.add(constant(S.One), self._of_order(z))
            return self.arithmetic.multiply(self.series(z ** fixed[0] / gamma(fixed[0] + 1)), relative)
        lo, hi = map(sp.sympify, ANALYTIC.get(expr.func, (0, 0)))
        if lo == hi or not (self.facts.less(lo, target) and self.facts.less(target, hi)):
            raise Declined("a function with no Taylor series here")
        v = bound("_z")
        f = expr.func(*fixed, v)
        _, _, small = self.arithmetic.parts(self.series(z))
        return self.arithmetic.taylor(
            lambda k: at(f.diff(v, k), v, target, self.facts) / sp.factorial(k), small
        )

    def _far(self, expr: Expr, z: Expr, way: int) -> Series:
        """A function whose last argument tends to oo (`way` 1) or to -oo."""
        kind, arithmetic, length = expr.func, self.arithmetic, self.arithmetic.length
        if kind in (sp.sin, sp.cos):
            return Series(error=CONSTANT)
        if kind in (sp.floor, sp.ceiling):
            return arithmetic.add(self.series(z), Series(error=CONSTANT))
        if kind is sp.atan:
            return self.series(way * sp.pi / 2 - sp.atan(1 / z))
        if kind is Phi and way > 0:
            return self.series(1 - Phi(-z))
        if kind is Phi:  # Mills's ratio, DLMF 7.12.1
            ratio = arithmetic.taylor(lambda k: (-1) ** k * sp.factorial2(2 * k - 1), self._small(z**-2))
            return arithmetic.multiply(self.series(-sp.exp(-(z**2) / 2) / z / sp.sqrt(2 * sp.pi)), ratio)
        if way > 0 and kind is sp.gamma:
            return arithmetic.exp(self._stirling(z, 0))
        if way > 0 and kind is sp.polygamma and expr.args[0].is_Integer and expr.args[0] >= 0:
            return self._stirling(z, int(expr.args[0]) + 1)
        if way > 0 and kind is gammainc and self.facts.decide(expr.args[0], POSITIVE):
            return arithmetic.add(constant(S.One), self._of_order(z**-length))
        raise Declined("a function of unknown growth")

    def _large_shapes(self, shapes: list[Expr], z: Expr) -> Series:
        """The cdf of a gamma or a beta law, to within the uniform bound of Berry and Esseen.

        A beta variable is below z when one gamma variable is below z/(1 - z) times another.
        """
        large = [shape for shape in shapes if depends(shape, self.x)]
        positive = [*shapes, z] if len(shapes) == 1 else [*shapes, z, 1 - z]
        if any(self.limit(shape) is not sp.oo for shape in large) or any(self.sign(p) < 1 for p in positive):
            raise Declined("a function of unknown growth")
        a, b = shapes[0], shapes[-1]
        if len(shapes) == 1:
            form: Expr = Phi((z - a) / sp.sqrt(a))
        elif len(large) == 2:
            form = Phi((b * z - a * (1 - z)) / sp.sqrt(a * (1 - z) ** 2 + b * z**2))
        else:
            form = gammainc(a, b * z / (1 - z)) if b in large else 1 - gammainc(b, a * (1 - z) / z)
        errors = (self._of_order(1 / sp.sqrt(shape)) for shape in large)
        return reduce(self.arithmetic.add, errors, self.series(form))

    def _stirling(self, z: Expr, order: int) -> Series:
        """A derivative of log(gamma(z)). DLMF 5.11.1."""
        v, count = bound("_z"), self.arithmetic.length // 2
        tail = (sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * v ** (2 * k - 1)) for k in range(1, count))
        form = (v - S.Half) * sp.log(v) - v + sp.log(2 * sp.pi) / 2 + sp.Add(*tail)
        known = self.series(substitute(form.diff(v, order), {v: z}))
        return self.arithmetic.add(known, self._of_order(z ** (1 - 2 * count - order)))

    def _small(self, expr: Expr) -> Series:
        return self.arithmetic.plain(self.series(expr))

    def _of_order(self, expr: Expr) -> Series:
        return Series(error=self._small(expr).top)
