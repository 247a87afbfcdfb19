"""Times ss.fit against scipy.stats once the model is derived; then its growth and coverage.

    python benchmarks/fitting.py [speed] [growth] [coverage]

Each time is the least CPU time of several runs. SciPy is told the location that the model fixes, so that both
estimate the same parameters.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from statistics import geometric_mean

import numpy as np
from scipy import stats

import symstat as ss
from symstat import fit

FAMILIES = [
    ("Normal(mean=m, sd=s)", stats.norm(5, 2), {}),
    ("Exponential(scale=s)", stats.expon(scale=2), {"floc": 0}),
    ("LogNormal(m, s)", stats.lognorm(0.5, scale=3), {"floc": 0}),
    ("InverseGaussian(m, s)", stats.invgauss(0.5, scale=3), {"floc": 0}),
    ("Gamma(shape=k, scale=s)", stats.gamma(2.5, scale=3), {"floc": 0}),
    ("Beta(a, b)", stats.beta(2, 5), {"floc": 0, "fscale": 1}),
    ("Weibull(shape=k, scale=s)", stats.weibull_min(1.7, scale=30), {"floc": 0}),
    ("Gumbel(m, s)", stats.gumbel_r(5, 2), {}),
    ("Logistic(m, s)", stats.logistic(5, 2), {}),
    ("Cauchy(m, s)", stats.cauchy(5, 2), {}),
]
POSITIVE = {"floc": 0}
OTHERS = [
    ("Uniform(a, b)", stats.uniform(1, 3), {}),
    ("Laplace(m, s)", stats.laplace(5, 2), {}),
    ("Pareto(shape=a, scale=s)", stats.pareto(3, scale=2), POSITIVE),
    ("Lomax(shape=a, scale=s)", stats.lomax(3, scale=2), POSITIVE),
    ("Frechet(shape=a, scale=s)", stats.invweibull(3, scale=2), POSITIVE),
    ("LogLogistic(shape=a, scale=s)", stats.fisk(3, scale=2), POSITIVE),
    ("InverseGamma(a, s)", stats.invgamma(4, scale=2), POSITIVE),
    ("Gompertz(shape=a, scale=s)", stats.gompertz(0.3, scale=2), POSITIVE),
    ("Nakagami(m, w)", stats.nakagami(2, scale=2), POSITIVE),
    ("Rayleigh(s)", stats.rayleigh(scale=2), POSITIVE),
    ("Maxwell(s)", stats.maxwell(scale=2), POSITIVE),
    ("HalfNormal(s)", stats.halfnorm(scale=2), POSITIVE),
    ("Levy(s)", stats.levy(scale=2), POSITIVE),
    ("ChiSquared(d)", stats.chi2(4), {"floc": 0, "fscale": 1}),
    ("Chi(d)", stats.chi(4), {"floc": 0, "fscale": 1}),
    ("StudentT(d)", stats.t(4), {"floc": 0, "fscale": 1}),
    ("F(a, b)", stats.f(5, 9), {"floc": 0, "fscale": 1}),
    ("BetaPrime(a, b)", stats.betaprime(3, 6), {"floc": 0, "fscale": 1}),
    ("Triangular(a, b, c)", stats.triang(0.4, 1, 4), {}),
]
"""The other continuous families that both have."""
MIXTURE = "mixture(w: N(m, s^2), 1 - w: N(m + d, v^2)); d > 0"
COVERAGE = {
    "Exponential(scale=s)": {"s": 2},
    "Normal(mean=m, sd=s)": {"m": 1, "s": 2},
    "Pareto(shape=a, scale=s)": {"a": 3, "s": 2},
    "Uniform(a, b)": {"a": 1, "b": 4},
    "Gamma(shape=k, scale=s)": {"k": 2, "s": 3},
    "Weibull(shape=k, scale=s)": {"k": 1.5, "s": 3},
    "Cauchy(m, s)": {"m": 1, "s": 2},
    "Laplace(m, s)": {"m": 1, "s": 2},
    "Poisson(lam)": {"lam": 3},
}


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    times: list[float] = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 400):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed() -> None:
    for size in (10**3, 10**6):
        print(f"\n{size:,} rows: ms for symstat, with loglik and se, for SciPy; the ratio")
        ratios, full = [], []
        for name, law, fixed in FAMILIES + OTHERS:
            x, given = law.rvs(size, random_state=1), f"X ~ {name}"

            def with_errors(x: np.ndarray = x, given: str = given) -> object:
                return (found := fit(given, x)).se, found.loglik

            with_errors()
            ours, more = seconds(lambda x=x, given=given: fit(given, x)), seconds(with_errors)
            theirs = seconds(lambda x=x, law=law, fixed=fixed: law.dist.fit(x, **fixed))
            ratios.append(theirs / ours)
            full.append(theirs / more)
            print(f"{name:30}{1e3 * ours:10.3f}{1e3 * more:10.3f}{1e3 * theirs:10.3f}{ratios[-1]:8.1f}")
            if len(ratios) in (len(FAMILIES), len(FAMILIES + OTHERS)):
                means = f"{geometric_mean(ratios):.1f}; with loglik and se {geometric_mean(full):.1f}"
                print(f"geometric mean of {len(ratios)}: {means}", flush=True)


def growth() -> None:
    print("\nms and peak MB at 10^5, 10^6 and 10^7 rows")
    rng = np.random.default_rng(1)
    two = rng.normal(size=10**7) + 4 * (rng.random(10**7) < 0.4)
    cases = [(name, law.rvs(10**7, random_state=1)) for name, law, _ in FAMILIES[::3]]
    for name, data in [*cases, (MIXTURE, two)]:
        cells = []
        for x in (data[: 10**power] for power in (5, 6, 7)):
            taken = seconds(lambda x=x, name=name: fit(f"X ~ {name}", x))
            tracemalloc.start()
            fit(f"X ~ {name}", x)
            cells.append(f"{1e3 * taken:9.1f}{tracemalloc.get_traced_memory()[1] / 1e6:6.0f}")
            tracemalloc.stop()
        print(f"{name[:28]:28}", *cells)


def coverage(runs: int = 2000) -> None:
    print(f"\nper cent of {runs:,} intervals at 95% that cover, for samples of 10 and of 50")
    for name, truth in COVERAGE.items():
        law, rng, cells = ss.distribution(f"X ~ {name}").compile(), np.random.default_rng(1), []
        for size in (10, 50):
            fits = [fit(f"X ~ {name}", law.sample(size, rng=rng, **truth)) for _ in range(runs)]
            for parameter, value in truth.items():
                hits = sum(lo <= value <= hi for lo, hi in (found.interval(parameter) for found in fits))
                cells.append(f"{parameter} {100 * hits / runs:.1f}")
        print(f"{name:28}", *cells, sep="  ")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "growth", "coverage"]:
        {"speed": speed, "growth": growth, "coverage": coverage}[part]()
