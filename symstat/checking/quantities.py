"""Each quantity as the integral, sum or search that defines it."""

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.checking.variable import Variable, hidden, over
from symstat.core.build import (
    INDEX,
    apply,
    only_if,
    piecewise,
    rebuild,
    relation,
    substitute,
    symbols_in,
)
from symstat.core.law import Atom
from symstat.core.network import typed_kernel
from symstat.core.nodes import (
    ArgMax,
    DerivativeAt,
    IntegerArgMax,
    LeastInteger,
    RandomVariable,
    Root,
    Statistic,
    Sum,
    Supremum,
    random_variables,
)
from symstat.numeric.numbers import Unevaluable


def _finite(value: Expr) -> Basic:
    return relation(sp.Lt, apply(sp.Abs, value), oo)


class Quantities(Variable):
    """Its methods have the names of the quantities, and take their arguments."""

    def E(self) -> Expr:
        return self.mean(self.subject)

    def P(self) -> Expr:
        return self.mean(only_if(self.subject))

    def central(self, order: int) -> Expr:
        average = self.E()
        branches = [(self.mean((self.subject - average) ** order), _finite(average))]
        if order % 2 == 0:
            branches.append((oo, relation(sp.Eq, over(S.One, average), 0)))
        return piecewise([*branches, (S.NaN, sp.true)])

    def Var(self) -> Expr:
        return self.central(2)

    def SD(self) -> Expr:
        return sp.Pow(self.Var(), S.Half, evaluate=False)

    def standardised(self, order: int) -> Expr:
        spread = self.Var()
        value = over(self.central(order), sp.Pow(spread, sp.Rational(order, 2), evaluate=False))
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
                repeats = sp.Mul(*(sp.factorial(n) ** m * sp.factorial(m) for n, m in parts.items()))
                weight = (-1) ** (blocks - 1) * sp.factorial(blocks - 1) * sp.factorial(order) / repeats
                terms.append(weight * sp.Mul(*(self.central(n) ** m for n, m in parts.items())))
        return sp.Add(*terms)

    def Cov(self, second: Expr) -> Expr:
        return self.mean((self.subject - self.E()) * (second - self.mean(second)))

    def Corr(self, second: Expr) -> Expr:
        spreads = self.Var() * self.other(second, self.given).Var()
        return over(self.Cov(second), sp.Pow(spreads, S.Half, evaluate=False))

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
        here = self.pmf(x) if discrete else self.density(x)
        return piecewise([(over(here, left), relation(sp.Gt, left, 0)), (S.NaN, sp.true)])

    def quantile(self, u: Expr) -> Expr:
        if not self.single:
            return self.estimates.symbol(self.estimates.quantile, self.subject, self.given, u)
        point, law = hidden("q"), self.law
        on_integers = law.discrete and not any(isinstance(part, Atom) for part in law.parts)
        if on_integers and self.subject in self.laws:
            return LeastInteger.over(relation(sp.Ge, self.cdf(point), u), point, -oo, oo)
        return Root.over(relation(sp.Eq, self.cdf(point), u), point, -oo, oo)

    def median(self) -> Expr:
        return self.quantile(S.Half)

    def mode(self) -> Basic:
        law, point = self.law, hidden("m")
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
        ratio = piecewise([(over(f, g), within), (oo, relation(sp.Gt, f, 0)), (S.Zero, sp.true)])
        suprema = (only_if(p.when, Supremum.over(ratio, x, p.lo, p.hi)) for p in target.law.parts)
        return sp.Max(S.Zero, *suprema, evaluate=False)

    def fisher(self, *parameters: Expr) -> Expr:
        def score(theta: Expr) -> Expr:
            moved = substitute(self.density(self.subject), {theta: hidden("p")})
            return DerivativeAt.over(sp.log(moved, evaluate=False), hidden("p"), theta, S.One)

        return self._mean_where_positive(score(parameters[0]) * score(parameters[-1]))

    def independent(self, second: Basic) -> Expr:
        return self.estimates.symbol(self.estimates.independent, self.subject, second, self.given)

    def bias(self, target: Expr) -> Expr:
        return self.E() - target

    def mse(self, target: Expr) -> Expr:
        return self.mean((self.subject - target) ** 2)

    def markov(self, level: Expr) -> Expr:
        return over(self.E(), level)

    def chebyshev(self, distance: Expr) -> Expr:
        return over(self.Var(), distance**2)

    def _over_the_sample(self, term: Expr) -> Expr:
        size = self.laws[min(random_variables(self.subject), key=str)].count
        return Sum.over(term, sp.Symbol(INDEX.name), S.One, size) if self.law.indexed else size * term

    def crlb(self, target: Expr) -> Expr:
        (theta,) = symbols_in(target) & symbols_in(self.law.formulas)
        slope = DerivativeAt.over(substitute(target, {theta: hidden("p")}), hidden("p"), theta, S.One)
        return over(slope**2, self._over_the_sample(self.fisher(theta)))

    def lyapunov(self) -> Expr:
        third = self.mean(apply(sp.Abs, self.subject - self.E()) ** 3)
        spread = sp.Pow(self._over_the_sample(self.Var()), sp.Rational(3, 2), evaluate=False)
        return over(self._over_the_sample(third), spread)

    def asymptotic(self) -> sp.Tuple:
        """The mean and the variance: a statistic of a law, and the mean square of its influence function."""

        def of_a_law(expr: Basic, sample: RandomVariable | None, share: Expr) -> Basic:
            """With that share of a sample's law moved to one point, at which `#at` stands."""
            if not isinstance(expr, Statistic):
                return rebuild(expr, [of_a_law(arg, sample, share) for arg in expr.args])

            def mean(body: Expr) -> Expr:
                average = self.other(body, sp.true).E()
                moved = substitute(body, {sample: hidden("at")}) if body.has(sample or ()) else average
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
                of_a_law(self.subject, sample, hidden("e")), hidden("e"), S.Zero, S.One
            )
            law = self.laws[sample].substituted({self.laws[sample].x: hidden("at")})
            terms.append(over(law.expectation(influence**2), law.size))
        return sp.Tuple(of_a_law(self.subject, None, S.Zero), sp.Add(*terms))
