"""Rules that write a sum out, or turn it into other sums."""

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.ranges import MOST_LISTED, Integers
from symstat.calculus.refine import at
from symstat.calculus.sums.hypergeometric import natural_range
from symstat.calculus.sums.summand import MANY, summand_of
from symstat.calculus.tidy import tidy
from symstat.core.build import LONGEST_BITS, NOT_FINITE, depends, relation, substitute, symbols_in
from symstat.core.nodes import Sum
from symstat.core.ring import expanded, linear_in
from symstat.core.step import Message

FEW = 6


def listed_terms(goal: Goal, lo: Expr, hi: Expr, most: int = FEW) -> list[Expr] | None:
    listed = Integers(goal.x, lo, hi, goal.facts).listed(most)
    if listed is None:
        return None
    terms = [at(goal.node.body, goal.x, k, goal.facts) for k in listed]
    return None if any(term.has(*NOT_FINITE) for term in terms) else terms


def _terms(goal: Goal, lo: Expr, hi: Expr, most: int) -> Expr | None:
    return None if (terms := listed_terms(goal, lo, hi, most)) is None else sp.Add(*terms)


def few_terms(goal: Goal) -> Rewrite | None:
    if goal.bounded and goal.facts.positive(goal.lo - goal.hi):
        return Rewrite(S.Zero, Message("no terms"))
    total = _terms(goal, goal.lo, goal.hi, FEW)
    return None if total is None else Rewrite(total, Message("write out"))


def many_terms(goal: Goal) -> Rewrite | None:
    """A long sum is added up only if that gives a short fraction; otherwise it says more as it is."""
    if (total := _terms(goal, goal.lo, goal.hi, MANY)) is not None:
        return Rewrite(tidy(total, goal.facts), Message("add up"))
    if (
        symbols_in(goal.node)
        or goal.hi is oo
        or not at(goal.node.body, goal.x, goal.hi, goal.facts).is_Rational
    ):
        return None
    total = _terms(goal, goal.lo, goal.hi, MOST_LISTED)
    short = total is not None and total.is_Rational and total.q.bit_length() <= LONGEST_BITS
    return Rewrite(total, Message("add up")) if short else None


def reflect(goal: Goal) -> Rewrite | None:
    if goal.lo is not -oo:
        return None
    k, body = goal.x, goal.node.body
    turn = S.NegativeOne if goal.hi is oo else goal.hi
    rest = Sum.over(body, k, S.Zero, oo) if goal.hi is oo else S.Zero
    return Rewrite(
        Sum.over(substitute(body, {k: -k}), k, -turn, oo) + rest, Message("reverse the index", k=k)
    )


def count_backwards(goal: Goal) -> Rewrite | None:
    """A finite sum that divides by c - k is one that divides by j."""
    k, term = goal.x, summand_of(goal)
    if not goal.bounded or not term.plain:
        return None
    lines = [linear_in(base, k) for base, n in term.others.items() if not (n.is_Integer and n > 0)]
    centres = [-line[0] / line[1] for line in lines if line and line[1].is_Number]
    if not centres or len(centres) < len(lines) or not goal.facts.positive(*(c - goal.hi for c in centres)):
        return None
    c = next(filter(goal.facts.integer, centres), goal.hi)
    j = goal.facts.fresh("jil", goal.node)
    body = tidy(substitute(goal.node.body, {k: c - j}), goal.facts.among(j, c - goal.hi, c - goal.lo))
    message = Message("count backwards", change=relation(sp.Eq, j, c - k))
    return Rewrite(Sum.over(body, j, expanded(c - goal.hi), expanded(c - goal.lo)), message)


def complement(goal: Goal) -> Rewrite | None:
    """A series that lacks a few terms at its ends is the whole series less those."""
    start, end = natural_range(summand_of(goal), goal)
    if start is None:
        return None
    head = S.Zero if goal.facts.at_most(goal.lo, start) else _terms(goal, start, goal.lo - 1, FEW)
    tail = S.Zero if goal.facts.at_most(end, goal.hi) else _terms(goal, goal.hi + 1, end, FEW)
    if head is None or tail is None or head == tail == 0:
        return None
    if head != 0 and tail != 0 and not goal.in_order():  # they would overlap
        return Rewrite(S.Zero, Message("no terms"))
    return Rewrite(Sum.over(goal.node.body, goal.x, start, end) - head - tail, Message("complete the series"))


def linearity(goal: Goal) -> Rewrite | None:
    body = goal.node.body
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(body) if depends(factor, goal.x))
    sums = sp.Mul(*(base**n for base, n in powers if base.is_Add and n.is_Integer and 0 < n <= 2 * FEW))
    terms = sp.Add.make_args(body if body.is_Add else expanded(sums))
    if len(terms) < 2:
        return None
    return Rewrite(
        sp.Add(*(Sum.over(term * (body / sums), *goal.node.span) for term in terms)), Message("linearity")
    )
