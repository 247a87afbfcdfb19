"""A formula, or its logarithm, in pairs of floats."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import isfinite

import sympy as sp
from sympy import Expr

from symstat.codegen.printing.block import (
    FORMLESS,
    Block,
    Unprintable,
    balanced,
    exact_value,
    is_constant,
    literal,
    modulus,
)
from symstat.codegen.printing.floats import Floats
from symstat.codegen.stable import Stable, log_ndtr
from symstat.core.facts import Facts
from symstat.core.special import Phi


class Wides(Block):
    """A function with no wide form is taken at the nearest float, and moved along its tangent."""

    def value(self, expr: Expr) -> str:
        if is_constant(expr):
            high = literal(expr)
            low = float(exact_value(expr) - Fraction(float(high))) if isfinite(float(high)) else 0.0
            return f"({high}, {low})"
        if expr.is_Symbol:
            return self.names[expr]
        if expr.is_Add:
            return self._added([self.value(term) for term in sorted(expr.args, key=sp.count_ops)])
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= 4):
            return self._product(expr)
        if isinstance(expr, sp.log):
            return self.log(expr.args[0])
        if expr.is_Pow or isinstance(expr, sp.exp | sp.gamma):
            return self.named(f"wide_exp({self.log(expr)})")
        if isinstance(expr, sp.Abs):
            return self.named(f"magnitude({self.value(expr.args[0])})")
        if isinstance(expr, sp.cosh | sp.sinh | sp.tanh):
            return self.value(expr.rewrite(sp.exp, deep=False))
        if isinstance(expr, sp.cos):
            return self.value(1 - 2 * sp.sin(expr.args[0] / 2, evaluate=False) ** 2)
        if isinstance(expr, sp.zeta) and len(expr.args) == 1:
            return self._added(["(1.0, 0.0)", self.value(sp.zeta(*expr.args, 2, evaluate=False))])
        return self._by_floats(expr, expr)

    def _by_floats(self, expr: Expr, function: Expr) -> str:
        """`expr` is a formula in the arguments of `function`."""
        if isinstance(function, (*FORMLESS, sp.Piecewise)):
            raise Unprintable(type(function).__name__)
        wides = {sp.Symbol(f"#{i}"): self.named(self.value(arg)) for i, arg in enumerate(function.args)}
        formula = Stable(self.facts).value(
            expr.func(*wides, evaluate=False) if expr is function else expr.func(*wides)
        )
        plain = Floats({symbol: f"{code}[0]" for symbol, code in wides.items()}, Facts(), lazy=True)
        last, code = list(wides.items())[-1]
        low = f"{plain.code(sp.cos(last))} * {code}[1]" if isinstance(function, sp.sin) else "0.0"
        return self.named(f"joined({plain.code(formula)}, {low})")

    def _added(self, codes: Sequence[str]) -> str:
        return reduce(lambda a, b: self.named(f"plus({a}, {b})"), codes) if codes else "(0.0, 0.0)"

    def _product(self, expr: Expr) -> str:
        constant, ratios = balanced(expr)
        code = None if abs(constant) == 1 and ratios[0][0] is not None else self.value(abs(constant))
        for a, b, n in ratios:
            if not n.is_Integer or n > 4:
                power = sp.Pow((a or 1) / (b or 1), n, evaluate=False)
                base, operation, count = self.named(f"wide_exp({self.log(power)})"), "times", 1
            elif a is None:
                base, operation, count = self.value(b), "over", n
            elif b is None:
                base, operation, count = self.value(a), "times", n
            else:
                base, operation, count = self.named(f"over({self.value(a)}, {self.value(b)})"), "times", n
            for _ in range(count):
                code = base if code is None else self.named(f"{operation}({code}, {base})")
        return self.named(f"negative({code})") if exact_value(constant) < 0 else str(code)

    def log(self, expr: Expr) -> str:
        """Of the modulus. It is built from logarithms throughout, so that nothing overflows."""
        if is_constant(expr):
            return self.value(sp.log(modulus(expr), evaluate=False))
        if expr.is_Mul:
            return self._added([self.log(factor) for factor in expr.args])
        if isinstance(expr, sp.exp):
            return self.value(expr.args[0])
        if expr.is_Pow:
            return self.named(f"weighted({self.value(expr.exp)}, {self.log(expr.base)})")
        if isinstance(expr, sp.gamma):
            return self.named(f"wide_lgamma({self.value(expr.args[0])})")
        if isinstance(expr, sp.cosh):
            return self.log(expr.rewrite(sp.exp, deep=False))
        if isinstance(expr, Phi):
            return self._by_floats(log_ndtr(*expr.args), expr)
        linear = expr.is_Add and all(term.as_coeff_Mul()[1].is_Atom for term in expr.args)
        if expr.is_Add and not linear and self.facts.nonnegative(*expr.args):
            return reduce(lambda a, b: self.named(f"log_sum({a}, {b})"), map(self.log, expr.args))
        return self.named(f"wide_log(magnitude({self.value(expr)}))")
