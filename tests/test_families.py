"""Each family against scipy.stats, derived in symbols and then evaluated."""

import numpy as np
import pytest
from helpers import derive, value
from scipy import integrate, stats

import symstat as ss
from symstat.model.families import FAMILIES


class Kumaraswamy(stats.rv_continuous):
    def _cdf(self, x):
        return 1 - (1 - x**2.5) ** 3.5

    def _pdf(self, x):
        return 2.5 * 3.5 * x**1.5 * (1 - x**2.5) ** 2.5


A, B = 2.5, 3.5
HEAVY = 9.5
CASES = {
    "Uniform(a, b)": stats.uniform(A, B - A),
    "Exponential(rate=a)": stats.expon(scale=1 / A),
    "Normal(mean=a, var=b)": stats.norm(A, B**0.5),
    "Gamma(shape=a, rate=b)": stats.gamma(A, scale=1 / B),
    "Beta(a, b)": stats.beta(A, B),
    "BetaPrime(a, h)": stats.betaprime(A, HEAVY),
    "ChiSquared(a)": stats.chi2(A),
    "Chi(a)": stats.chi(A),
    "StudentT(h)": stats.t(HEAVY),
    "F(a, h)": stats.f(A, HEAVY),
    "LogNormal(a, p)": stats.lognorm(0.3, scale=np.exp(A)),
    "Weibull(shape=a, scale=b)": stats.weibull_min(A, scale=B),
    "Frechet(shape=h, scale=b)": stats.invweibull(HEAVY, scale=B),
    "Pareto(shape=h, scale=b)": stats.pareto(HEAVY, scale=B),
    "Lomax(shape=h, scale=b)": stats.lomax(HEAVY, scale=B),
    "LogLogistic(shape=h, scale=b)": stats.fisk(HEAVY, scale=B),
    "Cauchy(a, b)": stats.cauchy(A, B),
    "Laplace(a, b)": stats.laplace(A, B),
    "Logistic(a, b)": stats.logistic(A, B),
    "Gumbel(a, b)": stats.gumbel_r(A, B),
    "Rayleigh(a)": stats.rayleigh(scale=A),
    "Maxwell(a)": stats.maxwell(scale=A),
    "HalfNormal(a)": stats.halfnorm(scale=A),
    "Levy(a)": stats.levy(scale=A),
    "InverseGamma(h, b)": stats.invgamma(HEAVY, scale=B),
    "Gompertz(shape=a, scale=b)": stats.gompertz(A, scale=B),
    "InverseGaussian(a, b)": stats.invgauss(A / B, scale=B),
    "Triangular(a, h, b)": stats.triang((B - A) / (HEAVY - A), A, HEAVY - A),
    "Nakagami(a, b)": stats.nakagami(A, scale=B**0.5),
    "Kumaraswamy(a, b)": Kumaraswamy(a=0, b=1)(),
    "Bernoulli(p)": stats.bernoulli(0.3),
    "Binomial(n, p)": stats.binom(12, 0.3),
    "Poisson(a)": stats.poisson(A),
    "Geometric(p)": stats.geom(0.3),
    "NegativeBinomial(a, p)": stats.nbinom(A, 0.3),
    "DiscreteUniform(m, n)": stats.randint(5, 13),
    "Hypergeometric(t, m, n)": stats.hypergeom(20, 5, 12),
    "BetaBinomial(n, a, b)": stats.betabinom(12, A, B),
    "Logarithmic(p)": stats.logser(0.3),
    "Zipf(h)": stats.zipf(HEAVY),
}
POINT = {"a": A, "b": B, "h": HEAVY, "p": 0.3, "m": 5, "n": 12, "t": 20}


def computed(question, family, **extra):
    """By the formula where there is one, and numerically where there is not."""
    try:
        derivation = derive(question, f"X ~ {family}")
    except ss.NoClosedForm as error:
        derivation = error.derivation
    assert derivation.check(timeout=None)
    function = derivation.compile()
    return function(**{name: v for name, v in {**POINT, **extra}.items() if name in function.keywords})


def test_every_family_is_compared():
    assert {call.split("(")[0] for call in CASES} == {family.name for family in FAMILIES}
    assert len(FAMILIES) == 40


@pytest.mark.parametrize("family", CASES)
def test_the_functions_of_a_family_agree_with_scipy(family):
    peer = CASES[family]
    discrete = hasattr(peer.dist, "pmf")
    levels = np.array([0.07, 0.52, 0.93])
    x = np.array(
        [
            *peer.ppf(levels),
            peer.ppf(0.52) + 0.25,
            peer.support()[0] - 1 if peer.support()[0] > -np.inf else -9,
        ]
    )
    density = computed("pmf(X, x)" if discrete else "pdf(X, x)", family, x=x)
    np.testing.assert_allclose(density, peer.pmf(x) if discrete else peer.pdf(x), rtol=1e-9)
    np.testing.assert_allclose(
        computed("cdf(X, x)", family, x=x), peer.cdf(np.floor(x) if discrete else x), rtol=1e-9
    )
    np.testing.assert_allclose(computed("quantile(X, u)", family, u=levels), peer.ppf(levels), rtol=1e-8)


@pytest.mark.parametrize("family", [family for family in CASES if not family.startswith(("Cauchy", "Levy"))])
def test_the_moments_of_a_family_agree_with_scipy(family):
    got = [computed(f"{name}[X]", family) for name in ("E", "Var", "Skew", "ExKurt")]
    np.testing.assert_allclose(got, CASES[family].stats("mvsk"), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("family", [family for family, peer in CASES.items() if hasattr(peer.dist, "pdf")])
def test_the_entropy_of_a_family_agrees_with_scipy(family):
    assert computed("entropy(X)", family) == pytest.approx(CASES[family].entropy(), rel=1e-7)


@pytest.mark.parametrize(
    "family",
    ["Uniform(a, b)", "Gamma(shape=a, rate=b)", "Chi(a)", "Laplace(a, b)", "Rayleigh(a)", "Gumbel(a, b)"],
)
def test_generating_functions_agree_with_quadrature(family):
    peer = CASES[family]
    lo, hi = peer.ppf(1e-15), peer.isf(1e-15)

    def mean(f):
        return integrate.quad(lambda x: f(x) * peer.pdf(x), lo, hi, points=[peer.median()], limit=200)[0]

    assert computed("mgf(X, s)", family, s=-0.05) == pytest.approx(mean(lambda x: np.exp(-0.05 * x)))
    expected = complex(mean(lambda x: np.cos(0.4 * x)), mean(lambda x: np.sin(0.4 * x)))
    assert computed("cf(X, s)", family, s=0.4) == pytest.approx(expected)


@pytest.mark.parametrize(
    "given, question, form",
    [
        ("X ~ Gamma(shape=k, scale=theta)", "Var[X]", "k*theta^2"),
        ("X ~ Beta(a, b)", "Var[X]", "a*b/((a + b)^2*(a + b + 1))"),
        ("X ~ Weibull(shape=k, scale=lam)", "Var[X]", "lam^2*(gamma(1 + 2/k) - gamma(1 + 1/k)^2)"),
        ("X ~ N(mu, sigma^2)", "quantile(X, u)", "mu + sigma*Phiinv(u)"),
        ("X ~ Poisson(lam)", "Kurt[X]", "3 + 1/lam"),
        ("X ~ Geometric(p)", "Var[X]", "(1 - p)/p^2"),
        ("X ~ Pareto(shape=a, scale=s)", "E[X]", "Piecewise((a*s/(a - 1), a > 1), (oo, True))"),
        ("X ~ Uniform(a, b)", "E[X]", "(a + b)/2"),
    ],
)
def test_results_have_a_textbook_form(given, question, form):
    assert ss.text(derive(question, given).result) == form


def test_a_hypergeometric_kurtosis_is_right_where_the_usual_formula_divides_by_zero():
    result = derive("Kurt[X]", "X ~ Hypergeometric(M, g, n)").result
    assert value(result, M=2, g=1, n=1) == pytest.approx(1)  # a fair coin
    assert value(result, M=3, g=1, n=1) == pytest.approx(1.5)  # Bernoulli(1/3): 1/(pq) - 3
