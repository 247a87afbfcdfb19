"""Means and variances of samples as sums, and sums in terms of the simplest ones."""

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import INDEX, bound, depends, rebuild, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.network import Laws
from symstat.core.nodes import Observation, RandomVariable, Statistic, Sum, loose_variables
from symstat.core.ring import expanded
from symstat.core.text import text


def samples_in(body: Basic, laws: Laws) -> list[RandomVariable]:
    """Those whose observations a statistic with this body runs over."""
    return sorted(
        (variable for variable in loose_variables(body) if laws[variable].size is not None), key=str
    )


def size_of(statistic: Statistic, laws: Laws) -> Expr:
    sizes = {laws[sample].count for sample in samples_in(statistic.body, laws)}
    if len(sizes) != 1:
        raise ModelError(f"the samples in {text(statistic)} differ in size")
    return sizes.pop() - len(statistic.without)


def over_the_index(term: Expr, size: Expr) -> Expr:
    i = bound(INDEX.name)
    return Sum.over(substitute(term, {INDEX: i}), i, S.One, size) if depends(term, INDEX) else size * term


def as_sums(expr: Basic, laws: Laws, split: bool = True) -> Basic:
    """With `split`, each sum is multiplied out, and what is the same for every observation goes outside."""
    if not expr.has(Statistic):
        return expr
    if not isinstance(expr, Statistic):
        return rebuild(expr, [as_sums(arg, laws, split) for arg in expr.args])
    if expr.kind not in ("sum", "mean", "samplevar"):
        return expr
    body, n = as_sums(expr.body, laws, split), size_of(expr, laws)

    def total(body: Expr) -> Expr:
        if not split:
            return Statistic.of("sum", body, without=expr.without)
        return sp.Add(*(_of_a_term(term, expr, n, laws) for term in sp.Add.make_args(expanded(body))))

    if expr.kind == "samplevar":
        return (total(body**2) - total(body) ** 2 / n) / (n - 1)
    return total(body) / (n if expr.kind == "mean" else 1)


def _of_a_term(term: Expr, statistic: Statistic, size: Expr, laws: Laws) -> Expr:
    own = sp.Mul(*(f for f in sp.Mul.make_args(term) if samples_in(f, laws) or depends(f, INDEX)))
    if own.has(Statistic, Observation):
        raise Declined("a statistic inside a function of the observations")
    if not samples_in(own, laws):
        return term / own * over_the_index(own, size)
    return term / own * Statistic.of("sum", own, without=statistic.without)
