"""Whether two numerical values are equal."""

from symstat.numeric.numbers import Infinite, Unevaluable, Value, ball, size

ROUGH_TOLERANCE = 0.08
GROSS = 0.03
TOLERANCE = 1e-10
"""Two values are equal if their balls, widened by this share, overlap and are no wider than it."""


def agree(left: Value, right: Value) -> bool:
    """Whether two values are equal. If their balls are too wide to tell, that is `Unevaluable`."""
    if isinstance(left, tuple) or isinstance(right, tuple):
        left, right = (side if isinstance(side, tuple) else (side,) for side in (left, right))
        return len(left) == len(right) and all(map(agree, left, right))
    if isinstance(left, Infinite | bool) or isinstance(right, Infinite | bool):
        return left is right
    gap, scale = ball(left - right), size(left).max(size(right))
    if size(gap) > 16 * gap.rad() + scale * TOLERANCE / 100:
        return False
    both_zero = ball(left).contains(0) and ball(right).contains(0)
    if gap.rad() <= scale * TOLERANCE or (both_zero and gap.rad() <= TOLERANCE / 100):
        return True
    raise Unevaluable("the values are not accurate enough to compare")


def roughly_agree(left: Value, right: Value) -> bool:
    """The same for a simulated side. Its error bound is only statistical, so a failure must be gross."""
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all(map(roughly_agree, left, right))
    if isinstance(left, Infinite | tuple) or isinstance(right, Infinite | tuple):
        raise Unevaluable("simulation cannot tell whether a value is infinite")
    gap, scale = ball(left - right), size(left).max(size(right))
    if size(gap) > 6 * gap.rad() + GROSS * scale + TOLERANCE:
        return False
    if size(gap) <= 1.5 * gap.rad() + TOLERANCE and gap.rad() <= ROUGH_TOLERANCE * scale.max(ball(0.1)):
        return True
    raise Unevaluable("simulation is not accurate enough to compare the sides")


def shown(value: Value) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(map(shown, value)) + "}"
    return repr(value) if isinstance(value, Infinite | bool) else ball(value).mid().str(12, radius=False)
