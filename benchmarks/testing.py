"""Times each test, once derived, against its counterpart in scipy.stats; and the command against a script."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from scipy import stats

import symstat as ss

RUNS = 7
NORMAL = "X ~ Normal(mean=0, sd=1)"
SCRIPT = "import sys, pandas, scipy.stats; scipy.stats.ttest_1samp(pandas.read_csv(sys.argv[1]).x, 0)"


def pairs(n):
    """Both sides start from the same data, and give the statistic and the p-value."""
    rng = np.random.default_rng(0)
    x, y, z = rng.normal(size=(3, n))
    k, (rows, columns) = round(0.3 * n + 0.5 * n**0.5), rng.integers(0, 4, (2, n))
    counts = rng.poisson(50, n)
    return {
        "t": (lambda: ss.test("t", x, mean=0), lambda: stats.ttest_1samp(x, 0)),
        "t2": (lambda: ss.test("t2", x, y), lambda: stats.ttest_ind(x, y)),
        "welch": (lambda: ss.test("welch", x, y), lambda: stats.ttest_ind(x, y, equal_var=False)),
        "paired": (lambda: ss.test("paired", x, y), lambda: stats.ttest_rel(x, y)),
        "anova": (lambda: ss.test("anova", x, y, z), lambda: stats.f_oneway(x, y, z)),
        "proportion": (
            lambda: ss.test("proportion", successes=k, n=n, p=0.3),
            lambda: stats.binomtest(k, n, 0.3),
        ),
        "chi2, tally": (
            lambda: ss.test("chi2", rows, tally=True),
            lambda: stats.chisquare(stats.contingency.crosstab(rows).count),
        ),
        "chi2, counts": (lambda: ss.test("chi2", counts), lambda: stats.chisquare(counts)),
        "independence": (
            lambda: ss.test("independence", rows, columns, tally=True),
            lambda: stats.chi2_contingency(stats.contingency.crosstab(rows, columns).count),
        ),
        "ks": (lambda: ss.test("ks", x, given=NORMAL), lambda: stats.kstest(x, "norm")),
    }


def seconds(call, repeats):
    return min(timeit.repeat(call, timer=time.process_time, number=repeats, repeat=RUNS)) / repeats


def wall(command):
    return min(
        timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1, repeat=3)
    )


def main():
    print(f"{os.cpu_count()} cores, least CPU time of {RUNS} runs, in ms")
    for n in (10**3, 10**6):
        for kind, (ours, peer) in pairs(n).items():
            assert np.isclose(ours().pvalue, peer().pvalue, rtol=1e-4), kind
            a, b = (seconds(call, max(10**5 // n, 1)) for call in (ours, peer))
            print(f"{kind:13}{n:8} symstat {1e3 * a:8.3f}  scipy {1e3 * b:8.3f} {b / a:6.1f}x")
    with tempfile.TemporaryDirectory() as folder:
        for n in (10**3, 10**6):
            path = Path(folder, "x.csv")
            np.savetxt(path, np.random.default_rng(0).normal(size=n), "%.6f", header="x", comments="")
            a = wall([sys.executable, "-m", "symstat", "test", "t", path, "--mean", "0"])
            b = wall([sys.executable, "-c", SCRIPT, path])
            print(f"command, t   {n:8} symstat {a:6.2f} s  pandas and scipy {b:6.2f} s of wall time")


if __name__ == "__main__":
    main()
