"""Independent variables, hierarchies and joint laws of two. Expected values are worked by hand."""

from dataclasses import replace

import pytest
from helpers import assert_close, derive, value

import symstat as ss
from symstat.checking.steps import Verdict, check_steps

UNIFORMS = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1)"
THINNED = "N ~ Poisson(l); K ~ Binomial(N, p)"
WEDGE = "(X, Y) ~ density(8*x*y, 0 < x < y < 1)"
TABLE = "(X, Y) ~ table((0, 0): 1/2, (2, 1): 1/4, (2, 3): 1/4)"


@pytest.mark.parametrize(
    "given, question, point, expected",
    [
        (UNIFORMS, "E[abs(X - Y)]", {}, "1/3"),
        (UNIFORMS, "pdf(X + Y, z)", {"z": "3/2"}, "1/2"),
        (UNIFORMS, "E[X | X < Y]", {}, "1/3"),
        (UNIFORMS, "E[X + Y | Y = 1/4]", {}, "3/4"),
        (
            "X ~ Exponential(rate=a); Y ~ Exponential(rate=b)",
            "pdf(X + Y, z)",
            {"a": 1, "b": 1, "z": 2},
            "2*exp(-2)",
        ),
        ("X ~ N(m, 1); Y ~ N(0, 4)", "Cov[X + Y, X - Y]", {}, "-3"),
        ("X ~ DiscreteUniform(1, 6); Y ~ DiscreteUniform(1, 6)", "P(X = 6 | X + Y >= 10)", {}, "1/2"),
        (THINNED, "pmf(K, k)", {"l": 4, "p": "1/2", "k": 1}, "2*exp(-2)"),
        (THINNED, "E[N | K = k]", {"l": 4, "p": "1/4", "k": 2}, "5"),
        ("R ~ Beta(a, b); K ~ Binomial(n, R)", "E[R | K = k]", {"a": 1, "b": 1, "n": 8, "k": 3}, "2/5"),
        ("A ~ N(0, 1); B ~ N(A, 1); C ~ N(B, 1)", "Var[C]", {}, "3"),
        (WEDGE, "pdf(Y, y)", {"y": "1/2"}, "1/2"),
        (WEDGE, "E[X | Y = y]", {"y": "3/4"}, "1/2"),
        (WEDGE, "Cov[X, Y]", {}, "4/225"),
        ("(X, Y) ~ density(c*(x + y), 0 < x < 1 and 0 < y < 1); c unknown", "E[X*Y]", {}, "1/3"),
        ("(X, Y) ~ kernel(1, x^2 + y^2 < 1)", "pdf(X, x)", {"x": 0}, "2/pi"),
        ("(X, Y) ~ MultivariateNormal(mean=[1, 0], cov=[[4, r], [r, 1]])", "E[X | Y = 2]", {"r": 1}, "3"),
        ("B ~ Bernoulli(1/2); X ~ N(0, 1)", "Var[B*X | B = b]", {"b": 0}, "0"),
        ("B ~ Bernoulli(p); X ~ Exponential(rate=1)", "P(B*X > 1 | B = b)", {"b": 0}, "0"),
        (UNIFORMS, "Cov[X, Y | X < Y]", {}, "1/36"),
        (TABLE, "E[Y | X = 2]", {}, "2"),
        (TABLE, "Corr[X, Y]", {}, "sqrt(2/3)"),
    ],
)
def test_answer(given, question, point, expected):
    derivation = derive(question, given)
    assert_close(value(derivation.result, **point), expected)
    report = derivation.check(timeout=None)
    assert report.failed == []
    assert len(report.held) > len(report.unchecked)


@pytest.mark.parametrize(
    "given, question", [("X ~ N(0, 1); Y ~ Cauchy(0, 1)", "E[X*Y]"), (UNIFORMS, "E[(X - Y)/(X + Y)^3]")]
)
def test_a_mean_that_does_not_converge_absolutely_gets_no_value(given, question):
    with pytest.raises(ss.NoClosedForm):
        derive(question, given)


@pytest.mark.parametrize(
    "given, question, words",
    [
        ("M ~ N(0, 1); X ~ Exponential(rate=M)", "E[X]", "rate > 0"),
        ("X ~ N(Y, 1); Y ~ N(X, 1)", "E[X]", "depends on Y"),
        ("X ~ N(X, 1)", "E[X]", "depends on X"),
        ("(X, Y) ~ density(x*y, 0 < x < 1 and 0 < y < 1)", "E[X]", "integrates to 1/4"),
        ("(X, Y) ~ density(3*x - y, 0 < x < 1 and 0 < y < 1)", "E[X]", "negative"),
        (WEDGE, "E[X | Y = 2]", "cannot happen"),
        ("(X, Y) ~ MultivariateNormal(mean=[0, 0], cov=[[1, 2], [2, 1]])", "E[X]", "positive definite"),
        (TABLE, "E[Y | X = 1]", "cannot be 1"),
    ],
)
def test_what_has_no_meaning_is_refused(given, question, words):
    with pytest.raises(ss.ModelError, match=words):
        derive(question, given)


def test_a_simulated_check_says_so_and_can_fail():
    derivation = derive("P(X < 2*Y)", UNIFORMS)
    tower = next(step for step in derivation.steps if step.rule == "joint total")
    assert "by simulation" in derivation.check(timeout=None).grounds[tower]
    wrong = replace(derivation.trace, steps=(replace(tower, after=tower.after * 11 / 10),))
    assert next(check_steps(wrong))[0] is Verdict.FAILED
