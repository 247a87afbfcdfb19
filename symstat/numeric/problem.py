"""A body to be integrated, summed or searched, and where it may fail to be smooth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import sympy as sp
from flint import ctx, fmpq
from sympy import Basic, Expr
from sympy.core.relational import Relational

from symstat.core.build import INFINITE, depends
from symstat.core.nodes import Binder
from symstat.numeric import search
from symstat.numeric.numbers import (
    WORKING_BITS,
    ZERO,
    Function,
    Value,
    ball,
    sign,
)

STAIRS = (sp.floor, sp.ceiling, sp.Mod)


@dataclass
class Problem:
    body: Basic
    x: Expr
    function_of: Callable[[Basic], Function]
    lo: Value
    hi: Value

    @cached_property
    def f(self) -> Function:
        return self.function_of(self.body)

    def parts(self, expr: Basic | None = None) -> Iterator[Basic]:
        """The parts of the body that vary."""
        expr = self.body if expr is None else expr
        if depends(expr, self.x):
            yield expr
            for arg in expr.span[1:] if isinstance(expr, Binder) else expr.args:
                yield from self.parts(arg)

    def is_linear(self, expr: Basic) -> bool:
        varying = [arg for arg in expr.args if depends(arg, self.x)]
        simple = expr.is_Add or (expr.is_Mul and len(varying) == 1)
        return expr == self.x or (simple and all(map(self.is_linear, varying)))

    def line(self, expr: Basic) -> tuple[Value, Value]:
        """The intercept and slope of a linear part."""
        f = self.function_of(expr)
        with ctx.workprec(8 * WORKING_BITS):
            return f(ZERO), f(fmpq(1)) - f(ZERO)

    def angles(self) -> list[Expr]:
        """The argument of each wave."""
        return [part.args[0] for part in self.parts() if is_wave(part)]

    def switches(self) -> Iterator[Expr]:
        """Expressions at whose zeros the body may turn a corner, blow up or peak."""
        for part in self.parts():
            if isinstance(part, sp.Abs | sp.sign):
                yield part.args[0]
            elif isinstance(part, Relational | sp.Max | sp.Min) and not part.has(*INFINITE):
                yield from (a - b for a, b in combinations(part.args, 2))
            elif (part.is_Pow or isinstance(part, sp.log)) and self.is_linear(part.args[0]):
                yield part.args[0]

    def edges(self) -> list[Value]:
        switches = [switch for switch in dict.fromkeys(self.switches()) if depends(switch, self.x)]
        edges = [self.lo, self.hi]
        for intercept, slope in (self.line(switch) for switch in switches if self.is_linear(switch)):
            if not hasattr(intercept + slope, "imag") or sign(ball(intercept + slope).imag) == 0:
                with ctx.workprec(8 * WORKING_BITS):
                    edges = inserted(edges, [-intercept / slope] if sign(slope) else [])
        for curve in (self.function_of(s) for s in switches if not self.is_linear(s) and not s.has(*STAIRS)):
            edges = inserted(
                edges, [x for lo, hi in pairwise(edges) for x in search.sign_changes(curve, lo, hi)]
            )
        return edges


def inserted(edges: list[Value], points: list[Value]) -> list[Value]:
    for point in points:
        sides = [sign(point - edge) for edge in edges]
        if 0 not in sides and 0 < sides.count(1) < len(edges):
            edges = [*edges[: sides.count(1)], point, *edges[sides.count(1) :]]
    return edges


def is_wave(part: Basic) -> bool:
    return isinstance(part, sp.sin | sp.cos) or (isinstance(part, sp.exp) and part.has(sp.I))
