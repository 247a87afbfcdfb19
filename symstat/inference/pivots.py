"""The algebra that turns a pivot into an interval, and into the power of its test."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.tidy import tidy
from symstat.core.build import conjuncts, parameter, relation, substitute, symbols_in
from symstat.core.codec import encode
from symstat.core.facts import Facts
from symstat.core.nodes import Root
from symstat.core.step import Message, Step
from symstat.notation.reader import read

LEVEL = parameter("q")


@dataclass(frozen=True)
class Inversion:
    """The value of a parameter at which a formula equals `LEVEL`."""

    bound: Expr
    rising: bool
    """Whether the formula grows with the parameter."""
    step: Step


@dataclass(frozen=True)
class Departure:
    """The statistic is the pivot times `amount` if `scaled`, and otherwise the pivot plus it."""

    amount: Expr
    scaled: bool
    step: Step


def _setting(formula: str, known: str) -> tuple[Expr, tuple[Basic, ...], Facts]:
    expr, condition = read(formula), read(known)
    facts = Facts(frozenset(symbol.name for symbol in symbols_in(expr))).assume(condition)
    return expr, conjuncts(condition), facts


def invert(formula: str, unknown: str, ends: tuple[str, str], known: str) -> Iterator[bytes]:
    """The formula is monotone in the unknown between the ends."""
    expr, conditions, facts = _setting(formula, known)
    where = Interval(parameter(unknown), read(ends[0]), read(ends[1]), facts)
    bound = inverse(expr, LEVEL, where)
    rising = where.sign(tidy(expr.diff(where.x), where.inside)) > 0
    crossing = Root.over(relation(sp.Eq, expr, LEVEL), where.x, where.lo, where.hi)
    message = Message("test rises" if rising else "test falls", unknown=where.x)
    yield encode(Inversion(bound, rising, Step(message, crossing, bound, conditions, label=where.x)))


def depart(formula: str, unknown: str, claimed: str, known: str) -> Iterator[bytes]:
    """How the statistic, which is the pivot at the claimed value, differs from the pivot at the true one."""
    pivot, conditions, facts = _setting(formula, known)
    true, null = parameter(unknown), parameter(claimed)
    statistic = substitute(pivot, {true: null})
    ratio = tidy(statistic / pivot, facts)
    scaled = symbols_in(ratio) <= {true, null}
    amount = ratio if scaled else tidy(statistic - pivot, facts)
    after = (sp.Mul if scaled else sp.Add)(pivot, amount, evaluate=False)
    message = Message("test scaled" if scaled else "test shifted", true=true, null=null, amount=amount)
    yield encode(Departure(amount, scaled, Step(message, statistic, after, conditions)))
