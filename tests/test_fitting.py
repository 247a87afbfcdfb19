"""`fit`, against scipy.stats, textbook intervals and simulation."""

import json
import pickle

import numpy as np
import pytest
from scipy import optimize, stats

import symstat as ss
from symstat.cli import run
from symstat.model.families import FAMILIES

Z = np.random.default_rng(0).normal(size=200)
E = np.random.default_rng(1).exponential(size=200)
TWO_NORMALS = "mixture(w: N(m, s^2), 1 - w: N(u, v^2))"


def fit(law, data, *args, **options):
    return ss.fit(f"X ~ {law}", data, *args, timeout=None, **options)


class Kumaraswamy:
    def __init__(self, a, b):
        self.a, self.power = a, stats.beta(1, b)

    def rvs(self, size, random_state):
        return self.power.rvs(size, random_state=random_state) ** (1 / self.a)

    def logpdf(self, x):
        return self.power.logpdf(x**self.a) + np.log(self.a * x ** (self.a - 1))


MODELS = {
    "Uniform(a, b)": (lambda a, b: stats.uniform(a, b - a + 1e-15), 1, 4),
    "Exponential(rate=r)": (lambda r: stats.expon(0, 1 / r), 2),
    "Normal(mean=m, sd=s)": (stats.norm, 3, 2),
    "Gamma(shape=k, scale=s)": (lambda k, s: stats.gamma(k, 0, s), 0.5, 3e4),
    "Beta(a, b)": (stats.beta, 2, 5),
    "BetaPrime(a, b)": (stats.betaprime, 3, 6),
    "ChiSquared(d)": (stats.chi2, 4),
    "Chi(d)": (stats.chi, 3),
    "StudentT(d)": (stats.t, 3),
    "F(a, b)": (stats.f, 5, 9),
    "LogNormal(m, s)": (lambda m, s: stats.lognorm(s, 0, np.exp(m)), 1, 0.5),
    "Weibull(shape=k, scale=s)": (lambda k, s: stats.weibull_min(k, 0, s), 40, 3e9),
    "Frechet(shape=k, scale=s)": (lambda k, s: stats.invweibull(k, 0, s), 3, 2),
    "Pareto(shape=a, scale=s)": (lambda a, s: stats.pareto(a, 0, s), 3, 2),
    "Lomax(shape=a, scale=s)": (lambda a, s: stats.lomax(a, 0, s), 2, 2),
    "LogLogistic(shape=a, scale=s)": (lambda a, s: stats.fisk(a, 0, s), 3, 2e-7),
    "Cauchy(m, s)": (stats.cauchy, 5e6, 2),
    "Laplace(m, s)": (stats.laplace, 5, 2),
    "Logistic(m, s)": (stats.logistic, -5, 2),
    "Gumbel(m, s)": (stats.gumbel_r, 5e3, 2),
    "Rayleigh(s)": (lambda s: stats.rayleigh(0, s), 2),
    "Maxwell(s)": (lambda s: stats.maxwell(0, s), 2),
    "HalfNormal(s)": (lambda s: stats.halfnorm(0, s), 2),
    "Levy(s)": (lambda s: stats.levy(0, s), 2),
    "InverseGamma(a, s)": (lambda a, s: stats.invgamma(a, 0, s), 4, 2),
    "Gompertz(shape=a, scale=s)": (lambda a, s: stats.gompertz(a, 0, s), 0.3, 2),
    "InverseGaussian(m, s)": (lambda m, s: stats.invgauss(m / s, 0, s), 2, 3),
    "Triangular(a, b, c)": (lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a), 1, 5, 2.5),
    "Nakagami(m, w)": (lambda m, w: stats.nakagami(m, 0, np.sqrt(w)), 2, 3),
    "Kumaraswamy(a, b)": (Kumaraswamy, 2, 4),
    "Bernoulli(p)": (stats.bernoulli, 0.3),
    "Binomial(n, p)": (stats.binom, 8, 0.6),
    "Poisson(lam)": (stats.poisson, 4),
    "Geometric(p)": (stats.geom, 0.3),
    "NegativeBinomial(r, p)": (stats.nbinom, 3, 0.3),
    "DiscreteUniform(a, b)": (lambda a, b: stats.randint(a, b + 1), 2, 30),
    "Hypergeometric(N, 20, 10)": (lambda total: stats.hypergeom(total, 20, 10), 60),
    "BetaBinomial(n, a, b)": (stats.betabinom, 12, 2, 1.5),
    "Logarithmic(p)": (stats.logser, 0.7),
    "Zipf(s)": (stats.zipf, 2.5),
    "kernel(exp(k*cos(x - m)), -pi < x < pi); k > 0": (stats.vonmises, 9, 0.3),
    "kernel(exp(-(abs(x - m)/s)^p)); s, p > 0": (lambda m, s, p: stats.gennorm(p, m, s), 1, 2, 1.5),
    "truncated(N(m, s^2), x > 0)": (lambda m, s: stats.truncnorm(-m / s, np.inf, m, s), 1, 1),
    "density(2*(b - x)/b^2, 0 < x < b)": (lambda b: stats.triang(0, 0, b), 3),
}


def log_likelihood(family, x):
    def total(theta):
        with np.errstate(all="ignore"):
            law = family(*theta)
            return np.nan_to_num((getattr(law, "logpmf", None) or law.logpdf)(x).sum(), nan=-np.inf)

    return total


def assert_is_the_peak(found, total, rivals=()):
    """No point nearby is likelier, and the score is 0 wherever there is a standard error."""
    theta, errors = np.array([*found.estimates.values()]), np.array([*found.se.values()])
    assert found.loglik == pytest.approx(total(theta), rel=1e-9)
    steps = np.where(np.isnan(errors), np.where(theta % 1, 1e-6, 1), 1e-3 * errors)
    near = [theta + way * step for step in np.diag(steps) for way in (-1, 1)]
    assert all(total(other) <= found.loglik + 1e-9 for other in (*near, *rivals))


def test_every_family_is_tried():
    assert {family.name for family in FAMILIES} <= {law.partition("(")[0] for law in MODELS}


@pytest.mark.parametrize("law", MODELS)
def test_the_fit_is_the_peak_of_scipys_likelihood(law):
    family, *truth = MODELS[law]
    x = family(*truth).rvs(150, random_state=np.random.default_rng(3))
    assert_is_the_peak(fit(law, x), log_likelihood(family, x), [truth])


def test_a_kernel_with_no_closed_constant_matches_its_moments():
    found = fit("kernel(exp(-a*x^4 - b*x)); a > 0", x := Z[:40] + 1)
    grid = np.linspace(-12, 12, 4001)
    weights = np.exp(-found.estimates["a"] * grid**4 - found.estimates["b"] * grid)
    moments = [np.average(grid**k, weights=weights) for k in (1, 4)]
    assert moments == pytest.approx([x.mean(), (x**4).mean()], rel=1e-7)


def test_a_kernel_whose_constant_is_hypergeometric_matches_its_moment():
    found, grid = fit("kernel(exp(-a*x^2 - x^4))", x := Z[:40] / 2), np.linspace(-4, 4, 2001)
    weights = np.exp(-found.estimates["a"] * grid**2 - grid**4)
    assert np.average(grid**2, weights=weights) == pytest.approx((x**2).mean(), rel=1e-6)


def test_a_large_sample_gives_the_same_peak_in_any_order():
    x = stats.weibull_min(1.7, 0, 30).rvs(50_000, random_state=0)
    found, again = (fit("Weibull(shape=k, scale=s)", data) for data in (x, np.sort(x)))
    assert_is_the_peak(found, log_likelihood(MODELS["Weibull(shape=k, scale=s)"][0], x))
    assert found.estimates == pytest.approx(again.estimates, rel=1e-10)


def test_a_small_spread_far_from_zero_keeps_its_digits():
    assert fit("N(m, s^2)", 1e9 + np.array([-0.25, 0.25])).estimates == {"m": 1e9, "s": 0.25}


def test_the_highest_of_several_peaks_is_found():
    assert fit("Cauchy(m, 1)", [0, 0.1, 20, 20.1, 20.2, 50]).estimates["m"] == pytest.approx(20.1, abs=0.1)


def test_a_mixture_reaches_the_fixed_point_of_em():
    x = np.r_[Z, 4 + 2 * Z[:100]]
    weights, means, spreads = np.array([0.6, 0.4]), np.array([0.0, 4.0]), np.ones(2)
    for _ in range(1500):
        shares = weights * np.exp(-(((x[:, None] - means) / spreads) ** 2) / 2) / spreads
        shares /= shares.sum(axis=1, keepdims=True)
        weights, means = shares.mean(axis=0), x @ shares / shares.sum(axis=0)
        spreads = np.sqrt((shares * (x[:, None] - means) ** 2).sum(axis=0) / shares.sum(axis=0))
    expected = {"w": weights[0], "m": means[0], "s": spreads[0], "u": means[1], "v": spreads[1]}
    assert fit(TWO_NORMALS, x).estimates == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    "law", ["Weibull(shape=k, scale=s)", "Gamma(shape=k, scale=s)", "NegativeBinomial(r, p)"]
)
def test_censoring(law):
    family = MODELS[law][0]
    x = family(2, 0.4).rvs(150, random_state=1)
    limit = np.quantile(x, 0.7, method="lower")
    events = log_likelihood(family, x[x <= limit])

    def total(theta):
        return events(theta) + (x > limit).sum() * family(*theta).logsf(limit)

    assert_is_the_peak(fit(law, np.minimum(x, limit), censored=x > limit), total, [(2, 0.4)])


def test_a_column_of_flags_keeps_to_its_rows():
    found = fit("Exponential(scale=s)", {"t": [1, None, 2, 6], "alive": [0, 1, 0, 1]}, censored="alive")
    assert (found.estimates["s"], found.se["s"]) == pytest.approx((9 / 2, 4.5 / np.sqrt(2)))
    assert (found.n, found.censored, found.dropped) == (3, 1, 1)


def test_an_estimate_may_rest_on_a_bound_that_the_model_allows():
    found = fit("density((1 + t*x)/2, -1 < x < 1); -1 <= t <= 1", [0.2, 0.5, 0.9, -0.1])
    assert found.estimates["t"] == 1 == found.interval("t")[1]
    assert np.isnan(found.se["t"])


def test_exact_intervals_are_the_textbook_ones():
    x, tails = E[:9], np.array([0.95, 0.05])
    normal, pareto = fit("N(m, s^2)", x), fit("Pareto(shape=a, scale=s)", np.exp(x))
    assert normal.interval("m", 0.9) == pytest.approx(stats.t.interval(0.9, 8, x.mean(), stats.sem(x)))
    assert normal.interval("s", 0.9) == pytest.approx(np.sqrt(9 * x.var() / stats.chi2.ppf(tails, 8)))
    assert pareto.interval("a", 0.9) == pytest.approx(stats.chi2.isf(tails, 16) / (2 * (x - x.min()).sum()))
    assert fit("Uniform(0, b)", x).interval("b", 0.9) == pytest.approx((x.max(), x.max() / 0.1 ** (1 / 9)))
    known = fit("N(m, s^2); s known", x, known={"s": 3})
    assert known.interval("m", 0.9) == pytest.approx(stats.norm.interval(0.9, x.mean(), 1))


def test_a_large_sample_has_the_profile_interval_of_wilks():
    found = fit("Gamma(shape=k, scale=s)", x := stats.gamma.rvs(2, size=30_000, random_state=1))
    for s in found.interval("s"):
        best = optimize.minimize_scalar(lambda k, s=s: -stats.gamma.logpdf(x, k, 0, s).sum(), (1.9, 2.1))
        assert 2 * (found.loglik + best.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-6)


def test_a_small_sample_has_nearly_the_exact_interval():
    """With the shape given, the sum is a gamma variable, though the model does not show that."""
    x, hidden = E[:5], "density(x*exp(-x/s)/s^2, 0 < x < 1, x*exp(-x/s)/s^2, x >= 1); s > 0"
    found = fit(hidden, x)
    assert found.data()["parameters"]["s"]["kind"] == "profile"
    assert found.interval("s") == pytest.approx(x.sum() / stats.gamma.isf([0.025, 0.975], 10), rel=1e-3)


@pytest.mark.parametrize(
    "law, size, method",
    [
        ("Uniform(a, b)", 4, "mle"),
        ("Pareto(shape=a, scale=s)", 4, "mle"),
        ("Weibull(shape=k, scale=s)", 5, "mle"),
        ("Beta(a, b)", 200, "mom"),
    ],
)
def test_intervals_cover(law, size, method):
    family, *truth = MODELS[law]
    fits = [fit(law, x, method) for x in family(*truth).rvs((300, size), random_state=2)]
    for name, value in zip(fits[0].estimates, truth, strict=True):
        hits = sum(lo <= value <= hi for lo, hi in (found.interval(name, 0.8) for found in fits))
        assert stats.binomtest(hits, len(fits), 0.8).pvalue > 0.003


@pytest.mark.parametrize(
    "law, x, cause",
    [
        ("Gamma(shape=k, scale=s)", [1, -2, 3], "row 2 has -2, which is outside the support"),
        ("Poisson(lam)", [1, 2.5], "row 2 has 2.5"),
        ("Rayleigh(s)", [1, 0], "row 2 has 0"),
        ("Poisson(lam)", np.array([1, np.inf]), "infinite"),
        ("N(m, s^2)", [1], "at least 2"),
        ("N(m, s^2)", [0.1] * 3, "every value"),
        ("Poisson(lam)", [0, 0], "needs lam > 0"),
        ("Uniform(t, 2*t)", [1, 5], "needs t <= min"),
        ("StudentT(d)", Z / 2, "d tends to oo"),
        ("Binomial(n, p)", [0, 0, 1, 9, 14], "n tends to oo"),
        ("Cauchy(m, s)", [1, 1, 1, 2, 5], "s tends to 0"),
        ("Cauchy(m, s)", [1, 2], "no single maximum"),
        ("N(a*b, s^2)", Z + 3, "no single maximum"),
        ("kernel((1 + ((x - m)/s)^2/d)^(-(d + 1)/2)); s, d > 0", 1e8 * np.arange(5), "likelihood has no"),
        (TWO_NORMALS, np.r_[Z, 50], "no sound fit"),
        (TWO_NORMALS, Z.round(), "no sound fit"),
    ],
)
def test_no_degenerate_fit_is_returned(law, x, cause):
    with pytest.raises(ss.DataError, match=cause):
        fit(law, x)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"method": "ls"}, "not a method"),
        ({"censored": [0, 1]}, "each of the 3 rows"),
        ({"censored": [0, 1, 2]}, "row 3"),
        ({"censored": [1, 1, 1]}, "every observation"),
        ({"censored": [0, 1, 0], "method": "mom"}, "cannot use censored"),
        ({"known": {"lam": 1}}, "does not call it known"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ss.SymstatError, match=cause):
        fit("Poisson(lam)", [1, 2, 3], **options)


def test_a_result_outlives_its_data_and_its_process():
    x = E.copy()
    found, expected = fit("Exponential(scale=s)", x), stats.expon.logpdf(E, 0, E.mean()).sum()
    x[:] = 1
    assert found.loglik == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(found)).loglik == pytest.approx(expected)


@pytest.mark.parametrize("law, x, censored", [("Poisson(lam)", E.round(), None), ("Rayleigh(s)", E, E > 2)])
def test_the_plot_has_the_fit_and_its_quantiles(law, x, censored):
    over, against = fit(law, x, censored=censored).plot().axes
    assert "fit" in over.get_legend_handles_labels()[1]
    assert against.get_title() == "Q-Q plot"


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("id,$wait_$\n1,2\n2,\n3,4\n4,9\n")
    arguments = ["fit", "X ~ Pareto(shape=a, scale=s)", "data.csv", "--column", "$wait_$"]
    assert run([*arguments, "--json", "--level", "0.9", "-o", "fit.md", "--plot", "fit.svg"]) == 0
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert found["estimates"] == pytest.approx({"a": 3 / np.log(9), "s": 2})
    assert (found["dropped"], found["level"], found["parameters"]["s"]["se"]) == (1, 0.9, None)
    assert "| min(X) | 2 |" in (tmp_path / "fit.md").read_text()
    assert run(arguments[:3]) == 2
    assert "several columns" in capsys.readouterr().err
