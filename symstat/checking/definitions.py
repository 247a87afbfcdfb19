"""Each quantity as the integral, sum or search that defines it."""

from collections.abc import Mapping

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.checking.estimates import Estimates, LazyPoint
from symstat.checking.witnesses import with_witnesses
from symstat.core.build import (
    INDEX,
    apply,
    conjuncts,
    only_if,
    piecewise,
    rebuild,
    relation,
    substitute,
    symbols_in,
)
from symstat.core.law import Atom, Law
from symstat.core.network import Laws, fixed_values, sources, typed_kernel, with_ancestors, with_observations
from symstat.core.nodes import (
    ArgMax,
    Binder,
    DerivativeAt,
    IntegerArgMax,
    Integral,
    LeastInteger,
    Limit,
    Observation,
    Quantity,
    RandomVariable,
    Root,
    Statistic,
    Sum,
    Supremum,
    depth,
    outermost,
    random_variables,
)
from symstat.core.trace import Trace
from symstat.numeric.evaluate import Point
from symstat.numeric.numbers import Unevaluable


def _hidden(name: str) -> sp.Symbol:
    """A symbol that no user can type."""
    return sp.Symbol(f"#{name}")


def _over(a: Expr, b: Expr) -> Expr:
    """A quotient that is worked out only if its case applies."""
    return sp.Mul(a, sp.Pow(b, -1, evaluate=False), evaluate=False)


def _finite(value: Expr) -> Basic:
    return relation(sp.Lt, apply(sp.Abs, value), oo)


class Definitions:
    def __init__(self, trace: Trace, deepest: int = 1) -> None:
        """Integrals that are nested more deeply than `deepest` are simulated."""
        laws = with_witnesses(trace.laws)
        self.laws = {
            variable: law.substituted({law.x: _hidden(variable.name)}) for variable, law in laws.items()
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
        base, order = quantity.subject.as_base_exp() if quantity.name == "E" else (S.One, S.One)
        for mean in outermost(base, Quantity) if order.is_Integer and order > 1 else ():
            if mean == quantity.another("E", base + mean) and not random_variables(mean):
                return self._quantity(quantity.another("central", mean.subject, order))
        subject, given, *options = (self.of(arg) for arg in quantity.args[1:])
        if isinstance(given, sp.Tuple):
            return Quantity.of(quantity.name, subject, *options, given=given)
        laws = with_observations(self.laws, sp.Tuple(subject, given, *options).atoms(Observation))
        return getattr(_Variable(laws, self.estimates, subject, given, sp.Tuple(*options)), quantity.name)(
            *options
        )


def _everywhere(expr: Basic, values: Mapping[RandomVariable, Basic]) -> Basic:
    """Unlike `substitute`, this reaches inside quantities."""
    return values[expr] if expr in values else rebuild(expr, [_everywhere(arg, values) for arg in expr.args])


class _Variable:
    """A function of the declared variables, given an event. Its methods have the quantities' names."""

    def __init__(self, laws: Laws, estimates: Estimates, subject: Basic, given: Basic, others: Basic) -> None:
        about = sp.Tuple(subject, others)
        fixed = fixed_values(about, given, laws)
        rest = substitute(sp.And(*(c for c in conjuncts(given) if random_variables(c) - set(fixed))), fixed)
        variables = with_ancestors(random_variables(sp.Tuple(subject, rest)), laws, fixed)
        self.single = len(variables) == 1 and not sp.Tuple(about, given).has(Statistic, Quantity)
        self.single &= not isinstance(subject, sp.Tuple) and not (
            random_variables(others) - set(variables) and given is not sp.true
        )
        smooth = self.single and not laws[variables[0]].discrete and not rest.has(sp.floor, sp.ceiling)
        self.single &= not (smooth and any(isinstance(part, sp.Eq) for part in conjuncts(rest)))
        self.declared = laws
        if self.single and fixed:
            laws = {variable: law.substituted(fixed) for variable, law in laws.items()}
            subject, given = substitute(subject, fixed), rest
        self.laws, self.estimates, self.subject, self.given = laws, estimates, subject, given

    def other(self, subject: Basic, given: Basic) -> "_Variable":
        return _Variable(self.laws, self.estimates, subject, given, sp.Tuple())

    def unconditioned(self, subject: Basic) -> "_Variable":
        return _Variable(self.declared, self.estimates, subject, sp.true, sp.Tuple())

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
        return _over(*(self._integral(only_if(self.given, value), variable) for value in (weight, S.One)))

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
            if self.law.discrete:
                # The point may itself hold the variable, so the sum is over a copy of it.
                copies = {v: law.substituted({law.x: _hidden(f"{v.name}'")}) for v, law in self.laws.items()}
                mass = _Variable(copies, self.estimates, self.subject, self.given, sp.Tuple()).chance(
                    sp.Eq, _hidden("y")
                )
                return substitute(mass, {_hidden("y"): point})
            return DerivativeAt.over(self.cdf(_hidden("y")), _hidden("y"), point, S.One)
        value = substitute(self.law.density, {self.law.x: point})
        if self.given is sp.true:
            return value
        scale = self._integral(only_if(self.given), self.subject)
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
        spreads = self.Var() * self.other(second, self.given).Var()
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
        discrete = all(self.laws[variable].discrete for variable in random_variables(self.subject))
        return piecewise(
            [
                (_over(self.pmf(x) if discrete else self.density(x), left), relation(sp.Gt, left, 0)),
                (S.NaN, sp.true),
            ]
        )

    def quantile(self, u: Expr) -> Expr:
        if not self.single:
            return self.estimates.symbol(self.estimates.quantile, self.subject, self.given, u)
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
        other = self.unconditioned(second)
        if other.law.continuous != self.law.continuous:
            return oo
        f, g = self.density(self.subject), other.density(self.subject)
        missed = self._mean_where_positive(only_if(relation(sp.Le, g, 0)))
        value = self._mean_where_positive(sp.log(f, evaluate=False) - sp.log(g, evaluate=False))
        return piecewise([(oo, relation(sp.Gt, missed, 0)), (value, sp.true)])

    def envelope(self, second: Expr) -> Expr:
        target, proposal = self.other(self.subject, self.given), self.unconditioned(second)
        if not {self.subject, second} <= set(self.laws) or not (target.single and proposal.single):
            raise Unevaluable("the density of a function of variables is too slow to search")
        x, other = target.law.x, proposal.law
        kernel = typed_kernel(self.subject, self.given, self.laws)
        f, g = kernel.density if kernel else target.density(x), proposal.density(x)
        within = substitute(sp.Or(*(sp.And(p.when, p.support(other.x)) for p in other.parts)), {other.x: x})
        ratio = piecewise([(_over(f, g), within), (oo, relation(sp.Gt, f, 0)), (S.Zero, sp.true)])
        suprema = (only_if(p.when, Supremum.over(ratio, x, p.lo, p.hi)) for p in target.law.parts)
        return sp.Max(S.Zero, *suprema, evaluate=False)

    def fisher(self, *parameters: Expr) -> Expr:
        def score(theta: Expr) -> Expr:
            moved = substitute(self.density(self.subject), {theta: _hidden("p")})
            return DerivativeAt.over(sp.log(moved, evaluate=False), _hidden("p"), theta, S.One)

        return self._mean_where_positive(score(parameters[0]) * score(parameters[-1]))

    def independent(self, second: Basic) -> Expr:
        return self.estimates.symbol(self.estimates.independent, self.subject, second, self.given)

    def bias(self, target: Expr) -> Expr:
        return self.E() - target

    def mse(self, target: Expr) -> Expr:
        return self.mean((self.subject - target) ** 2)

    def markov(self, level: Expr) -> Expr:
        return _over(self.E(), level)

    def chebyshev(self, distance: Expr) -> Expr:
        return _over(self.Var(), distance**2)

    def _over_the_sample(self, term: Expr) -> Expr:
        size = self.laws[min(random_variables(self.subject), key=str)].count
        return Sum.over(term, sp.Symbol(INDEX.name), S.One, size) if self.law.indexed else size * term

    def crlb(self, target: Expr) -> Expr:
        (theta,) = symbols_in(target) & symbols_in(self.law.formulas)
        slope = DerivativeAt.over(substitute(target, {theta: _hidden("p")}), _hidden("p"), theta, S.One)
        return _over(slope**2, self._over_the_sample(self.fisher(theta)))

    def lyapunov(self) -> Expr:
        third = self.mean(apply(sp.Abs, self.subject - self.E()) ** 3)
        spread = sp.Pow(self._over_the_sample(self.Var()), sp.Rational(3, 2), evaluate=False)
        return _over(self._over_the_sample(third), spread)

    def asymptotic(self) -> sp.Tuple:
        """The mean and the variance: a statistic of a law, and the mean square of its influence function."""

        def of_a_law(expr: Basic, sample: RandomVariable | None, share: Expr) -> Basic:
            """With that share of a sample's law moved to one point, at which `#at` stands."""
            if not isinstance(expr, Statistic):
                return rebuild(expr, [of_a_law(arg, sample, share) for arg in expr.args])

            def mean(body: Expr) -> Expr:
                average = self.other(body, sp.true).E()
                moved = substitute(body, {sample: _hidden("at")}) if body.has(sample or ()) else average
                return average + share * (moved - average)

            body = of_a_law(expr.body, sample, share)
            if len(variables := random_variables(body)) > 1 or expr.kind not in ("sum", "mean", "samplevar"):
                raise Unevaluable("a statistic with no plain influence function")
            if expr.kind == "samplevar":
                return mean(body**2) - mean(body) ** 2
            return mean(body) * (self.laws[variables.pop()].size if expr.kind == "sum" else 1)

        terms = []
        for sample in random_variables(self.subject):
            influence = DerivativeAt.over(
                of_a_law(self.subject, sample, _hidden("e")), _hidden("e"), S.Zero, S.One
            )
            law = self.laws[sample].substituted({self.laws[sample].x: _hidden("at")})
            terms.append(_over(law.expectation(influence**2), law.size))
        return sp.Tuple(of_a_law(self.subject, None, S.Zero), sp.Add(*terms))
