"""The calls whose arguments are not all numbers: cases, lists, and variables that are bound."""

from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S

from symstat.core.build import bound, only_if, piecewise
from symstat.core.nodes import (
    Integral,
    Limit,
    Sum,
)
from symstat.notation.syntax import Node

if TYPE_CHECKING:
    from symstat.notation.reader import Reader

NOT_A_VARIABLE = "expected the name of a variable here"


def _cases(reader: "Reader", call: Node) -> Expr:
    items = call.children
    if not items or any(item.kind != "group" or len(item.children) != 2 for item in items):
        raise call.error("write Piecewise((value, condition), ...)")
    pairs = (item.children for item in items)
    return piecewise((reader.anything(value), reader.condition(case)) for value, case in pairs)


def _indicator(reader: "Reader", call: Node) -> Expr:
    call.expect_arguments(range(1, 2))
    return only_if(reader.condition(call.children[0]))


def _hypergeometric(reader: "Reader", call: Node) -> Expr:
    call.expect_arguments(range(3, 4))
    *lists, z = call.children
    if any(item.kind != "group" for item in lists):
        raise call.error("write hyper([a, ...], [b, ...], z)")
    upper, lower = ([reader.value(entry) for entry in item.children] for item in lists)
    return sp.hyper(upper, lower, reader.value(z))


def _total(reader: "Reader", call: Node) -> Expr:
    call.expect_arguments(range(4, 5))
    body, variable, lo, hi = call.children
    if variable.kind != "name":
        raise variable.error(NOT_A_VARIABLE)
    x, kind = bound(variable.text), Sum if call.text == "Sum" else Integral
    term, first, last = reader.binding({variable.text: x}).value(body), reader.value(lo), reader.value(hi)
    if kind is Sum and (first is S.Infinity or last is S.NegativeInfinity):
        raise lo.error("a sum runs upwards: give the lower limit first")
    return kind.over(term, x, first, last)


def _limit(reader: "Reader", call: Node) -> Expr:
    call.expect_arguments(range(3, 4))
    body, variable, target = call.children
    if variable.kind != "name" or variable.text in reader.meanings:
        raise variable.error(NOT_A_VARIABLE)
    point = reader.value(target)
    side = S.NegativeOne if point is S.Infinity else S.One
    return Limit.over(reader.value(body), reader.value(variable), point, side)


FORMS = {
    "Piecewise": _cases,
    "indicator": _indicator,
    "hyper": _hypergeometric,
    "Sum": _total,
    "Integral": _total,
    "Limit": _limit,
}
