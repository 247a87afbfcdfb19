"""Statistics of a normal sample, in terms of two independent variables."""

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import bound, substitute, symbols_in
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import Quantity, RandomVariable, Statistic, random_variables
from symstat.core.ring import expanded
from symstat.model.multivariate import mean_and_variance
from symstat.model.named import Named
from symstat.model.recognition import distribution
from symstat.quantities.samples.order import KINDS
from symstat.quantities.samples.sums import as_sums, samples_in
from symstat.quantities.several.regrouping import regroup
from symstat.quantities.solver import Solver

MEAN, SQUARES = sp.Dummy("mean", real=True), sp.Dummy("squares", positive=True)
"""Stand for the sample mean, and for the sum of squared deviations over the variance."""


def is_normal(solver: Solver, samples: frozenset[RandomVariable], statistics: list[Statistic]) -> bool:
    """Whether the mean and the variance of a normal sample are both needed, or the variance alone."""
    law, whole = solver.laws[min(samples, key=str)], not any(s.without or s.kind in KINDS for s in statistics)
    several = len(as_sums(sp.Tuple(*statistics), solver.laws, False).atoms(Statistic)) > 1
    return len(samples) == 1 and law.family == "Normal" and not law.indexed and whole and several


def by_cochran(solver: Solver, work: Working, quantity: Quantity, statistics: list[Statistic]) -> bool:
    """Whether the statistics are functions of the mean and the variance. If so, the work goes on."""
    (sample,), facts = samples_in(statistics[0].body, solver.laws), solver.facts
    n = solver.laws[sample].count
    if random_variables(n):
        raise Declined("a sample of random size")
    centre, variance = mean_and_variance(solver.laws[sample])
    deviations = variance * SQUARES if facts.less(S.One, n) else S.Zero
    sums = {Statistic.of("sum", sample): n * MEAN, Statistic.of("sum", sample**2): deviations + n * MEAN**2}
    changes = {s: tidy(expanded(substitute(as_sums(s, solver.laws), sums)), facts) for s in statistics}
    if any(value.has(Statistic) for value in changes.values()):
        return False
    quantity, mean = substitute(quantity, changes), Statistic.of("mean", sample)
    first = mean, Named.of("Normal", mean=centre, var=variance / n)
    error = tidy(sp.sqrt(variance), facts) / sp.sqrt(n)
    if pivot := _standardised(quantity, centre, error, symbols_in(sp.Tuple(centre, variance)), facts):
        quantity, first = pivot, ((mean - centre) / error, Named.of("Normal", mean=S.Zero, var=S.One))
    second = (n - 1) * Statistic.of("samplevar", sample) / variance, Named.of("ChiSquared", df=n - 1)
    x, families = bound(solver.name("xyw")), {}
    for place, name, (meaning, named) in ((MEAN, "Z" if pivot else "M", first), (SQUARES, "W", second)):
        if quantity.has(place):
            families[variable := solver.introduce(meaning, name)] = distribution(named, x, facts)
            quantity = substitute(quantity, {place: variable})
    why = "normal sample" if len(families) > 1 else "law from Cochran"
    laws = {variable: family.law for variable, family in families.items()}
    regroup(solver, work, quantity, laws, why, families=tuple(families.values()))
    return True


def _standardised(
    quantity: Quantity, centre: Expr, error: Expr, parameters: frozenset[Basic], facts: Facts
) -> Quantity | None:
    """With `MEAN` counted in standard errors from the centre, if that leaves a pivot as its subject."""
    others = sp.Tuple(*quantity.args[2:])
    if not isinstance(quantity.subject, Expr) or not quantity.subject.has(MEAN) or others.has(MEAN):
        return None
    subject = tidy(substitute(quantity.subject, {MEAN: centre + error * MEAN}), facts)
    if symbols_in(subject) & parameters or not parameters:
        return None
    return Quantity(quantity.args[0], subject, *others)
