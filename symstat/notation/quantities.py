"""The calls that ask about random variables, such as Var[X | X > a] and cdf((X, Y), (x, y))."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Basic

from symstat.core.nodes import (
    Quantity,
    is_condition,
    random_variables,
)
from symstat.notation.syntax import Node
from symstat.notation.vocabulary import (
    JOINT,
    QUANTITIES,
)

if TYPE_CHECKING:
    from symstat.notation.reader import Reader


def read_quantity(reader: "Reader", call: Node) -> Quantity:
    name, counts = call.text, QUANTITIES[call.text]
    plain, conditions = _about_the_bar(call.children, counts)
    if name == "P" and plain:
        return Quantity.of(name, sp.And(*map(reader.condition, plain)), given=_given(reader, conditions))
    replace(call, children=tuple(plain)).expect_arguments(range(counts.start + 1, counts.stop + 1))
    if name in JOINT and plain[0].kind == "group" and len(plain[0].children) > 1:
        if plain[1].kind != "group" or len(plain[1].children) != len(plain[0].children):
            raise plain[1].error(f"give one value for each variable, as in {name}((X, Y), (x, y))")
        args = [sp.Tuple(*map(reader.value, item.children)) for item in plain]
    else:
        args = [*map(reader.anything if name == "independent" else reader.value, plain)]
    return Quantity.of(name, *args, given=_given(reader, conditions))


def _about_the_bar(items: Sequence[Node], counts: range) -> tuple[list[Node], list[Node]]:
    """The arguments and the conditions. In cdf(X | A, B, x), only the count tells that x is an argument."""
    place = next((i for i, item in enumerate(items) if item.kind == "given"), None)
    if place is None:
        return list(items), []
    argument, condition = items[place].children
    later = items[place + 1 :]
    still_needed = max(counts.start - place, 0) if len(counts) == 1 else len(later)
    cut = max(len(later) - still_needed, 0)
    return [*items[:place], argument, *later[cut:]], [condition, *later[:cut]]


def _given(reader: "Reader", items: Sequence[Node]) -> Basic:
    """What follows the bar: conditions, or the variables of which the quantity is to be a function."""
    parts = [part for item in items for part in (item.children if item.kind in ("and", "group") else [item])]
    meanings = [reader.anything(part) for part in parts]
    if meanings and all(random_variables(part) and not is_condition(part) for part in meanings):
        return sp.Tuple(*meanings)
    return sp.And(*map(reader.condition, parts))
