"""Answers at ordinary points, at boundaries and beyond them. Expected values are worked by hand."""

import pytest
import sympy as sp
from helpers import assert_all_steps_hold, assert_close, derive, value

import symstat as ss

PARETO = "X ~ Pareto(shape=a, scale=2)"
TWO_STEPS = "X ~ density(a, 0 < x < 1, 1 - a, 1 <= x < 2)"
JUMPS = "X ~ cdf(1/4 + x/2, 0 <= x < 1)"

ANSWERS = [
    (PARETO, "E[X]", [({"a": 3}, "3"), ({"a": "101/100"}, "202"), ({"a": 1}, "oo"), ({"a": "1/2"}, "oo")]),
    (PARETO, "Var[X]", [({"a": 3}, "3"), ({"a": 2}, "oo"), ({"a": "1/2"}, "oo")]),
    (PARETO, "Skew[X]", [({"a": 3}, "oo"), ({"a": 2}, "nan")]),
    (PARETO, "E[X^2 - X]", [({"a": 3}, "9"), ({"a": "1/2"}, "oo")]),
    (PARETO, "E[c*X]", [({"a": 1, "c": -2}, "-oo"), ({"a": 1, "c": 0}, "0")]),
    ("X ~ Levy(c)", "Var[X]", [({}, "oo")]),
    ("X ~ Cauchy(0, 1)", "Var[X]", [({}, "nan")]),
    ("X ~ N(0, 1)", "E[1/X]", [({}, "nan")]),
    ("X ~ N(0, 1)", "E[exp(t*X^2)]", [({"t": "3/8"}, "2"), ({"t": "1/2"}, "oo")]),
    ("X ~ N(0, 1); a >= 0", "P(a*X > 0)", [({"a": 0}, "0"), ({"a": 2}, "1/2")]),
    ("X ~ N(m, s^2)", "P(abs(X - m) < 3*s)", [({}, "erf(3/sqrt(2))")]),
    ("X ~ N(0, 1)", "pdf(X^2, y)", [({"y": 1}, "exp(-1/2)/sqrt(2*pi)"), ({"y": -1}, "0")]),
    (
        "X ~ Uniform(a, b)",
        "mgf(X, t)",
        [({"a": 0, "b": 2, "t": 0}, "1"), ({"a": 0, "b": 1, "t": 1}, "E - 1")],
    ),
    ("X ~ Uniform(0, 3)", "E[floor(X)]", [({}, "1")]),
    ("X ~ Exponential(rate=l); s > 0; t > 0", "P(X > s + t | X > s)", [({"l": 2, "t": 3}, "exp(-6)")]),
    ("X ~ Exponential(rate=2)", "E[X | X > a]", [({"a": 3}, "7/2"), ({"a": -3}, "1/2")]),
    ("X ~ Exponential(rate=2)", "hazard(X, x)", [({"x": 5}, "2"), ({"x": -1}, "0")]),
    ("X ~ Exponential(rate=a)", "abs(cf(X, t))", [({"a": 3, "t": 4}, "3/5")]),
    ("X ~ Cauchy(0, s)", "cf(X, t)", [({"s": 2, "t": -1}, "exp(-2)"), ({"s": 2, "t": 0}, "1")]),
    ("X ~ Gamma(shape=a, scale=s)", "cumulant(X, 4)", [({"a": 2, "s": 3}, "972")]),
    ("X ~ Gamma(shape=a, rate=b)", "fisher(X, a, b)", [({"b": 4}, "-1/4")]),
    ("X ~ Gamma(shape=a, scale=2)", "mode(X)", [({"a": 4}, "6"), ({"a": "1/2"}, "0")]),
    ("X ~ Laplace(m, s)", "fisher(X, m)", [({"s": 2}, "1/4")]),
    (
        "X ~ Uniform(0, a); Y ~ Uniform(0, b)",
        "KL(X, Y)",
        [({"a": 1, "b": 3}, "log(3)"), ({"a": 3, "b": 1}, "oo")],
    ),
    ("K ~ Binomial(400, 0.02)", "P(K >= 2)", [({}, "1 - (49/50)**400 - 8*(49/50)**399")]),
    ("K ~ Binomial(10^6, 0.3)", "Var[K]", [({}, "210000")]),
    ("K ~ Binomial(n, 1)", "cdf(K, x)", [({"n": 3, "x": "5/2"}, "0"), ({"n": 3, "x": 3}, "1")]),
    ("K ~ Binomial(n, p)", "E[1/(K + 1)]", [({"n": 1, "p": "1/2"}, "3/4")]),
    ("K ~ Geometric(1/2)", "P(mod(K, 3) = 1)", [({}, "4/7")]),
    ("X ~ Exponential(rate=1)", "E[X - floor(X)]", [({}, "1 - 1/(E - 1)")]),
    ("X ~ Exponential(rate=1)", "pmf(floor(X), k)", [({"k": 1}, "exp(-1) - exp(-2)"), ({"k": "5/2"}, "0")]),
    ("X ~ InverseGamma(a, 1)", "cf(X, t)", [({"a": 2, "t": 0}, "1")]),
    ("X ~ N(0, 1)", "pdf(a*X + b, y)", [({"a": -2, "b": 1, "y": 1}, "1/(2*sqrt(2*pi))")]),
    ("X ~ Uniform(0, 1)", "E[z^X]", [({"z": 2}, "1/log(2)"), ({"z": 1}, "1")]),
    ("K ~ Bernoulli(1/3)", "E[K^a]", [({"a": 2}, "1/3"), ({"a": 0}, "1")]),
    ("K ~ Binomial(2, 1/2)", "entropy((K - 1)^2)", [({}, "log(2)")]),
    ("K ~ Poisson(3)", "median(K)", [({}, "3")]),
    ("K ~ Geometric(p)", "pmf(K, k)", [({"p": "1/2", "k": 3}, "1/8"), ({"p": "1/2", "k": "5/2"}, "0")]),
    ("K ~ Geometric(1/2)", "pgf(K, z)", [({"z": -1}, "-1/3"), ({"z": 2}, "oo"), ({"z": -3}, "nan")]),
    ("K ~ DiscreteUniform(a, b)", "Skew[K]", [({"a": 1, "b": 6}, "0"), ({"a": 2, "b": 2}, "nan")]),
    ("X ~ kernel(x^(d-1)*exp(-(x/a)^p), x > 0); a, d, p > 0", "Var[X]", [({"a": 2, "d": 3, "p": 1}, "12")]),
    ("X ~ kernel(sqrt(r^2 - x^2), -r < x < r); r > 0", "Var[X]", [({"r": 4}, "4")]),
    ("X ~ kernel(1/(1 + x^4))", "Var[X]", [({}, "1")]),
    ("X ~ kernel(x^3/(exp(x) - 1), x > 0)", "E[X]", [({}, "360*zeta(5)/pi**4")]),
    (
        "X ~ kernel(exp(-l*x), 0 < x < 1)",
        "median(X)",
        [({"l": 0}, "1/2"), ({"l": 1}, "-log((1 + exp(-1))/2)")],
    ),
    ("X ~ density(1/(2*cosh(pi*x/2)))", "mgf(X, t)", [({"t": 1}, "1/cos(1)"), ({"t": 2}, "oo")]),
    ("X ~ density(x*exp(-(x^2 + v^2)/2)*besseli(0, v*x), x > 0); v > 0", "E[X^2]", [({"v": 3}, "11")]),
    ("X ~ density(c*x^2*(1 - x), 0 < x < 1); c unknown", "c", [({}, "12")]),
    ("X ~ density(a + b*x^2, 0 < x < 1); E[X] = 3/5; a, b unknown", "b", [({}, "6/5")]),
    ("X ~ cdf(a + b*atan(x)); a, b unknown", "b", [({}, "1/pi")]),
    ("K ~ Poisson(l); P(K = 1) = P(K = 2); l unknown", "l", [({}, "2")]),
    (TWO_STEPS, "entropy(X)", [({"a": 0}, "0"), ({"a": 1}, "0"), ({"a": "1/2"}, "log(2)")]),
    (TWO_STEPS, "hazard(X, y)", [({"a": 1, "y": "3/2"}, "nan"), ({"a": "1/2", "y": "3/2"}, "2")]),
    (TWO_STEPS + "; Y ~ Uniform(0, 1)", "KL(X, Y)", [({"a": 1}, "0"), ({"a": "1/2"}, "oo")]),
    (TWO_STEPS + "; Y ~ Uniform(0, 1)", "KL(Y, X)", [({"a": 0}, "oo"), ({"a": "1/2"}, "log(2)")]),
    (JUMPS, "E[X]", [({}, "1/2")]),
    (JUMPS, "quantile(X, u)", [({"u": "1/4"}, "0"), ({"u": "1/2"}, "1/2"), ({"u": "9/10"}, "1")]),
    (JUMPS, "P(X < 1)", [({}, "3/4")]),
    ("X ~ hazard(a, 0 < x < 1, b, x >= 1); a, b > 0", "sf(X, x)", [({"a": 1, "b": 2, "x": 3}, "exp(-5)")]),
    ("K ~ pmf(p*(1 - p)^k, k >= 0); 0 < p <= 1", "entropy(K)", [({"p": 1}, "0"), ({"p": "1/2"}, "2*log(2)")]),
    ("K ~ pmf(1/(k*(k + 1)), k >= 1)", "E[K]", [({}, "oo")]),
    ("K ~ pmf(log(1 + 1/k)/log(10), 1 <= k <= 9)", "cdf(K, x)", [({"x": "7/2"}, "log(4)/log(10)")]),
    ("K ~ table(1: 1/2, 2: 1/3, 5: 1/6)", "Var[K]", [({}, "2")]),
    ("K ~ truncated(Poisson(l), k > 0)", "E[K]", [({"l": 1}, "1/(1 - exp(-1))")]),
    ("X ~ truncated(Exponential(rate=1), x > a)", "E[X]", [({"a": 2}, "3"), ({"a": -2}, "1")]),
    ("X ~ mixture(w: N(0, 1), 1 - w: N(m, 1))", "Var[X]", [({"w": "1/2", "m": 4}, "5")]),
    ("K ~ mixture(1/2: table(0: 1), 1/2: Poisson(3))", "mode(K)", [({}, "0")]),
]


@pytest.mark.parametrize("given, question, points", ANSWERS, ids=[f"{q} of {g}" for g, q, _ in ANSWERS])
def test_answer(given, question, points):
    derivation = derive(question, given)
    for point, expected in points:
        assert_close(value(derivation.result, **point), expected)
    assert_all_steps_hold(derivation)


@pytest.mark.parametrize(
    "given, point, modes",
    [
        ("X ~ Beta(a, b)", {"a": 1, "b": 1}, sp.Interval(0, 1)),
        ("X ~ Beta(a, b)", {"a": sp.S.Half, "b": sp.S.Half}, sp.FiniteSet(0, 1)),
        ("X ~ Poisson(a)", {"a": 3}, sp.FiniteSet(2, 3)),
        ("X ~ Binomial(a, b)", {"a": 5, "b": sp.S.Half}, sp.FiniteSet(2, 3)),
        ("X ~ Binomial(a, b)", {"a": 6, "b": sp.S.Half}, 3),
    ],
)
def test_several_modes_give_a_set(given, point, modes):
    assert derive("mode(X)", given).result.subs(point) == modes


@pytest.mark.parametrize(
    "given, question, assumed",
    [
        ("X ~ Gamma(shape=k, scale=theta)", "E[X]", {"k > 0", "theta > 0"}),
        ("X ~ density(l*exp(-l*x), x > 0)", "E[X]", {"l > 0"}),
        ("K ~ pmf(p*(1 - p)^k, k >= 0)", "E[K]", {"p > 0", "p < 1"}),
        ("X ~ Uniform(0, 1)", "E[X | X > c]", {"c < 1"}),
        (TWO_STEPS + "; 0 <= a <= 1", "E[X | X > 1]", {"0 <= a", "a < 1"}),
        ("X ~ Uniform(0, 1)", "quantile(X, u)", {"u > 0", "u < 1"}),
    ],
)
def test_what_must_hold_joins_the_assumptions(given, question, assumed):
    assert set(map(ss.text, derive(question, given).assumptions)) == assumed


def test_results_are_over_plain_symbols():
    k, theta = sp.symbols("k theta")
    assert derive("Var[X]", "X ~ Gamma(shape=k, scale=theta)").result == k * theta**2


def test_a_conditionally_convergent_integral_is_not_called_undefined():
    with pytest.raises(ss.NoClosedForm):
        derive("Integral(sin(x)/x, x, 0, oo)", "")
