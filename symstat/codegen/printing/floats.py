"""A formula in floats, with the guards under which it keeps its digits."""

from dataclasses import dataclass, field
from functools import reduce

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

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
from symstat.codegen.stable import beta_tail, gammaincc, gammainccinv, log_ndtr
from symstat.core.build import symbols_in
from symstat.core.special import Phi, gammainc, gammaincinv

NAMES = {
    "Phi": "ndtr",
    "Phiinv": "ndtri",
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "ceiling": "ceil",
    "Mod": "mod",
}
SMALLEST, LARGEST = "1e-300", "1e300"
MOST_CANCELLED = 32
RELIABLE_SHAPES = "0.05", "1e5"
"""Between these, the incomplete gamma functions of every target keep 13 digits."""
NEEDED_IN_RANGE = {sp.log: [0], sp.Pow: [0], gammainc: [1], gammaincc: [1], beta_tail: [2, 3]}
"""The places of the arguments that must not have underflowed or overflowed."""


@dataclass(frozen=True)
class Guard:
    """low <= code <= high. One for underflow or overflow is `silent`, since NumPy notices those itself."""

    low: str | None
    code: str
    high: str | None = None
    silent: bool = False
    strict: bool = False

    def __str__(self) -> str:
        return (" < " if self.strict else " <= ").join(filter(None, (self.low, self.code, self.high)))


@dataclass
class Floats(Block):
    """It also collects the guards without which the shape of a formula could lose digits."""

    guards: list[Guard] = field(default_factory=list)
    lazy: bool = False
    """Within one branch of a choice, where nothing may be worked out ahead."""

    def named(self, code: str) -> str:
        return self.found.get(code, code) if self.lazy else super().named(code)

    def guard(self, low: str | None, code: str, high: str | None = None, silent: bool = False) -> None:
        if not self.lazy and (guard := Guard(low, code, high, silent)) not in self.guards:
            self.guards.append(guard)

    def require(self, condition: Relational) -> None:
        """An inequality, whose sides need few digits."""
        low, high = self._loosely(condition.lts), self._loosely(condition.gts)
        if is_constant(condition.gts):
            self.guard(None, low, high)
        elif is_constant(condition.lts):
            self.guard(low, high)
        else:
            self.guard("0.0", f"{high} - {low}")

    def _loosely(self, size: Expr) -> str:
        """A sum of multiples of moduli, which reuses the values that have been named."""
        weight, rest = size.as_coeff_Mul()
        if size.is_Add:
            return f"({' + '.join(map(self._loosely, size.args))})"
        if isinstance(rest, sp.Abs):
            code = f"abs({self.code(rest.args[0], False)})"
            return code if weight == 1 else f"{literal(weight)} * {code}"
        return self.named(self.code(size, False)) if symbols_in(size) else literal(size)

    def condition(self, condition: Basic) -> str:
        if isinstance(condition, Relational):
            return f"{self.code(condition.lhs, False)} {condition.rel_op} {self.code(condition.rhs, False)}"
        if isinstance(condition, sp.And | sp.Or):
            word = " and " if isinstance(condition, sp.And) else " or "
            return f"({word.join(map(self.condition, condition.args))})"
        if condition not in (sp.true, sp.false):
            raise Unprintable(type(condition).__name__)
        return str(condition)

    def code(self, expr: Basic, relative: bool = True) -> str:
        """`relative` tells whether the value's digits matter, or only its distance from the truth."""
        if is_constant(expr):
            return f"({literal(expr)})"
        if expr.is_Symbol:
            return self.names[expr]
        if isinstance(expr, FORMLESS) or not isinstance(expr, Expr):
            raise Unprintable(type(expr).__name__)
        if isinstance(expr, sp.Piecewise):
            return self._choice(expr, relative)
        if expr.is_Add:
            return self._sum(expr, relative)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational):
            return self._product(expr, relative)
        return self._function(expr, relative)

    def _choice(self, expr: sp.Piecewise, relative: bool) -> str:
        code, was_lazy = "nan", self.lazy
        tests = [self.condition(condition) for _, condition in expr.args]
        values = [value for value, _ in expr.args]
        self.lazy = not any(value.is_Add for value in values) or was_lazy  # a difference needs its guard
        codes = [self.code(value, relative and not value.is_Add) for value in values]
        self.lazy = was_lazy
        for value, test in zip(reversed(codes), reversed(tests), strict=True):
            code = value if test == "True" else f"({value} if {test} else {code})"
        if relative and any(value.is_Add for value in values):
            sizes = sp.Piecewise(
                *((sp.Add(*map(modulus, sp.Add.make_args(v))), c) for v, c in expr.args), evaluate=False
            )
            self.guard("0.0", f"{MOST_CANCELLED} * abs({self.named(code)}) - {self._choice(sizes, False)}")
        return self.named(code)

    def _sum(self, expr: Expr, relative: bool) -> str:
        terms = sorted(expr.args, key=lambda term: (len(symbols_in(term)), term.could_extract_minus_sign()))
        exact = all(map(_is_an_argument, terms))
        one_sign = self.facts.nonnegative(*terms) or self.facts.nonnegative(*(-term for term in terms))
        watched = relative and not exact and not one_sign
        if exact:  # a difference of arguments is exact where it matters, if it is taken first
            terms.sort(key=lambda term: term.is_Number)
        signed = [
            ("-", self.code(-term, relative))
            if term.could_extract_minus_sign()
            else ("+", self.code(term, relative))
            for term in terms
        ]
        if watched:
            signed = [(sign, self.named(code)) for sign, code in signed]
        first_added = next((i for i, (sign, _) in enumerate(signed) if sign == "+"), 0)
        signed.insert(0, signed.pop(first_added))
        total = " ".join(f"{sign} {code}" for sign, code in signed).removeprefix("+ ")
        total = self.named(f"({total})")
        if watched:
            sizes = " + ".join(f"abs({code})" for _, code in signed)
            self.guard("0.0", f"{MOST_CANCELLED} * abs({total}) - ({sizes})")
        return total

    def _product(self, expr: Expr, relative: bool) -> str:
        constant, ratios = balanced(expr)
        several = len(ratios) > 1 or None not in ratios[0][:2] or abs(exact_value(constant)) > 1e3
        above, below = list[str](), list[str]()
        for a, b, n in ratios:
            sides = [side for side in (a, b) if side is not None]
            base = " / ".join(self._factor(side, relative, several) for side in sides)
            compound = len(sides) > 1 or not sides[0].is_Symbol
            (below if a is None else above).append(self._power(f"({base})", n, compound))
        if abs(constant) != 1 or not above:
            above.insert(0, literal(abs(constant)))
        code = above[0]
        operations = [*(f" * {factor}" for factor in above[1:]), *(f" / {factor}" for factor in below)]
        watched = relative and sum(not factor.is_Atom for factor in expr.args) > 2
        for i, operation in enumerate(operations):
            if i and watched:
                code = self.named(f"({code})")
                self.guard(SMALLEST, f"abs({code})", silent=True)  # what underflows here cannot come back
            code += operation
        return f"(-{code})" if exact_value(constant) < 0 else f"({code})"

    def _factor(self, factor: Expr, relative: bool, several: bool) -> str:
        code = self.code(factor, relative or not factor.is_Add or (several and not _is_a_shift(factor)))
        if several and (isinstance(factor, sp.gamma) or (relative and self._may_leave_the_range(factor))):
            silent = not isinstance(factor, sp.gamma | Phi | sp.erfc)
            self.guard(SMALLEST, f"abs({code})", LARGEST, silent)
        return code

    def _may_leave_the_range(self, factor: Expr) -> bool:
        """Whether a 0 or an infinity there would come only from underflow or overflow."""
        return (factor.is_Function or factor.is_Pow) and self.facts.nonzero(factor)

    def _power(self, base: str, n: Expr, compound: bool) -> str:
        if n == 1:
            return base
        base = self.named(base)
        if n.is_Integer and n <= 4:
            return f"({' * '.join([base] * n)})"
        if compound and not n.is_Integer:
            self.guard(SMALLEST, base, silent=True)
        return self.named(f"sqrt({base})" if n is S.Half else f"pow({base}, {literal(n)})")

    def _function(self, expr: Expr, relative: bool) -> str:
        kind, name = expr.func, "pow" if expr.is_Pow else NAMES.get(expr.func.__name__, expr.func.__name__)
        shifts = kind in (sp.exp, Phi, log_ndtr, sp.sin, sp.cos, sp.erfc, sp.floor, sp.ceiling)
        inner = relative if kind is sp.Abs else not shifts
        args = [self.code(arg, inner) for arg in expr.args]
        for i in NEEDED_IN_RANGE.get(kind, ()):
            arg = expr.args[i]
            if not (arg.is_Number or (arg.is_Symbol and kind in (sp.log, sp.Pow))):
                args[i] = self.named(args[i])
                self.guard(SMALLEST, args[i], None if kind is beta_tail else LARGEST, is_elementary(arg))
        if kind in (gammainc, gammaincc, gammaincinv, gammainccinv):
            args[0] = self.named(args[0])
            self.guard(RELIABLE_SHAPES[0], args[0], RELIABLE_SHAPES[1])
        # Near 1, the rounding of a level would matter.
        if name.endswith(("inv", "ndtri")) and not _is_exact(expr.args[-1]):
            args[-1] = self.named(args[-1])
            self.guard(None, f"abs({args[-1]})", "0.97")
        if kind is sp.zeta and len(args) == 1:
            args.append("1.0")
        if kind in (sp.Max, sp.Min):
            return reduce(lambda a, b: f"{name}({a}, {b})", args)
        code = self.named(f"{name}({', '.join(args)})")
        if name.endswith(("inv", "rest")) and name.startswith(("gamma", "beta")):
            self.guard(SMALLEST, code)
        return code


def _is_an_argument(term: Expr) -> bool:
    """A multiple of a symbol or of a floor, or an integer."""
    _, rest = term.as_coeff_Mul()
    return rest.is_Symbol or term.is_Integer or isinstance(rest, sp.floor)


def _is_exact(expr: Expr) -> bool:
    """Such as 2 - 2*u."""
    offset, rest = expr.as_coeff_Add()
    weight, symbol = rest.as_coeff_Mul()
    return offset.is_Integer and symbol.is_Symbol and abs(weight) in (1, 2)


def _is_a_shift(total: Expr) -> bool:
    """Such as log(x) - mu, where cancellation does no more than rounding the parameter would."""
    return len(total.args) == 2 and any((term if term.is_Symbol else -term).is_Symbol for term in total.args)


def is_elementary(expr: Expr) -> bool:
    return all(
        isinstance(f, sp.exp | sp.log | sp.Abs) or f.func.__name__ in ("expm1", "log1p")
        for f in expr.atoms(sp.Function)
    )
