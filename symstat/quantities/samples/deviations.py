"""The mean of a sum of squared deviations from the sample mean, as a textbook finds it."""

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.working import Working
from symstat.core.build import INDEX, depends, relation
from symstat.core.errors import Declined
from symstat.core.network import parents
from symstat.core.nodes import Observation, Quantity, Statistic, outermost, random_variables
from symstat.quantities.samples.sums import size_of
from symstat.quantities.solver import Solver


def by_deviations(solver: Solver, work: Working, quantity: Quantity) -> None:
    statistic = quantity.subject
    term = _deviating(statistic)
    laws = [solver.laws[variable] for variable in random_variables(term)]
    if depends(term, INDEX) or any(law.size is None or law.indexed or parents(law) for law in laws):
        raise Declined("the terms are not a plain sample")
    n, mean, variance = size_of(statistic, solver.laws), Statistic.of("mean", term), Quantity.of("Var", term)
    if not (solver.is_finite(variance) and solver.is_finite(Quantity.of("Var", mean))):
        raise Declined("the variance may not be finite")
    divisor = {"sum": S.One, "mean": n, "samplevar": n - 1}[statistic.kind]
    line = n / divisor * (variance - Quantity.of("Var", mean))
    centre = Quantity.of("E", term)
    about_mean, about_centre = (Statistic.of("sum", (term - point) ** 2) for point in (mean, centre))
    identity = relation(sp.Eq, about_mean, about_centre - n * (mean - centre) ** 2)
    work.then(line, "squared deviations", identity=identity)
    solver.use(work)


def _deviating(statistic: Basic) -> Expr:
    """The term whose squared deviations it totals."""
    if isinstance(statistic, Statistic) and not statistic.without and not statistic.has(Observation):
        body, inner = statistic.body, outermost(statistic.body, Statistic)
        if statistic.kind == "samplevar" and not inner:
            return body
        if statistic.kind in ("sum", "mean") and len(inner) == 1 and not inner[0].body.has(Statistic):
            term = inner[0].body
            if body == (term - Statistic.of("mean", term)) ** 2:
                return term
    raise Declined("not a sum of squared deviations")
