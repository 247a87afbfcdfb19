"""Every sampler's draws are compared, at fixed seeds, with SciPy's laws or with values worked out by hand."""

import json
import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import sympy as sp
from helpers import assert_all_steps_hold, assert_close, derive, value
from scipy import integrate, stats

import symstat as ss
from symstat.cli import run

N = 40_000
TWO_HUMPS = "X ~ kernel(0.3*exp(-(x-0.3)^2) + 0.7*exp(-(x-2)^2/0.3))"


@cache
def law(given, of=None):
    return ss.distribution(given, of=of, timeout=None)


def drawn(given, of, **parameters):
    return law(given, of).sampler("ancestral").sample(N, rng=1, **parameters)


def assert_follows(draws, cdf):
    assert stats.kstest(draws, cdf).pvalue > 1e-3


def assert_has_masses(draws, pmf):
    values, counts = np.unique(draws, return_counts=True)
    assert (pmf(values) > 0).all()
    common = pmf(values) * len(draws) > 10
    expected = pmf(values[common]) * len(draws)
    assert stats.chi2.sf(((counts[common] - expected) ** 2 / expected).sum(), common.sum()) > 1e-3


def assert_mean(draws, mean):
    assert abs(draws.mean() - mean) < 4 * draws.std() / len(draws) ** 0.5


@pytest.mark.parametrize(
    "given, k",
    [
        ("X ~ N(0, 1); Y ~ Laplace(0, 1)", sp.sqrt(2 * sp.E / sp.pi)),
        ("X ~ N(0, 1); Y ~ Cauchy(0, 1)", sp.sqrt(2 * sp.pi / sp.E)),
        ("X ~ Beta(2, 3); Y ~ Uniform(0, 1)", sp.Rational(16, 9)),
        ("X ~ kernel(x*(1 - x)^2, 0 < x < 1); Y ~ Uniform(0, 1)", sp.Rational(4, 27)),
        ("X ~ truncated(kernel(5*x, 0 < x < 2), x < 1); Y ~ Uniform(0, 1)", 2),
        ("X ~ Logistic(0, 1); Y ~ Laplace(0, 1)", 2),  # approached, and never reached
        ("X ~ Cauchy(0, 1); Y ~ N(0, 1)", sp.oo),
        ("X ~ N(0, 1); Y ~ Exponential(rate=1)", sp.oo),
        ("X ~ Uniform(-1, 1); Y ~ density(3*y^2/2, -1 < y < 1)", sp.oo),
    ],
)
def test_envelopes(given, k):
    derivation = derive("envelope(X, Y)", given)
    assert_close(derivation.result, k)
    assert_all_steps_hold(derivation)


def test_an_envelope_has_cases():
    result = derive("envelope(X, Y)", "X ~ N(m, 1); Y ~ Normal(mean=0, sd=s)").result
    assert_close(value(result, m=1, s=2), 2 * sp.exp(sp.Rational(1, 6)))
    assert [float(value(result, m=m, s=1)) for m in (0, 1)] == [1, np.inf]


@pytest.mark.parametrize(
    "given, k",
    [
        (f"{TWO_HUMPS}; Y ~ Normal(mean=1.4, sd=1.2)", 2.4675675),
        ("X ~ kernel(exp(-x - sin(x)), x > 0); Y ~ Exponential(rate=1)", np.e),
        ("X ~ kernel(4 + x*sin(400*x), 0 < x < 3); Y ~ Uniform(0, 3)", 12 + 3 * 380.5 * np.pi / 400),
        ("X ~ kernel(1 + 9*exp(-10^5*(x - 0.37)^2) + x, 0 < x < 9); Y ~ Uniform(0, 9)", 9 * 10.37),
    ],
)
def test_an_envelope_with_no_closed_form_is_found_by_search(given, k):
    with pytest.raises(ss.NoClosedForm) as raised:
        derive("envelope(X, Y)", given)
    assert raised.value.derivation.compile()() == pytest.approx(k, rel=1e-6)


@pytest.mark.parametrize(
    "given, method, options, reference",
    [
        ("X ~ Weibull(shape=1.5, scale=2)", "inverse", {}, stats.weibull_min(1.5, scale=2)),
        ("X ~ N(3, 4)", "box-muller", {}, stats.norm(3, 2)),
        ("X ~ kernel(exp(2*x - x^2))", "box-muller", {}, stats.norm(1, 0.5**0.5)),
        ("X ~ N(0, 1)", "rejection", {"proposal": "Laplace(0, 1)"}, stats.norm()),
        ("X ~ Beta(2, 3)", "rejection", {"proposal": "U ~ Uniform(0, 1)", "k": 3}, stats.beta(2, 3)),
        ("X ~ Beta(1/9, 2)", "rejection", {"proposal": "kernel(y^(-8/9), 0 < y < 1)"}, stats.beta(1 / 9, 2)),
        ("X ~ N(10^6, 10^-4)", "adaptive", {}, stats.norm(1e6, 0.01)),
        ("X ~ Laplace(1, 2)", "adaptive", {}, stats.laplace(1, 2)),
        ("X ~ Gumbel(0, 1)", "adaptive", {}, stats.gumbel_r()),
        ("X ~ Uniform(2, 5)", "adaptive", {}, stats.uniform(2, 3)),
        ("X ~ Exponential(rate=3)", "adaptive", {}, stats.expon(scale=1 / 3)),
        ("X ~ Triangular(0, 4, 1)", "adaptive", {}, stats.triang(0.25, 0, 4)),
        ("X ~ kernel(exp(-x^4))", "adaptive", {}, stats.gennorm(4)),
    ],
)
def test_a_method_draws_from_the_law(given, method, options, reference):
    sampler = law(given).sampler(method, **options)
    draws = sampler.sample(N + 1, rng=np.random.default_rng(7))
    assert_follows(draws, reference.cdf)
    assert np.array_equal(draws, pickle.loads(pickle.dumps(sampler)).sample(N + 1, rng=7))
    assert not np.array_equal(draws, sampler.sample(N + 1, rng=8))
    assert [sampler.sample(size, rng=1).shape for size in (0, 1, (2, 3))] == [(0,), (1,), (2, 3)]
    assert sampler.derivation.check(timeout=None)


@pytest.mark.parametrize("method", ["inverse", "box-muller", "rejection", "adaptive", "ancestral"])
def test_a_compiled_distribution_takes_a_method_and_parameters(method):
    w = law("X ~ Normal(mean=lambda, sd=k)").compile()
    options = {"proposal": "Laplace(lambda, 1)"} if method == "rejection" else {}
    draws = w.sample(N, rng=2, method=method, lambda_=3, k=0.5, **options)
    assert_follows(draws, stats.norm(3, 0.5).cdf)
    with pytest.raises(ss.ModelError, match="k > 0"):
        w.sample(1, method=method, lambda_=3, k=-1, **options)
    with pytest.raises(ss.DataError, match="value for k"):
        w.sample(1, method=method, lambda_=3, **options)


def test_inversion_of_masses():
    draws = law("K ~ Poisson(4)").sampler("inverse").sample(N, rng=3)
    assert_has_masses(draws, stats.poisson(4).pmf)


def test_the_box_muller_pair_is_independent():
    sampler = law("X ~ N(0, 1)").sampler("box-muller")
    x, y = sampler.sample((N, 2), rng=4).T
    assert_follows(x**2 + y**2, stats.chi2(2).cdf)
    assert_close(value(sampler.derivation.result, x=1, y=-2), stats.norm.pdf(1) * stats.norm.pdf(2))


def test_rejection_under_a_kernel():
    def kernel(x):
        return 0.3 * np.exp(-((x - 0.3) ** 2)) + 0.7 * np.exp(-((x - 2) ** 2) / 0.3)

    sampler = law(TWO_HUMPS).sampler("rejection", proposal="Normal(mean=1.4, sd=1.2)")
    total = integrate.quad(kernel, -np.inf, np.inf)[0]
    assert (sampler.k, sampler.acceptance) == pytest.approx((2.4675675, total / 2.4675675))
    assert_mean(sampler.sample(N, rng=5) < 1, integrate.quad(kernel, -np.inf, 1)[0] / total)


def test_a_constant_may_depend_on_parameters():
    sampler = law("X ~ Beta(a, 1)").sampler("rejection", proposal="Uniform(0, 1)")
    assert sampler.envelope(a=4) == pytest.approx((4, 0.25))
    with pytest.raises(ss.ModelError, match="no multiple"):
        sampler.sample(1, a=0.5)


def test_adaptive_rejection_finds_a_mode_that_lies_far_in_a_tail():
    draws = law("X ~ kernel(exp(999*x), x < 0, exp(-x), x >= 0)").sampler("adaptive").sample(5 * N, rng=6)
    assert_follows(draws[draws > 0], stats.expon.cdf)
    assert_follows(-999 * draws[draws < 0], stats.expon.cdf)
    assert_mean(draws < 0, 1 / 1000)


def test_log_concavity_may_depend_on_parameters():
    sampler = law("X ~ Gamma(shape=a, rate=1)").sampler("adaptive")
    assert_follows(sampler.sample(N, rng=6, a=1.1), stats.gamma(1.1).cdf)
    with pytest.raises(ss.ModelError, match="log-concave"):
        sampler.sample(1, a=0.99)


@pytest.mark.parametrize(
    "given, method, options, words",
    [
        ("X ~ Laplace(0, 1)", "box-muller", {}, "is Laplace"),
        (TWO_HUMPS, "rejection", {"proposal": "N(1.4, 1.44)", "k": 2.467}, "least that does is 2.4675"),
        (TWO_HUMPS, "rejection", {"proposal": "N(1.4, 0.4)"}, "no multiple"),
        ("X ~ N(0, 1)", "rejection", {"proposal": "Uniform(-99, 99)"}, "no multiple"),
        ("X ~ N(0, 1)", "rejection", {"proposal": "N(X, 1)"}, "cannot depend"),
        ("X ~ N(0, 1)", "rejection", {"proposal": "Laplace(0, 1); a > 0"}, "one law"),
        ("X ~ N(0, 1)", "rejection", {"proposal": "Poisson(1)"}, "has atoms"),
        ("X ~ N(0, 1)", "rejection", {"proposal": "Laplace(99, 1)"}, "would be kept"),
        ("X ~ N(0, 1)", "rejection", {}, "needs a proposal"),
        ("X ~ N(0, 1)", "inverse", {"k": 2}, "takes no k"),
        ("X ~ N(0, 1)", "boxmuller", {}, "did you mean box-muller"),
        ("X ~ StudentT(30)", "adaptive", {}, "convex from"),
        ("X ~ kernel(x^2*exp(-x^2))", "adaptive", {}, "at 0"),
        ("X ~ density(1/4, 0 < x < 2, 1/2, 2 < x < 3)", "adaptive", {}, "jumps"),
        ("X ~ kernel(exp(abs(x)), -1 < x < 1)", "adaptive", {}, "bends upwards"),
        ("X ~ truncated(N(0, 1), abs(x) > 1)", "adaptive", {}, "0 from -1 to 1"),
        (TWO_HUMPS, "adaptive", {}, "log-concave"),
    ],
)
def test_a_method_that_does_not_apply_is_refused(given, method, options, words):
    with pytest.raises(ss.SymstatError, match=words):
        law(given).sampler(method, **options).sample(1)


def test_a_joint_density():
    draws = law("(X, Y) ~ density(8*x*y, 0 < x < y < 1)", "(X, Y)").compile().sample(N, rng=1)
    assert draws.shape == (N, 2)
    assert_follows(draws[:, 1], lambda y: y**4)
    assert_follows(draws[:, 0] / draws[:, 1], lambda r: r**2)


def test_named_joint_laws():
    normal = drawn("(X, Y) ~ MultivariateNormal(mean=[1, 2], cov=[[4, c], [c, 1]])", "(X, Y)", c=-1.5)
    assert_follows(normal.sum(axis=1), stats.norm(3, 2**0.5).cdf)
    counts = drawn("(X, Y, Z) ~ Multinomial(5, [1/2, 1/3, 1/6])", "(X, Y, Z)")
    assert counts.dtype.kind == "i" and (counts.sum(axis=1) == 5).all()
    assert_has_masses(counts[:, 2], stats.binom(5, 1 / 6).pmf)
    assert_follows(drawn("(X, Y, Z) ~ Dirichlet([1/2, 2, 3])", "(Z, X)")[:, 0], stats.beta(3, 2.5).cdf)


def test_a_joint_table():
    x, y = drawn("(X, Y) ~ table((0, 0): 1/2, (0, 1): 1/3, (2, 1): 1/6)", "(X, Y)").T
    assert_has_masses(x + y, lambda s: np.array([1 / 2, 1 / 3, 0, 1 / 6])[s])


@pytest.mark.parametrize("a", [2, 0.02])  # with the second, R often rounds to 1
def test_a_hierarchy(a):
    draws = drawn("K ~ Binomial(6, R); R ~ Beta(a, a)", "(R, K)", a=a)
    assert_has_masses(draws[:, 1], stats.betabinom(6, a, a).pmf)


def test_statistics_of_a_sample():
    subject = "(max(X), order(X, 2), samplevar(X), X[1] - mean(X), sum((X - mean(X))^2))"
    top, second, spread, residual, squares = drawn("X[1..n] ~ N(0, 1)", subject, n=9).T
    assert_follows(stats.norm.cdf(top), stats.beta(9, 1).cdf)
    assert_follows(stats.norm.cdf(second), stats.beta(2, 8).cdf)
    assert_follows(8 * spread, stats.chi2(8).cdf)
    assert_follows(residual, stats.norm(0, (8 / 9) ** 0.5).cdf)
    assert squares == pytest.approx(8 * spread)


def test_samples_with_a_shared_parent_a_random_size_or_a_law_for_each_place():
    assert_has_masses(drawn("R ~ Beta(2, 3); X[1..5] ~ Bernoulli(R)", "sum(X)"), stats.betabinom(5, 2, 3).pmf)
    assert_has_masses(drawn("N ~ Poisson(3); X[1..N] ~ Bernoulli(1/3)", "sum(X)"), stats.poisson(1).pmf)
    assert_follows(drawn("X[1..4] ~ Exponential(rate=i)", "sum(i*X)"), stats.gamma(4).cdf)


def test_a_subject_with_no_closed_form_is_drawn_from_the_model():
    w = law("X ~ Gumbel(0, 1); Y ~ LogNormal(0, s)", "X + Y").compile()
    assert w.parameters == ("s",)
    assert_mean(w.sample(N, rng=1, s=0.5), np.euler_gamma + np.exp(1 / 8))


def test_conditions():
    given = "X ~ Uniform(0, 1); Y ~ N(X, 1)"
    assert_follows(drawn(given, "(X, Y) | X = 1/4")[:, 1], stats.norm(0.25).cdf)
    assert_follows(drawn(given, "(X, Y) | Y > X and X < 1/2") @ [-1, 1], stats.halfnorm.cdf)
    assert (
        drawn("K ~ DiscreteUniform(48, 50); U ~ Uniform(0, 1)", "(K, U) | floor(K/49) = 0")[:, 0] == 48
    ).all()


@pytest.mark.parametrize(
    "given, of, words",
    [
        ("X ~ Any(mean=0, var=1); Y ~ N(0, 1)", "(X, Y)", "moments"),
        ("X ~ N(0, 1); Y ~ N(0, 1)", "(X, log(Y))", "no real value"),
        ("X ~ Uniform(0, 1); Y ~ N(0, 1)", "(X, Y) | X = 2", "fails|probability 0"),
        ("X ~ Uniform(0, 1); Y ~ Uniform(0, 1)", "(X, Y) | X + Y = 1", "too rare"),
        ("X ~ N(0, 1); Y ~ N(X, 1)", "(X, E[X | Y])", "write a formula"),
        ("X[1..10^9] ~ N(0, 1)", "(min(X), max(X))", "too large"),
    ],
)
def test_what_cannot_be_drawn_is_refused(given, of, words):
    with pytest.raises(ss.ModelError, match=words):
        drawn(given, of)


def printed(capsys, *arguments):
    assert run(["sample", *arguments, "--seed", "1"]) == 0
    return capsys.readouterr().out


def test_the_command_prints_the_same_draws_in_each_format(capsys, tmp_path):
    arguments = ["X ~ Exponential(rate=lambda)", "--set", "lambda=1/2", "-n", "1.4e5"]
    draws = np.array(printed(capsys, *arguments).split(), float)
    assert len(np.unique(draws)) == 140_000
    assert_follows(draws, stats.expon(scale=2).cdf)
    assert json.loads(printed(capsys, *arguments, "--json")) == {"of": "X", "draws": draws.tolist()}
    assert printed(capsys, *arguments, "-o", str(tmp_path / "x.npy")) == ""
    assert np.array_equal(np.load(tmp_path / "x.npy"), draws)


def test_the_command_prints_a_tuple_as_csv_and_whole_numbers_plainly(capsys):
    output = printed(capsys, "R ~ Uniform(0, 1); K ~ Binomial(20, R)", "--of", "(R, max(K, 10))", "-n", "50")
    header, *rows = output.splitlines()
    assert header == 'R,"max(K, 10)"'
    assert len(rows) == 50 and all(row.split(",")[1].isdigit() for row in rows)


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["X ~ Poisson(a)"], "--set a="),
        (["X ~ Poisson(a)", "--set", "a=-1"], "a > 0"),
        (["X ~ Poisson(a)", "--set", "a"], "a name and a number"),
        (["X ~ Poisson(1)", "--set", "rng=1"], "not among the parameters"),
        (["X ~ Poisson(1)", "-n", "2.5"], "positive whole number"),
        (["X ~ Poisson(1)", "-n", "-3"], "positive whole number"),
        (["X ~ Poisson(1)", "-k", "2"], "--method rejection"),
        (["X ~ N(0, 1)", "--method", "rejection", "--proposal", "Laplace(0, 1)", "-k", "1.3"], "not cover"),
    ],
)
def test_the_command_refuses_bad_input_and_leaves_an_old_file_alone(arguments, words, capsys, tmp_path):
    (old := tmp_path / "x.txt").write_text("mine")
    assert run(["sample", *arguments, "-o", str(old)]) == 2
    assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "mine"


def test_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-m", "symstat", "sample", "X ~ N(0, 1)", "-n", "1e12"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        float(process.stdout.readline())
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
