"""Times each kind of plot, to a PNG, once its law is derived and compiled."""

import time
from functools import partial

import numpy as np

import symstat as ss

RUNS = 3


def cases():
    gamma, counts = ss.distribution("X ~ Gamma(shape=k, scale=1)"), ss.distribution("K ~ Poisson(lam)")
    total = ss.distribution("X[1..n] ~ Uniform(0, 1)", of="sum(X)")
    yield "a density, 8 curves", partial(gamma.plot, k=range(1, 9))
    for mean in (4, 10**6):
        yield f"Poisson({mean:,})", partial(counts.plot, lam=mean)
    for n in (10, 1000):
        yield f"a simulated sum of {n:,} terms", partial(total.plot, n=n)
    for n in (10**3, 10**6):
        yield f"running means of {n:,}", partial(gamma.plot_means, n, k=2)
        yield f"an ECDF of {n:,}", partial(gamma.plot_ecdf, [n], k=2)
        yield f"{n:,} draws", partial(gamma.plot_draws, np.random.default_rng(0).gamma(2, size=n), k=2)


def seconds(plot):
    start = time.process_time()
    plot()._repr_png_()
    return time.process_time() - start


if __name__ == "__main__":
    for name, plot in cases():
        print(f"| {name} | {min(seconds(plot) for _ in range(RUNS)):.2f} |")
