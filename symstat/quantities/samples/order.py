"""Order statistics: their distribution from that of one observation."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from itertools import pairwise
from operator import itemgetter
from typing import TypeVar

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.calculus.evaluate import evaluate
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INDEX, apply, components, only_if, relation
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.network import Laws, parents
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.core.special import betainc
from symstat.quantities.samples.moments import product_over
from symstat.quantities.samples.sums import samples_in, size_of
from symstat.quantities.several.derived import by_the_cdf
from symstat.quantities.several.values import has_atoms
from symstat.quantities.solver import Solver

T = TypeVar("T")

KINDS = ("min", "max", "order")


def rank_of(statistic: Statistic, laws: Laws) -> Expr:
    return {"min": S.One, "max": size_of(statistic, laws)}.get(statistic.kind, statistic.rank)


def in_rank_order(items: Iterable[T], rank: Callable[[T], Expr], facts: Facts) -> list[T]:
    def compare(a: T, b: T) -> int:
        return facts.sign(rank(a) - rank(b))

    return sorted(items, key=cmp_to_key(compare))


def is_identical(body: Expr, laws: Laws) -> bool:
    """Whether the function has the same law, given the parents, at each observation."""
    samples = samples_in(body, laws)
    own = set(samples) == random_variables(body) and not body.has(Statistic, INDEX)
    return own and not any(laws[sample].indexed for sample in samples)


def by_order_formula(solver: Solver, work: Working, quantity: Quantity) -> None:
    """A density of some order statistics of one sample, or the probability of one's being below a point."""
    subject = quantity.subject
    if quantity.name == "P" and isinstance(subject, Relational) and not random_variables(subject.rhs):
        statistics = [subject.lhs]
    elif quantity.name == "pdf":
        statistics = list(components(subject))
    else:
        raise Declined("neither a density nor a comparison")
    if quantity.given is not sp.true or not all(
        isinstance(s, Statistic) and s.kind in KINDS for s in statistics
    ):
        raise Declined("not order statistics")
    body, n = statistics[0].body, size_of(statistics[0], solver.laws)
    alike = all((s.body, s.without) == (body, statistics[0].without) for s in statistics)
    if (
        not alike
        or body.has(Statistic)
        or any(parents(solver.laws[v]) or solver.laws[v].size is None for v in random_variables(body))
    ):
        raise Declined("the observations are not independent")
    if not is_identical(body, solver.laws):
        _of_unlike_observations(solver, work, quantity, statistics)
        return
    ranks = [rank_of(statistic, solver.laws) for statistic in statistics]
    if quantity.name == "P":
        work.then(_probability(subject, body, ranks[0], n), "order statistic by counting")
    elif has_atoms(solver, body):
        raise Declined("there may be ties")
    else:
        (point,) = quantity.options
        points = components(point)
        work.then(
            _density(body, list(zip(ranks, points, strict=True)), n, work.facts),
            "density of order statistics",
        )
    solver.use(work)


def _of_unlike_observations(
    solver: Solver, work: Working, quantity: Quantity, statistics: list[Statistic]
) -> None:
    """The least is above a point, or the greatest below it, when each observation is."""
    statistic, *others = statistics
    if (
        others
        or statistic.kind == "order"
        or statistic.without
        or isinstance(quantity.subject, sp.Eq | sp.Ne)
    ):
        raise Declined("no formula for observations that differ")
    if quantity.name == "pdf":
        by_the_cdf(solver, work, quantity, [statistic.body])
        return
    event = quantity.subject
    every = isinstance(event, sp.Lt | sp.Le) == (statistic.kind == "max")
    each = Quantity.of("P", relation((event if every else event.negated).func, statistic.body, event.rhs))
    chance = product_over(solver, each, size_of(statistic, solver.laws))
    work.then(chance if every else 1 - chance, "product over the sample")
    evaluate(work)


def _probability(event: Basic, body: Expr, r: Expr, n: Expr) -> Expr:
    def below(kind: type) -> Expr:
        each = Quantity.of("P", relation(kind, body, event.rhs))
        if r == n:
            return each**n
        return 1 - (1 - each) ** n if r == 1 else betainc(r, n - r + 1, each)

    if isinstance(event, sp.Eq | sp.Ne):
        mass = below(sp.Le) - below(sp.Lt)
        return mass if isinstance(event, sp.Eq) else 1 - mass
    return below(event.func) if isinstance(event, sp.Lt | sp.Le) else 1 - below(event.negated.func)


def _density(body: Expr, places: list[tuple[Expr, Expr]], n: Expr, facts: Facts) -> Expr:
    """One observation at each point, and between them as many as the ranks leave."""
    places = in_rank_order(places, itemgetter(0), facts)
    levels = [(S.Zero, S.Zero), *((r, Quantity.of("cdf", body, x)) for r, x in places), (n + 1, S.One)]
    gaps = [(s - r - 1, high - low) for (r, low), (s, high) in pairwise(levels)]
    if not facts.nonnegative(*(count for count, _ in gaps)):
        raise Declined("two ranks may be the same")
    ways = tidy(apply(sp.factorial, n) / sp.Mul(*(apply(sp.factorial, count) for count, _ in gaps)), facts)
    value = sp.Mul(
        ways, *(chance**count for count, chance in gaps), *(Quantity.of("pdf", body, x) for _, x in places)
    )
    return only_if(sp.And(*(relation(sp.Lt, x, y) for (_, x), (_, y) in pairwise(places))), value)
