"""From a relation to a fact about a sign, and back."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational

from symstat.core import signs as sg
from symstat.core.build import (
    INFINITE,
    relation,
    symbols_in,
    whole,
)
from symstat.core.integers import whole_of
from symstat.core.ring import expanded, linear_in
from symstat.core.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Fact, Signs

if TYPE_CHECKING:
    from symstat.core.facts import Facts

RELATIONS = {
    sp.Gt: POSITIVE,
    sp.Ge: NONNEGATIVE,
    sp.Lt: NEGATIVE,
    sp.Le: NONPOSITIVE,
    sp.Eq: ZERO,
    sp.Ne: NONZERO,
}


def difference(a: Expr, b: Expr) -> Expr:
    """a - b, or a number of its sign if either is infinite."""
    if a in INFINITE or b in INFINITE:
        rank = {S.Infinity: 1, S.NegativeInfinity: -1}
        return sp.Integer(rank.get(a, 0) - rank.get(b, 0))
    return a - b


def fact_of(condition: Relational) -> Fact:
    return Fact(difference(condition.lhs, condition.rhs), RELATIONS[type(condition)])


def as_relation(facts: "Facts", fact: Fact) -> Relational:
    if (subject := whole_of(fact)) is not None:
        subject = -subject if subject.is_Mul and subject.could_extract_minus_sign() else subject
        return whole(subject) if 0 in fact.signs else relation(sp.Ne, *whole(subject).args)
    left, right, signs = _solved(facts, fact) or _balanced(fact)
    return relation(next(kind for kind in RELATIONS if RELATIONS[kind] == signs), left, right)


def _solved(facts: "Facts", fact: Fact) -> tuple[Expr, Expr, Signs] | None:
    """With the newest symbol that can be alone on the left."""
    for symbol in sorted(symbols_in(fact.expr), key=lambda s: (-facts.age(s), s.name)):
        line = linear_in(fact.expr, symbol)
        if line and (direction := facts.signs(line[1])) in (POSITIVE, NEGATIVE):
            (way,) = direction
            return symbol, (-way * line[0]) / (way * line[1]), sg.times(fact.signs, direction)
    return None


def _balanced(fact: Fact) -> tuple[Expr, Expr, Signs]:
    """With no minus sign on either side, and a symbol on the left."""
    terms = sp.Add.make_args(expanded(fact.expr))
    right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    left = sp.Add(*terms, right)
    return (left, right, fact.signs) if symbols_in(left) else (right, left, sg.times(fact.signs, NEGATIVE))
