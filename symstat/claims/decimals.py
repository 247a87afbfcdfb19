"""Printed decimals, which stand for the true value rounded or cut off."""

from contextlib import suppress
from decimal import Decimal

from flint import ctx

from symstat.claims.claim import Claim, claims
from symstat.claims.comparing import Trial
from symstat.claims.link import Link
from symstat.claims.outcome import Outcome, Undecided
from symstat.claims.setting import compared
from symstat.notation.syntax import Node
from symstat.numeric.numbers import Infinite, Unevaluable, Value, ball

TABLE_ERROR = 0.005
"""As a share of the value."""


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


def of_numbers(link: Link, claim: Claim, left: Node, right: Node) -> Outcome | None:
    """The rule for printed decimals, if it applies."""
    nodes = (left, right)
    printed = [printed_number(node, link.sign == "≈") for node in nodes]
    rounded = [
        part for node in nodes for part in node.walk() if part.kind == "number" and _may_be_rounded(part)
    ]
    loosely = link.in_document and any(printed_number(node, True) for node in nodes)
    if (
        link.sign not in "=≈"
        or claim.undeclared
        or not (any(printed) or rounded or loosely or link.sign == "≈")
    ):
        return None
    trials = (comparison := compared(claim)).general
    if all(trial.holds for trial in trials):
        return None

    def moved(number: Node, side: int, trial: Trial) -> Value:
        """By one in the last place of that number."""
        nudged = compared(next(claims(link, left, right, number.position)))
        return ball(comparison.value((nudged.left, nudged.right)[side], trial.point)) - ball(
            trial.sides[side]
        )

    if any(isinstance(side, Infinite) for trial in trials for side in trial.sides):
        return None
    if number := printed[1] or printed[0]:
        side = int(printed[1] is not None)
        if all(stands_for(t.sides[side], moved(number, side, t), t.sides[1 - side]) for t in trials):
            return Outcome("confirmed", "the decimal is the true value, rounded or cut off")
        if link.in_document and link.sign == "≈" and "." not in number.text and len(number.text) > 1:
            unit = 10 ** (len(number.text) - len(number.text.rstrip("0")))
            if all(
                abs(ball(t.sides[0]) - ball(t.sides[1])) < unit * abs(moved(number, side, t)) for t in trials
            ):
                return Outcome("confirmed", "the number is the true value, rounded up or down")
        rounded = [part for part in rounded if part is not number and (link.in_document or places(part) > 3)]
    elif link.sign == "≈":
        if len(rounded) == 1 and all(
            stands_for(t.sides[1], moved(rounded[0], 1, t), t.sides[0]) for t in trials
        ):
            return Outcome("confirmed", "the decimal is the true value, rounded or cut off")
        raise Undecided("it does not say how near the sides are meant to be")
    if rounded and trials and not comparison.symbols:
        with suppress(Unevaluable):
            room = sum(abs(moved(part, side, trials[0])) for part in rounded for side in (0, 1))
            if abs(ball(trials[0].sides[0]) - ball(trials[0].sides[1])) <= room:
                raise Undecided("the sides differ by no more than the rounding of their decimals")
    if loosely and trials and not comparison.symbols:
        a, b = map(ball, trials[0].sides)
        _excuse_a_loose_number(a, b, any(node.kind == "percent" for node in nodes))
    return None


def _may_be_rounded(number: Node) -> bool:
    return places(number) > 1 or (places(number) == 1 and len(number.text) > 3)


def _excuse_a_loose_number(a: Value, b: Value, is_a_percentage: bool) -> None:
    """Notes take numbers from tables, and write = where they have rounded."""
    if abs(a - b) < (0.001 if a == 0 or b == 0 else abs(a) * TABLE_ERROR):
        raise Undecided("the sides differ by no more than a table or a rounding on the way would explain")
    if is_a_percentage and min(abs(a / b - 100), abs(b / a - 100)) < 100 * TABLE_ERROR:
        raise Undecided("one side is a percentage of the other")
