"""Writes expressions as Python functions on arrays. No name of the user's reaches the source."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import depends, separate, symbols_in
from symstat.core.errors import Declined
from symstat.inference.estimation.steady import STEADY, Held
from symstat.notation.vocabulary import FUNCTIONS

OPERATORS = {sp.Lt: "<", sp.Le: "<=", sp.Gt: ">", sp.Ge: ">=", sp.Eq: "==", sp.Ne: "!="}
OPERATORS |= {sp.Add: "+", sp.And: "&", sp.Or: "|"}
CALLED = {*FUNCTIONS, *(kind.__name__ for kind in STEADY), "Not", "HeldPower"}
HIGHEST_PRODUCT = 8


def is_computable(expr: Expr) -> bool:
    return all(f.func.__name__ in CALLED or f.is_Piecewise for f in expr.atoms(sp.Function))


class Program:
    """The body of one function, in which each subexpression is computed once."""

    def __init__(self, parameters: Sequence[Expr], x: Expr, names: Mapping[Basic, str] = {}) -> None:
        self.x, self.parameters = x, parameters
        self.names: dict[Basic, str] = {x: "x", **{p: f"t{i}" for i, p in enumerate(parameters)}, **names}
        self.lines: list[str] = []
        self.columns: list[Expr] | None = None
        """If a list, it collects the functions of x alone, which are then arguments."""
        self.prefix = "v"

    def function(self, arguments: str, result: str) -> str:
        unpack = ["".join(f"t{i}, " for i in range(len(self.parameters))) + "= t"] * arguments.startswith("t")
        return "\n    ".join([f"def f({arguments}):", *unpack, *self.lines, f"return {result}"])

    def listed(self, exprs: Iterable[Basic]) -> str:
        return f"[{', '.join(map(self.name, exprs))}]"

    def summed(self, term: Expr) -> str:
        """Over the rows, by `weights`. A product's last multiplication is left to `dot`, to save a pass."""
        *front, last = sp.Mul.make_args(term)
        base, n = last.as_base_exp()
        if not front and n.is_Integer and abs(n) > 1:
            front, last = [base ** (n - sp.sign(n))], base ** sp.sign(n)
        if front and depends(rest := sp.Mul(*front), self.x) and depends(last, self.x):
            return f"dot({self.name(rest)}, {self.name(last)})"
        return f"weights.dot({self.name(term)})"

    def name(self, expr: Basic) -> str:
        if self.columns is not None and symbols_in(expr) == {self.x}:
            self.columns += [expr] * (expr not in self.columns)
            return f"c{self.columns.index(expr)}"
        if expr in self.names:
            return self.names[expr]
        if isinstance(expr, Held):
            return self.name(expr.args[0])
        if expr in (sp.true, sp.false):
            return str(bool(expr))
        if expr.is_number and not expr.has(sp.Integral, sp.Sum) and expr.is_extended_real:
            return f"({float(expr)!r})"
        code = self._code(expr)
        self.names[expr] = f"{self.prefix}{len(self.names)}"
        self.lines.append(f"{self.names[expr]} = {code}")
        return self.names[expr]

    def _code(self, expr: Basic) -> str:
        name = self.name
        if expr.is_Add and len(expr.args) == 2:
            for kept, taken in (expr.args, expr.args[::-1]):
                if taken.is_Mul and taken.args[0] is S.NegativeOne:
                    return f"{name(kept)} - {name(-taken)}"
        if expr.is_Add or expr.is_Mul:
            scalars, arrays = separate(expr.args, self.x)
            *front, last = [expr.func(*scalars), *arrays] if scalars and arrays else expr.args
            front = [reduce(expr.func, front)] if arrays else front  # shared with the shorter products
            return f" {'+*'[expr.is_Mul]} ".join(map(name, (*front, last)))
        if expr.func in OPERATORS:
            return f" {OPERATORS[expr.func]} ".join(map(name, expr.args))
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, sp.Piecewise):
            *cases, (value, case) = expr.args
            code = name(value) if case is sp.true else f"where({name(case)}, {name(value)}, nan)"
            return reduce(lambda rest, c: f"where({name(c[1])}, {name(c[0])}, {rest})", cases[::-1], code)
        if expr.func.__name__ not in CALLED:
            raise Declined(f"{expr.func.__name__} has no floating-point form")
        return f"{expr.func.__name__}({', '.join(map(name, expr.args))})"

    def _power(self, base: Expr, n: Expr) -> str:
        name, way = self.name, 1 if n.is_positive else -1
        if n == -1:
            return f"1.0 / {name(base)}" if depends(base, self.x) else f"one / {name(base)}"
        if n.is_Integer and abs(n) <= HIGHEST_PRODUCT:
            return f"{name(base ** (n - way))} * {name(base**way)}"
        return f"sqrt({name(base)})" if n is S.Half else f"Pow({name(base)}, {name(n)})"
