"""The means, chances and density of a function of a model's variables, as integrals or as estimates."""

from typing import Self

import sympy as sp
from sympy import Basic, Expr, S

from symstat.checking.estimates import Estimates
from symstat.core.build import (
    conjuncts,
    only_if,
    relation,
    substitute,
)
from symstat.core.law import Law
from symstat.core.network import Laws, fixed_values, sources, with_ancestors
from symstat.core.nodes import (
    DerivativeAt,
    Quantity,
    RandomVariable,
    Statistic,
    random_variables,
)
from symstat.numeric.numbers import Unevaluable


def hidden(name: str) -> sp.Symbol:
    """A symbol that no user can type."""
    return sp.Symbol(f"#{name}")


def over(a: Expr, b: Expr) -> Expr:
    """A quotient that is worked out only if its case applies."""
    return sp.Mul(a, sp.Pow(b, -1, evaluate=False), evaluate=False)


def _is_null(event: Basic, law: Law) -> bool:
    """Whether it has an equation on a continuous function, and so probability 0."""
    smooth = not law.discrete and not event.has(sp.floor, sp.ceiling)
    return smooth and any(isinstance(part, sp.Eq) for part in conjuncts(event))


class Variable:
    """A function of the declared variables, given an event."""

    def __init__(self, laws: Laws, estimates: Estimates, subject: Basic, given: Basic, others: Basic) -> None:
        about = sp.Tuple(subject, others)
        fixed = fixed_values(about, given, laws)
        rest = substitute(sp.And(*(c for c in conjuncts(given) if random_variables(c) - set(fixed))), fixed)
        variables = with_ancestors(random_variables(sp.Tuple(subject, rest)), laws, fixed)
        conditioned_on_others = given is not sp.true and random_variables(others) - set(variables)
        self.single = (
            len(variables) == 1
            and not sp.Tuple(about, given).has(Statistic, Quantity)
            and not isinstance(subject, sp.Tuple)
            and not conditioned_on_others
            and not _is_null(rest, laws[variables[0]])
        )
        """Whether one integral or sum will do."""
        self.declared = laws
        if self.single and fixed:
            laws = {variable: law.substituted(fixed) for variable, law in laws.items()}
            subject, given = substitute(subject, fixed), rest
        self.laws, self.estimates, self.subject, self.given = laws, estimates, subject, given

    def other(self, subject: Basic, given: Basic) -> Self:
        return type(self)(self.laws, self.estimates, subject, given, sp.Tuple())

    def unconditioned(self, subject: Basic) -> Self:
        return type(self)(self.declared, self.estimates, subject, sp.true, sp.Tuple())

    def _integral(self, weight: Expr, variable: RandomVariable) -> Expr:
        law = self.laws[variable]
        return law.expectation(substitute(weight, {variable: law.x}))

    def mean(self, weight: Expr) -> Expr:
        variables = sources(sp.Tuple(self.subject, self.given, weight), self.laws)
        if len(variables) != 1 or not self.single:
            return self.estimates.symbol(self.estimates.mean, weight, self.given)
        (variable,) = variables
        if self.given is sp.true:
            return self._integral(weight, variable)
        return over(*(self._integral(only_if(self.given, value), variable) for value in (weight, S.One)))

    def chance(self, kind: type, point: Expr) -> Expr:
        return self.mean(only_if(sp.And(*(relation(kind, *pair) for pair in self._pairs(point)))))

    def _pairs(self, point: Basic) -> tuple[tuple[Expr, Expr], ...]:
        joint = isinstance(self.subject, sp.Tuple)
        return tuple(zip(self.subject, point, strict=True)) if joint else ((self.subject, point),)

    @property
    def law(self) -> Law:
        """The declared law of the one variable in the subject."""
        if not self.single:
            raise Unevaluable("the law of several variables")
        return self.laws[random_variables(self.subject).pop()]

    def density(self, point: Expr) -> Expr:
        """The density or the mass at a point."""
        if not self.single:
            if point.has(RandomVariable):
                raise Unevaluable("the density of several variables, at a random point")
            return self.estimates.symbol(self.estimates.density, self._pairs(point), self.given)
        if self.subject not in self.laws or random_variables(self.given) - {self.subject}:
            return self._density_of_a_function(point)
        value = substitute(self.law.density, {self.law.x: point})
        if self.given is sp.true:
            return value
        scale = self._integral(only_if(self.given), self.subject)
        return only_if(substitute(self.given, {self.subject: point}), over(value, scale))

    def _density_of_a_function(self, point: Expr) -> Expr:
        y = hidden("y")
        if not self.law.discrete:
            return DerivativeAt.over(self.chance(sp.Le, y), y, point, S.One)
        # The point may itself hold the variable, so the sum is over a copy of it.
        copies = {v: law.substituted({law.x: hidden(f"{v.name}'")}) for v, law in self.laws.items()}
        copy = Variable(copies, self.estimates, self.subject, self.given, sp.Tuple())
        return substitute(copy.chance(sp.Eq, y), {y: point})
