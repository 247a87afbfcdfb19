"""Each quantity as the integral, sum or search that defines it."""

from collections.abc import Mapping

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.core.build import apply, only_if, piecewise, relation, substitute
from symstat.core.law import Atom, Law, Part, Stretch
from symstat.core.network import fixed_values, likelihood, observation, with_ancestors
from symstat.core.nodes import (
    ArgMax,
    DerivativeAt,
    IntegerArgMax,
    LeastInteger,
    Quantity,
    RandomVariable,
    Root,
    Simulated,
    Spread,
    outermost,
    random_variables,
)
from symstat.numeric.numbers import Unevaluable

WINDOWS = (sp.Rational(-1, 50), sp.Rational(1, 50), sp.Rational(1, 200))
"""The widths over which a density of several variables is estimated."""


def _hidden(name: str) -> sp.Symbol:
    """A symbol that no user can type."""
    return sp.Symbol(f"#{name}")


def _over(a: Expr, b: Expr) -> Expr:
    """A quotient that is worked out only if its case applies."""
    return sp.Mul(a, sp.Pow(b, -1, evaluate=False), evaluate=False)


def _is_short(part: Part) -> bool:
    return not isinstance(part, Stretch) and not sp.Tuple(part.lo, part.hi).has(oo, -oo)


def _within(value: Expr, start: Expr, width: Expr) -> Basic:
    lo, hi = (start, start + width) if width > 0 else (start + width, start)
    return sp.And(relation(sp.Gt, value, lo), relation(sp.Lt, value, hi))


def _finite(value: Expr) -> Basic:
    return relation(sp.Lt, apply(sp.Abs, value), oo)


class Definitions:
    def __init__(self, laws: Mapping[RandomVariable, Law], functions: Mapping[RandomVariable, Basic]) -> None:
        self.laws = {
            variable: law.substituted({law.x: _hidden(variable.name)}) for variable, law in laws.items()
        }
        self.functions = functions

    def of(self, expr: Basic) -> Basic:
        """With each quantity replaced by its definition."""
        return substitute(
            expr, {quantity: self._quantity(quantity) for quantity in outermost(expr, Quantity)}
        )

    def _quantity(self, quantity: Quantity) -> Basic:
        base, order = quantity.subject.as_base_exp() if quantity.name == "E" else (S.One, S.One)
        for mean in outermost(base, Quantity) if order.is_Integer and order > 1 else ():
            if mean == quantity.another("E", base + mean):
                return self._quantity(quantity.another("central", mean.subject, order))
        args = [self.of(arg) for arg in quantity.args[1:]]
        for variable, function in reversed(list(self.functions.items())):
            args = [substitute(arg, {variable: self.of(function)}) for arg in args]
        subject, given, *options = args
        if quantity.name in ("Cov", "Corr") and given is not sp.true:
            raise Unevaluable("a conditional covariance")
        return getattr(_Variable(self.laws, subject, given), quantity.name)(*options)


class _Variable:
    """A function of the declared variables, given an event. Its methods have the quantities' names."""

    def __init__(self, laws: Mapping[RandomVariable, Law], subject: Basic, given: Basic) -> None:
        if fixed := fixed_values(subject, given, laws):
            laws = {variable: law.substituted(fixed) for variable, law in laws.items()}
            subject, given = substitute(subject, fixed), sp.true
        self.laws, self.subject, self.given = laws, subject, given

    def _integral(self, weight: Expr, variables: list[RandomVariable]) -> Expr:
        nests = [weight, S.One]
        for variable in reversed(variables):
            law = self.laws[variable]
            nests = [law.expectation(substitute(nest, {variable: law.x})) for nest in nests]
        spread = [v for v in variables if not all(_is_short(part) for part in self.laws[v].parts)]
        return Simulated(*nests) if len(spread) > 1 or (spread and spread[0] != variables[-1]) else nests[0]

    def mean(self, weight: Expr) -> Expr:
        order = with_ancestors(random_variables(sp.Tuple(self.subject, self.given, weight)), self.laws)
        if self.given is sp.true:
            return self._integral(weight, order)
        if observed := observation(self.subject, self.given, self.laws):
            chance = likelihood(self.given, self.laws)
            return _over(*(self._integral(chance * value, [observed[0]]) for value in (weight, S.One)))
        return _over(*(self._integral(only_if(self.given, value), order) for value in (weight, S.One)))

    def chance(self, kind: type, point: Expr) -> Expr:
        return self.mean(only_if(relation(kind, self.subject, point)))

    @property
    def law(self) -> Law:
        """The declared law of the one variable in the subject."""
        variables = random_variables(self.subject)
        if len(with_ancestors(variables, self.laws)) != 1:
            raise Unevaluable("the law of several variables")
        return self.laws[variables.pop()]

    def density(self, point: Expr) -> Expr:
        """The density or the mass at a point."""
        if len(with_ancestors(random_variables(self.subject), self.laws)) > 1:
            return Spread(*((self.mean(only_if(_within(self.subject, point, h))) / abs(h)) for h in WINDOWS))
        if self.subject not in self.laws or random_variables(self.given) - {self.subject}:
            if self.law.discrete:
                # The point may itself hold the variable, so the sum is over a copy of it.
                copies = {v: law.substituted({law.x: _hidden(f"{v.name}'")}) for v, law in self.laws.items()}
                mass = _Variable(copies, self.subject, self.given).chance(sp.Eq, _hidden("y"))
                return substitute(mass, {_hidden("y"): point})
            return DerivativeAt.over(self.cdf(_hidden("y")), _hidden("y"), point, S.One)
        value = substitute(self.law.density, {self.law.x: point})
        if self.given is sp.true:
            return value
        scale = self._integral(only_if(self.given), [self.subject])
        return only_if(substitute(self.given, {self.subject: point}), _over(value, scale))

    def E(self) -> Expr:
        return self.mean(self.subject)

    def P(self) -> Expr:
        return self.mean(only_if(self.subject))

    def central(self, order: int) -> Expr:
        average = self.E()
        infinite = relation(sp.Eq, _over(S.One, average), 0)
        branches = [(self.mean((self.subject - average) ** order), _finite(average))]
        return piecewise([*branches, *[(oo, infinite)] * (order % 2 == 0), (S.NaN, sp.true)])

    def Var(self) -> Expr:
        return self.central(2)

    def SD(self) -> Expr:
        return sp.Pow(self.Var(), S.Half, evaluate=False)

    def standardised(self, order: int) -> Expr:
        spread = self.Var()
        value = _over(self.central(order), sp.Pow(spread, sp.Rational(order, 2), evaluate=False))
        return piecewise([(S.NaN, relation(sp.Le, spread, 0)), (value, _finite(spread)), (S.NaN, sp.true)])

    def Skew(self) -> Expr:
        return self.standardised(3)

    def Kurt(self) -> Expr:
        return self.standardised(4)

    def ExKurt(self) -> Expr:
        return self.Kurt() - 3

    def cumulant(self, order: Expr) -> Expr:
        """By the sum over the partitions of the order into parts of at least 2."""
        if order == 1:
            return self.E()
        terms = []
        for parts in sp.utilities.iterables.partitions(int(order)):
            if 1 not in parts:
                blocks = sum(parts.values())
                ways = sp.factorial(order) / sp.Mul(
                    *(sp.factorial(n) ** m * sp.factorial(m) for n, m in parts.items())
                )
                terms.append(
                    (-1) ** (blocks - 1)
                    * sp.factorial(blocks - 1)
                    * ways
                    * sp.Mul(*(self.central(n) ** m for n, m in parts.items()))
                )
        return sp.Add(*terms)

    def Cov(self, second: Expr) -> Expr:
        return self.mean((self.subject - self.E()) * (second - self.mean(second)))

    def Corr(self, second: Expr) -> Expr:
        spreads = self.Var() * _Variable(self.laws, second, self.given).Var()
        return _over(self.Cov(second), sp.Pow(spreads, S.Half, evaluate=False))

    def pdf(self, x: Expr) -> Expr:
        return self.density(x)

    def pmf(self, k: Expr) -> Expr:
        return self.chance(sp.Eq, k)

    def cdf(self, x: Expr) -> Expr:
        return self.chance(sp.Le, x)

    def sf(self, x: Expr) -> Expr:
        return self.chance(sp.Gt, x)

    def hazard(self, x: Expr) -> Expr:
        left = self.chance(sp.Ge, x)
        return piecewise([(_over(self.density(x), left), relation(sp.Gt, left, 0)), (S.NaN, sp.true)])

    def quantile(self, u: Expr) -> Expr:
        point, law = _hidden("q"), self.law
        if (
            law.discrete
            and self.subject in self.laws
            and not any(isinstance(part, Atom) for part in law.parts)
        ):
            return LeastInteger.over(relation(sp.Ge, self.cdf(point), u), point, -oo, oo)
        return Root.over(relation(sp.Eq, self.cdf(point), u), point, -oo, oo)

    def median(self) -> Expr:
        return self.quantile(S.Half)

    def mode(self) -> Basic:
        law, point = self.law, _hidden("m")
        if self.subject not in self.laws:
            raise Unevaluable("the mode of a function of a variable")
        if all(isinstance(part, Atom) for part in law.parts):
            return ArgMax.over(self.density(point), point, sp.Tuple(*(part.lo for part in law.parts)), S.Zero)
        lo, hi = (
            ends[0] if len(ends) == 1 else kind(*ends, evaluate=False)
            for kind, ends in ((sp.Min, [p.lo for p in law.parts]), (sp.Max, [p.hi for p in law.parts]))
        )
        return (ArgMax if law.continuous else IntegerArgMax).over(self.density(point), point, lo, hi)

    def mgf(self, t: Expr) -> Expr:
        return self.mean(sp.exp(t * self.subject))

    def cf(self, t: Expr) -> Expr:
        return self.mgf(sp.I * t)

    def pgf(self, z: Expr) -> Expr:
        return self.mean(sp.Pow(z, self.subject, evaluate=False))

    def _mean_where_positive(self, weight: Expr) -> Expr:
        if self.subject not in self.laws and not self.law.discrete:
            raise Unevaluable("the density of a function of a variable is too slow to integrate")
        return self.mean(only_if(relation(sp.Gt, self.density(self.subject), 0), weight))

    def entropy(self) -> Expr:
        return self._mean_where_positive(-sp.log(self.density(self.subject), evaluate=False))

    def KL(self, second: Expr) -> Expr:
        other = _Variable(self.laws, second, sp.true)
        if other.law.continuous != self.law.continuous:
            return oo
        f, g = self.density(self.subject), other.density(self.subject)
        missed = self._mean_where_positive(only_if(relation(sp.Le, g, 0)))
        value = self._mean_where_positive(sp.log(f, evaluate=False) - sp.log(g, evaluate=False))
        return piecewise([(oo, relation(sp.Gt, missed, 0)), (value, sp.true)])

    def fisher(self, *parameters: Expr) -> Expr:
        def score(theta: Expr) -> Expr:
            moved = substitute(self.density(self.subject), {theta: _hidden("p")})
            return DerivativeAt.over(sp.log(moved, evaluate=False), _hidden("p"), theta, S.One)

        return self._mean_where_positive(score(parameters[0]) * score(parameters[-1]))
