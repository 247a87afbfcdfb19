"""Times symstat and sympy.stats side by side on a file of catalogue cases.

    python benchmarks/catalogue.py CASES.jsonl

Each line of the file has `given`, `ask` and `points`. Both run warm, one case at a time, and both
lose their caches, SymPy's included, before each case. sympy.stats gets one plain call.
"""

import argparse
import json
import re
import signal
import statistics
import time
from pathlib import Path

import sympy as sp
from sympy import stats
from sympy.core.cache import clear_cache

import symstat as ss

PEERS = {
    "Uniform": stats.Uniform,
    "Exponential": lambda x, scale: stats.Exponential(x, 1 / scale),
    "Normal": stats.Normal,
    "Gamma": stats.Gamma,
    "Beta": stats.Beta,
    "BetaPrime": stats.BetaPrime,
    "ChiSquared": stats.ChiSquared,
    "Chi": stats.Chi,
    "StudentT": stats.StudentT,
    "F": stats.FDistribution,
    "LogNormal": stats.LogNormal,
    "Weibull": lambda x, shape, scale: stats.Weibull(x, scale, shape),
    "Frechet": stats.Frechet,
    "Pareto": lambda x, shape, scale: stats.Pareto(x, scale, shape),
    "Lomax": stats.Lomax,
    "LogLogistic": lambda x, shape, scale: stats.LogLogistic(x, scale, shape),
    "Cauchy": stats.Cauchy,
    "Laplace": stats.Laplace,
    "Logistic": stats.Logistic,
    "Gumbel": lambda x, loc, scale: stats.Gumbel(x, scale, loc),
    "Rayleigh": stats.Rayleigh,
    "Maxwell": stats.Maxwell,
    "Levy": lambda x, scale: stats.Levy(x, 0, scale),
    "InverseGamma": stats.GammaInverse,
    "Gompertz": lambda x, shape, scale: stats.Gompertz(x, 1 / scale, shape),
    "InverseGaussian": stats.GaussianInverse,
    "Triangular": stats.Triangular,
    "Nakagami": stats.Nakagami,
    "Kumaraswamy": stats.Kumaraswamy,
    "Bernoulli": stats.Bernoulli,
    "Binomial": stats.Binomial,
    "Poisson": stats.Poisson,
    "Geometric": stats.Geometric,
    "NegativeBinomial": stats.NegativeBinomial,
    "Hypergeometric": stats.Hypergeometric,
    "BetaBinomial": stats.BetaBinomial,
    "Logarithmic": stats.Logarithmic,
    "Zipf": stats.Zeta,
}
CALLS = {
    "E": stats.E,
    "Var": stats.variance,
    "Skew": stats.skewness,
    "Kurt": stats.kurtosis,
    "entropy": stats.entropy,
    "cdf": lambda variable: stats.cdf(variable)(sp.Symbol("x", real=True)),
    "quantile": lambda variable: stats.quantile(variable)(sp.Symbol("u", positive=True)),
    "mgf": lambda variable: stats.moment_generating_function(variable)(sp.Symbol("t", real=True)),
}
WHOLE = {"Binomial": "n", "BetaBinomial": "n", "Hypergeometric": "Mgn"}
SPECIAL = {"oo": sp.oo, "-oo": -sp.oo, "nan": sp.nan}


class Overrun(BaseException):
    pass


def overrun(*_):
    raise Overrun


def peer(case):
    family, arguments = re.fullmatch(r"X ~ (\w+)\((.*)\)", case["given"]).groups()
    names = [argument.split("=")[-1].strip() for argument in arguments.split(",")]
    free = {"mu"} if family != "InverseGaussian" else set()
    free |= set(names) if family in ("Uniform", "Triangular") else set()
    symbols = [
        sp.Symbol(name, real=True)
        if name in free
        else sp.Symbol(name, positive=True, integer=name in WHOLE.get(family, "") or None)
        for name in names
    ]
    return CALLS[re.match(r"\w+", case["ask"])[0]](PEERS[family]("X", *symbols))


def ours(case):
    return ss.derive(case["ask"], given=case["given"], timeout=None).result


def is_right(result, case):
    if result.has(sp.Integral) or (result.has(sp.Sum) and not case.get("sum_ok")):
        return False
    for point in case["points"]:
        at = {s: sp.Rational(point["at"][s.name]) for s in result.free_symbols if s.name in point["at"]}
        value = result.subs(at).doit().evalf(30)
        if point["expect"] in SPECIAL:
            if value != SPECIAL[point["expect"]]:
                return False
        elif not abs(value - sp.Float(point["expect"], 30)) <= 1e-12 * abs(value) + 1e-20:
            return False
    return True


def timed(method, case, limit):
    """The seconds taken, and whether the answer was right."""
    ss.clear_caches()
    clear_cache()
    start, seconds = time.perf_counter(), None
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        result = sp.sympify(method(case))
        seconds = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, limit)
        return seconds, is_right(result, case)
    except (Overrun, Exception):
        return seconds or time.perf_counter() - start, False
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def describe(label, seconds):
    total, median, worst = sum(seconds), 1e3 * statistics.median(seconds), max(seconds)
    print(f"  {label:12} total {total:6.1f} s, median {median:5.1f} ms, worst {worst:4.1f} s")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", type=Path)
    parser.add_argument("--limit", type=float, default=10, help="seconds for one case")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8").splitlines()]
    signal.signal(signal.SIGALRM, overrun)
    for method in (ours, peer):
        timed(method, cases[1], options.limit)
    rows = [(timed(ours, case, options.limit), timed(peer, case, options.limit)) for case in cases]
    both = [row for row in rows if row[1][1]]
    for title, chosen in (("All cases", rows), ("The cases that sympy.stats gets right", both)):
        print(f"{title} ({len(chosen)}):")
        for i, label in enumerate(("symstat", "sympy.stats")):
            describe(label, [row[i][0] for row in chosen])
    print(f"Right: symstat {sum(row[0][1] for row in rows)}, sympy.stats {len(both)}")


if __name__ == "__main__":
    main()
