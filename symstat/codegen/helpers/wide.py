"""Arithmetic on pairs of floats. It leaves 16 digits after terms as large as 10^16 have cancelled."""

from symstat.codegen.helpers.declared import Wide, exp, exponent, inf, ldexp, log, nan, product_error
from symstat.codegen.helpers.special import stirling_error


def joined(high: float, low: float) -> Wide:
    finite = abs(low) < inf
    rounded = high + low if finite else high
    return rounded, low - (rounded - high) if finite and abs(rounded) < inf else 0.0


def plus(a: Wide, b: Wide) -> Wide:
    rounded = a[0] + b[0]
    moved = rounded - a[0]
    return joined(rounded, (a[0] - (rounded - moved)) + (b[0] - moved) + (a[1] + b[1]))


def negative(a: Wide) -> Wide:
    return -a[0], -a[1]


def minus(a: Wide, b: Wide) -> Wide:
    return plus(a, negative(b))


def magnitude(a: Wide) -> Wide:
    return negative(a) if a[0] < 0 else a


def times(a: Wide, b: Wide) -> Wide:
    return joined(a[0] * b[0], product_error(a[0], b[0]) + (a[0] * b[1] + a[1] * b[0]))


def over(a: Wide, b: Wide) -> Wide:
    quotient = a[0] / b[0]
    left = (a[0] - quotient * b[0]) - product_error(quotient, b[0]) + (a[1] - quotient * b[1])
    return joined(quotient, left / b[0])


def weighted(weight: Wide, logarithm: Wide) -> Wide:
    """The logarithm of a power, so that 0^0 is 1."""
    return weight if weight[0] == 0 else times(weight, logarithm)


def doublings(count: float) -> Wide:
    return times((count, 0.0), (0.6931471805599453, 2.3190468138462996e-17))


def wide_log(a: Wide) -> Wide:
    """By the series of 2*atanh(z), where z = (m - 1)/(m + 1) and m is near 1."""
    shift = exponent(a[0] * 0.7071067811865476)
    m = (ldexp(a[0], -shift), ldexp(a[1], -shift))
    z = over(plus(m, (-1.0, 0.0)), plus(m, (1.0, 0.0)))
    square = times(z, z)
    small = 0.0
    for n in range(41, 19, -2):
        small = small * square[0] + 2 / n
    series = (small, 0.0)
    for n in range(19, 0, -2):
        series = plus(times(series, square), over((2.0, 0.0), (n, 0.0)))
    return plus(times(series, z), doublings(shift)) if 0 < a[0] < inf else (log(a[0]), 0.0)


def plain_log(x: float) -> Wide:
    """Right to 16 decimal places, however large it is."""
    shift = exponent(x)
    return plus(doublings(shift), (log(ldexp(x, -shift)), 0.0))


def plain_exp(a: Wide) -> float:
    return exp(a[0]) * (1 + a[1]) if abs(a[0]) < 1000 else exp(a[0])


def wide_exp(a: Wide) -> Wide:
    """One step of Newton's method."""
    first = exp(a[0])
    error = minus(a, wide_log((first, 0.0)))
    return joined(first, first * (error[0] + error[0] * error[0] / 2))


def log_sum(a: Wide, b: Wide) -> Wide:
    """Of two numbers, from their logarithms."""
    greater = a if a[0] >= b[0] else b
    lesser = b if a[0] >= b[0] else a
    if lesser[0] == -inf or greater[0] == inf:
        return greater
    return plus(greater, wide_log(plus((1.0, 0.0), wide_exp(minus(lesser, greater)))))


def wide_lgamma(z: Wide) -> Wide:
    """Stirling's series, after raising a small argument by 12."""
    raised = z
    rising = (0.0, 0.0)
    if z[0] < 12:
        rising = (1.0, 0.0)
        for _ in range(12):
            rising = times(rising, raised)
            raised = plus(raised, (1.0, 0.0))
        rising = wide_log(rising)
    main = minus(times(plus(raised, (-0.5, 0.0)), wide_log(raised)), raised)
    rest = plus((0.9189385332046728, -3.8782941580672414e-17), (stirling_error(raised[0]), 0.0))
    value = minus(plus(main, rest), rising)
    return (0.0, 0.0) if (z[0] == 1 or z[0] == 2) and z[1] == 0 else value if z[0] >= 0 else (nan, 0.0)
