"""Expression nodes for work still to be done. Each has a numerical value, so a step can be checked."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, Self

import sympy as sp
from sympy import Basic, Expr
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean


class RandomVariable(sp.Symbol):
    __slots__ = ()


class Event(RandomVariable):
    """An event that is known only through the probabilities that a model states."""

    __slots__ = ()


class Observation(RandomVariable):
    """One member of a sample, such as X[1]. Its name determines the other two fields."""

    __slots__ = ("index", "sample")

    @classmethod
    def of(cls, sample: RandomVariable, index: Expr, name: str = "") -> Self:
        member = cls(name or f"{sample.name}[{index}]", real=sample.is_real)
        member.sample, member.index = sample, index
        return member


class Printed(Expr):
    """A node that `str` writes in the notation, since SymPy's printer does not know it."""

    def _sympystr(self, printer: Any) -> str:
        return import_module("symstat.core.text").text(self)


class Quantity(Printed):
    """A question about random variables, such as Var[X | X > a] or cdf(X, x)."""

    is_commutative = True

    @classmethod
    def of(cls, name: str, subject: Basic, *options: Expr, given: Basic = sp.true) -> Self:
        return cls(Str(name), subject, given, *options)

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def subject(self) -> Basic:
        return self.args[1]

    @property
    def given(self) -> Basic:
        return self.args[2]

    @property
    def options(self) -> tuple[Expr, ...]:
        return self.args[3:]

    @property
    def arguments(self) -> sp.Tuple:
        """The subject, the condition and the options."""
        return sp.Tuple(*self.args[1:])

    def each_argument(self, change: Callable[[Basic], Basic]) -> Self:
        return type(self)(self.args[0], *map(change, self.args[1:]))

    def another(self, name: str, subject: Basic, *options: Expr) -> Self:
        """A different quantity under the same condition."""
        return self.of(name, subject, *options, given=self.given)


class Binder(Printed):
    """An operation on `body` as `variable` runs from `lo` to `hi`."""

    is_commutative = True

    def __new__(cls, *args: Any) -> Self:
        # SymPy's own Integral and Sum rearrange their arguments, slowly.
        node = Expr.__new__(cls, *args)
        node.is_commutative = True
        return node

    @classmethod
    def over(cls, body: Expr, variable: Expr, lo: Expr, hi: Expr) -> Self:
        return cls(sp.sympify(body, strict=True), sp.Tuple(variable, lo, hi))

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def span(self) -> tuple[Expr, Expr, Expr]:
        """The variable and its two limits."""
        return self.args[1].args

    @property
    def free_symbols(self) -> set[Basic]:
        variable, lo, hi = self.span
        return (self.body.free_symbols - {variable}) | lo.free_symbols | hi.free_symbols


class Integral(Binder, sp.Integral):
    pass


class Sum(Binder, sp.Sum):
    pass


class Bracket(Binder):
    """The body's limit at `hi` less its limit at `lo`."""


class Root(Binder):
    """The point at which the two sides of the body, a monotone equation, cross."""


class LeastInteger(Binder):
    """The least integer at which the body, an inequality that stays true once true, holds."""


class ArgMax(Binder):
    """The point or the set of points at which the body is greatest. `lo` may be a tuple of candidates."""


class IntegerArgMax(ArgMax):
    pass


class Supremum(Binder):
    """The least upper bound of the body, which is not negative, between the limits."""


class DerivativeAt(Binder):
    """A derivative of the body. In place of limits it has the point and the order."""


class Limit(Binder):
    """The body's limit as a parameter tends to `lo`: from above if `hi` is 1, from below if it is -1."""


class Statistic(Printed):
    """The sum, mean, samplevar, min, max or order statistic of a function of a sample's observations."""

    is_commutative = True

    @classmethod
    def of(cls, kind: str, body: Expr, rank: Expr = sp.S.Zero, without: Iterable[Basic] = ()) -> Self:
        return cls(Str(kind), body, rank, sp.Tuple(*without))

    @property
    def kind(self) -> str:
        return self.args[0].name

    @property
    def body(self) -> Expr:
        return self.args[1]

    @property
    def rank(self) -> Expr:
        return self.args[2]

    @property
    def without(self) -> tuple[Basic, ...]:
        """The observations that are left out."""
        return self.args[3].args


class Terms(Printed):
    """A sum that is written out in this order, and not yet added up."""

    is_commutative = True


class Factors(Printed):
    """The same for a product."""

    is_commutative = True


class Unsolved(Printed):
    """A positive constant with no closed form, such as a kernel's integral. The rules leave it alone."""

    is_commutative = True


def random_variables(expr: Basic) -> set[RandomVariable]:
    """The variables on which the value of `expr` depends; a quantity such as E[X] is a constant."""
    if isinstance(expr, RandomVariable):
        return {expr}
    if isinstance(expr, Quantity):  # but E[X | Y], whose condition is a tuple, is a function of Y
        return random_variables(expr.given) if isinstance(expr.given, sp.Tuple) else set()
    if isinstance(expr, Statistic):
        return random_variables(expr.body)
    return set().union(*map(random_variables, expr.args))


def loose_variables(expr: Basic) -> set[RandomVariable]:
    """Those that stand outside any statistic."""
    return {part for part in outermost(expr, (Statistic, Quantity, RandomVariable)) if part.is_Symbol}


def outermost(expr: Basic, kind: type | tuple[type, ...]) -> list[Any]:
    """The parts of that kind which lie in no other such part, in order and without repeats."""
    if isinstance(expr, kind):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in outermost(arg, kind)))


def depth(expr: Basic) -> int:
    """How deeply its integrals and sums are nested."""
    inner = max(map(depth, expr.args), default=0)
    return inner + 1 if isinstance(expr, Integral | Sum) else inner


def declared(variable: RandomVariable) -> RandomVariable:
    """The sample that an observation belongs to; any other variable as it is."""
    return variable.sample if isinstance(variable, Observation) else variable


def is_matrix(expr: Basic) -> bool:
    """A matrix is a tuple of its rows."""
    return isinstance(expr, sp.Tuple) and bool(expr) and all(isinstance(row, sp.Tuple) for row in expr)


def is_condition(expr: Basic) -> bool:
    """To SymPy every symbol is both a number and a truth value."""
    return isinstance(expr, Event) or (isinstance(expr, Boolean) and not isinstance(expr, Expr))
