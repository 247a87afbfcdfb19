"""Integrals and sums that questions about several variables lead to, against mpmath."""

import mpmath as mp
import pytest
import sympy as sp
from helpers import assert_all_steps_hold, derive, value

LINE, HALF = [-mp.inf, -1, 0, 1, mp.inf], [0, 1, 4, mp.inf]
Phi, phi = mp.ncdf, mp.npdf


def P(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


def total(f, lo, hi):
    return mp.fsum(f(mp.mpf(k)) for k in range(lo, hi + 1))


# Each has a question, its assumptions, some points, and the value at a point by another route.
CASES = [
    (
        "Integral(1/((a^2 + x^2)*(b^2 + (z - x)^2)), x, -oo, oo)",
        "a > 0; b > 0",
        [{"a": 1, "b": 2, "z": 3}, {"a": 2, "b": 2, "z": 0}],
        lambda a, b, z: mp.quad(lambda x: 1 / ((a**2 + x**2) * (b**2 + (z - x) ** 2)), LINE),
    ),
    (
        "Integral(1/((a^2 + x^2)*(b^2 + (z - x)^2)), x, 0, oo)",
        "a > 0; b > 0",
        [{"a": 1, "b": 2, "z": 3}, {"a": 2, "b": 2, "z": 0}, {"a": 1, "b": 2, "z": 0}],
        lambda a, b, z: mp.quad(lambda x: 1 / ((a**2 + x**2) * (b**2 + (z - x) ** 2)), HALF),
    ),
    (
        "Integral(x^3/((x^2 + x + 1)*(x^2 + 3)^2*(1 + (z - x)^2)), x, -oo, oo)",
        "",
        [{"z": 0}, {"z": -2}],
        lambda z: mp.quad(lambda x: x**3 / ((x**2 + x + 1) * (x**2 + 3) ** 2 * (1 + (z - x) ** 2)), LINE),
    ),
    (
        "Integral(abs(y)/((1 + y^2)*(1 + z^2*y^2)), y, -oo, oo)",
        "",
        [{"z": 2}, {"z": -1}, {"z": -0.5}],
        lambda z: mp.quad(lambda y: abs(y) / ((1 + y**2) * (1 + z**2 * y**2)), LINE),
    ),
    (
        "Integral(y^2*sqrt(x^2 + y^2), y, a, b)",
        "a < b; x > 0",
        [{"a": -1, "b": 2, "x": 3}],
        lambda a, b, x: mp.quad(lambda y: y**2 * mp.hypot(x, y), [a, b]),
    ),
    (
        "Integral(x^2/sqrt(x^2 - a^2), x, -b, -a)",
        "0 < a < b",
        [{"a": 1, "b": 2}],
        lambda a, b: mp.quad(lambda t: (a * mp.cosh(t)) ** 2, [0, mp.acosh(b / a)]),
    ),
    (
        "Integral(x*(a + x - 3*x^2)^(3/2), x, 0, 1)",
        "a > 2",
        [{"a": 3}],
        lambda a: mp.quad(lambda x: x * (a + x - 3 * x**2) ** 1.5, [0, 1]),
    ),
    (
        "Integral(x^2*log((1 + sqrt(1 + x^2))/x), x, 0, 1)",
        "",
        [{}],
        lambda: mp.quad(lambda x: x**2 * mp.asinh(1 / x), [0, 1]),
    ),
    (
        "Integral(x*exp(-x^2/2)*Phi(x)^4, x, -oo, oo)",
        "",
        [{}],
        lambda: mp.quad(lambda x: x * mp.exp(-(x**2) / 2) * Phi(x) ** 4, LINE),
    ),
    (
        "Integral(x^2*exp(-x^2/2)*Phi(x)*Phi(-x)^2, x, -oo, oo)",
        "",
        [{}],
        lambda: mp.quad(lambda x: x**2 * mp.exp(-(x**2) / 2) * Phi(x) * Phi(-x) ** 2, LINE),
    ),
    (
        "Integral(exp(-x^2/2)*Phi(a*x)*Phi(b*x)/sqrt(2*pi), x, 0, oo)",
        "",
        [{"a": 2, "b": -3}, {"a": 1, "b": 1}],
        lambda a, b: mp.quad(lambda x: phi(x) * Phi(a * x) * Phi(b * x), HALF),
    ),
    (
        "Integral(Phi(x)*(1 - Phi(x)), x, -oo, oo)",
        "",
        [{}],
        lambda: mp.quad(lambda x: Phi(x) * Phi(-x), LINE),
    ),
    (
        "Integral(x^(n/2 - 1)*exp(-x/2)*Phi(t*sqrt(x/n)), x, 0, oo)",
        "n > 0",
        [{"n": 3, "t": 2}, {"n": 4, "t": -1}, {"n": 3, "t": 0}],
        lambda n, t: mp.quad(lambda x: x ** (n / 2 - 1) * mp.exp(-x / 2) * Phi(t * mp.sqrt(x / n)), HALF),
    ),
    (
        "Integral(x^2*exp(-x*(n - r + 1))*(1 - exp(-x))^(r - 1), x, 0, oo)",
        "n integer; r integer; 1 <= r <= n",
        [{"n": 5, "r": 2}, {"n": 3, "r": 3}],
        lambda n, r: mp.quad(lambda x: x**2 * mp.exp(-x * (n - r + 1)) * (1 - mp.exp(-x)) ** (r - 1), HALF),
    ),
    (
        "Integral(1 - (1 - exp(-x))^n, x, 0, oo)",
        "n integer; n >= 1",
        [{"n": 4}],
        lambda n: mp.mpf(25) / 12,
    ),
    (
        "Integral((1 - exp(-a*x))^2/x^2, x, 0, oo)",
        "a > 0",
        [{"a": 3}],
        lambda a: mp.quad(lambda x: (mp.expm1(-a * x) / x) ** 2, HALF),
    ),
    (
        "Integral(cos(t)/(1 - 2*r*cos(t) + r^2), t, 0, 2*pi)",
        "0 < r < 1",
        [{"r": 0.25}],
        lambda r: mp.quad(lambda t: mp.cos(t) / (1 - 2 * r * mp.cos(t) + r**2), [0, mp.pi, 2 * mp.pi]),
    ),
    ("Integral(sqrt(2 - 2*cos(t)), t, 0, 2*pi)", "", [{}], lambda: 8),
    (
        "Sum(a^(j + k)*b^j/((j + k)!*j!), j, max(0, -k), oo)",
        "a > 0; b > 0; k integer",
        [{"a": 2, "b": 3, "k": 2}, {"a": 2, "b": 3, "k": -3}],
        lambda a, b, k: total(lambda j: a ** (j + k) * b**j / mp.fac(j + k) / mp.fac(j), max(0, int(-k)), 60),
    ),
    (
        "Sum(q^n*binomial(n, k), n, max(1, k), oo)",
        "0 < q < 1; k integer; k >= 0",
        [{"q": 0.25, "k": 0}, {"q": 0.25, "k": 2}],
        lambda q, k: total(lambda n: q**n * mp.binomial(n, k), max(1, int(k)), 80),
    ),
    (
        "Sum(n*(i - 1)/(n - i + 1)^2, i, 1, n)",
        "n integer; n >= 1",
        [{"n": 1}, {"n": 6}],
        lambda n: total(lambda i: n * (i - 1) / (n - i + 1) ** 2, 1, int(n)),
    ),
    (
        "Sum(1/(k*(n - k)), k, 1, n - 1)",
        "n integer; n >= 2",
        [{"n": 2}, {"n": 7}],
        lambda n: total(lambda k: 1 / (k * (n - k)), 1, int(n) - 1),
    ),
    (
        "Sum(q^n*gammainc(n, x), n, 1, oo)",
        "q > 0; x > 0",
        [{"q": 1, "x": 2}, {"q": 1.5, "x": 2}],
        lambda q, x: total(lambda n: q**n * P(n, x), 1, 60),
    ),
]


@pytest.mark.parametrize("question, given, points, expected", CASES, ids=[case[0] for case in CASES])
def test_values_and_steps(question, given, points, expected):
    derivation = derive(question, given)
    assert not derivation.result.has(sp.Integral, sp.Sum)
    for point in points:
        with mp.workdps(25):
            wanted = float(expected(**{name: mp.mpf(v) for name, v in point.items()}))
        assert float(value(derivation.result, **point)) == pytest.approx(wanted, rel=1e-11)
    assert_all_steps_hold(derivation)


@pytest.mark.parametrize(
    "question, given, form",
    [
        ("Integral(1/((1 + x^2)*(1 + (z - x)^2)), x, -oo, oo)", "", "2*pi/(z**2 + 4)"),
        ("Sum((1 - 1/i)/i, i, 1, n)", "n integer; n >= 1", "harmonic(n) - harmonic(n, 2)"),
        ("Integral(n*x*exp(-x)*(1 - exp(-x))^(n - 1), x, 0, oo)", "n integer; n >= 1", "harmonic(n)"),
        ("E[sqrt(X^2 + Y^2)]", "X ~ Uniform(-1, 1); Y ~ Uniform(-1, 1)", "(sqrt(2) + log(1 + sqrt(2)))/3"),
    ],
)
def test_results_are_as_short_as_in_a_book(question, given, form):
    result, book = derive(question, given).result, sp.sympify(form)
    assert sp.expand(result - book) == 0
    assert sp.count_ops(result) <= sp.count_ops(book) + 1


def test_terms_that_diverge_together_are_not_given_a_finite_part():
    assert derive("Integral((1 - exp(-x))/x^2, x, 0, oo)", "").result == sp.oo
