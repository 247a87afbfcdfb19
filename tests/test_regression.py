"""Regression, against the normal equations in 120 digits, simulation, and cases worked by hand."""

import json
import pickle
import re
from copy import copy
from dataclasses import replace

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from helpers import assert_all_steps_hold
from scipy import optimize, special, stats
from test_checking import corrupted

import symstat as ss
from symstat.cli import run
from symstat.core.nodes import Statistic
from symstat.core.wording import SECTIONS
from symstat.data.regression.design import BLOCK

LINE = "y = a + b*x"
RNG = np.random.default_rng(0)
X, Z = RNG.uniform(1, 5, 40).round(2), RNG.normal(size=40).round(2)
Y = 1 + 2 * X + Z + RNG.normal(size=40)
U = (RNG.logistic(size=40) < X - 3) * 1.0
DATA = {"x": X, "y": Y, "z": Z, "u": U}


def polynomial(degree):
    return "y = " + " + ".join(f"b{k}*x^{k}" for k in range(degree + 1))


def in_many_digits(terms, data, at):
    """The estimates, their errors, sigma, and the fitted mean and its error at a new x."""
    with mpmath.workdps(120):
        design = mpmath.matrix([terms(mpmath.mpf(float(x))) for x in data["x"]])
        y, new = mpmath.matrix([*map(float, data["y"])]), mpmath.matrix(terms(mpmath.mpf(float(at))))
        inverse = (design.T * design) ** -1
        b = inverse * (design.T * y)
        sigma = mpmath.norm(y - design * b) / mpmath.sqrt(design.rows - design.cols)
        errors = [sigma * mpmath.sqrt(inverse[k, k]) for k in range(design.cols)]
        spread = sigma * mpmath.sqrt((new.T * inverse * new)[0])
        return [float(v) for v in (*b, *errors, sigma, (new.T * b)[0], spread)]


def powers(degree):
    return polynomial(degree), lambda x: [x**k for k in range(degree + 1)]


@pytest.mark.parametrize(
    "formula, terms, low, high, noise",
    [
        (*powers(1), 1, 5, 1),
        (*powers(10), -9, -3, 0.003),  # as NIST's Filip
        (*powers(5), 0, 20, 1e-9),  # as Wampler's, nearly exact
        (*powers(5), 0, 20, 1e7),  # and with all but no signal
        (*powers(6), 1947, 1962, 1),
        (*powers(1), 1.7e9, 1.7e9 + 60, 1),
        (
            "y = a + b*log(x) + c*sqrt(x) + d/x",
            lambda x: [1, mpmath.log(x), mpmath.sqrt(x), 1 / x],
            300,
            310,
            1,
        ),
        ("y = a + b*(x - 1e9)/3", lambda x: [1, (x - 10**9) / 3], 1e9, 1e9 + 1, 1),
        ("y = a + b*sin(2*pi*x/60)", lambda x: [1, mpmath.sin(mpmath.pi * x / 30)], 1.7e9, 1.7e9 + 99, 1),
    ],
)
def test_eleven_digits(formula, terms, low, high, noise):
    rng = np.random.default_rng(1)
    x = rng.uniform(low, high, 40)
    data = {"x": x, "y": ((x - low) / (high - low)) ** 2 + noise * rng.normal(size=40)}
    r, at = ss.regress(formula, data), (low + high) / 2
    spread = np.ptp(r.mean_interval(x=at)) / 2 / stats.t.isf(0.025, r.df)
    *expected, error = in_many_digits(terms, data, at)
    np.testing.assert_allclose(
        [*r.estimates.values(), *r.se.values(), r.sigma, r.predict(x=at)], expected, rtol=1e-11
    )
    assert spread == pytest.approx(error, rel=1e-6)  # a difference of two ends


@pytest.mark.parametrize("shift", [0, 1e9])
def test_a_long_table_gives_what_its_repeated_part_does(shift):
    """The rows are sorted, so that no few of them are typical."""
    short = {"x": X + shift, "y": Y, "g": (np.arange(40) == 7) * 1.0}
    copies = 5 * BLOCK // 40
    one, many = (
        ss.regress("y = a + b*x + c*g", d) for d in (short, {k: v.repeat(copies) for k, v in short.items()})
    )
    assert many.estimates == pytest.approx(one.estimates, rel=1e-11)
    assert many.se["b"] == pytest.approx(one.se["b"] * (one.df / many.df) ** 0.5, rel=1e-11)


def test_a_line_agrees_with_scipy():
    r, peer = ss.regress(LINE, DATA), stats.linregress(X, Y)
    found = [*r.estimates.values(), *r.se.values(), r.r2, r.pvalues["b"], r.overall.pvalue]
    expected = [
        peer.intercept,
        peer.slope,
        peer.intercept_stderr,
        peer.stderr,
        peer.rvalue**2,
        *[peer.pvalue] * 2,
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-10)
    residuals = Y - peer.intercept - peer.slope * X
    np.testing.assert_allclose([r.residuals, r.fitted], [residuals, Y - residuals], rtol=1e-10)
    assert r.loglik == pytest.approx(stats.norm.logpdf(residuals, scale=residuals.std()).sum())
    assert r.adjusted_r2 == pytest.approx(1 - residuals.var(ddof=2) / Y.var(ddof=1))


def test_r2_is_about_the_mean_whenever_the_terms_hold_a_constant():
    groups = ss.regress("y = a*u + b*(1 - u)", DATA)
    assert groups.r2 == pytest.approx(np.corrcoef(U, Y)[0, 1] ** 2)
    assert groups.overall.pvalue == pytest.approx(stats.f_oneway(Y[U == 0], Y[U == 1]).pvalue)
    assert ss.regress("y = b*x", DATA).r2 == pytest.approx((X @ Y) ** 2 / (X @ X) / (Y @ Y))
    assert ss.regress("y = b*x + a", DATA).r2 == pytest.approx(np.corrcoef(X, Y)[0, 1] ** 2)


def test_a_term_with_no_coefficient_is_an_offset():
    r, peer = ss.regress("y = z + a + b*x", DATA), stats.linregress(X, Y - Z)
    assert r.predict(x=2, z=5) == pytest.approx(5 + peer.intercept + 2 * peer.slope)
    assert "offset" in str(r)


def is_about(share, outcomes):
    return stats.binomtest(int(sum(outcomes)), len(outcomes), share).pvalue > 0.002


def test_linear_intervals_cover_and_tests_have_their_size():
    rng, x, z, seen = np.random.default_rng(2), X[:7], Z[:7], []
    for _ in range(1500):
        r = ss.regress("y = a + b*x + c*z", {"x": x, "z": z, "y": 3 + 2 * rng.normal(size=7)})
        intervals = (
            r.interval("a", 0.9),
            r.mean_interval(x=6, z=1, level=0.9),
            r.prediction_interval(x=6, z=1, level=0.9),
        )
        covered = [
            low < truth < high
            for (low, high), truth in zip(intervals, (3, 3, 3 + 2 * rng.normal()), strict=True)
        ]
        seen.append(
            [*covered, *(p > 0.1 for p in (r.pvalues["b"], r.overall.pvalue, r.test(a=3, c=0).pvalue))]
        )
    assert all(is_about(0.9, column) for column in zip(*seen, strict=True))


def test_logistic_intervals_cover_and_tests_have_their_size():
    rng, seen = np.random.default_rng(3), []
    x, z = rng.normal(size=(2, 400))
    for _ in range(800):
        r = ss.regress(
            "y = a + b*x + c*z",
            {"x": x, "z": z, "y": (rng.logistic(size=400) < x - 0.5) * 1.0},
            family="bernoulli",
        )
        intervals = r.interval("b", 0.9), r.mean_interval(x=1.5, z=0, level=0.9)
        covered = [
            low < truth < high for (low, high), truth in zip(intervals, (1, special.expit(1)), strict=True)
        ]
        seen.append(
            [
                *covered,
                r.pvalues["c"] > 0.1,
                r.test(b=1, c=0).pvalue > 0.1,
                r.test(a=-0.5, b=1, c=0).pvalue > 0.1,
            ]
        )
    assert all(is_about(0.9, column) for column in zip(*seen, strict=True))


def test_logistic_regression_on_two_groups_is_the_log_odds_ratio():
    for copies in (1, 8000):
        counts = np.array([7, 3, 2, 8]) * copies
        data = {"x": np.repeat([0.0, 0, 1, 1], counts), "y": np.repeat(["no", "Yes", "no", "Yes"], counts)}
        r = ss.regress(LINE, data, family="bernoulli")
        assert r.estimates == pytest.approx({"a": np.log(3 / 7), "b": np.log(7 * 8 / (3 * 2))}, rel=1e-11)
        assert r.se["b"] == pytest.approx(np.sqrt(sum(1 / counts)), rel=1e-11)
        assert (r.success, r.predict(x=1)) == ("Yes", pytest.approx(0.8))
        g = stats.chi2_contingency(counts.reshape(2, 2), correction=False, lambda_="log-likelihood")
        assert r.overall.statistic == pytest.approx(g.statistic)


@pytest.mark.parametrize("seed", range(40))
def test_one_predictor_separates_exactly_when_the_outcomes_do_not_overlap(seed):
    rng = np.random.default_rng(seed)
    x = np.r_[-3, 3, rng.standard_cauchy(10).round(seed % 3)]
    y = np.r_[0, 1, rng.logistic(size=10) < 3 * x[2:]]
    data = {"x": x + 1e6 * (seed % 2), "y": y}
    if x[y == 0].max() <= x[y == 1].min():
        with pytest.raises(ss.DataError, match=r"separation by b\*x:"):
            ss.regress(LINE, data, family="bernoulli")
    else:
        terms = np.array([x**0, x])
        root = optimize.root(lambda b: terms @ (y - special.expit(b @ terms)), [0, 0], tol=1e-13)
        assert ss.regress(LINE, data, family="bernoulli").estimates["b"] == pytest.approx(root.x[1], rel=1e-7)


@pytest.mark.parametrize(
    "formula, columns, problem",
    [
        ("y = a + b*x + c*z + d*w", {"w": (3 * X).round(2)}, r"^b\*x and d\*w are collinear"),
        (
            "y = a + b*x + c*w",
            {"w": [float(f"{v:.15g}") for v in X / 3 + 1]},
            r"^a, b\*x and c\*w are collinear",
        ),
        ("y = a + b*sin(x)^2 + c*cos(x)^2", {}, "collinear"),
        ("y = a + b*u + c*u^2", {}, r"^b\*u and c\*u\^2 are collinear"),
        ("y = a + b*x + c*x", {}, "collinear"),
        ("y = a + b*w", {"w": 0 * X}, "0 in every row"),
        (LINE, {"x": [1, 2] + [None] * 38}, "too few rows.*at least 3.*have 2, after 38"),
        (LINE, {"x": [1, "two", *X[2:]]}, "row 2, column 'x'"),
        ("y = a + b*log(x)", {"x": [None, 2, -1, *X[3:]]}, r"row 3: log\(x\) is undefined .* x = -1"),
        ("y = a + b*xx", {}, "no column 'b' or 'xx'"),
        ("height = a + b*x", {"heigth": Y}, "did you mean heigth"),
        (LINE, {"A": Z}, "a may be a coefficient or the column 'A'"),
        ("y = a + b*e^x", {"E": Z}, "may or may not be the column 'E'"),
        ("y = a*exp(b*x)", {}, "not linear in a and b"),
        ("y ~ x + z", {}, "names each coefficient"),
        ("y = x + z", {}, "write a coefficient"),
        ("y = a + b*__import__('os')", {}, "unexpected"),
        ("y = a + b*E[x]", {}, "cannot be part"),
        ("y = a + b*`no such`", {}, "no column 'no such'"),
    ],
)
def test_a_refusal_names_its_cause(formula, columns, problem):
    with pytest.raises(ss.SymstatError, match=problem):
        ss.regress(formula, DATA | columns)


@pytest.mark.parametrize(
    "outcomes, problem",
    [
        (X + Z > 3, r"separation by b\*x and c\*z:"),
        (Z > 0, r"separation by c\*z:"),
        (2 * U, "must be 0 or 1"),
        (0 * U, "same outcome"),
        (["a", "b", "c", "d"] * 10, "two outcomes"),
    ],
)
def test_a_logistic_refusal_names_its_cause(outcomes, problem):
    with pytest.raises(ss.DataError, match=problem):
        ss.regress("u = a + b*x + c*z", DATA | {"u": outcomes}, family="bernoulli")


@pytest.mark.parametrize(
    "column, written",
    [
        *(
            (name, name)
            for name in ["E", "e", "pi", "N", "I", "n", "i", "in", "log", "lambda", "Sepal.Length", "身高"]
        ),
        ("Air Flow", "air flow"),
        ("Air Flow", "air_flow"),
        ("X", "x"),
        ("and", "`and`"),
        ("cost ($_$)", '"cost ($_$)"'),
    ],
)
def test_any_column_can_be_named(column, written):
    r = ss.regress(f"Y = a + b*{written}", {"y": Y, column: X}, timeout=None)
    line = np.polyfit(X, Y, 1)
    assert r.predict({column: 2}) == pytest.approx(np.polyval(line, 2))
    assert r.latex().isascii() or not column.isascii()


def test_e_is_a_coefficient_unless_it_is_raised_to_a_power():
    assert ss.regress("y = d + e*x", DATA).estimates["e"] == pytest.approx(np.polyfit(X, Y, 1)[0])
    assert ss.regress("y = a + b*e^x", DATA).estimates["b"] == pytest.approx(np.polyfit(np.exp(X), Y, 1)[0])


def test_a_perfect_fit_has_no_tests():
    x = np.arange(21.0)
    r = ss.regress(polynomial(6), {"x": x, "y": sum(x**k for k in range(6))})  # NIST's Wampler1
    assert ([*r.estimates.values()], r.sigma, r.r2) == ([1, 1, 1, 1, 1, 1, 0], 0, 1)
    rounded = ss.regress(LINE, {"x": [0.1, 0.2, 0.3, 0.7], "y": [0.3, 0.6, 0.9, 2.1]})
    assert json.loads(rounded.json())["pvalues"] == {"a": None, "b": None}


def test_predictions_broadcast_and_keep_missing_values():
    x = X.copy()
    r = ss.regress("y = a + b*x + c*z", DATA | {"x": x})
    x[:] = 0
    a, b, c = r.estimates.values()
    np.testing.assert_allclose(r.fitted, a + b * X + c * Z)
    np.testing.assert_allclose(r.predict(x=[[1], [2]], z=[0, np.nan]), [[a + b, np.nan], [a + 2 * b, np.nan]])
    np.testing.assert_allclose(r.predict(pd.DataFrame(DATA)), r.fitted)
    for call in (
        lambda: r.predict(x=1),
        lambda: r.predict(1),
        lambda: r.interval("b", 95),
        lambda: r.test(q=0),
    ):
        with pytest.raises(ss.SymstatError):
            call()


def on_data(expr):
    if isinstance(expr, Statistic):
        return getattr(np, expr.kind)(on_data(expr.body))
    if isinstance(expr, sp.Determinant):
        return np.linalg.det([[*map(on_data, row)] for row in expr.arg.tolist()])
    if expr.is_Atom:
        return (DATA | {"n": 40})[expr.name] if expr.is_Symbol else float(expr)
    args = [*map(on_data, expr.args)]
    return (
        sum(args)
        if expr.is_Add
        else np.power(*args)
        if expr.is_Pow
        else np.prod(np.broadcast_arrays(*args), 0)
    )


@pytest.mark.parametrize(
    "right, terms",
    [
        ("a", [X**0]),
        ("a*x", [X]),
        ("a + b*x", [X**0, X]),
        ("a*x + 2*b + c*z", [X, 2 * X**0, Z]),
        ("a*x + b*z + c*x*z", [X, Z, X * Z]),
        ("a + b*x + c*z + d*x^2", [X**0, X, Z, X**2]),
    ],
)
def test_the_formulas_and_their_compiled_form_are_least_squares(right, terms):
    s = ss.regress(f"y = {right}", coefficients=[*"abcd"[: len(terms)]], timeout=None)
    expected = np.linalg.lstsq(np.transpose(terms), Y)[0]
    np.testing.assert_allclose([*map(on_data, s.estimates.values())], expected, rtol=1e-9)
    np.testing.assert_allclose([*s.compile()(**DATA).values()], expected, rtol=1e-9)


def test_the_line_is_derived_in_the_textbook_forms():
    s = ss.regress(LINE, coefficients="a b", timeout=None)
    lines = [ss.text(step.after) for step in s.derivation.steps]
    assert "(n*sum(x*y) - sum(x)*sum(y))/(n*sum(x^2) - sum(x)^2)" in lines
    assert "sum((x - mean(x))*(y - mean(y)))/sum((x - mean(x))^2)" in lines
    assert "mean(y) - b*mean(x)" in lines
    assert s.compile()(x=[1, 3], y=[2, 8]) == pytest.approx({"a": -1, "b": 3})
    assert str(pickle.loads(pickle.dumps(s.derivation))) == str(s)


DERIVED = [
    ("y = a + b*x", "normal"),
    ("y = a + b*x + c*log(z - 1950)", "normal"),
    ("log(n) = sigma + a*indicator(x > 30) + b*sqrt(1 - X)", "normal"),
    ("y = a*x + b*z + c*x*z", "normal"),
    ("y = a + b*x + c*x^2 + d*x^3 + e*x^4 + f*x^5 + g*x^6", "normal"),
    ("y = a + b*x", "bernoulli"),
    ("p = eta + a + b*u + c*u^2 + d*log(y)", "bernoulli"),
]


def derivation_of(formula, family):
    names = sorted(set(re.findall(r"\b[a-g]\b", formula)))
    return ss.regress(formula, coefficients=names, family=family, timeout=None).derivation


@pytest.mark.parametrize("formula, family", DERIVED)
def test_each_step_holds_and_fails_once_corrupted(formula, family):
    derivation = derivation_of(formula, family)
    assert_all_steps_hold(derivation)
    spoilt = copy(derivation)
    steps = tuple(replace(step, after=corrupted(step.after)) for step in derivation.steps)
    spoilt.trace = replace(derivation.trace, steps=steps)
    assert spoilt.check(timeout=None).failed == list(steps)


def test_those_derivations_use_every_rule():
    assert {step.rule for case in DERIVED for step in derivation_of(*case).steps} == set(
        SECTIONS["regression"]
    )


def test_the_command(tmp_path, capsys):
    table = tmp_path / "data.csv"
    pd.DataFrame({"Cost ($_$)": Y, "x": X, "u": U}).to_csv(table, index=False)
    files = ["-o", str(tmp_path / "worked.tex"), "--plot", str(tmp_path / "plot.png")]
    assert run(["regress", "`cost ($_$)` = a + b*x", str(table), *files, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["estimates"]["b"] == pytest.approx(np.polyfit(X, Y, 1)[0])
    assert r"Cost (\$\_\$)" in (tmp_path / "worked.tex").read_text()
    assert run(["regress", "u = a + b*x + c*`Cost ($_$)`", str(table), "--family", "bernoulli", *files]) == 0
    assert run(["regress", LINE, "--coefficients", "a b"]) == 0
    assert "normal equations" in capsys.readouterr().out
    assert run(["regress", LINE, str(table)]) == 2


def test_a_row_of_a_frame_is_one_row_and_a_stray_keyword_is_refused():
    frame = pd.DataFrame({"y": [3.0, 4, 8], "x": [1.0, 2, 3]})
    r = ss.regress(LINE, [*frame.itertuples(index=False)])
    assert [*r.predict(frame.iloc[2]), r.predict(**frame.iloc[2])] == pytest.approx([7.5, 7.5])
    with pytest.raises(ss.DataError, match="alpha is not an option"):
        r.mean_interval(x=2, alpha=0.5)
