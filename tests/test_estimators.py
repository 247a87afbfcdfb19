"""The questions mle, mom, sufficient and the Fisher matrix. Expected values are textbook formulas."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from helpers import assert_all_steps_hold, derive
from scipy import special, stats
from test_checking import corrupted, verdict

import symstat as ss
from symstat.checking.steps import Verdict
from symstat.core import wording
from symstat.core.nodes import is_matrix
from symstat.core.step import all_steps

X = np.array([0.12, 0.55, 0.31, 0.78, 0.64, 0.47, 0.9])
K = np.array([3, 1, 4, 1, 5, 2, 7])
SHIFTED = "density(exp(-(x - m)/s)/s, x >= m); s > 0"


def asked(question, law):
    return derive(question, f"X[1..n] ~ {law}")


@pytest.mark.parametrize(
    "question, law, x, expected",
    [
        ("mle(X, r)", "Exponential(rate=r)", X, 1 / X.mean()),
        ("mle(X, m, v)", "Normal(mean=m, var=v)", X, [X.mean(), X.var()]),
        ("mle(X, a)", "Normal(mean=a, var=a)", X, (np.sqrt(1 + 4 * (X**2).mean()) - 1) / 2),
        ("mle(X, m)", "Normal(mean=m, sd=1); m >= 1", X, 1),
        ("mle(X, t)", "Uniform(-t, t)", X - 0.6, 0.48),
        ("mle(X, m, h)", "Uniform(m - h, m + h)", X, [0.51, 0.39]),
        ("mle(X, a, s)", "Pareto(shape=a, scale=s)", X, [1 / np.log(X / 0.12).mean(), 0.12]),
        ("mle(X, m, s)", SHIFTED, X, [0.12, X.mean() - 0.12]),
        ("mle(X, m, s)", "Laplace(m, s)", X[:6], [0.51, np.abs(X[:6] - 0.51).mean()]),
        ("mle(X, a, b)", "DiscreteUniform(a, b)", K, [1, 7]),
        ("mle(X, p)", "Bernoulli(p)", [0, 0, 0], 0),
        ("mle(X, p)", "Binomial(n, p)", K, K.mean() / 7),
        ("mle(X, t)", "table(1: t^2, 2: 2*t*(1 - t), 3: (1 - t)^2); 0 < t < 1", [1, 2, 1, 3, 2], 0.6),
        ("mle(X, a)", "density(c*x^a, 0 < x < 1); c unknown; a > -1", X, -1 - 1 / np.log(X).mean()),
        ("mle(X, k)", "Gamma(shape=k, rate=r)", X, stats.gamma.fit(X, floc=0)[0]),
        ("mom(X, k, s)", "Gamma(shape=k, scale=s)", X, [X.mean() ** 2 / X.var(), X.var() / X.mean()]),
        ("mom(X, t)", "Uniform(-t, t)", X, np.sqrt(3 * (X**2).mean())),
        ("mom(X, s)", "LogNormal(m, s)", X, np.sqrt(np.log(1 + X.var() / X.mean() ** 2))),
        ("sufficient(X, m)", "Normal(mean=m, sd=s)", X, [X.sum(), (X**2).sum()]),
        ("sufficient(X, m)", "Normal(mean=m, sd=s); s known", X, X.sum()),
        ("sufficient(X, m)", SHIFTED, X, [X.sum(), 0.12]),
    ],
)
def test_an_estimator_has_the_textbook_value_and_steps_that_hold(question, law, x, expected):
    derivation = asked(question, law)
    assert derivation.compile()(X=x) == pytest.approx(expected, rel=1e-9)
    if law != "Binomial(n, p)":  # whose likelihood underflows
        assert_all_steps_hold(derivation)


def test_results_are_written_as_in_a_textbook():
    assert ss.text(asked("mle(X, s)", "Rayleigh(s)").result) == "sqrt(mean(X^2)/2)"
    weibull = asked("mle(X, k)", "Weibull(shape=k, scale=s)")
    assert weibull.summary() == "mle(X, k) solves mean(X^k*log(X))/mean(X^k) - 1/k = mean(log(X))"
    assert r"\hat{s}" in weibull.latex()


def test_a_moment_equation_with_no_closed_form_is_solved():
    k, s = asked("mom(X, k, s)", "Weibull(shape=k, scale=s)").compile()(X=X)
    assert stats.weibull_min(k, scale=s).stats() == pytest.approx((X.mean(), X.var()), rel=1e-9)


def test_a_known_parameter_goes_by_keyword():
    estimator = asked("mle(X, s)", "Normal(mean=lambda, sd=s); lambda known").compile()
    assert pickle.loads(pickle.dumps(estimator))(X=[1, 7], lambda_=0) == 5
    with pytest.raises(ss.ModelError, match="lambda is known"):
        estimator(X=[1, 7])


def test_a_maximum_that_no_equation_gives_is_still_compiled():
    with pytest.raises(ss.NoClosedForm) as refusal:
        asked("mle(X, c)", "Triangular(0, 1, c)")
    assert refusal.value.derivation.compile()(X=X) == max(X, key=lambda c: stats.triang(c).logpdf(X).sum())


def test_the_fisher_matrix():
    derivation = derive("fisher(X)", "X ~ Gamma(shape=k, scale=s)")
    expected = [[special.polygamma(1, 2), 1 / 4], [1 / 4, 2 / 16]]
    assert derivation.compile()(k=[2, 2], s=4) == pytest.approx(np.array([expected] * 2))
    assert "pmatrix" in derivation.latex()


@pytest.mark.parametrize(
    "question, given, error, cause",
    [
        ("mle(X, m)", "X ~ N(m, 1)", ss.ModelError, "whole sample"),
        ("mle(X, q)", "X[1..n] ~ N(m, 1)", ss.ModelError, "not a parameter"),
        ("mle(X, s)", "X[1..n] ~ N(m, s^2); s known", ss.ModelError, "known"),
        ("2*mle(X, m)", "X[1..n] ~ N(m, 1)", ss.ModelError, "whole question"),
        ("mle(X, t)", "X[1..n] ~ Uniform(t, t + 1)", ss.ModelError, "no one maximum"),
        ("mle(X, t)", "X[1..n] ~ Poisson(t*i)", ss.ModelError, "one stated law"),
        ("mom(X, m)", "X[1..n] ~ Cauchy(m, 1)", ss.ModelError, "not finite"),
        ("sufficient(X, m)", "X[1..n] ~ Cauchy(m, 1)", ss.NoClosedForm, "no closed form"),
    ],
)
def test_a_question_with_no_answer_is_refused(question, given, error, cause):
    with pytest.raises(error, match=cause):
        derive(question, given)


@pytest.mark.parametrize(
    "x, cause", [([0.5, 2], "row 2"), ([0.5, None], "lacks 1"), ([0.1, 0.2], "out of its range")]
)
def test_a_compiled_estimator_refuses_a_bad_sample(x, cause):
    with pytest.raises(ss.DataError, match=cause):
        asked("mom(X, a)", "density((a + 1)*x^a, 0 < x < 1); a > 0").compile()(X=x)


def wrong(step):
    after = step.after
    if step.rule == "factorisation theorem":
        return sp.Tuple(*after[1:])
    if is_matrix(after):
        return sp.Tuple(*(sp.Tuple(*map(corrupted, row)) for row in after))
    if isinstance(after, sp.Tuple):
        return sp.Tuple(*after[:-1], wrong(replace(step, after=after[-1])))
    return sp.Eq(after.lhs, corrupted(after.rhs)) if isinstance(after, sp.Eq) else corrupted(after)


def test_each_rule_holds_and_fails_once_corrupted():
    derivations = [
        asked("mle(X, k)", "Gamma(shape=k, scale=s)"),
        asked("mle(X, m, s)", SHIFTED),
        asked("mle(X, b)", "Uniform(0, b)"),
        asked("mle(X, h)", "Uniform(m - h, m + h)"),
        asked("mle(X, m)", "Laplace(m, 1)"),
        asked("mle(X, m)", "N(m, 1); m >= 0"),
        asked("mle(X, a)", "Normal(mean=a/b, var=1/b); b > 0"),
        asked("mle(X, w)", "mixture(w: N(0, 1), 1 - w: N(3, 1))"),
        asked("mom(X, r)", "Exponential(rate=r)"),
        asked("sufficient(X, m)", "N(m, s^2)"),
        derive("fisher(X)", "X ~ Gamma(shape=k, scale=s)"),
        ss.fit("X ~ N(m, s^2)", X, timeout=None).derivation,
        ss.fit("X ~ Exponential(rate=r)", X, censored=X > 0.7, timeout=None).derivation,
    ]
    rules = set(wording.SECTIONS["estimation"])
    examples = {
        s.rule: (d.trace, s) for d in derivations[::-1] for s in all_steps(d.steps) if s.rule in rules
    }
    assert set(examples) == rules
    for trace, step in examples.values():
        assert verdict(trace, step) is Verdict.HELD, step
        assert verdict(trace, replace(step, after=wrong(step))) is Verdict.FAILED, step
