"""Compiled and exported functions, against mpmath's values of the textbook's formulas."""

import ctypes
import json
import math
import pickle
import subprocess
import sys
from functools import cache

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import symstat as ss
from symstat.cli import run
from symstat.codegen.loading import library_of, loaded, module_of

INF = mp.inf
GAMMA = "X ~ Gamma(shape=k, scale=s)"


@cache
def law(given, of=None):
    return ss.distribution(given, of, timeout=None)


@cache
def compiled(given, backend="numpy"):
    return law(given).compile(backend)


def gamma_law(k, s):
    return (
        lambda x: (x / s) ** (k - 1) * mp.exp(-x / s) / mp.gamma(k) / s,
        lambda x: mp.gammainc(k, 0, x / s, regularized=True),
        lambda x: mp.gammainc(k, x / s, INF, regularized=True),
    )


def normal_law(m, s):
    return lambda x: mp.npdf(x, m, s), lambda x: mp.ncdf(x, m, s), lambda x: mp.ncdf(-x, -m, s)


def beta_law(a, b):
    return (
        lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
        lambda x: mp.betainc(a, b, 0, x, regularized=True),
        lambda x: mp.betainc(b, a, 0, 1 - x, regularized=True),
    )


def poisson_law(m):
    return (
        lambda k: m**k * mp.exp(-m) / mp.factorial(k),
        lambda k: mp.gammainc(k + 1, m, INF, regularized=True),
        lambda k: mp.gammainc(k + 1, 0, m, regularized=True),
    )


def quartic_law():
    def above(x):
        half = mp.gammainc(0.25, x**4, INF, regularized=True) / 2
        return half if x > 0 else 1 - half

    return lambda x: mp.exp(-(x**4)) * 2 / mp.gamma(0.25), lambda x: above(-x), above


def kumaraswamy_law(a, b):
    return (
        lambda x: a * b * x ** (a - 1) * (1 - x**a) ** (b - 1),
        lambda x: -mp.expm1(b * mp.log1p(-(x**a))),
        lambda x: mp.exp(b * mp.log1p(-(x**a))),
    )


def wavy_law():
    def kernel(x):
        return mp.exp(-x - mp.sin(x))

    period = mp.quad(kernel, mp.linspace(0, 2 * mp.pi, 5)) / -mp.expm1(-2 * mp.pi)

    def above(x):
        return (
            mp.quad(lambda y: kernel(x + y) * mp.exp(x), mp.linspace(0, 2 * mp.pi, 5))
            * mp.exp(-x)
            / -mp.expm1(-2 * mp.pi)
            / period
        )

    return lambda x: kernel(x) / period, lambda x: 1 - above(x), above


CASES = [
    ("X ~ Normal(mean=m, sd=s)", normal_law, {"m": 1.0, "s": 2.0}, [-900, -60, 0.3, 2.5, 20, 5000]),
    (GAMMA, gamma_law, {"k": 2.5, "s": 2.0}, [1e-200, 1e-7, 3, 90, 4000]),
    (GAMMA, gamma_law, {"k": 0.002, "s": 1e100}, [1e-50, 1e100, 3e102]),
    (GAMMA, gamma_law, {"k": 2e4, "s": 1.0}, [17000, 19900, 20100, 21500]),
    (
        "X ~ density(x^(k-1)*exp(-x/s)/(gamma(k)*s^k), x > 0)",
        gamma_law,
        {"k": 300.0, "s": 0.5},
        [1, 140, 900],
    ),
    ("X ~ Beta(a, b)", beta_law, {"a": 2.5, "b": 3.5}, [1e-150, 0.4, 1 - 2**-40]),
    ("X ~ Beta(a, b)", beta_law, {"a": 900.0, "b": 0.5}, [0.1, 0.99, 1 - 2**-30]),
    ("X ~ Kumaraswamy(a, b)", kumaraswamy_law, {"a": 2.5, "b": 1e9}, [1e-27, 1e-4, 0.3]),
    ("X ~ Poisson(m)", poisson_law, {"m": 30.0}, [0, 28, 200, 3000]),
    ("X ~ Poisson(m)", poisson_law, {"m": 2e4}, [17000, 20100, 21500]),
    ("X ~ kernel(exp(-x^4))", quartic_law, {}, [-9, -0.5, 1.2, 4]),
    ("X ~ kernel(exp(-x - sin(x)), x > 0)", wavy_law, {}, [0.01, 2, 30]),
]


def references(functions, x, density):
    """Each function's value at a point."""
    height, below, above = (function(mp.mpf(x)) for function in functions)
    logs = [
        mp.log1p(-other) if other < 0.5 else mp.log(own) for own, other in ((below, above), (above, below))
    ]
    values = {density: height, f"log{density}": mp.log(height), "cdf": below, "sf": above}
    return values | {"logcdf": logs[0], "logsf": logs[1]}


def assert_accurate(call, functions, points, values, density, names=None):
    for x in map(float, points):
        truth, moved = (references(functions, mp.mpf(x) * (1 - shift), density) for shift in (0, 4e-15))
        for name in names or truth:
            allowed = 2e-13 * abs(truth[name]) + abs(moved[name] - truth[name]) + 1e-300
            assert abs(call(name, x, values) - truth[name]) <= allowed, (name, x)
        name, level = min((("ppf", truth["cdf"]), ("isf", truth["sf"])), key=lambda pair: pair[1])
        if level > 1e-300 and density == "pdf" and not names:
            assert call(name, float(level), values) == pytest.approx(
                x, rel=1e-12 + 2e-15 * float(level / truth["pdf"] / abs(x)), abs=0
            )
        elif level > 1e-300 and not names:
            assert call(name, float(level) * (1 - 1e-9 if name == "ppf" else 1 + 1e-9), values) == x


@cache
def callable_for(given, target):
    if target == "floats":
        return lambda name, x, values: getattr(compiled(given), name)(x, **values)
    return loaded(law(given).export(target), target)


@pytest.mark.parametrize("target", ["floats", "numpy", "numba", "c"])
@pytest.mark.parametrize("given, textbook, values, points", CASES)
def test_each_target_keeps_its_digits(given, textbook, values, points, target):
    with mp.workdps(40):
        functions = textbook(*map(mp.mpf, values.values()))
        assert_accurate(
            callable_for(given, target), functions, points, values, "pmf" if "Poisson" in given else "pdf"
        )


def test_jax_keeps_its_digits_and_has_gradients():
    import jax

    module = module_of(law(GAMMA).export("jax"), "jax")
    with mp.workdps(40):
        for _, _, values, points in CASES[1:4]:
            functions = gamma_law(*map(mp.mpf, values.values()))
            assert_accurate(
                lambda name, x, values: float(module[name](x, **values)),
                functions,
                points,
                values,
                "pdf",
                ["sf"],
            )
    slopes = jax.jit(jax.grad(lambda x, k: module["pdf"](x, k=k, s=2.0), (0, 1)))
    expected = [mp.diff(lambda x, k: gamma_law(k, 2)[0](x), (3, 2.5), order) for order in ((1, 0), (0, 1))]
    assert [*map(float, slopes(3.0, 2.5))] == pytest.approx([*map(float, expected)], rel=1e-10, abs=1e-15)
    assert [*map(float, (*slopes(0.0, 2.5), *slopes(-1.0, 2.5)))] == [0, 0, 0, 0]


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("size", [150, 1000, 30000])
@pytest.mark.parametrize(
    "given, peer",
    [
        ("X ~ Gamma(shape=2.5, scale=2)", stats.gamma(2.5, scale=2)),
        ("X ~ Beta(0.7, 3.5)", stats.beta(0.7, 3.5)),
        ("X ~ Binomial(100, 0.3)", stats.binom(100, 0.3)),
        ("X ~ kernel(exp(-abs(x)^3))", stats.gennorm(3)),
        ("X ~ Truncated(N(0, 1), -1 < x < 2.49)", stats.truncnorm(-1, 2.49)),
    ],
)
def test_tables_agree_with_scipy(given, peer, size, backend):
    w, u = compiled(given, backend), np.random.default_rng(size).random(size)
    x = np.append(peer.ppf(u[:2000]).repeat(-(-size // 2000)), [np.nan, -np.inf, np.inf, -5.5, 2.5])
    for name in ("cdf", "sf", "pmf" if "Binomial" in given else "pdf"):
        with np.errstate(all="ignore"):
            expected = np.where(np.isinf(x) & (name[0] == "p"), 0, getattr(peer, name)(x))
        np.testing.assert_allclose(getattr(w, name)(x), expected, rtol=1e-10)
    np.testing.assert_allclose(w.ppf(u)[:2000], peer.ppf(u[:2000]), rtol=1e-10)


def test_far_tails_of_an_array_do_not_come_from_the_other_tail():
    x = np.array([10.0, 20, 30, 40, 50])
    with mp.workdps(40):
        root = [mp.sqrt(6 / mp.mpf(v)) for v in x]
        expected = [
            mp.log(mp.ncdf(-r * (2 * v - 1)) - mp.exp(24) * mp.ncdf(-r * (2 * v + 1)))
            for r, v in zip(root, x, strict=True)
        ]
    found = compiled("X ~ InverseGaussian(mean=m, shape=s)").logsf(x, m=0.5, s=6)
    np.testing.assert_allclose(found, [*map(float, expected)], rtol=1e-13)


def test_scalars_arrays_and_nan():
    w = compiled(GAMMA)
    assert type(w.cdf(1, k=2, s=np.float64(1))) is float
    assert w.cdf([[1], [2]], k=[1, 2, 3], s=1).shape == (2, 3)
    np.testing.assert_allclose(w.sf(np.arange(6.0)[::2], k=1, s=[1, 2, np.nan]), [1, math.exp(-1), np.nan])
    assert w.pdf([], k=1, s=1).shape == (0,)
    np.testing.assert_equal(w.ppf([0, 1, -0.1, np.nan], k=2, s=1), [0, np.inf, np.nan, np.nan])
    assert [w.pdf(0, k=k, s=2) for k in (0.5, 1, 2)] == [np.inf, 0.5, 0]


def test_quantiles_beyond_the_floats():
    assert compiled(GAMMA).ppf(0.1, k=0.001, s=1) == 0  # it is near 10^-1000
    assert compiled("X ~ Pareto(shape=a, scale=1)").isf(0.1, a=0.001) == np.inf


@pytest.mark.parametrize(
    "values, error, words",
    [
        ({"k": -1, "s": 1}, ss.ModelError, "k = -1"),
        ({"k": 1, "s": [1, 0]}, ss.ModelError, "s = 0"),
        ({"k": 1}, ss.DataError, "give a value for s"),
        ({"k": "1", "s": 1}, ss.DataError, "k must be a real number"),
    ],
)
def test_bad_parameters_are_named(values, error, words):
    for call in (compiled(GAMMA).pdf, compiled(GAMMA).sample):
        with pytest.raises(error, match=words):
            call(2, **values)


def test_a_law_with_an_atom_and_a_density():
    w = law("X ~ N(0, 1); Y = max(X, 0)").compile()
    assert [w.pmf(0), w.ppf(0.3), w.cdf(-1e-9)] == [0.5, 0, 0]
    assert w.sf(3) == pytest.approx(float(mp.ncdf(-3)), rel=1e-14)
    with pytest.raises(ss.ModelError, match="has atoms"):
        w.pdf(1)


def test_a_constant_that_needs_a_rare_function_is_integrated():
    expected = 1 / mp.quad(lambda x: mp.exp(-(x**4) - 3 * x**2), [-6, 0, 6])
    assert compiled("X ~ kernel(exp(-x^4 - c*x^2))").pdf(0, c=3) == pytest.approx(float(expected), rel=1e-13)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_draws_are_reproducible_and_follow_the_law(backend):
    w = pickle.loads(pickle.dumps(compiled(GAMMA, backend)))
    draws = w.sample(50000, rng=np.random.default_rng(3), k=2.5, s=2)
    np.testing.assert_array_equal(draws, w.sample(50000, rng=3, k=2.5, s=2))
    assert stats.kstest(draws, stats.gamma(2.5, scale=2).cdf).pvalue > 0.01
    counts = compiled("X ~ Poisson(m)", backend).sample((20000, 2), rng=4, m=[3, 300])
    assert counts.dtype == np.int64
    assert (np.abs(counts.mean(axis=0) - [3, 300]) < 4 * np.sqrt(np.array([3, 300]) / 20000)).all()


@pytest.mark.parametrize("target", ["numpy", "numba", "jax", "c"])
@pytest.mark.parametrize("mean, sd", [("double", "lambda"), ("np", "t1")])
def test_awkward_names_stay_safe(mean, sd, target):
    source = law(f"X ~ Normal(mean={mean}, sd={sd})").export(target)
    values = dict(sorted({mean: 1.0, sd.replace("lambda", "lambda_"): 2.0}.items()))
    assert loaded(source, target)("pdf", 0.0, values) == pytest.approx(float(mp.npdf(0, 1, 2)), rel=1e-14)


@pytest.mark.parametrize("given", [GAMMA, "X ~ table(0: 1/4, 2: 3/4)", "X ~ Binomial(n, p)", CASES[-1][0]])
def test_c_has_no_warnings(given):
    assert library_of(law(given).export("c"), "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror").law_cdf


def test_an_export_stands_alone(tmp_path):
    assert run(["export", GAMMA, "-o", str(tmp_path / "law.py")]) == 0
    script = "import sys, law; print(law.sf(2.0, k=1, s=2), {'symstat', 'sympy'} & set(sys.modules))"
    value, imported = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert (float(value), imported) == (pytest.approx(math.exp(-1)), "set()")


def test_a_function_that_a_target_lacks_is_refused_by_name():
    with pytest.raises(ss.SymstatError, match="besselk"):
        law("X ~ N(0, 1); Y ~ N(0, 1)", "X*Y").export("c")


@pytest.mark.parametrize("target", ["numpy", "jax", "c", "compile"])
def test_a_derivation_is_rewritten_for_floats(target):
    derivation = ss.derive("P(X < t)", "X ~ Exponential(rate=2); t > 0", timeout=None)
    if target == "c":
        function = library_of(derivation.export("c"), "-Wall", "-Wextra", "-Werror").value
        function.restype = ctypes.c_double
        found = function(ctypes.c_double(1e-200))
    else:
        function = (
            derivation.compile()
            if target == "compile"
            else module_of(derivation.export(target), target)["value"]
        )
        found = float(function(t=1e-200))
    assert found == pytest.approx(2e-200, rel=1e-15, abs=0)


def test_the_report_measures_the_code_that_was_written(capsys, monkeypatch):
    def worst():
        assert run(["export", "X ~ Logistic(loc=0, scale=s)", "--report", "--set", "s=2", "--json"]) == 0
        return max(row["worst"] for row in json.loads(capsys.readouterr().out)["errors"])

    assert 0 < worst() < 1e-12
    export = ss.Distribution.export
    monkeypatch.setattr(
        ss.Distribution, "export", lambda *args: export(*args).replace("np.exp(", "1.001 * np.exp(")
    )
    assert worst() > 1e-4


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["-o", "a.c", "--target", "jax"], ".py file"),
        (["--report", "--set", "k=-1"], "k > 0"),
        (["--name", "a b"], "letter"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["export", GAMMA, *arguments]) == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_law_truncated_far_out():
    w = compiled("X ~ truncated(N(0, 1), x > 10)")
    np.testing.assert_allclose(w.ppf([0.01, 0.5, 0.999]), stats.truncnorm(10, np.inf).ppf([0.01, 0.5, 0.999]))


@pytest.mark.parametrize(
    "given, values, x, expected",
    [
        (
            "X ~ pmf(gamma(x+r)/(gamma(r)*x!)*p^r*(1-p)^x, x >= 0)",
            {"p": 0.4, "r": 2500},
            0,
            2500 * math.log(0.4),
        ),
        (
            "X ~ pmf(binomial(n,x)*beta(x+a,n-x+b)/beta(a,b), 0 <= x <= n)",
            {"a": 1, "b": 1, "n": 9},
            4,
            -math.log(2),
        ),
        ("X ~ density(a*s^a/x^(a+1), x > s)", {"a": 2, "s": 1}, 2, math.log(0.75)),
    ],
)
def test_a_typed_law_needs_no_stated_constraints(given, values, x, expected):
    assert compiled(given).logcdf(x, **values) == pytest.approx(expected, rel=1e-13)


def test_the_parts_of_a_mixture():
    w = compiled("X ~ mixture(1/2: Laplace(m, 1), 1/2: Laplace(6, 1))")
    assert w.pdf(0, m=0) == pytest.approx((1 + math.exp(-6)) / 4, rel=1e-14)
    with pytest.raises(ss.NoClosedForm):  # one part's constant must not be taken for the whole law's
        compiled("X ~ mixture(1/2: kernel(exp(-a*x^4 - sin(x))), 1/2: N(9, 1)); a > 0").sf(4.5, a=1)
