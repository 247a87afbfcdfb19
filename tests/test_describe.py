import json
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.cbook import boxplot_stats
from scipy import stats

import symstat as ss
from symstat.checking.steps import Verdict, check_steps
from symstat.cli import run

WEIGHTS = [0.497, 0.506, 0.518, 0.524, 0.498, 0.511, 0.52, 0.515, 0.512]


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize("seed", range(12))
def test_statistics_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_t(3, rng.integers(5, 300)).round(seed % 3 + 1)
    c, u = ss.describe(x), np.append(rng.random(9), [0, 0.25, 0.5, 1])
    found = [c.mean, c.var, c.se, c.skewness, c.kurtosis, c.moment(3), c.central(5)]
    expected = [x.mean(), x.var(ddof=1), stats.sem(x), stats.skew(x), stats.kurtosis(x, fisher=False)]
    assert found == pytest.approx([*expected, np.mean(x**3), stats.moment(x, 5)], rel=1e-10)
    for method in ("linear", "inverted_cdf", "averaged_inverted_cdf"):
        assert c.quantile(u, method) == pytest.approx(np.quantile(x, u, method=method))
    assert c.ecdf(x) == pytest.approx(stats.ecdf(x).cdf.evaluate(x))
    assert c.quantile(c.ecdf(x), "inverted_cdf").tolist() == x.tolist()
    box, (peer,) = c.box(), boxplot_stats(x)
    assert (box.low, box.high, [*box.outliers]) == (peer["whislo"], peer["whishi"], sorted(peer["fliers"]))
    counts, edges = c.histogram()
    assert counts.tolist() == np.histogram(x, edges)[0].tolist()


def test_a_large_offset_costs_no_digits():
    x = [1e15 + k for k in (0.125, 0.25, 1, 3.5)]
    mean = sum(map(Fraction, x)) / 4
    c = ss.describe(x)
    assert c.var == pytest.approx(float(sum((Fraction(v) - mean) ** 2 for v in x) / 3), rel=1e-14)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_shape_does_not_depend_on_the_unit(unit):
    c = ss.describe(np.array(WEIGHTS) * unit)
    assert (c.sd / unit, c.skewness) == pytest.approx((np.std(WEIGHTS, ddof=1), stats.skew(WEIGHTS)))
    strict_json(c.json())


def test_what_does_not_exist_is_undefined():
    constant, single = ss.describe([0.1] * 7), ss.describe([3])
    assert (constant.mean, constant.var, constant.se, single.median) == (0.1, 0, 0, 3)
    assert math.isnan(constant.skewness) and math.isnan(single.var)
    assert strict_json(single.json())["var"] is None and "undefined" in single.markdown()


def test_whole_numbers_get_whole_bins():
    counts, edges = ss.describe([1, 2, 2, 3, 3, 3, 4, 4]).histogram()
    assert (counts.tolist(), edges.tolist()) == ([1, 2, 3, 2], [0.5, 1.5, 2.5, 3.5, 4.5])


def test_the_band_covers():
    rng, misses = np.random.default_rng(1), 0
    for x in rng.random((2000, 60)):
        c = ss.describe(x, level=0.9)
        misses += (c.band(x)[0] > x).any() or (c.band(np.nextafter(x, 0))[1] < x).any()
    exact = stats.kstwo.sf(math.sqrt(math.log(20) / 120), 60)
    assert exact < 0.1 and misses / 2000 == pytest.approx(exact, abs=0.02)


def test_matrices_are_of_the_complete_rows():
    x = np.random.default_rng(2).normal(size=(3, 40)) * [[1], [1e6], [1e-6]]
    x[0, 5] = np.nan
    c = ss.describe({"a": x[0], "b": x[1], "c": x[2], "word": ["w"] * 40})
    assert c.covariance == pytest.approx(np.cov(np.delete(x, 5, axis=1)), rel=1e-12, abs=0)
    assert c.correlation == pytest.approx(np.corrcoef(np.delete(x, 5, axis=1)))
    assert ([*c], c["A"].n, c["b"].n, c.dropped) == (["a", "b", "c"], 39, 40, 1)
    assert "missing value: 1" in str(c) and "'word'" in str(c)


def test_a_constant_column_has_no_correlation():
    c = ss.describe({"a": [1, 2, 4], "b": [0.1] * 3})
    assert strict_json(c.json())["correlation"] == [[1, None], [None, None]]


@pytest.mark.parametrize(
    "call",
    [
        lambda c: c.quantile(50),
        lambda c: c.quantile(0.5, "best"),
        lambda c: c.moment(1.5),
        lambda c: c.ecdf("a"),
        lambda c: c.histogram(0),
        lambda c: ss.describe(WEIGHTS, level=95),
        lambda c: ss.describe({"a": ["x"], "b": ["y"]}),
        lambda c: ss.describe({"a": [1, "x", 2], "b": [1, 2, 3]}),
    ],
)
def test_bad_input(call):
    with pytest.raises(ss.DataError):
        call(ss.describe(WEIGHTS))


def test_the_derivation_holds_and_can_fail():
    derivation = ss.describe({"a": WEIGHTS, "b": WEIGHTS}).derivation
    report = derivation.check()
    assert (report.failed, report.unchecked) == ([], [])
    for trace in (lemma.derivation.trace for lemma in derivation.lemmas):
        wrong = replace(trace.steps[-1], after=2 * trace.result, substeps=())
        assert next(check_steps(replace(trace, steps=(wrong,))))[0] is Verdict.FAILED


def test_the_command(tmp_path, capsys):
    (data := tmp_path / "data.csv").write_text("$a^$;b_1\n1,5;2\n2,5;\n5;3\n")
    files = ["-o", str(tmp_path / "worked.tex"), "--plot", str(tmp_path / "plot.png")]
    assert run(["describe", str(data), "--json", *files]) == 0
    columns = strict_json(capsys.readouterr().out)["columns"]
    assert (columns["$a^$"]["mean"], columns["b_1"]["dropped"]) == (3, 1)
    assert r"\$a\^{}\$" in (tmp_path / "worked.tex").read_text()
    assert run(["describe", str(data), "--column", "c"]) == 2
