"""Where a rule for real numbers, or for the whole line, does not hold: complex values and integers."""

import pytest
import sympy as sp
from helpers import assert_close, derive, value

import symstat as ss

HALVING = "K ~ pmf(2^(-k), k >= 1)"
NORMAL = "X ~ Normal(mean=0, sd=1)"


@pytest.mark.parametrize(
    "question, given, by_hand",
    [
        ("abs(cf(X, t))^2", "X ~ Exponential(rate=1)", "1/5"),
        ("abs(cf(X, t))", "X ~ Normal(mean=1, sd=1)", "exp(-2)"),
        ("abs(cf(X, t))^2", "X ~ Poisson(1)", "exp(2*cos(2) - 2)"),
        ("E[abs(X + 1j)^2]", NORMAL, "2"),
        ("E[abs(K + 1j)^2]", "K ~ Poisson(2)", "7"),
        ("E[abs(exp(1j*X))]", "X ~ Uniform(0, 1)", "1"),
        ("E[abs(X + 1j*Y)^2]", "X ~ Uniform(0, 1); Y ~ Uniform(0, 1)", "2/3"),
        ("E[abs(2*X + 1j*Y)^2]", f"{NORMAL}; Y ~ Normal(mean=0, sd=1)", "5"),
    ],
)
def test_the_modulus_of_a_complex_number(question, given, by_hand):
    assert_close(value(derive(question, given).result, t=2), by_hand)


@pytest.mark.parametrize("question", ["E[1/(X + 1j)]", "E[log(X + 1j)]", "E[abs(1 + exp(1j*X))^2]"])
def test_the_line_is_not_cut_at_a_complex_point(question):
    with pytest.raises(ss.NoClosedForm):
        derive(question, NORMAL)


@pytest.mark.parametrize(
    "question", ["E[floor(X + 1j)]", "E[sign(X + 1j)]", "E[max(X + 1j, 0)]", "cdf(X + 1j, x)", "Var[1j*X]"]
)
def test_complex_numbers_have_no_order(question):
    with pytest.raises(ss.SymstatError, match="real"):
        derive(question, NORMAL)


@pytest.mark.parametrize(
    "question, a, by_hand",
    [
        ("E[a^(2*K)]", -2, sp.oo),
        ("E[a^(2*K)]", -1, 1),
        ("E[a^(2*K + 1)]", -2, -sp.oo),
        ("E[a^(3*K)]", -2, sp.nan),
        ("pgf(2*K, a)", -2, sp.oo),
        ("E[(-1)^K*cos(pi*K)*2^K]", 0, sp.oo),
        ("E[sin(K)*2^K]", 0, sp.nan),
    ],
)
def test_a_divergent_series_has_no_value_only_if_it_takes_both_signs(question, a, by_hand):
    assert_close(value(derive(question, HALVING).result, a=a), by_hand)


@pytest.mark.parametrize("wave", ["sin(pi*K^2)", "cos(2*pi*K^2)", "(-1)^(K^2 + K)", "sin(t*K)"])
def test_a_wave_that_may_stand_still_at_the_integers_is_not_said_to_oscillate(wave):
    with pytest.raises(ss.NoClosedForm):
        derive(f"E[{wave}*2^K]", HALVING)


@pytest.mark.parametrize("lo, short", [(1, 1), (3, 1), (2, 2), (3, 0), (0, 2)])
def test_a_sum_without_its_ends_may_be_empty(lo, short):
    result = derive(f"Sum(binomial(n, k), k, {lo}, n - {short})", "n integer; n >= 0").result
    for n in range(7):
        assert_close(value(result, n=n), sum(sp.binomial(n, k) for k in range(lo, n - short + 1)))


def test_the_limits_of_a_sum_are_integers():
    n = sp.Symbol("n")
    assert sp.Eq(n, sp.floor(n)) in derive("Sum(k, k, 1, n)", "n > 0").assumptions
    with pytest.raises(ss.ModelError, match="limits of a sum must be integers"):
        derive("Sum(k, k, 1, 5/2)", "n > 0")


def test_a_beta_quantile_reaches_one():
    result = derive("P(X > betaincinv(2, 3, u))", "X ~ Bernoulli(1/2); 0 < u <= 1").result
    assert_close(value(result, u=1), 0)
    assert_close(value(result, u=0.5), 0.5)


def test_a_sum_does_not_start_at_infinity():
    with pytest.raises(ss.NotationError, match="lower limit first"):
        derive("Sum(k, k, oo, 1)", "n > 0")


@pytest.mark.parametrize("body", ["gammainc(x, x)", "gammainc(x, exp(-1/x))", "betainc(x, x, 1/3)"])
def test_a_vanishing_shape_is_not_simply_put_in(body):
    """The limits are 1, 1/e and 1/2, where putting in 0 gives 0, 0 and no value."""
    with pytest.raises(ss.NoClosedForm):
        derive(f"Limit({body}, x, 0)", "n > 0")


@pytest.mark.parametrize("body", ["gammainc(x, 1)", "x*lowergamma(x, 1)", "hyper([1, 1], [3], 1 - x)/2"])
def test_limits_at_the_edge_of_a_domain(body):
    """By DLMF 8.7.1, and by Gauss's sum, each is 1."""
    assert_close(value(derive(f"Limit({body}, x, 0)", "n > 0").result), 1)


def test_a_hypergeometric_series_that_diverges_at_one_is_not_taken_as_finite():
    with pytest.raises(ss.NoClosedForm):
        derive("Limit(hyper([1, 1], [2], 1 - x)/log(x), x, 0)", "n > 0")
