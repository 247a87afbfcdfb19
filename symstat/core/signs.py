"""Sets of possible signs, and their arithmetic."""

from collections.abc import Iterable
from functools import cache, reduce
from typing import Any, NamedTuple

from sympy import Expr

Signs = frozenset[int]
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONNEGATIVE, NONPOSITIVE, NONZERO = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE
ANY = NONZERO | ZERO


class Fact(NamedTuple):
    """The sign of `expr` is one of `signs`."""

    expr: Expr
    signs: Signs

    def negated(self) -> "Fact":
        return Fact(self.expr, ANY - self.signs)


def sign_of(number: Any) -> Signs:
    if number > 0:
        return POSITIVE
    return NEGATIVE if number < 0 else ZERO


def narrowed(signs: Signs, by: Signs) -> Signs:
    """The signs that both allow. If there are none, the facts clash and nothing is learnt."""
    return signs & by or signs


@cache
def times(*factors: Signs) -> Signs:
    return reduce(lambda left, right: frozenset(a * b for a in left for b in right), factors, POSITIVE)


@cache
def power(base: Signs, n: int) -> Signs:
    """The signs of an integer power, wherever it is defined."""
    return frozenset(sign ** abs(n) for sign in base if sign or n > 0) or ANY


def plus(terms: Iterable[Signs]) -> Signs:
    total = ZERO
    for term in terms:
        if -1 in times(total, term):
            return ANY
        total = _sum_of_two(total, term)
    return total


@cache
def _sum_of_two(left: Signs, right: Signs) -> Signs:
    return frozenset(a or b for a in left for b in right)
