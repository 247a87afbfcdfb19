"""What the helpers may call: the primitives of every target, and the functions written for each law."""

from collections.abc import Callable
from math import cosh, erfc, exp, expm1, inf, log, log1p, nan, pi, sinh, sqrt

__all__ = ["cosh", "erfc", "exp", "expm1", "inf", "log", "log1p", "nan", "pi", "sinh", "sqrt"]

Wide = tuple[float, float]
"""A number of about 32 digits: its nearest float, and what that leaves."""

floor: Callable[[float], float]
gamma: Callable[[float], float]
exponent: Callable[[float], float]
"""The e for which the number is 2^e times something from 1/2 to 1."""
ldexp: Callable[[float, float], float]
product_error: Callable[[float, float], float]
"""What rounding takes from the product of two floats."""
total: Callable[..., float]
"""total(f, n, *arguments) is the sum of f(i, *arguments) for i from 0 to n - 1."""

part_log_density: Callable[..., Wide]
"""Of a part's number, a wide point and the parameters."""
log_density: Callable[..., Wide]
log_tail: Callable[..., Wide]
"""Of a point, a side and a bound below which the result may be rough. The side -1 includes the point."""
quick_pmf: Callable[..., float]
tail_at: Callable[..., float]
slope_at: Callable[..., float]
"""The logarithm of the density, leaving out any atoms."""
lowest: Callable[..., float]
highest: Callable[..., float]
guess: Callable[..., float]
"""Of a level and a side: roughly its quantile, or NaN."""
