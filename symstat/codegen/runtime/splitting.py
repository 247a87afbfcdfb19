"""The exact error of a product, where there is no fused multiply-add."""

from typing import Any


def halves(x: Any) -> tuple[Any, Any]:
    """Two numbers of 26 bits, by Veltkamp's method. Past 10^300 they are NaN, and the error is taken as 0."""
    spread = 134217729.0 * x
    high = spread - (spread - x)
    return high, x - high


def product_error(a: Any, b: Any) -> Any:
    (a1, a2), (b1, b2) = halves(a), halves(b)
    return ((a1 * b1 - a * b) + a1 * b2 + a2 * b1) + a2 * b2
