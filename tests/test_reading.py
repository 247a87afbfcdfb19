"""How derivations read: what a student must be shown, and what would only be in the way."""

import pytest
from helpers import assert_all_steps_hold, derive

import symstat as ss

SCREENING = "D, T events; P(D) = 0.01; P(T | D) = 0.95; P(T | not D) = 0.1"
UNIT_SQUARE = "(X, Y) ~ density(x + y, 0 < x < 1 and 0 < y < 1)"


@pytest.mark.parametrize(
    "given, question, line",
    [
        (SCREENING, "P(T)", "(1/100)*(19/20) + (99/100)*(1/10)"),
        ("X ~ Bernoulli(p)", "E[X]", "0*(1 - p) + 1*p"),
        ("X ~ DiscreteUniform(1, 6)", "Var[X]", "91/6 - (7/2)^2"),
        ("X ~ N(0, 1)", "pdf(X^2, y)", "pdf(X, sqrt(y))/(2*sqrt(y)) + pdf(X, -sqrt(y))/(2*sqrt(y))"),
        ("X ~ Uniform(0, 1); Y ~ Uniform(0, 1)", "pdf(X*Y, z)", "y = z/x, with the absolute derivative 1/x"),
        ("X ~ Uniform(0, 1); Y ~ Uniform(0, 1)", "E[X*Y]", "X, Y are independent."),
        ("A, B events; A, B independent; P(A) = a; P(B) = b", "P(A and B)", "A, B are independent."),
        (UNIT_SQUARE, "P(X < 1/2 and Y < 1/2)", "[x*y + y^2/2 from y = 0 to 1/2]"),
        ("X ~ density(c*x, 0 < x < 1); c unknown", "c", "Here c = 2, as is found below."),
        ("X ~ Uniform(0, 1)", "P(X < 3/4)", "3/4 = 0.75"),
        ("X ~ Uniform(0, 1)", "P(X < 2/3)", "2/3, about 0.666667"),
    ],
)
def test_the_working_is_shown(given, question, line):
    derivation = derive(question, given)
    assert line in " ".join(str(derivation).split())
    assert_all_steps_hold(derivation)


@pytest.mark.parametrize(
    "given, question, result",
    [
        ("X ~ N(mu, sigma^2)", "mgf(X, t)", "exp(mu*t + sigma^2*t^2/2)"),
        ("X ~ Poisson(lam)", "mgf(X, t)", "exp(lam*(exp(t) - 1))"),
        ("X ~ Bernoulli(p)", "entropy(X)", "-p*log(p) - (1 - p)*log(1 - p)"),
        ("A, B events; P(B) = p; P(A | B) = q; P(A | not B) = r", "P(A)", "p*q + r*(1 - p)"),
        ("U ~ N(0, 1); V ~ N(0, 1)", "Corr[U, U*cos(a) + V*sin(a)]", "cos(a)"),
        (
            "R ~ Beta(a, b); K ~ Binomial(n, R); k integer; 0 <= k <= n",
            "P(K = k)",
            "binomial(n, k)*beta(a + k, b + n - k)/beta(a, b)",
        ),
    ],
)
def test_a_result_has_the_form_that_books_give_it(given, question, result):
    assert ss.text(derive(question, given).result) == result


def test_what_the_model_states_is_not_said_again_but_is_still_a_step():
    derivation = derive("P(D | T)", SCREENING)
    assert str(derivation).count("P(T | D) = 19/20") == 1
    assert "stated" in {step.rule for step in derivation.steps}
    assert r"P(T \mid \overline{D})" in derivation.latex()


def test_cases_that_are_plainly_zero_are_passed_over():
    shown = str(derive("pmf(K, k)", "N ~ Poisson(lam); K ~ Binomial(N, p)"))
    assert [line.split(":")[0] for line in shown.splitlines() if line.startswith("If")] == [
        "If k >= 0 and k integer"
    ]
    assert shown.count("Sum(binomial") == 1


def test_cases_with_one_reason_and_one_value_are_one_case():
    shown = str(derive("Var[X]", "X ~ Pareto(shape=a, scale=1)"))
    assert shown.count("Var[X] = oo") == 1
    assert "Otherwise: E[X^2] is infinite" in shown


def test_the_same_work_is_not_done_twice_for_one_family():
    assert str(derive("mgf(X + Y, t)", "X ~ Poisson(a); Y ~ Poisson(b)")).count("exponential series") == 1
    assert "same steps" not in str(derive("mgf(X + Y, t)", "X ~ Poisson(a); Y ~ Binomial(n, p)"))


def test_a_marginal_law_is_shown_only_where_it_is_used():
    assert "marginal" in str(derive("E[X]", UNIT_SQUARE))
    assert "marginal" not in str(derive("E[X*Y]", UNIT_SQUARE))


def test_a_chain_of_steps_is_not_cut_short_by_an_earlier_one_that_ends_alike():
    steps = derive("Var[X]", "X ~ Bernoulli(p)").steps
    place = [ss.text(step.before) for step in steps].index("E[X^2]")
    assert ss.text(steps[place + 1].after) == "p"
