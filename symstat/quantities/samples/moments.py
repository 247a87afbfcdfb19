"""Means of polynomials and exponentials in sums over a sample, from the moments of one observation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import sympy as sp
from sympy import Basic, Expr, S
from sympy.utilities.iterables import multiset_partitions

from symstat.calculus.evaluate import is_closed, value_of
from symstat.calculus.factors import expand_logarithm
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INDEX, NOT_FINITE, arms, depends, parameter, piecewise, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.network import parents, with_observations
from symstat.core.nodes import (
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    declared,
    loose_variables,
    outermost,
    random_variables,
)
from symstat.core.ring import Ring, expanded, leaves
from symstat.core.signs import ZERO
from symstat.quantities.samples.sums import as_sums, over_the_index
from symstat.quantities.several.structure import about_the_mean, combine, linear_parts, spread
from symstat.quantities.solver import Solver

MOST_FACTORS = 8
MEAN = parameter("#mean")

Factor = tuple[Expr, Expr | None]
"""A function of one observation, and the index of that; or None, for its sum over the sample."""


def _common_size(solver: Solver, expr: Basic) -> Expr:
    """Of the samples, whose observations must be independent."""
    laws = [solver.laws[declared(variable)] for variable in random_variables(expr)]
    sizes = {law.size for law in laws}
    left_out = {statistic.without for statistic in expr.atoms(Statistic)}
    if len(sizes) > 1 or None in sizes or any(map(parents, laws)):
        raise Declined("not samples of one fixed size")
    places_matter = loose_variables(expr) or expr.has(INDEX) or any(law.indexed for law in laws)
    if any(left_out) and (len(left_out) > 1 or places_matter):
        raise Declined("it matters which observations are left out")
    return laws[0].count - len(next(iter(left_out), ()))


def _factor(leaf: Expr) -> Factor:
    if isinstance(leaf, Statistic) and leaf.kind == "sum" and not leaf.body.has(Observation):
        return leaf.body, None
    members = random_variables(leaf)
    if leaf.has(Statistic) or len({getattr(member, "index", None) for member in members} - {None}) != 1:
        raise Declined("not a polynomial in sums")
    return substitute(leaf, {member: member.sample for member in members}), members.pop().index


def _of_each(solver: Solver, term: Expr, size: Expr) -> tuple[Expr, Facts]:
    """A line about one observation as a function of its index, and what is known of that."""
    members = {v: Observation.of(v, INDEX) for v in term.atoms(RandomVariable) if solver.laws[v].indexed}
    stage = replace(solver, laws=with_observations(solver.laws, members.values()))
    facts = solver.facts.naming(INDEX).among(INDEX, S.One, size)
    values = {part: stage.apart(part.xreplace(members), facts) for part in outermost(term, Quantity)}
    if not is_closed(value := substitute(term, values)):
        raise Declined("no closed form for one observation")
    return value, facts


def _differs(solver: Solver, term: Expr) -> bool:
    return depends(term, INDEX) or any(solver.laws[v].indexed for v in term.atoms(RandomVariable))


def for_each(solver: Solver, term: Expr, size: Expr, index: Expr | None = None) -> Expr:
    """A line about one observation, summed over the sample or taken at an index."""
    if not _differs(solver, term):
        return term if index is not None else size * term
    value, facts = _of_each(solver, term, size)
    if value.has(*NOT_FINITE):
        raise Declined("a moment of one observation may not be finite")
    return over_the_index(tidy(value, facts), size) if index is None else substitute(value, {INDEX: index})


def product_over(solver: Solver, term: Expr, size: Expr) -> Expr:
    """A line about one observation, multiplied over the sample."""
    if not _differs(solver, term):
        return term**size
    value, facts = _of_each(solver, term, size)
    found = []
    for factor, case in arms(value):
        if depends(case, INDEX) or (depends(factor, INDEX) and not facts.assume(case).positive(factor)):
            raise Declined("a product with no plain logarithm")
        if depends(factor, INDEX):
            logs = sp.Add.make_args(expanded(expand_logarithm(factor, facts.assume(case))))
            product = sp.exp(value_of(sp.Add(*(over_the_index(log, size) for log in logs)), solver.facts))
        else:
            product = factor if factor in (0, 1, sp.oo) else factor**size
        found.append((product, case))
    return piecewise(found)


def by_cumulants(solver: Solver, work: Working, quantity: Quantity) -> None:
    """A moment is a sum of products of cumulants, and the cumulants of independent terms add up."""
    size, subject = _common_size(solver, quantity.subject), as_sums(quantity.subject, solver.laws)
    variables = random_variables(subject)
    sample, *others = {declared(variable) for variable in random_variables(quantity.subject)}
    bodies = [
        leaf.body if isinstance(leaf, Statistic) else leaf
        for leaf in leaves(subject)
        if random_variables(leaf)
    ]
    centred = (
        variables
        and not (others or solver.laws[sample].indexed)
        and all(body.is_polynomial(*variables) for body in bodies)
        and (solver.laws[sample].moments or len(sp.Add.make_args(expanded(subject))) > 1)
    )
    if centred:
        subject = as_sums(
            substitute(subject, {variable: variable + MEAN for variable in variables}), solver.laws
        )

    needed = {Quantity.of("E", sample)} if centred else set()

    def moment(product: Expr) -> Expr:
        weight, product = product.as_independent(*variables | {sample, *others}, as_Add=False)
        order = product.as_base_exp()[1]
        if product == 1:
            return weight
        if centred and order == 1:
            return S.Zero
        found = about_the_mean(Quantity.of("E", sample), order) if centred else Quantity.of("E", product)
        needed.add(found)
        return weight * found

    @cache
    def cumulant(block: tuple[Factor, ...]) -> Expr:
        indices = {index for _, index in block} - {None}
        if len(indices) > 1:
            return S.Zero
        terms = (
            (-1) ** (len(groups) - 1)
            * sp.factorial(len(groups) - 1)
            * sp.Mul(*(moment(sp.Mul(*(f for f, _ in g))) for g in groups))
            for groups in _partitions(block)
        )
        return for_each(solver, sp.Add(*terms), size, next(iter(indices), None))

    ring, total = Ring([subject]), []
    top, bottom = ring.fraction(subject)
    if random_variables(divisor := ring.expression(bottom)):
        raise Declined("not a polynomial in sums")
    for term in sp.Add.make_args(ring.expression(top)):
        random = [factor for factor in sp.Mul.make_args(term) if random_variables(factor)]
        factors = [factor for power in random for factor in _repeated(power)]
        if len(factors) > MOST_FACTORS:
            raise Declined("too high a degree")
        products = (sp.Mul(*map(cumulant, blocks)) for blocks in _partitions(factors))
        total.append(term / sp.Mul(*random) * sp.Add(*products))
    line = substitute(expanded(sp.Add(*total)), {MEAN: Quantity.of("E", sample)} if centred else {})
    line, aside = _collected(line, divisor, solver), solver.aside()
    # A moment that cancels from the line must exist all the same. Those of Any(...) are taken to.
    tested = [
        m
        for m in needed
        if not _differs(solver, m) and not any(solver.laws[v].moments for v in m.atoms(RandomVariable))
    ]
    if all(map(aside.is_finite, tested)) or (len(total) == 1 and len(factors) == 1):
        linear = quantity.subject in (Statistic.of(kind, sample) for kind in ("sum", "mean"))
        combine(solver, work, line, "mean of a sum" if linear else "moments of a sample")
    elif isinstance(quantity.subject, Statistic) and quantity.subject.kind == "samplevar":
        _of_the_variance(solver, work, Quantity.of("Var", quantity.subject.body))
    else:
        raise Declined("a moment may not be finite")


def _of_the_variance(solver: Solver, work: Working, variance: Quantity) -> None:
    """It is never negative, so its mean is infinite where the variance has no finite value."""

    def in_case(work: Working) -> None:
        if solver.closed(variance, work.facts) in NOT_FINITE:
            work.then(S.Infinity, "infinite moment", moment=Quantity.of("E", variance.subject**2))
        else:
            work.then(variance, "moments of a sample")
            solver.use_in_case(work)

    work.cases(in_case)


def _repeated(power: Expr) -> list[Factor]:
    base, exponent = power.as_base_exp()
    return (
        [_factor(base)] * exponent
        if isinstance(base, Statistic) and exponent.is_Integer
        else [_factor(power)]
    )


def _partitions(items: Sequence[Factor]) -> list[list[tuple[Factor, ...]]]:
    places = multiset_partitions(len(items)) if items else [[]]
    return [[tuple(items[i] for i in block) for block in blocks] for blocks in places]


def _collected(line: Expr, divisor: Expr, solver: Solver) -> Expr:
    """One term for each product of moments."""
    weights: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(line):
        moments = sp.Mul(*(factor for factor in sp.Mul.make_args(term) if factor.has(Quantity, sp.Sum)))
        weights[moments] = weights.get(moments, S.Zero) + term / moments
    return sp.Add(*(tidy(weight / divisor, solver.facts) * moments for moments, weight in weights.items()))


def by_powers(solver: Solver, work: Working, quantity: Quantity) -> None:
    """The exponential of a sum is a product of independent factors, all with one mean."""
    size, constant, each = _common_size(solver, quantity.subject), S.One, S.One
    for base, exponent in (
        f.as_base_exp() for f in sp.Mul.make_args(as_sums(quantity.subject, solver.laws, False))
    ):
        parts = linear_parts(exponent)
        if random_variables(base) or not all(isinstance(s, Statistic) and s.kind == "sum" for s in parts):
            raise Declined("not an exponential of sums")
        constant *= base ** tidy(substitute(exponent, dict.fromkeys(parts, S.Zero)), work.facts)
        each *= base ** sp.Add(*(tidy(weight, work.facts) * s.body for s, weight in parts.items()))
    if each.has(Statistic, Observation):
        raise Declined("a statistic inside a sum")
    if (
        not _differs(solver, each)
        and not solver.is_finite(Quantity.of("E", each))
        and work.facts.decide(size, ZERO)
    ):
        size = S.Zero
    line = constant * product_over(solver, Quantity.of("E", each), size)
    why = "product over the sample" if _differs(solver, each) else "power of a mean"
    combine(solver, work, line, why, nonnegative=not each.has(sp.I))


def covariance_of_sums(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Only the terms of one observation covary."""
    sides = [quantity.subject, *(quantity.options or [quantity.subject])]
    size, scale, factors = _common_size(solver, sp.Tuple(*sides)), S.One, []
    for side in sides:
        if isinstance(side, Statistic) and side.kind == "mean":
            scale, side = scale / size, Statistic.of("sum", side.body)
        factors.append(_factor(side))
    (a, i), (b, j) = factors
    if (i is not None and j is not None) or a.has(Statistic, Observation) or b.has(Statistic, Observation):
        raise Declined("not a sum of independent terms")
    line = scale * for_each(solver, spread(a, b), size, j if i is None else i)
    of_one = "variance of a sum" if scale == 1 else "variance of a mean"
    combine(solver, work, line, "covariance of sums" if quantity.options else of_one)
