"""Series whose terms are products of factorials: shift the index to 0, and recognise what is left."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.factors import product
from symstat.calculus.gammas import aligned
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.sums.known import KNOWN, Series, Shape, general
from symstat.calculus.sums.summand import MANY, Summand, summand_of
from symstat.calculus.tidy import tidy
from symstat.core.build import raised, relation, substitute
from symstat.core.facts import Facts
from symstat.core.nodes import Sum
from symstat.core.ring import expanded, polynomial_in
from symstat.core.step import Message

HIGHEST_DEGREE = 12


def natural_range(term: Summand, goal: Goal) -> tuple[Expr | None, Expr]:
    """Where the factorials below let the terms begin and end."""
    starts = [1 - c for c in term.rising(term.below) if goal.facts.integer(c)]
    ends = [c - 1 for c in term.falling(term.below) if goal.facts.integer(c)]
    lows = goal.lo.args if isinstance(goal.lo, sp.Max) else (goal.lo,)
    near = [start for start in starts if any((start - low).is_Integer for low in lows)] or starts
    start = max(near, key=lambda start: (start.is_Integer, start.as_coeff_Add()[0]), default=None)
    return start, min(ends, key=lambda end: (not end.is_Integer, end.as_coeff_Add()[0]), default=oo)


def _seeded(goal: Goal) -> Summand:
    """A summand with no factorial to start it is given one, above and below."""
    term = summand_of(goal)
    if natural_range(term, goal)[0] is not None or goal.lo is -oo:
        return term
    seed = (goal.x - goal.lo + 1,)
    return replace(term, above=term.above + seed, below=term.below + seed)


def _reaches(limit: Expr, edges: list[Expr], way: int, goal: Goal) -> bool:
    """Whether the terms beyond a limit all vanish."""
    parts = limit.args if isinstance(limit, sp.Min if way > 0 else sp.Max) else (limit,)
    return all(
        part is oo or any(goal.facts.nonnegative(way * (part - edge)) for edge in edges) for part in parts
    )


def _chosen(limit: Expr, facts: Facts) -> Expr:
    """A limit without maxima and minima, in the case at hand."""
    if isinstance(limit, sp.Max | sp.Min):
        return reduce(lambda a, b: b if facts.less(a, b) == isinstance(limit, sp.Max) else a, limit.args)
    return sp.Add(*(_chosen(term, facts) for term in limit.args)) if limit.is_Add else limit


def known_series(goal: Goal) -> Rewrite | None:
    if summand_of(goal).plain and goal.hi is not oo:
        return None  # summation by parts is elementary
    term = _seeded(goal).absorbed()
    return _recognise(
        goal,
        term.in_gammas() if term.z == -1 and list(term.others.values()) == [-1] else term,
        lambda shape: KNOWN[shape.counts](shape, goal) if shape.counts in KNOWN else None,
    )


def general_series(goal: Goal) -> Rewrite | None:
    if goal.hi is not oo:
        return None
    return _recognise(goal, _seeded(goal).in_gammas(), lambda shape: general(shape, goal))


def _recognise(goal: Goal, term: Summand, identify: Callable[[Shape], Series | None]) -> Rewrite | None:
    k, facts = goal.x, goal.facts
    start, end = natural_range(term, goal)
    if term.others or start is None:
        return None
    if end is not oo and facts.positive(start - end):
        return Rewrite(S.Zero, Message("no terms"))
    j = k if start == 0 else facts.fresh("jil", goal.node)
    above, below = ([expanded(c + start) for c in term.rising(side)] for side in (term.above, term.below))
    down = ([expanded(c - start) for c in term.falling(side)] for side in (term.above, term.below))
    below.remove(S.One)
    if not (series := identify(Shape(j, term.z, above, below, *down))):
        return None
    from_start = _reaches(goal.lo, [1 - c for c in term.rising(term.below) if facts.integer(c)], -1, goal)
    to_end = _reaches(goal.hi, [c - 1 for c in term.falling(term.below) if facts.integer(c)], 1, goal)
    lo, hi = S.Zero if from_start else goal.lo - start, series.end if to_end else goal.hi - start
    value, message = series.total, series.message
    if not (from_start and to_end):
        if series.share is None or (
            (goal.hi - goal.lo).is_Integer and series.end.is_Integer and series.end < MANY
        ):
            return None
        lo, hi = (_chosen(limit, facts) for limit in (lo, hi))
        if hi is not oo and facts.less(hi, lo):
            return Rewrite(S.Zero, Message("no terms"))
        first = series.share(lo) if facts.less(S.Zero, lo) else S.One
        value *= first - (series.share(hi + 1) if facts.less(hi, series.end) else 0)
        message = Message(f"partial {message.key}")
    constant = tidy(aligned(term.constant * series.scale, facts) * raised(term.z, start), facts)
    cancels = goal.node.body.has(sp.factorial, sp.binomial, sp.gamma)
    shifted = "shift the index" if cancels else "count from 0"
    key = "constants" if start == 0 else shifted
    shown = Sum.over(series.term, j, lo, hi)
    if shown == goal.node and constant == 1:
        return Rewrite(value, message)
    return Rewrite(
        constant * shown, Message(key, change=relation(sp.Eq, j, k - start)), Rewrite(value, message)
    )


def falling_factorials(goal: Goal) -> Rewrite | None:
    """A polynomial factor is a sum of falling factorials, each of which cancels against the factorial."""
    k, term = goal.x, _seeded(goal)
    start, _ = natural_range(term, goal)
    polynomial = product({base: n for base, n in term.others.items() if n.is_Integer and n > 0})
    degree = len(polynomial_in(polynomial, k) or ()) - 1
    if (
        start is None
        or not 0 < degree <= HIGHEST_DEGREE
        or term.polynomial is None
        or not term.absorbed().others
    ):
        return None
    if summand_of(goal).plain and goal.hi is not oo:
        return None
    rest, parts, basis = tidy(goal.node.body / polynomial, goal.inside), [], S.Zero
    differences = [substitute(polynomial, {k: start + i}) for i in range(degree + 1)]
    for order in range(degree + 1):
        weight = tidy(differences[0] / sp.factorial(order), goal.facts)
        falling = sp.Mul(*(k - start - i for i in range(order)))
        parts.append(weight * Sum.over(falling * rest, *goal.node.span))
        basis += weight * falling
        differences = [b - a for a, b in pairwise(differences)]
    key = "linear factor" if degree == 1 and start == 0 else "falling factorials"
    return Rewrite(sp.Add(*parts), Message(key, polynomial=polynomial, basis=basis))
