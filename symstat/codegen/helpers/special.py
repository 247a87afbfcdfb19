"""Special functions in plain floats. Each gives NaN where it would lose more than two digits."""

from symstat.codegen.helpers.declared import erfc, exp, floor, gamma, log, log1p, nan, pi, sqrt


def stirling_error(z: float) -> float:
    """log(gamma(z)) less (z - 1/2)*log(z) - z + log(2*pi)/2."""
    if z < 12:
        return log(gamma(z) * exp(z) * pow(z, 0.5 - z) / sqrt(2 * pi))
    r = 1 / (z * z)
    late = 1 / 1188 - r * (691 / 360360 - r * (1 / 156 - r * 3617 / 122400))
    return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r * late)))) / z


def deviance(ratio: float) -> float:
    return ratio - 1 - log(ratio)


def ndtr(z: float) -> float:
    return erfc(-z / sqrt(2.0)) / 2


def log_ndtr(z: float) -> float:
    if z > -30:
        return log1p(-ndtr(-z)) if z > 0 else log(ndtr(z))
    series = 1.0
    for n in range(17, 0, -2):
        series = 1 - n * series / (z * z)
    return log(series / -z) - z * z / 2 - log(2 * pi) / 2


def ndtri(u: float) -> float:
    """Newton's method on the logarithm of the smaller tail, which is concave."""
    target = log(min(u, 1 - u))
    z = -sqrt(max(-2 * target - log(-4 * pi * target), 0.0))
    for _ in range(6):
        tail = log_ndtr(z)
        z = z - (tail - target) * exp(tail + z * z / 2) * sqrt(2 * pi)
    return 0.0 if u == 0.5 else z if u < 0.5 else -z


def gamma_side(a: float, x: float, side: float) -> float:
    """The regularised incomplete gamma function below (-1) or above (1) x: by its series or its fraction."""
    if not (0.05 <= a <= 1e5 and 0 < x < 1e300):
        return nan
    front = exp(-a * deviance(x / a) - stirling_error(a)) * sqrt(a / (2 * pi))
    n = 0.0
    if x < a + 1:
        term = 1 / a
        series = term
        while term > 1e-17 * series:
            n = n + 1
            term = term * x / (a + n)
            series = series + term
        return front * series if side < 0 else 1 - front * series
    n = floor(12 + 110 / x + 6 * sqrt(a))
    fraction = 0.0
    while n > 0:
        fraction = n * (a - n) / (x - a + 2 * n + 1 + fraction)
        n = n - 1
    above = front / (x - a + 1 + fraction)
    return above if side > 0 else 1 - above


def gammainc(a: float, x: float) -> float:
    return gamma_side(a, x, -1.0)


def gammaincc(a: float, x: float) -> float:
    return gamma_side(a, x, 1.0)


def beta_below_the_mean(a: float, b: float, y: float, rest: float) -> float:
    """By the continued fraction of DLMF 8.17.22, summed from its far end."""
    errors = stirling_error(a + b) - stirling_error(a) - stirling_error(b)
    front = exp(errors - a * deviance(y * (a + b) / a) - b * deviance(rest * (a + b) / b))
    m = floor(30 + 6 * sqrt(max(a, b)))
    fraction = 1.0
    while m > 0:
        fraction = 1 + m * (b - m) * y / ((a + 2 * m - 1) * (a + 2 * m)) / fraction
        m = m - 1
        fraction = 1 - (a + m) * (a + b + m) * y / ((a + 2 * m) * (a + 2 * m + 1)) / fraction
    return front * sqrt(b / (2 * pi * a * (a + b))) / fraction


def beta_tail(a: float, b: float, y: float, rest: float) -> float:
    """The regularised incomplete beta function at y. `rest` is 1 - y, given apart to keep its digits."""
    if not (0.05 <= a <= 200 and 0.05 <= b <= 200 and y > 0 and rest > 0):
        return nan
    if y < (a + 1) / (a + b + 2):
        return beta_below_the_mean(a, b, y, rest)
    return 1 - beta_below_the_mean(b, a, rest, y)


def zeta(s: float, q: float) -> float:
    """Hurwitz's function, by the Euler-Maclaurin formula after 24 terms."""
    head = 0.0
    for n in range(23, -1, -1):
        head = head + pow(q + n, -s)
    z = q + 24
    late = 1 / 30240 - (s + 5) * (s + 6) / (z * z) * (1 / 1209600 - (s + 7) * (s + 8) / (z * z) / 47900160)
    series = 1 / 12 - (s + 1) * (s + 2) / (z * z) * (1 / 720 - (s + 3) * (s + 4) / (z * z) * late)
    return head + pow(z, 1 - s) * (1 / (s - 1) + (0.5 + s / z * series) / z)
