"""Limits, against values worked out by hand, with every step checked numerically."""

import pytest
import sympy as sp
from scipy import special

from symstat.calculus.limits import take_limit
from symstat.calculus.working import Working
from symstat.checking.agreement import agree
from symstat.checking.steps import Verdict, check_steps
from symstat.core.build import parameter, whole
from symstat.core.facts import Facts
from symstat.core.nodes import Limit
from symstat.core.special import Phi, betainc, gammainc
from symstat.core.trace import Trace
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import INF, Unevaluable
from symstat.numeric.points import points

NAMES = {name: parameter(name) for name in (*"abdkmnpstvx", "lam", "theta")}
NAMES |= {"Phi": Phi, "gammainc": gammainc, "betainc": betainc, "whole": whole}
n = NAMES["n"]

LIMITS = [
    (
        "Piecewise((0, x <= 0), (1 - (1 - x/(n*theta))**n, x < n*theta), (1, True))",
        "theta > 0",
        "Piecewise((1 - exp(-x/theta), x > 0), (0, True))",
    ),
    ("exp(-t*sqrt(n) + n*(exp(t/sqrt(n)) - 1))", "", "exp(t**2/2)"),
    ("exp(-I*t*sqrt(n) + n*(exp(I*t/sqrt(n)) - 1))", "", "exp(-t**2/2)"),
    (
        "exp(-t*n*p/sqrt(n*p*(1 - p)))*(1 - p + p*exp(t/sqrt(n*p*(1 - p))))**n",
        "p > 0; p < 1",
        "exp(t**2/2)",
    ),
    (
        "(p*exp(t*sqrt((1 - p)/(n*p))) + (1 - p)*exp(-t*sqrt(p)/sqrt(n - n*p)))**n",
        "p > 0; p < 1",
        "exp(t**2/2)",
    ),
    (
        "Piecewise((exp(-t*sqrt(a*n))*(1 - t/sqrt(a*n))**(-a*n), t < sqrt(a*n)), (oo, True))",
        "a > 0",
        "exp(t**2/2)",
    ),
    ("exp(-t*sqrt(n/2))*(1 - t*sqrt(2/n))**(-n/2)", "", "exp(t**2/2)"),
    ("(sinh(a*t/sqrt(n))/(a*t/sqrt(n)))**n", "a > 0; Ne(t, 0)", "exp(a**2*t**2/6)"),
    (
        "Piecewise((exp(-t*sqrt(3*n))*(sqrt(n)*(exp(t*sqrt(12/n)) - 1)/(t*sqrt(12)))**n, Ne(t, 0)),"
        " (1, True))",
        "",
        "exp(t**2/2)",
    ),
    ("(sin(t/sqrt(n))*sqrt(n)/t)**n", "t > 0", "exp(-t**2/6)"),
    ("Piecewise(((2*n/(2*n - t**2))**n, Abs(t) < sqrt(2*n)), (oo, True))", "", "exp(t**2/2)"),
    (
        "Piecewise((exp(-t*sqrt(n*(1 - p)))*(p/(1 - (1 - p)*exp(t*p/sqrt(n*(1 - p)))))**n,"
        " t*p/sqrt(n*(1 - p)) < -log(1 - p)), (oo, True))",
        "p > 0; p < 1",
        "exp(t**2/2)",
    ),
    ("(1 - lam/n)**floor(n*x)", "lam > 0; lam/n < 1; x > 0", "exp(-lam*x)"),
    (
        "binomial(n, k)*(lam/n)**k*(1 - lam/n)**(n - k)",
        "lam > 0; whole(k); k >= 0; k <= n; whole(n)",
        "lam**k*exp(-lam)/factorial(k)",
    ),
    (
        "binomial(n*p, k)*binomial(n - n*p, m - k)/binomial(n, m)",
        "p > 0; p < 1; whole(k); whole(m); k >= 0; k <= m",
        "binomial(m, k)*p**k*(1 - p)**(m - k)",
    ),
    (
        "binomial(k + n - 1, k)*(n/(n + lam))**n*(lam/(n + lam))**k",
        "lam > 0; whole(k); k >= 0",
        "lam**k*exp(-lam)/factorial(k)",
    ),
    ("gamma((n + 1)/2)/gamma(n/2)/sqrt(n*pi)*(1 + x**2/n)**(-(n + 1)/2)", "", "exp(-x**2/2)/sqrt(2*pi)"),
    ("(1 + x**2/n)**(-(n + 1)/2)/sqrt(n)/beta(S.Half, n/2)", "", "exp(-x**2/2)/sqrt(2*pi)"),
    ("(1 - exp(-x)/n)**n", "", "exp(-exp(-x))"),
    ("(1 + exp(-x - log(n)))**(-n)", "", "exp(-exp(-x))"),
    ("(1 - (x*n**(1/a))**(-a))**n", "a > 0; x > 0", "exp(-x**(-a))"),
    ("(1/2 + atan(n*x/pi)/pi)**n", "", "Piecewise((exp(-1/x), x > 0), (0, True))"),
    ("Phi(a*sqrt(n)/s)", "s > 0", "Piecewise((1, a > 0), (0, a < 0), (1/2, True))"),
    ("2 - 2*Phi(a*sqrt(n)/s)", "a > 0; s > 0", "0"),
    ("Phi(x + 1/n)", "", "Phi(x)"),
    ("v/(n*a**2)", "a > 0", "0"),
    ("sqrt(2/(n - 1))*gamma(n/2)/gamma((n - 1)/2)", "", "1"),
    ("n*(1 - 2/(n - 1)*(gamma(n/2)/gamma((n - 1)/2))**2)", "", "1/2"),
    ("binomial(2*n, n)*sqrt(n)/4**n", "", "1/sqrt(pi)"),
    ("n**n*exp(-n)*sqrt(n)/factorial(n)", "", "1/sqrt(2*pi)"),
    ("harmonic(n) - log(n)", "", "EulerGamma"),
    ("harmonic(n, 2)", "", "pi**2/6"),
    ("harmonic(n)", "", "oo"),
    ("floor(n*x)/n", "", "x"),
    ("floor(2 - 1/n)", "", "1"),
    ("(x/theta)**n", "x > 0; theta > 0", "Piecewise((0, x < theta), (oo, x > theta), (1, True))"),
    ("n**a/(1 + n**a)", "a > 1", "1"),
    ("Max(0, 1 - x/n)**n", "", "exp(-x)"),
    ("n*theta**2/((n + 2)*(n + 1)**2)*n**2", "", "theta**2"),
    ("(-1)**n/n", "whole(n)", "0"),
    ("gammainc(n, n)", "", "1/2"),
    ("gammainc(n/2, (n + x*sqrt(2*n))/2)", "", "Phi(x)"),
    ("gammainc(n, n*x)", "x > 0", "Piecewise((0, x < 1), (1, x > 1), (1/2, True))"),
    ("betainc(k, n - k + 1, x/n)", "k > 0; x > 0", "gammainc(k, x)"),
    ("betainc(n - k, k + 1, 1 - lam/n)", "k >= 0; lam > 0", "1 - gammainc(k + 1, lam)"),
    ("betainc(n + 1, n + 1, 1/2 + x/sqrt(8*n))", "", "Phi(x)"),
    ("1 - betainc(n/2, S.Half, n/(n + x**2))/2", "x > 0", "Phi(x)"),
    ("n**a*gammainc(a, x/n)", "a > 0; x > 0", "x**a/gamma(a + 1)"),
    ("gammainc(a, n*x)", "a > 0; x > 0", "1"),
]


def read(text):
    return sp.sympify(text, NAMES)


def worked(body, given, variable=n, point=sp.oo, side=-1):
    """The working, and the assumptions that do not concern the variable."""
    conditions = [variable > 0, *(read(part) for part in given.split(";") if part)]
    work = Working(
        Limit.over(read(body), variable, point, side), Facts().assume(sp.And(*conditions)).as_given()
    )
    take_limit(work)
    return work, tuple(condition for condition in conditions if not condition.has(variable))


def assert_right(work, assumptions, expected):
    assert not work.line.has(Limit)
    for point in list(points(assumptions, (work.line + expected).free_symbols))[:12]:
        assert agree(evaluate(work.line, point), evaluate(expected, point)), point
    trace = Trace(work.steps[0].before, work.line, tuple(work.steps), assumptions, {}, {}, True)
    verdicts = list(check_steps(trace))
    assert {verdict for verdict, _ in verdicts} == {Verdict.HELD}, verdicts


@pytest.mark.parametrize("body, given, expected", LIMITS)
def test_limits_at_infinity(body, given, expected):
    assert_right(*worked(body, given), read(expected))


@pytest.mark.parametrize(
    "body, side, expected",
    [
        ("(1 - lam*d)**(t/d)", 1, "exp(-lam*t)"),
        ("(1 - exp(-lam*d))/d", 1, "lam"),
        ("d*log(d)", 1, "0"),
        ("d*gamma(d)", 1, "1"),
    ],
)
def test_limits_at_zero(body, side, expected):
    assert_right(*worked(body, "lam > 0", NAMES["d"], sp.S.Zero, side), read(expected))


@pytest.mark.parametrize(
    "body",
    [
        "(-1)**n",
        "sin(n)",
        "n*x - floor(n*x)",
        "ceiling(2 - n**x)**n",
        "(-n*x)**sqrt(n)",
        "(-1 - 1/n)**n",
        "exp(floor(n/2) - n/2)",
        "2**floor(n/2)/2**(n/2)",
        "Piecewise((1, sin(n) > 0), (0, True))",
    ],
)
def test_a_limit_that_does_not_exist_or_is_out_of_reach_is_left_alone(body):
    work, _ = worked(body, "x > 0")
    assert isinstance(work.line, Limit)
    assert not work.steps


@pytest.mark.parametrize("body", ["(-1)**n", "sin(n)", "1/log(n)", "n*(-1)**n", "1 - n**(-1/1000)"])
def test_a_limit_that_does_not_settle_has_no_numerical_value(body):
    with pytest.raises(Unevaluable):
        evaluate(Limit.over(read(body), n, sp.oo, -1), {})


def test_slow_growth_is_seen_to_be_infinite():
    assert evaluate(Limit.over(sp.log(n), n, sp.oo, -1), {}) is INF


@pytest.mark.parametrize("a, b, x", [(40000, 3, 0.9999), (0.5, 10**6, 1e-7), (50000, 70000, 0.41)])
def test_distribution_functions_at_large_shapes(a, b, x):
    shapes, t = (sp.Rational(a), sp.Rational(b)), (a + b) * (1 + x / 100)
    assert float(evaluate(betainc(*shapes, sp.Rational(x)), {})) == pytest.approx(
        special.betainc(a, b, x), 1e-9
    )
    found = float(evaluate(gammainc(sum(shapes), sp.Rational(t)), {}))
    assert found == pytest.approx(special.gammainc(a + b, t), 1e-9)
