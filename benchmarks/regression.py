"""Times regression against statsmodels, counts the digits that each keeps, and times overbooking."""

import io
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from bayes import seconds

import symstat as ss

PEERS = {"normal": (sm.OLS, smf.ols, {}), "bernoulli": (sm.Logit, smf.logit, {"disp": 0})}
FLIGHT = {"seats": 10**6, "no_show": 0.05, "load": 0.6, "compensation": 0.2}
PEER_COMMAND = (
    "import sys, pandas, statsmodels.formula.api as f;"
    "print(f.ols('y ~ x0 + x1 + x2 + x3 + x4', pandas.read_csv(sys.argv[1])).fit().summary())"
)


def table(rows, width, family="normal"):
    rng = np.random.default_rng(0)
    x = rng.normal(5, 2, (width, rows))
    mean = (x - 5).sum(axis=0) / width**0.5 / 2
    y = mean + rng.normal(size=rows) if family == "normal" else (rng.logistic(size=rows) < mean) * 1.0
    formula = "y = a + " + " + ".join(f"b{k}*x{k}" for k in range(width))
    return formula, {f"x{k}": column for k, column in enumerate(x)} | {"y": y}


def compare(rows, width, family, runs):
    """Arrays against a ready design matrix, on which statsmodels is quickest; then a frame for both."""
    formula, columns = table(rows, width, family)
    (by_matrix, by_formula, options), frame = PEERS[family], pd.DataFrame(columns)
    design, theirs = sm.add_constant(frame.drop(columns="y")).to_numpy(), "y ~ " + "+".join([*columns][:-1])
    calls = (
        lambda: ss.regress(formula, columns, family=family).se,
        lambda: by_matrix(columns["y"], design).fit(**options).bse,
        lambda: ss.regress(formula, frame, family=family).se,
        lambda: by_formula(theirs, frame).fit(**options).bse,
    )
    np.testing.assert_allclose([*calls[0]().values()], calls[1](), rtol=1e-7)
    times = [*seconds(*calls[:2], runs=runs), *seconds(*calls[2:], runs=runs)]
    pairs = (f"{1e3 * a:10.3f}{1e3 * b:10.3f}{b / a:6.1f}x" for a, b in np.reshape(times, (2, 2)))
    print(f"{family:10}{rows:<9}{width:<6}", *pairs)


def growth(family):
    for rows in (10**5, 10**6, 10**7):
        formula, columns = table(rows, 5, family)
        (spent,) = seconds(lambda f=formula, c=columns: ss.regress(f, c, family=family), runs=3)
        tracemalloc.start()
        ss.regress(formula, columns, family=family)
        print(f"{family:10}{rows:<9}{1e3 * spent:8.1f} ms{tracemalloc.get_traced_memory()[1] / 1e6:8.0f} MB")
        tracemalloc.stop()


def digits(degree, low, high):
    """The fewest in any estimate, against the normal equations in 120 digits."""
    rng = np.random.default_rng(0)
    x = rng.uniform(low, high, 80)
    y = np.sin(x) + 0.003 * rng.normal(size=80)
    with mpmath.workdps(120):
        exact = mpmath.matrix([[mpmath.mpf(v) ** k for k in range(degree + 1)] for v in x])
        truth = np.array([*mpmath.lu_solve(exact.T * exact, exact.T * mpmath.matrix(y))], float)
    formula = "y = " + " + ".join(f"b{k}*x^{k}" for k in range(degree + 1))
    peer = sm.OLS(y, np.vander(x, degree + 1, increasing=True))
    fits = (
        [*ss.regress(formula, {"x": x, "y": y}).estimates.values()],
        peer.fit().params,
        peer.fit("qr").params,
    )
    kept = (np.clip(-np.log10(max(abs(fit / truth - 1).max(), 1e-16)), 0, 16) for fit in fits)
    x, y = np.tile(x, 12_500), np.tile(y, 12_500)
    (spent,) = seconds(lambda: ss.regress(formula, {"x": x, "y": y}), runs=3)
    print(
        f"degree {degree} on ({low}, {high}):", *(f"{k:5.1f}" for k in kept), f"; 10^6 rows in {spent:.2f} s"
    )


def from_cold(title, *arguments):
    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    print(f"{title}: {min(once() for _ in range(5)):.2f} s by the clock")


def commands():
    for rows in (10**3, 10**6):
        formula, columns = table(rows, 5)
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(columns).to_csv(path := Path(folder) / "data.csv", index=False, float_format="%.6f")
            from_cold(f"symstat regress, {rows} rows", "-m", "symstat", "regress", formula, path)
            from_cold("pandas and statsmodels", "-c", PEER_COMMAND, path)
    options = (f"--{name.replace('_', '-')}={value}" for name, value in FLIGHT.items())
    from_cold("symstat overbook", "-m", "symstat", "overbook", *options)


def overbooking():
    overbook = ss.overbook
    for title, runs in (("deriving too", 1), ("derived", 20)):
        (spent,) = seconds(lambda: str(overbook(**FLIGHT)), runs=runs)
        print(f"overbooking with its table, {title}: {1e3 * spent:.1f} ms")
    (spent,) = seconds(lambda: overbook(**FLIGHT).plot().savefig(io.BytesIO()), runs=3)
    print(f"with its plot: {1e3 * spent:.0f} ms")


def main():
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")
    overbooking()
    print(
        f"{'family':10}{'rows':9}{'width':6}",
        *(f"{kind:>10}{'peer, ms':>10}{'':7}" for kind in ("arrays", "frame")),
    )
    for family in PEERS:
        for rows, runs in ((10**3, 300), (10**6, 3)):
            for width in (1, 5, 20):
                compare(rows, width, family, runs)
    for family in PEERS:
        growth(family)
    print("digits of symstat, statsmodels, and statsmodels with QR")
    for case in ((10, -9, -3), (5, 0, 20), (3, 1947, 1962)):
        digits(*case)
    commands()


if __name__ == "__main__":
    main()
