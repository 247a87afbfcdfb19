"""The law of one random variable, as plain data."""

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import INFINITE, only_if, relation, substitute, whole
from symstat.core.nodes import Integral, Sum


@dataclass(frozen=True)
class Part:
    """Probability spread from `lo` to `hi` according to `formula`, an expression in the law's variable."""

    formula: Expr
    lo: Expr
    hi: Expr
    closed: tuple[bool, bool] = (True, True)
    when: Basic = sp.true
    """The values of the parameters for which the law has this part."""
    primitive: Expr | None = None
    """An antiderivative of a density, if the model stated one."""

    def total(self, weight: Expr, x: Expr) -> Expr:
        """The integral or sum of `weight` against this part."""
        raise NotImplementedError

    def support(self, x: Expr) -> Basic:
        ends = zip((sp.Ge, sp.Le), (sp.Gt, sp.Lt), (self.lo, self.hi), self.closed, strict=True)
        return sp.And(
            *(
                relation(weak if shut else strict, x, end)
                for weak, strict, end, shut in ends
                if end not in INFINITE
            )
        )

    def scaled(self, factor: Expr) -> "Part":
        primitive = None if self.primitive is None else factor * self.primitive
        return replace(self, formula=factor * self.formula, primitive=primitive)

    def substituted(self, values: dict[Basic, Basic]) -> "Part":
        fields = {name: getattr(self, name) for name in ("formula", "lo", "hi", "when", "primitive")}
        return replace(
            self, **{name: substitute(old, values) for name, old in fields.items() if old is not None}
        )


class Stretch(Part):
    """A density on an interval."""

    def total(self, weight: Expr, x: Expr) -> Expr:
        return Integral.over(weight * self.formula, x, self.lo, self.hi)


class Lattice(Part):
    """Masses on a range of integers."""

    def total(self, weight: Expr, x: Expr) -> Expr:
        return Sum.over(substitute(weight, {whole(x): sp.true}) * self.formula, x, self.lo, self.hi)

    def support(self, x: Expr) -> Basic:
        return sp.And(super().support(x), whole(x))


class Atom(Part):
    """A mass at one point, which is both `lo` and `hi`."""

    def total(self, weight: Expr, x: Expr) -> Expr:
        return substitute(weight, {x: self.lo}) * self.formula

    def support(self, x: Expr) -> Basic:
        return relation(sp.Eq, x, self.lo)


@dataclass(frozen=True)
class Law:
    """The sum of its parts, which may overlap."""

    x: Expr
    parts: tuple[Part, ...]
    family: str = ""
    parameters: tuple[tuple[str, Expr], ...] = ()

    @property
    def continuous(self) -> bool:
        return all(isinstance(part, Stretch) for part in self.parts)

    @property
    def discrete(self) -> bool:
        return not any(isinstance(part, Stretch) for part in self.parts)

    @property
    def density(self) -> Expr:
        """The density of a continuous law, and otherwise the masses, on the whole line."""
        formulas: dict[Basic, Expr] = {}
        for part in self.parts:
            if self.continuous or not isinstance(part, Stretch):
                support = sp.And(part.when, part.support(self.x))
                formulas[support] = formulas.get(support, S.Zero) + part.formula
        return sp.Add(*(only_if(support, formula) for support, formula in formulas.items()))

    def expectation(self, weight: Expr) -> Expr:
        """The definition of E[weight], for an expression in `x`."""
        return sp.Add(*(only_if(part.when, part.total(weight, self.x)) for part in self.parts))

    def scaled(self, factor: Expr) -> "Law":
        return Law(self.x, tuple(part.scaled(factor) for part in self.parts))

    def substituted(self, values: dict[Basic, Basic]) -> "Law":
        parts = tuple(part.substituted(values) for part in self.parts)
        return replace(self, x=values.get(self.x, self.x), parts=parts)
