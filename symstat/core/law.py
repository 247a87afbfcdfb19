"""The law of one random variable, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.symbol import Str

from symstat.core.build import INDEX, INFINITE, only_if, relation, substitute, symbols_in, whole
from symstat.core.nodes import Integral, Printed, Sum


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
    kernel: Expr | None = None
    """The formula as it was typed in kernel(...), without the constant."""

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

    def interior(self, x: Expr) -> Basic:
        """The support, without the points that have no probability."""
        return self.support(x)

    def scaled(self, factor: Expr) -> "Part":
        primitive = None if self.primitive is None else factor * self.primitive
        return replace(self, formula=factor * self.formula, primitive=primitive, kernel=None)

    def substituted(self, values: Mapping[Basic, Basic]) -> "Part":
        names = ("formula", "lo", "hi", "when", "primitive", "kernel")
        fields = {name: getattr(self, name) for name in names}
        return replace(
            self, **{name: substitute(old, values) for name, old in fields.items() if old is not None}
        )


class Stretch(Part):
    """A density on an interval."""

    def total(self, weight: Expr, x: Expr) -> Expr:
        return Integral.over(weight * self.formula, x, self.lo, self.hi)

    def interior(self, x: Expr) -> Basic:
        return replace(self, closed=(False, False)).support(x)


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
    size: Expr | None = None
    """Of the sample, if this is the law of each of its observations."""
    moments: tuple[tuple[Expr, Expr], ...] = ()
    """All that is known of a law with no parts: the mean at `x`, and central moments at other monomials."""

    @property
    def formulas(self) -> sp.Tuple:
        """All of the law but its size."""
        fields = (field for part in self.parts for field in (part.formula, part.lo, part.hi, part.when))
        return sp.Tuple(*fields, *(side for moment in self.moments for side in moment))

    @property
    def symbols(self) -> frozenset[Basic]:
        """Its parameters and its parents."""
        return symbols_in(sp.Tuple(self.formulas, self.count)) - {self.x}

    @property
    def count(self) -> Expr:
        """How many observations there are."""
        return S.One if self.size is None else self.size

    @property
    def indexed(self) -> bool:
        """Whether each observation of the sample has a law of its own."""
        return self.size is not None and any(symbol.name == INDEX.name for symbol in self.symbols)

    def at(self, index: Expr) -> "Law":
        """The law of one observation of the sample."""
        places = {symbol: index for symbol in self.symbols if symbol.name == INDEX.name}
        return replace(self, size=None).substituted(places)

    @property
    def continuous(self) -> bool:
        return not self.moments and all(isinstance(part, Stretch) for part in self.parts)

    @property
    def discrete(self) -> bool:
        return not self.moments and not any(isinstance(part, Stretch) for part in self.parts)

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

    def substituted(self, values: Mapping[Basic, Basic]) -> "Law":
        return Law(
            values.get(self.x, self.x),
            tuple(part.substituted(values) for part in self.parts),
            self.family,
            tuple((keyword, substitute(value, values)) for keyword, value in self.parameters),
            None if self.size is None else substitute(self.size, values),
            tuple((substitute(power, values), substitute(value, values)) for power, value in self.moments),
        )


class Follows(Basic):
    """A variable and its `Distribution`, to be printed."""


class Distribution(Basic):
    """A named family with its parameters: the answer to law(...)."""

    @classmethod
    def of(cls, law: Law, parameters: Mapping[str, Expr]) -> Self:
        """`parameters` has every keyword of the family; those of `law` are the ones to print."""
        shown, known = (
            sp.Tuple(*(sp.Tuple(Str(keyword), value) for keyword, value in pairs))
            for pairs in (law.parameters, parameters.items())
        )
        kind = Integral if law.continuous else Sum
        totals = (kind.over(part.formula, law.x, part.lo, part.hi) for part in law.parts)
        return cls(Str(law.family), shown, known, sp.Tuple(*totals))

    @classmethod
    def named(cls, family: str, parameters: Mapping[str, Expr]) -> Self:
        """Only to be printed: it has no `law`."""
        return cls.of(Law(sp.Symbol("x"), (), family, tuple(parameters.items())), parameters)

    @property
    def shown(self) -> dict[str, Expr]:
        return {keyword.name: value for keyword, value in self.args[1]}

    @property
    def family(self) -> str:
        return self.args[0].name

    @property
    def parameters(self) -> dict[str, Expr]:
        """It answers to each keyword, as to both `rate` and `scale`."""
        return {keyword.name: value for keyword, value in self.args[2]}

    @property
    def law(self) -> Law:
        totals = self.args[3]
        parts = ((Lattice if isinstance(t, Sum) else Stretch)(t.body, *t.span[1:]) for t in totals)
        return Law(totals[0].span[0], tuple(parts), self.family, tuple(self.shown.items()))

    _sympystr = Printed._sympystr
