"""Every family against scipy.stats: on plain points, on tail points, and with an array of parameters.

Each figure is how many times as fast the NumPy back end is, in CPU time, at the best of three calls.
Names as arguments pick families.
"""

import sys
import time
import warnings
from statistics import geometric_mean

import numpy as np
from scipy import stats

import symstat as ss

SIZE = 20_000
VALUES = {"a": 1.7, "b": 2.9, "h": 9.5, "p": 0.3, "m": 5, "n": 12, "t": 20}
FAMILIES = {
    "Uniform(a, b)": lambda a, b: stats.uniform(a, b - a),
    "Exponential(scale=a)": lambda a: stats.expon(scale=a),
    "Normal(mean=a, sd=b)": lambda a, b: stats.norm(a, b),
    "Gamma(shape=a, scale=b)": lambda a, b: stats.gamma(a, scale=b),
    "Beta(a, b)": lambda a, b: stats.beta(a, b),
    "BetaPrime(a, h)": lambda a, h: stats.betaprime(a, h),
    "ChiSquared(a)": lambda a: stats.chi2(a),
    "Chi(a)": lambda a: stats.chi(a),
    "StudentT(h)": lambda h: stats.t(h),
    "F(a, h)": lambda a, h: stats.f(a, h),
    "LogNormal(a, p)": lambda a, p: stats.lognorm(p, scale=np.exp(a)),
    "Weibull(shape=a, scale=b)": lambda a, b: stats.weibull_min(a, scale=b),
    "Frechet(shape=h, scale=b)": lambda b, h: stats.invweibull(h, scale=b),
    "Pareto(shape=h, scale=b)": lambda b, h: stats.pareto(h, scale=b),
    "Lomax(shape=h, scale=b)": lambda b, h: stats.lomax(h, scale=b),
    "LogLogistic(shape=h, scale=b)": lambda b, h: stats.fisk(h, scale=b),
    "Cauchy(a, b)": lambda a, b: stats.cauchy(a, b),
    "Laplace(a, b)": lambda a, b: stats.laplace(a, b),
    "Logistic(a, b)": lambda a, b: stats.logistic(a, b),
    "Gumbel(a, b)": lambda a, b: stats.gumbel_r(a, b),
    "Rayleigh(a)": lambda a: stats.rayleigh(scale=a),
    "Maxwell(a)": lambda a: stats.maxwell(scale=a),
    "HalfNormal(a)": lambda a: stats.halfnorm(scale=a),
    "Levy(a)": lambda a: stats.levy(scale=a),
    "InverseGamma(h, b)": lambda b, h: stats.invgamma(h, scale=b),
    "Gompertz(shape=a, scale=b)": lambda a, b: stats.gompertz(a, scale=b),
    "InverseGaussian(a, b)": lambda a, b: stats.invgauss(a / b, scale=b),
    "Triangular(a, h, b)": lambda a, b, h: stats.triang((b - a) / (h - a), a, h - a),
    "Nakagami(a, b)": lambda a, b: stats.nakagami(a, scale=b**0.5),
    "Bernoulli(p)": lambda p: stats.bernoulli(p),
    "Binomial(n, p)": lambda n, p: stats.binom(n, p),
    "Poisson(a)": lambda a: stats.poisson(a),
    "Geometric(p)": lambda p: stats.geom(p),
    "NegativeBinomial(a, p)": lambda a, p: stats.nbinom(a, p),
    "DiscreteUniform(m, n)": lambda m, n: stats.randint(m, n + 1),
    "Hypergeometric(t, m, n)": lambda m, n, t: stats.hypergeom(t, m, n),
    "BetaBinomial(n, a, b)": lambda a, b, n: stats.betabinom(n, a, b),
    "Logarithmic(p)": lambda p: stats.logser(p),
    "Zipf(h)": lambda h: stats.zipf(h),
}


def seconds(function, x, values):
    best = np.inf
    for _ in range(3):
        start = time.thread_time()
        function(x, **values)
        if (best := min(best, time.thread_time() - start)) > 0.03:
            break
    return best


def ratios(model, setting, rng):
    w = ss.distribution(f"X ~ {model}").compile()
    values, density = {name: VALUES[name] for name in w.parameters}, "pdf" if hasattr(w, "pdf") else "pmf"
    size = SIZE if density == "pdf" else SIZE // 20  # some of SciPy's discrete functions loop in Python
    u = 10 ** -rng.uniform(3, 15, size) if setting == "tails" else rng.random(size)
    x = w.isf(u, **values)
    if setting == "arrays":
        name = w.parameters[0]
        whole = isinstance(values[name], int)
        values[name] = values[name] + (rng.integers(2, size=size) if whole else rng.random(size) / 10)
    peer, names = FAMILIES[model](**values), (density, f"log{density}", "sf", "isf")
    points = (u if name == "isf" else x for name in names)
    return [
        seconds(getattr(peer, name), at, {}) / seconds(getattr(w, name), at, values)
        for name, at in zip(names, points, strict=True)
    ]


def main():
    warnings.simplefilter("ignore")  # SciPy's
    rng, found = np.random.default_rng(1), {"plain": [], "tails": [], "arrays": []}
    print(f"{'density, its log, sf and isf':30}", *(f"{setting:>24}" for setting in found))
    for model in (m for m in FAMILIES if any(word in m for word in sys.argv[1:] or [""])):
        row = {setting: ratios(model, setting, rng) for setting in found}
        print(
            f"{model:30}", *(" " + " ".join(f"{r:5.3g}" for r in four) for four in row.values()), flush=True
        )
        for setting, four in row.items():
            found[setting] += four
    for setting, every in found.items():
        print(f"{setting}: {geometric_mean(every):.1f} times; {sum(r < 1 for r in every)} slower")


if __name__ == "__main__":
    main()
