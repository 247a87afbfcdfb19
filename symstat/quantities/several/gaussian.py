"""Linear functions of jointly normal variables, which are jointly normal."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import bound, conjuncts, parameter, substitute
from symstat.core.errors import Declined
from symstat.core.network import parents, sources, unrelated
from symstat.core.nodes import Quantity, RandomVariable, random_variables
from symstat.core.ring import expanded
from symstat.model.multivariate import mean_and_variance, regressions
from symstat.model.named import Named
from symstat.model.recognition import distribution
from symstat.quantities.several.regrouping import one_sided, regroup, replaced
from symstat.quantities.several.structure import linear_parts
from symstat.quantities.solver import Solver


class Gaussians:
    """The variables that are normal about a linear function of other such, each as its mean plus noises."""

    def __init__(self, solver: Solver, about: Basic) -> None:
        self.facts, self.noises, self.values = solver.facts, dict[Expr, Expr](), dict[Basic, Expr]()
        for variable in sources(about, solver.laws):
            law = solver.laws[variable]
            if law.family == "Normal" and law.size is None and parents(law) <= set(self.values):
                mean, variance = mean_and_variance(law)
                if self.is_linear(mean) and not random_variables(variance):
                    self.noises[noise := parameter(f"#{variable.name}")] = variance
                    self.values[variable] = expanded(substitute(mean, self.values) + noise)
        others = [v for v in sources(about, solver.laws) if v not in self.values]
        if not unrelated(sp.Tuple(*self.values), sp.Tuple(*others), solver.laws):
            raise Declined("a variable that is not normal depends on one that is")

    def is_linear(self, expr: Basic) -> bool:
        return isinstance(expr, Expr) and set(linear_parts(expr)) <= set(self.values)

    def mean(self, form: Expr) -> Expr:
        return tidy(substitute(substitute(form, self.values), dict.fromkeys(self.noises, S.Zero)), self.facts)

    def covariance(self, a: Expr, b: Expr) -> Expr:
        a, b = (substitute(form, self.values) for form in (a, b))
        return tidy(
            sp.Add(*(a.diff(z) * b.diff(z) * variance for z, variance in self.noises.items())), self.facts
        )

    def forms(self, expr: Basic) -> Iterator[Expr]:
        """The linear functions through which an expression depends on these variables."""
        if expr.is_Add and (terms := [t for t in expr.args if random_variables(t) and self.is_linear(t)]):
            yield sp.Add(*terms)
            yield from (form for term in expr.args if term not in terms for form in self.forms(term))
        elif expr in self.values:
            yield expr
        else:
            yield from (form for arg in expr.args for form in self.forms(arg))


def by_normal_theory(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Each form in turn is normal given those before it. The forms that a condition fixes come first."""
    quantity = quantity.each_argument(one_sided)
    normals = Gaussians(solver, quantity.arguments)
    equations = sp.Tuple(*(part for part in conjuncts(quantity.given) if isinstance(part, sp.Eq)))
    forms = list(dict.fromkeys(normals.forms(sp.Tuple(equations, *quantity.arguments))))
    basis: dict[RandomVariable, Expr] = {}
    solved: dict[Basic, Basic] = {}  # some variables, in terms of the others and of stand-ins for the basis
    stand_ins: dict[Basic, Basic] = {}
    for form in forms:
        rest = expanded(substitute(form, solved))
        slopes = {v: slope for v, c in linear_parts(rest).items() if (slope := tidy(c, work.facts)) != 0}
        pivot = next((v for v in slopes if work.facts.nonzero(slopes[v])), None)
        if (pivot := pivot or next((v for v in slopes if work.facts.sign(slopes[v])), None)) is not None:
            variable = form if form.is_Symbol else solver.introduce(form)
            basis[variable], stand_ins[stand_in := parameter(f"#{len(basis)}")] = form, variable
            change = {pivot: expanded(pivot + (stand_in - rest) / slopes[pivot])}
            solved = {v: substitute(value, change) for v, value in solved.items()} | change
    reordered = equations and list(basis) != [v for v in normals.values if v in basis]
    if not basis or (len(basis) == len(normals.values) and not reordered):
        raise Declined("nothing is gained")
    for form in sorted(forms, key=sp.count_ops, reverse=True):
        value = tidy(substitute(form, solved), work.facts)
        quantity = quantity.each_argument(partial(replaced, part=form, new=value))
    quantity = quantity.each_argument(partial(substitute, values=stand_ins))
    covariances = [[normals.covariance(a, b) for b in basis.values()] for a in basis.values()]
    found = regressions(list(basis), [*map(normals.mean, basis.values())], covariances, work.facts)
    x = bound(solver.name("xyw", quantity))
    named = [
        distribution(Named.of("Normal", mean=mean, var=variance), x, work.facts) for mean, variance in found
    ]
    laws = {variable: law.law for variable, law in zip(basis, named, strict=True)}
    regroup(solver, work, quantity, laws, "jointly normal" if named[1:] else "normal", families=tuple(named))
