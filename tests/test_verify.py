"""Verdicts on single claims."""

from pathlib import Path

import pytest
import sympy as sp

import symstat as ss

LINES = (Path(__file__).parent / "documents" / "claims.txt").read_text("utf-8").splitlines()[1:]


def verify(claim, given=None):
    return ss.verify(claim, given, timeout=None)


@pytest.mark.parametrize("line", LINES)
def test_a_claim_gets_its_verdict(line):
    given, claim = line[2:].split("@")
    assert verify(claim, given.strip()).status in (
        ("proved", "confirmed") if line[0] == "T" else ("refuted",)
    )


@pytest.mark.parametrize(
    "given, claim",
    [
        ("X[1..n] ~ Exponential(rate=lam)", r"\hat\lambda = 1/\bar X"),
        ("X ~ Exponential(rate=lam)", r"\mu_3 = 2/\lambda^3"),
        ("X ~ Exponential(rate=lam)", r"\gamma_1 = 2"),
        ("X ~ Binomial(n, p)", r"D(X) = npq"),
        ("", r"\binom{52}{5} = 2,598,960"),
        ("X ~ Laplace(0, 1)", r"F(x) = \begin{cases} \sqrt{x} & x < 0 \\ 1 - e^{-x}/2 & x \ge 0 \end{cases}"),
        ("", r"\log(1 + x) \approx x"),
    ],
)
def test_what_rests_on_an_unknown_meaning_is_undecided(given, claim):
    assert verify(claim, given).status == "undecided"


def test_a_refutation_has_a_point_a_correction_and_its_derivation():
    verdict, theta = verify(r"D(X) = \theta", "X ~ Exponential(scale=theta)"), sp.Symbol("theta")
    assert verdict.counterexample["theta"] > 0 and verdict.counterexample["theta"] != 1
    assert verdict.correction == theta**2 == verdict.derivation.result


@pytest.mark.parametrize(
    "given, claim, slip",
    [
        ("X ~ Gamma(shape=a, rate=b)", "E[X] = ab", "true if b is a scale"),
        ("X ~ Exponential(rate=1)", r"\mathrm{Kurt}(X) = 6", "the excess kurtosis"),
        ("", "D(X + Y) = D(X) + D(Y)", "true for independent X and Y"),
        ("X[1..n] ~ N(mu, sigma^2)", r"E[S^2] = \frac{n-1}{n}\sigma^2", "divisor n"),
        ("", r"\log 1000 = 3", "base 10"),
    ],
)
def test_a_refutation_names_the_likely_slip(given, claim, slip):
    verdict = verify(claim, given)
    assert verdict.status == "refuted" and slip in verdict.reason


def test_small_values_are_compared_relatively():
    assert verify("P(X > 50) = e^{-60}", "X ~ Exponential(rate=1)").status == "refuted"


def test_a_missing_condition_is_named():
    verdict = verify(r"E[X] = \frac{a}{a - 1}", "X ~ Pareto(shape=a, scale=1)")
    assert verdict.status == "proved" and "a > 1" in verdict.reason


@pytest.mark.parametrize("claim", ["E[X]", r"E[X] = \frac{1}", r"E[X] = \unknown", r"E[X] = 1{,}645"])
def test_what_cannot_be_read_is_an_error(claim):
    with pytest.raises(ss.NotationError):
        verify(claim, "X ~ N(0, 1)")
