"""An expression with its quantities replaced by their definitions, so that it can be evaluated."""

from collections.abc import Mapping

import sympy as sp
from sympy import Basic, oo

from symstat.checking.estimates import Estimates, LazyPoint
from symstat.checking.quantities import Quantities
from symstat.checking.variable import hidden
from symstat.checking.witnesses import with_witnesses
from symstat.core.build import (
    rebuild,
    substitute,
)
from symstat.core.network import with_observations
from symstat.core.nodes import (
    Binder,
    Integral,
    Limit,
    Observation,
    Quantity,
    RandomVariable,
    Sum,
    depth,
    outermost,
    random_variables,
)
from symstat.core.trace import Trace
from symstat.numeric.evaluate import Point
from symstat.numeric.numbers import Unevaluable


class Definitions:
    def __init__(self, trace: Trace, deepest: int = 1) -> None:
        """Integrals that are nested more deeply than `deepest` are simulated."""
        laws = with_witnesses(trace.laws)
        self.laws = {
            variable: law.substituted({law.x: hidden(variable.name)}) for variable, law in laws.items()
        }
        self.functions, self.deepest = {**trace.definitions, **trace.introduced}, deepest
        self.estimates = Estimates(self.laws)

    def of(self, expr: Basic) -> Basic:
        """With each quantity replaced by its definition, which must be evaluated `at` a point."""
        while expr.has(*self.functions):
            expr = _everywhere(expr, self.functions)
        meanings = {part: self._meaning(part) for part in outermost(expr, (Quantity, Binder))}
        return substitute(expr, meanings)

    def at(self, point: Point) -> LazyPoint:
        return LazyPoint(point, self.estimates)

    def _meaning(self, part: Basic) -> Basic:
        if isinstance(part, Quantity):
            return self._quantity(part)
        if isinstance(part, Limit) and part.has(Quantity):
            if part.span[1] is not oo:
                raise Unevaluable("the limit of a quantity at a finite point")
            return self.estimates.symbol(self.estimates.far_out, self.of(part.body), part.span[0])
        if part.has(Quantity):
            return part.over(self.of(part.body), *part.span)
        nested = isinstance(part, Integral | Sum) and depth(part) > self.deepest
        return self.estimates.symbol(self.estimates.nested, part) if nested else part

    def _quantity(self, quantity: Quantity) -> Basic:
        if (central := _as_central_moment(quantity)) is not None:
            return self._quantity(central)
        subject, given, *options = (self.of(arg) for arg in quantity.args[1:])
        if isinstance(given, sp.Tuple):
            return Quantity.of(quantity.name, subject, *options, given=given)
        laws = with_observations(self.laws, sp.Tuple(subject, given, *options).atoms(Observation))
        quantities = Quantities(laws, self.estimates, subject, given, sp.Tuple(*options))
        return getattr(quantities, quantity.name)(*options)


def _as_central_moment(quantity: Quantity) -> Quantity | None:
    """E[(X - E[X])^n], whose definition must allow for an infinite mean."""
    if quantity.name != "E":
        return None
    base, order = quantity.subject.as_base_exp()
    if order.is_Integer and order > 1:
        for mean in outermost(base, Quantity):
            if mean == quantity.another("E", base + mean) and not random_variables(mean):
                return quantity.another("central", mean.subject, order)
    return None


def _everywhere(expr: Basic, values: Mapping[RandomVariable, Basic]) -> Basic:
    """Unlike `substitute`, this reaches inside quantities."""
    return values[expr] if expr in values else rebuild(expr, [_everywhere(arg, values) for arg in expr.args])
