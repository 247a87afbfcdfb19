"""Input as people type it, and input that is wrong."""

import pytest
from helpers import derive

import symstat as ss


@pytest.mark.parametrize(
    "given, question, result",
    [
        ("X ～ n(μ, σ²)", "Var(X)", "sigma^2"),
        ("X ~ POISSON（λ）", "E[X²] − E[X]²", "lambda"),
        ("X ~ density(2x, 0 ≤ x ≤ 1)", "P{X ≥ 0.5}", "3/4"),
        ("X ~ density(6x(1 - x), 0 < x < 1)", "P(|X - 1/2| < 1/4)", "11/16"),
        ("K ~ pmf(p(1 - p)^k, k >= 0), 0 < p < 1", "E[K]", "(1 - p)/p"),
        ("# waiting time\r\nT ~ density(λe^(-λt),\r\n  t > 0)\r\n\r\nλ > 0\r\n", "E[T]", "1/lambda"),
        ("X ~ gamma(shape=beta, rate=gamma)", "E[X]", "beta/gamma"),
        ("X ~ Uniform(E, I); N = 2", "N*E[X]", "E + I"),
        ("X ~ chi_squared(2.5e1)", "E[X]", "25"),
    ],
)
def test_typed_forms(given, question, result):
    assert ss.text(derive(question, given).result) == result


@pytest.mark.parametrize(
    "given, words",
    [
        ("X ~ Gamma(2, 3)", ["Gamma(shape=2, scale=3)", "Gamma(shape=2, rate=3)"]),
        ("X ~ Poison(2)", ["did you mean Poisson"]),
        ("X ~ density(x, 0 < x < 1)", ["integrates to 1/2", "kernel"]),
        ("X ~ density(4*x - 1, 0 < x < 1)", ["negative from 0 to 1/4", "integrates to 1", "kernel"]),
        ("X ~ density(exp(-x^2 - x^6))", ["integrates to 1.41133"]),
        ("X ~ density(1, 0 < x < 1/2, 1, 1/4 < x < 3/4)", ["overlap"]),
        ("X ~ density(2*y, 0 < y < 1)", ["does not mention", "x"]),
        ("X ~ density(sin(x)^2/(pi*x^2))", ["could not be confirmed"]),
        ("X ~ kernel(1/x, x > 1)", ["oo"]),
        ("X ~ cdf(1 - x, 0 < x < 1)", ["decreases"]),
        ("X ~ cdf(x/(1 + 2*x), x > 0)", ["tends to 1/2"]),
        ("X ~ hazard(exp(-x), x > 0)", ["integrates to 1"]),
        ("X ~ table(1: 1/2, 2: 1/3)", ["5/6"]),
        ("X ~ table(1: 3/2, 2: -1/2)", ["-1/2"]),
        ("X ~ mixture(1/2: N(0, 1), 1/3: N(1, 1))", ["5/6"]),
        ("X ~ truncated(Uniform(0, 1), x > 2)", ["probability of 0"]),
        ("X ~ Binomial(10, 1.5)", ["p <= 1"]),
        ("X ~ Binomial(2.5, 0.5)", ["n integer"]),
        ("X ~ Normal(mean=0, sd=-1)", ["sd > 0"]),
        ("X ~ Normal(mean=0, sd=1, var=1)", ["twice"]),
        ("X ~ Uniform(0, 1); b > 0; a > 1; a < 0", ["a < 0 contradicts a > 1"]),
        ("X ~ Poisson(a); a < 0", ["a < 0"]),
        ("X ~ N(0, 1); X ~ N(0, 2)", ["twice"]),
        ("Y ~ Poisson(2)", ["no random variable", "Y"]),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(given, words):
    with pytest.raises(ss.ModelError) as caught:
        derive("E[X]", given)
    assert all(word in str(caught.value) for word in words), caught.value


@pytest.mark.parametrize(
    "given, question, words",
    [
        ("X ~ Poisson(2)", "pdf(X, x)", "atoms"),
        ("X ~ cdf(1/4 + x/2, 0 <= x < 1)", "hazard(X, x)", "atoms"),
        ("X ~ Uniform(0, b)", "fisher(X, b)", "support"),
        ("X ~ N(0, 1)", "E[log(X)]", "no real value"),
        ("X ~ N(0, 1)", "E[X | X = 0 and X > 1]", "probability 0"),
        ("X ~ N(0, 1)", "quantile(X, 2)", "between 0 and 1"),
        ("X ~ N(0, 1)", "mgf(X, oo)", "finite"),
        ("X ~ Poisson(2)", "P(1/X > 1/2)", "no value"),
        ("X ~ Poisson(2)", "pgf(X - 2, 0)", "negative"),
        ("X ~ N(0, 1)", "X + 1", "random"),
    ],
)
def test_a_question_without_meaning_is_refused(given, question, words):
    with pytest.raises(ss.ModelError, match=words):
        derive(question, given)


@pytest.mark.parametrize(
    "given, position, words",
    [
        ("X ~ Poisson(", 11, "never closed"),
        ("X ~ Poisson(2 +)", 15, "unexpected"),
        ("X ~ Poisson(__import__('os'))", 12, "unexpected"),
        ("X ~ Poisson(1/2a)", 15, "two ways"),
        ("X ~ Poisson(e^-2a)", 16, "two ways"),
        ("X ~ Poisson(1/0)", 14, "zero"),
        ("X ~ Poisson(sqr(2))", 12, "did you mean sqrt"),
        ("X ~ Poisson(log a)", 12, "function"),
        ("X ~ density(2*x for x > 0)", 16, "for"),
    ],
)
def test_a_syntax_error_shows_the_place(given, position, words):
    with pytest.raises(ss.NotationError, match=words) as caught:
        derive("E[X]", given)
    assert caught.value.position == position
    assert str(caught.value).endswith(" " * (4 + position) + "^")


@pytest.mark.parametrize(
    "parameter",
    [
        "9^9^9^9",
        "(" * 10_000 + "1" + ")" * 10_000,
        "-" * 10_000 + "1",
        "2^" * 5000 + "2",
        "(10^9)!",
        "1e999999999",
        "1" * 5000,
        "1+" * 10**6,
        "exp(exp(exp(99)))",
    ],
    ids=lambda text: text[:12],
)
def test_input_past_a_limit_is_refused(parameter):
    with pytest.raises(ss.NotationError):
        ss.derive("E[X]", f"X ~ Poisson({parameter})", timeout=10)
