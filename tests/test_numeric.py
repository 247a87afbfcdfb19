import pytest
import sympy as sp
from flint import fmpq

from symstat.notation.reader import read
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import INF, NAN, NEG_INF, Unevaluable, ball
from symstat.numeric.points import points


@pytest.mark.parametrize(
    "source, expected",
    [
        ("Integral(x^(-3/4)*exp(-x), x, 0, oo)", sp.gamma(sp.Rational(1, 4))),
        ("Integral(exp(-x^2/2 + 1000*x - 500000), x, -oo, oo)", sp.sqrt(2 * sp.pi)),
        ("Integral(x^(-1.05), x, 1, oo)", 20),
        ("Integral((1 - x)^(-3/4), x, 0, 1)", 4),
        ("Integral(abs(x^2 - 1), x, 0, 2)", 2),
        ("Integral(cos(x)/(1 + x^2), x, -oo, oo)", sp.pi / sp.E),
        ("Integral(floor(x)*exp(-x), x, 0, oo)", 1 / (sp.E - 1)),
        ("Sum(1/k^2, k, 1, oo)", sp.pi**2 / 6),
        ("Sum((-1)^k/k^2, k, 1, oo)", -(sp.pi**2) / 12),
        ("Sum(1000^k/k!, k, 0, oo)*exp(-1000)", 1),
        ("Sum(binomial(10^6, k)*(1/2)^(10^6), k, 0, 10^6)", 1),
        ("gammaincinv(1, 1/2)", sp.log(2)),
        ("betaincinv(2, 1, 1/4)", sp.S.Half),
    ],
)
def test_a_value_is_inside_a_narrow_ball(source, expected):
    got = ball(evaluate(read(source), {}))
    assert float(got.mid()) == pytest.approx(float(expected), rel=1e-14)
    assert got.rad() < 1e-13


@pytest.mark.parametrize(
    "source, expected",
    [
        ("Integral(1/x, x, 1, oo)", INF),
        ("Integral(log(x)/x, x, 0, 1)", NEG_INF),
        ("Integral(x/(1 + x^2), x, -oo, oo)", NAN),
        ("Integral(exp(x/10 - log(x)^2), x, 0, oo)", INF),
        ("Sum(1/k, k, 1, oo)", INF),
    ],
)
def test_divergence_is_seen(source, expected):
    assert evaluate(read(source), {}) is expected


@pytest.mark.parametrize("source", ["Integral(sin(x)^2/x^2, x, 0, oo)", "Integral(1/(x*log(x)), x, 2, oo)"])
def test_what_is_out_of_reach_is_refused(source):
    with pytest.raises(Unevaluable):
        evaluate(read(source), {})


@pytest.mark.parametrize(
    "source, function",
    [
        ("Phi(-3)", "erfc(3/sqrt(2))/2"),
        ("Phi(Phiinv(1/1000))", "1/1000"),
        ("gammainc(2, 3)", "1 - 4*exp(-3)"),
        ("gammaincinv(1, 9/10)", "log(10)"),
        ("betainc(2, 2, 9/10)", "243/250"),
        ("betaincinv(1/2, 1/2, 1/3)", "1/4"),
    ],
)
def test_own_functions_have_evalf(source, function):
    assert abs(read(source).evalf(30) - sp.sympify(function).evalf(30)) < 1e-28


def test_points_meet_their_conditions_and_visit_closed_boundaries():
    found = list(points([read("1000 < a < b < a + 1/100 and n integer and n >= 3")], []))
    assert all(
        1000 < p["a"] < p["b"] < p["a"] + fmpq(1, 100) and p["n"].q == 1 and p["n"] >= 3 for p in found
    )
    assert {p["n"] == 3 for p in found} == {True, False}
