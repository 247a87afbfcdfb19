"""Printed decimals, which stand for the true value rounded or cut off."""

from decimal import Decimal

from flint import ctx

from symstat.notation.syntax import Node
from symstat.numeric.numbers import Value, ball


def places(number: Node) -> int:
    return -int(Decimal(number.text).as_tuple().exponent)


def printed_number(side: Node, approximate: bool) -> Node | None:
    """The digits of a side that is only a decimal, such as -0.25, 68.3% or 9.87 x 10^-10."""
    inner = [child for child in side.children if child.kind != "token"]
    if side.kind in ("unary", "percent"):
        return printed_number(inner[0], approximate or side.kind == "percent")
    if (
        side.kind == "product"
        and len(inner) == 2
        and inner[1].kind == "power"
        and inner[1].children[0].text == "10"
    ):
        return printed_number(inner[0], approximate)
    return side if side.kind == "number" and (approximate or "." in side.text) else None


def stands_for(printed: Value, unit: Value, value: Value) -> bool:
    """`unit` is what one more in the last digit would add."""
    with ctx.workprec(256):
        excess = (ball(value) - ball(printed)) / ball(unit)
        return excess.is_finite() and (
            not (excess < -0.5 or excess > 1 - 1e-9) or (printed == 0 and abs(excess) < 1)
        )
