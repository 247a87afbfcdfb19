"""Formulas as statements in the intermediate form: in floats, or in wide numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

import sympy as sp
from flint import ctx
from sympy import Basic, Expr, S, oo
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symstat.codegen.stable import Stable, beta_tail, gammaincc, gammainccinv, log_ndtr
from symstat.core.build import symbols_in
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Quantity, Unsolved
from symstat.core.special import Phi, gammainc, gammaincinv
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import Unevaluable, ball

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


class Unprintable(Declined):
    """It names the function that has no numerical form."""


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


def exact_value(number: Expr) -> Fraction:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    try:
        with ctx.workprec(256):
            mantissa, exponent = ball(evaluate(number, {})).mid().man_exp()
    except (Unevaluable, AttributeError):
        raise Unprintable("a constant that has no real value") from None
    return int(mantissa) * Fraction(2) ** max(min(int(exponent), 2000), -2000)


def literal(number: Expr) -> str:
    if number in (oo, -oo, S.NaN):
        return {oo: "inf", -oo: "-inf"}.get(number, "nan")
    value = exact_value(number)
    return repr(float(value)) if abs(value) < 2**1023 else "inf" if value > 0 else "-inf"


def _is_constant(expr: Basic) -> bool:
    return not symbols_in(expr) and not expr.atoms(AppliedUndef)


def balanced(product: Expr) -> tuple[Expr, list[tuple[Expr | None, Expr | None, Expr]]]:
    """The constant, and powers of ratios, so that x^2/s^2 is (x/s)^2 and overflows only if its value does."""
    constant, sides = S.One, (list[tuple[Expr, Expr]](), list[tuple[Expr, Expr]]())
    for factor in sp.Mul.make_args(product):
        base, n = (factor.base, factor.exp) if factor.is_Pow and factor.exp.is_Rational else (factor, S.One)
        if _is_constant(factor):
            constant *= factor
        else:
            sides[int(bool(n < 0))].append((base, abs(n)))
    above, below = (
        sorted(side, key=lambda power: (isinstance(power[0], sp.gamma), -power[1])) for side in sides
    )
    ratios: list[tuple[Expr | None, Expr | None, Expr]] = []
    while above and below:
        (a, m), (b, n) = above.pop(0), below.pop(0)
        ratios.append((a, b, min(m, n)))
        above[:0], below[:0] = [(a, m - n)] * bool(m > n), [(b, n - m)] * bool(n > m)
    return constant, [*ratios, *((a, None, m) for a, m in above), *((None, b, n) for b, n in below)]


@dataclass
class Block:
    """Statements that give a name to each intermediate value."""

    names: Mapping[Basic, str]
    facts: Facts
    prefix: str = "t"
    lines: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)

    def named(self, code: str) -> str:
        if code.isidentifier():
            return code
        if code not in self.found:
            self.found[code] = f"{self.prefix}{len(self.found) + 1}"
            self.lines.append(f"{self.found[code]} = {code}")
        return self.found[code]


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
        if _is_constant(condition.gts):
            self.guard(None, low, high)
        elif _is_constant(condition.lts):
            self.guard(low, high)
        else:
            self.guard("0.0", f"{high} - {low}")

    def _loosely(self, size: Expr) -> str:
        """A sum of multiples of moduli, which reuses the values that have been named."""
        weight, rest = size.as_coeff_Mul()
        if size.is_Add:
            return f"({' + '.join(map(self._loosely, size.args))})"
        if isinstance(rest, sp.Abs):
            return f"{literal(weight)} * " * (weight != 1) + f"abs({self.code(rest.args[0], False)})"
        return self.named(self.code(size, False)) if symbols_in(size) else literal(size)

    @staticmethod
    def has_special(expr: Expr) -> bool:
        return not _is_elementary(expr)

    def condition(self, condition: Basic) -> str:
        if isinstance(condition, Relational):
            return f"{self.code(condition.lhs, False)} {condition.rel_op} {self.code(condition.rhs, False)}"
        if isinstance(condition, sp.And | sp.Or):
            word = " and " if isinstance(condition, sp.And) else " or "
            return f"({word.join(map(self.condition, condition.args))})"
        return str(bool(condition))

    def code(self, expr: Basic, relative: bool = True) -> str:
        """`relative` tells whether the value's digits matter, or only its distance from the truth."""
        if _is_constant(expr):
            return f"({literal(expr)})"
        if expr.is_Symbol:
            return self.names[expr]
        if isinstance(expr, Binder | Quantity | Unsolved | sp.hyper) or not isinstance(expr, Expr):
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
                *((sp.Add(*map(_modulus, sp.Add.make_args(v))), c) for v, c in expr.args), evaluate=False
            )
            self.guard("0.0", f"{MOST_CANCELLED} * abs({self.named(code)}) - {self._choice(sizes, False)}")
        return self.named(code)

    def _sum(self, expr: Expr, relative: bool) -> str:
        first = sorted(expr.args, key=lambda term: (len(symbols_in(term)), term.could_extract_minus_sign()))
        exact = all(
            t.as_coeff_Mul()[1].is_Symbol or t.is_Integer or isinstance(t.as_coeff_Mul()[1], sp.floor)
            for t in first
        )
        one_sign = self.facts.nonnegative(*first) or self.facts.nonnegative(*(-term for term in first))
        watched = relative and not exact and not one_sign
        if exact:  # a difference of arguments is exact where it matters, if it is taken first
            first.sort(key=lambda term: term.is_Number)
        terms = [(term.could_extract_minus_sign(), term) for term in first]
        codes = [(minus, self.code(-term if minus else term, relative)) for minus, term in terms]
        codes = [(minus, self.named(code) if watched else code) for minus, code in codes]
        if codes[0][0] and (i := next((i for i, (minus, _) in enumerate(codes) if not minus), 0)):
            codes.insert(0, codes.pop(i))
        code = self.named(
            "(" + " ".join(f"{'-' if minus else '+'} {c}" for minus, c in codes).removeprefix("+ ") + ")"
        )
        if watched:
            self.guard(
                "0.0", f"{MOST_CANCELLED} * abs({code}) - ({' + '.join(f'abs({c})' for _, c in codes)})"
            )
        return code

    def _product(self, expr: Expr, relative: bool) -> str:
        constant, ratios = balanced(expr)
        several = len(ratios) > 1 or None not in ratios[0][:2] or abs(exact_value(constant)) > 1e3
        above, below = list[str](), list[str]()
        for a, b, n in ratios:
            sides = [self._factor(side, relative, several) for side in (a, b) if side is not None]
            (below if a is None else above).append(
                self._power(f"({' / '.join(sides)})", n, len(sides) > 1 or not sp.Mul(a or b).is_Symbol)
            )
        above = [literal(abs(constant))] * (abs(constant) != 1 or not above) + above
        code, *operations = [
            above[0],
            *(f" * {code}" for code in above[1:]),
            *(f" / {code}" for code in below),
        ]
        for i, operation in enumerate(operations):
            if i and relative and sum(not factor.is_Atom for factor in expr.args) > 2:
                code = self.named(f"({code})")
                self.guard(SMALLEST, f"abs({code})", silent=True)  # what underflows here cannot come back
            code += operation
        return f"({'-' * bool(exact_value(constant) < 0)}{code})"

    def _factor(self, factor: Expr, relative: bool, several: bool) -> str:
        code = self.code(factor, relative or not factor.is_Add or (several and not _is_a_shift(factor)))
        if (
            several
            and relative
            and (factor.is_Function or factor.is_Pow or isinstance(factor, sp.exp))
            and self.facts.nonzero(factor)
        ) or (several and isinstance(factor, sp.gamma)):
            self.guard(SMALLEST, f"abs({code})", LARGEST, not isinstance(factor, (sp.gamma, Phi, sp.erfc)))
        return code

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
        if kind in (sp.log, sp.Pow, gammainc, gammaincc, beta_tail):
            places = {sp.log: [0], sp.Pow: [0], beta_tail: [2, 3]}.get(kind, [1])
            exempt = (sp.Symbol if kind in (sp.log, sp.Pow) else (), sp.Number)
            for i in (i for i in places if not isinstance(expr.args[i], exempt)):
                args[i] = self.named(args[i])
                self.guard(
                    SMALLEST,
                    args[i],
                    LARGEST if kind is not beta_tail else None,
                    _is_elementary(expr.args[i]),
                )
        if kind in (gammainc, gammaincc, gammaincinv, gammainccinv):
            args[0] = self.named(args[0])
            self.guard(RELIABLE_SHAPES[0], args[0], RELIABLE_SHAPES[1])
        if name.endswith(("inv", "ndtri")) and not _is_exact(
            expr.args[-1]
        ):  # near 1, its rounding would matter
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


def _modulus(term: Expr) -> Expr:
    return sp.Abs(term, evaluate=False)


def _is_exact(expr: Expr) -> bool:
    """Such as 2 - 2*u."""
    offset, rest = expr.as_coeff_Add()
    weight, symbol = rest.as_coeff_Mul()
    return offset.is_Integer and symbol.is_Symbol and abs(weight) in (1, 2)


def _is_a_shift(total: Expr) -> bool:
    """Such as log(x) - mu, where cancellation does no more than rounding the parameter would."""
    return len(total.args) == 2 and any((term if term.is_Symbol else -term).is_Symbol for term in total.args)


def _is_elementary(expr: Expr) -> bool:
    return all(
        isinstance(f, sp.exp | sp.log | sp.Abs) or f.func.__name__ in ("expm1", "log1p")
        for f in expr.atoms(sp.Function)
    )


class Wides(Block):
    """A function with no wide form is taken at the nearest float, and moved along its tangent."""

    def value(self, expr: Expr) -> str:
        if _is_constant(expr):
            high = literal(expr)
            return f"({high}, {float(exact_value(expr) - Fraction(float(high))) if 'n' not in high else 0.0})"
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
        if isinstance(function, Binder | Quantity | Unsolved | sp.Piecewise | sp.hyper):
            raise Unprintable(type(function).__name__)
        wides = {sp.Symbol(f"#{i}"): self.named(self.value(arg)) for i, arg in enumerate(function.args)}
        formula = Stable(self.facts).value(
            expr.func(*wides, evaluate=False) if expr is function else expr.func(*wides)
        )
        plain = Floats({symbol: f"{code}[0]" for symbol, code in wides.items()}, Facts(), lazy=True)
        last, code = list(wides.items())[-1]
        slope = sp.cos(last) if isinstance(function, sp.sin) else None
        return self.named(
            f"joined({plain.code(formula)}, {f'{plain.code(slope)} * {code}[1]' if slope else '0.0'})"
        )

    def _added(self, codes: Sequence[str]) -> str:
        return reduce(lambda a, b: self.named(f"plus({a}, {b})"), codes) if codes else "(0.0, 0.0)"

    def _product(self, expr: Expr) -> str:
        constant, ratios = balanced(expr)
        code = None if abs(constant) == 1 and ratios[0][0] is not None else self.value(abs(constant))
        for a, b, n in ratios:
            if not n.is_Integer or n > 4:
                base, n = (
                    self.named(f"wide_exp({self.log(sp.Pow((a or 1) / (b or 1), n, evaluate=False))})"),
                    S.One,
                )
                a, b = S.One, None
            else:
                base = (
                    self.value(a or b)
                    if None in (a, b)
                    else self.named(f"over({self.value(a)}, {self.value(b)})")
                )
            for _ in range(n):
                code = (
                    base
                    if code is None
                    else self.named(f"{'over' if a is None else 'times'}({code}, {base})")
                )
        return self.named(f"negative({code})") if exact_value(constant) < 0 else str(code)

    def log(self, expr: Expr) -> str:
        """Of the modulus. It is built from logarithms throughout, so that nothing overflows."""
        if _is_constant(expr):
            return self.value(sp.log(_modulus(expr), evaluate=False))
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
