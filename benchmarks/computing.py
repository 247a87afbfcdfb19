"""Compiled functions and samplers, side by side with scipy.stats, SciPy's newer classes and numba-stats.

Each time is the least CPU time of several runs, on one thread. Each call gets new parameters, so that no
table of an earlier call is used again. `--each` shows every function, and names after it pick the families.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
import tracemalloc
from itertools import count
from statistics import geometric_mean

import numba_stats.expon
import numba_stats.gamma
import numba_stats.norm
import numba_stats.poisson
import numba_stats.t
import numpy as np
from numba_stats import binom as fast_binom
from scipy import stats

import symstat as ss

FAST = numba_stats
# The model and its parameters; then scipy.stats, numba-stats and NumPy's Generator, with their arguments.
FAMILIES = [
    ("Normal(mean=a, sd=b)", (1.0, 2.0), stats.norm, (1.0, 2.0), FAST.norm, (1.0, 2.0), "normal", (1, 2)),
    ("Exponential(scale=a)", (2.0,), stats.expon, (0.0, 2.0), FAST.expon, (0.0, 2.0), "exponential", (2,)),
    (
        "Gamma(shape=a, scale=b)",
        (2.5, 2.0),
        stats.gamma,
        (2.5, 0.0, 2.0),
        FAST.gamma,
        (2.5, 0.0, 2.0),
        "gamma",
        (2.5, 2),
    ),
    ("Beta(a, b)", (2.5, 3.5), stats.beta, (2.5, 3.5), None, (), "beta", (2.5, 3.5)),
    (
        "Weibull(shape=a, scale=b)",
        (1.5, 2.0),
        stats.weibull_min,
        (1.5, 0.0, 2.0),
        None,
        (),
        "weibull",
        (1.5,),
    ),
    ("Logistic(loc=a, scale=b)", (1.0, 2.0), stats.logistic, (1.0, 2.0), None, (), "logistic", (1, 2)),
    ("StudentT(a)", (7.0,), stats.t, (7.0,), FAST.t, (7.0, 0.0, 1.0), "standard_t", (7,)),
    ("Poisson(a)", (30.0,), stats.poisson, (30.0,), FAST.poisson, (30.0,), "poisson", (30,)),
    (
        "Binomial(b, a)",
        (0.3, 100.0),
        stats.binom,
        (100, 0.3),
        fast_binom,
        (100.0, 0.3),
        "binomial",
        (100, 0.3),
    ),
]
SIZES = (1, 1000, 1_000_000)
NUDGES = count()


def seconds(call, size):
    calls, best = max(1, min(200, 20_000 // size)), np.inf
    call()
    for _ in range(5):
        start = time.thread_time()
        for _ in range(calls):
            call()
        best = min(best, (time.thread_time() - start) / calls)
        if best > 0.1:
            break
    return best


def ours(function, x, values):
    first, *rest = values

    def call():
        a = first + next(NUDGES) * 1e-13
        return function(x, a=a, b=rest[0]) if rest else function(x, a=a)

    return call


def newer(family, arguments):
    if family is stats.norm:
        return stats.Normal(mu=arguments[0], sigma=arguments[1])
    if family is stats.binom:
        return stats.Binomial(n=arguments[0], p=arguments[1])
    names = family.shapes.split(", ") if family.shapes else []
    standard = stats.make_distribution(family)(**dict(zip(names, arguments, strict=False)))
    loc, scale = arguments[len(names) :] or (0, 1)
    return standard if (loc, scale) == (0, 1) else standard * scale + loc


def peak_memory(call):
    tracemalloc.start()
    output = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / output.nbytes


def measure(model, values, family, arguments, fast, fast_arguments, rng):
    law, frozen, new = ss.distribution(f"X ~ {model}"), family(*arguments), newer(family, arguments)
    backends = [law.compile(), law.compile(backend="numba")]
    density = "pdf" if hasattr(frozen, "pdf") else "pmf"
    for name in (density, f"log{density}", "cdf", "ppf"):
        for size in SIZES:
            x = rng.random(size) if name == "ppf" else frozen.rvs(size, random_state=rng) * 1.0
            x = x if size > 1 else float(x[0])
            peers = [getattr(frozen, name), getattr(new, name.replace("ppf", "icdf"))]
            times = [seconds(lambda peer=peer, x=x: peer(x), size) for peer in peers]
            if function := getattr(fast, name, None):
                others = (
                    [np.full(np.size(x), fast_arguments[0]), fast_arguments[1]]
                    if fast is fast_binom
                    else fast_arguments
                )
                times.append(seconds(lambda f=function, x=x, others=others: f(x, *others), size))
            calls = [ours(getattr(backend, name), x, values) for backend in backends]
            memory = max(map(peak_memory, calls)) if size == SIZES[-1] else 0
            yield f"{model} {name}", size, times[0], min(times), *(seconds(c, size) for c in calls), memory


def draws(model, values, method, arguments, rng):
    law, size = ss.distribution(f"X ~ {model}"), SIZES[-1]
    peer = seconds(lambda: getattr(rng, method)(*arguments, size), size)
    samplers = (law.compile(backend).sample for backend in ("numpy", "numba"))
    return [peer / seconds(ours(lambda n, s=s, **p: s(n, rng, **p), size, values), size) for s in samplers]


def typed(model):
    """The set-up in milliseconds, and the u-error."""
    law, u = ss.distribution(model), np.random.default_rng(0).random(100_000)
    law.export()
    start = time.thread_time()
    w = law.compile()
    x = w.ppf(u)
    elapsed = time.thread_time() - start
    return 1e3 * elapsed, max(abs(w.cdf(point) - level) for point, level in zip(x[:100], u, strict=False))


def main():
    rng = np.random.default_rng(1)
    families = [f for f in FAMILIES if any(word in f[0] for word in sys.argv[2:] or [""])]
    rows = [row for family in families for row in measure(*family[:6], rng)]
    for size in SIZES:
        chosen = [row for row in rows if row[1] == size]
        for name, _, scipy, best, plain, fast, _ in chosen * ("--each" in sys.argv):
            print(f"  {name:34}", *(f"{1e6 * t:10.2f}" for t in (scipy, best, plain, fast)), "us")
        for backend, column in (("numpy", 4), ("numba", 5)):
            scipy, best = ([row[peer] / row[column] for row in chosen] for peer in (2, 3))
            print(
                f"size {size}, {backend}: {geometric_mean(scipy):.1f} times scipy.stats "
                f"(least {min(scipy):.1f}), {geometric_mean(best):.1f} times the fastest peer"
            )
    print(f"memory: at most {max(row[-1] for row in rows):.1f} times the output")
    ratios = [draws(*family[:2], *family[6:], rng) for family in families]
    for backend, column in zip(("numpy", "numba"), zip(*ratios, strict=True), strict=True):
        print(
            f"draws, {backend}: {geometric_mean(column):.1f} times Generator:", *(f"{r:.1f}" for r in column)
        )
    for kernel in ("exp(-x^4)", "0.3*exp(-(x-0.3)^2) + 0.7*exp(-(x-2)^2/0.3)", "exp(-x^2 + sin(3*x))"):
        print(
            "{}: {:.0f} ms to compile and find 100,000 quantiles, u-error {:.0e}".format(
                kernel, *typed(f"X ~ kernel({kernel})")
            )
        )


if __name__ == "__main__":
    main()
