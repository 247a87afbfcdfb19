"""The points of each plot, against SciPy or a formula worked by hand."""

import json
import math

import numpy as np
import pytest
from scipy import stats

import symstat as ss
from symstat.cli import run
from symstat.plots.laws import law_chart
from symstat.plots.limits import ecdf_chart, means_chart

GAMMA = "X ~ Gamma(shape=k, scale=theta)"


def chart(given, of=None, against=None, **values):
    return law_chart(ss.distribution(given, of), values, against)


def test_each_value_has_its_own_curves(capsys):
    assert run(["plot", GAMMA, "--set", "k=1/2,2,5", "--set", "theta=3", "--json"]) == 0
    density, cdf = json.loads(capsys.readouterr().out)["panels"]
    assert [series["label"] for series in density["series"]] == ["k = 0.5", "k = 2", "k = 5"]
    for k, f, total in zip((0.5, 2, 5), density["series"], cdf["series"], strict=True):
        law = stats.gamma(k, scale=3)
        assert f["y"] == pytest.approx(law.pdf(f["x"]), rel=1e-9)
        assert total["y"] == pytest.approx(law.cdf(total["x"]), rel=1e-9)


def test_masses_stand_on_the_integers():
    stems, steps = (panel.series[0] for panel in chart("K ~ Poisson(lambda)", lambda_=4).panels)
    assert (stems.kind, steps.kind) == ("stems", "steps")
    assert stems.x[:10].tolist() == [*range(10)]
    assert stems.y == pytest.approx(stats.poisson(4).pmf(stems.x))


def test_a_far_atom_stays_in_view():
    (stems,) = chart("K ~ table(1/2: 0.6, 3/4: 0.38, 1000: 0.02)").panels[0].series
    assert (stems.x.tolist(), stems.y.tolist()) == ([0.5, 0.75, 1000], pytest.approx([0.6, 0.38, 0.02]))


def test_an_atom_is_apart_from_the_density():
    curve, atom = chart("X ~ Exponential(rate=1); L = min(X, 2)").panels[0].series
    assert (atom.x.tolist(), atom.y.tolist()) == ([2], pytest.approx([math.exp(-2)]))
    inside = (curve.x > 0.01) & (curve.x < 1.99)
    assert curve.y[inside] == pytest.approx(np.exp(-curve.x[inside]), rel=1e-4)
    assert curve.y.max() <= 1


@pytest.mark.parametrize(
    "law, low, high",
    [
        ("Cauchy(0, 1)", (-10, -3), (3, 10)),
        ("Pareto(shape=1/2, scale=1)", (-5, 1), (16, 60)),
        ("Zipf(1.1)", (-20, 1), (20, 200)),
        ("N(1000000, 1)", (999_996, 999_997.5), (1_000_002.5, 1_000_004)),
        ("mixture(0.9: N(0, 1), 0.1: N(50, 1))", (-8, -2), (51, 58)),
    ],
)
def test_the_window_holds_what_can_be_seen(law, low, high):
    left, right = chart(f"X ~ {law}").panels[0].width
    assert low[0] < left < low[1] and high[0] < right < high[1]


def test_a_pole_does_not_flatten_the_curve():
    assert 2 / math.pi < chart("X ~ Beta(1/2, 1/2)").panels[0].height[1] < 4


def test_the_gap_from_a_limit_counts_both_sides_of_a_jump():
    found = chart("K ~ Binomial(n, 0.3)", against="N(0.3*n, 0.21*n)", n=[5, 60])
    for n, shown, bars in zip((5, 60), found.findings[0].rows[0][1:], found.panels[0].series, strict=False):
        k, exact = np.arange(n + 1), stats.binom(n, 0.3)
        normal = stats.norm(0.3 * n, math.sqrt(0.21 * n)).cdf(k)
        gap = max(abs(exact.cdf(k) - normal).max(), abs(exact.cdf(k - 1) - normal).max())
        assert shown == pytest.approx(gap, abs=1e-4)
        assert bars.y == pytest.approx(exact.pmf(bars.x[:-1] + 0.5))


def test_a_law_with_no_closed_form_is_simulated_and_says_so():
    found = chart("K ~ Binomial(n, 1/2)", "(K - n/2)/sqrt(n/4)", n=4)
    (stems,) = found.panels[0].series
    assert "draws" in found.title and stems.x.tolist() == [-2, -1, 0, 1, 2]
    assert stems.y == pytest.approx(np.array([1, 4, 6, 4, 1]) / 16, abs=0.006)


def test_a_pair_is_drawn_as_dots():
    (dots,) = chart("(X, Y) ~ density(8*x*y, 0 < x < y < 1)", "(X, Y)").panels[0].series
    assert (dots.x < dots.y).all() and dots.y.mean() == pytest.approx(4 / 5, abs=0.02)


def test_running_means_settle_on_the_expectation_only_if_there_is_one():
    *runs, line = means_chart(ss.distribution(GAMMA), 10_000, {"k": 2, "theta": 3}).panels[0].series
    assert line.y.tolist() == [6, 6] and len({run.y[0] for run in runs}) == 5
    assert [run.y[-1] for run in runs] == pytest.approx([6] * 5, abs=0.2)
    assert len(means_chart(ss.distribution("X ~ Cauchy(0, 1)"), 100, {}).panels[0].series) == 5


def test_the_gap_of_an_ecdf_is_kolmogorovs_statistic():
    law = ss.distribution("X ~ N(0, 1)")
    draws = law.compile().sample(500, rng=7)
    ((_, *gaps),) = ecdf_chart(law, [10, 500], {}, 7).findings[0].rows
    assert gaps == pytest.approx([stats.kstest(draws[:n], "norm").statistic for n in (10, 500)], abs=1e-4)


def test_kept_proposals_lie_under_the_target_and_the_rest_under_the_envelope():
    law = ss.distribution("X ~ kernel(exp(-x^2/2))")
    sampler = law.sampler("rejection", proposal="Laplace(0, 1)", k=4)
    figure = law.plot_draws(sampler.sample(100, rng=1), sampler=sampler)
    envelope, _, (x, u), (z, v) = (line.get_data() for line in figure.axes[0].lines)
    assert envelope[1] == pytest.approx(2 * np.exp(-abs(envelope[0])))
    assert (u < np.exp(-(x**2) / 2)).all() and (np.exp(-(z**2) / 2) <= v).all()
    assert len(x) / (len(x) + len(z)) == pytest.approx(math.sqrt(2 * math.pi) / 4, abs=0.05)


def test_plotting_a_sample_leaves_its_draws_the_same(tmp_path, capsys):
    command = ["sample", "K ~ Poisson(3)", "-n", "50", "--seed", "1"]
    run(command)
    plain = capsys.readouterr().out
    assert run([*command, "--plot", str(tmp_path / "draws.png")]) == 0
    assert capsys.readouterr().out == plain and (tmp_path / "draws.png").read_bytes()[1:4] == b"PNG"


def test_a_picture_shows_in_a_notebook_and_is_the_same_each_time(tmp_path):
    law, files = ss.distribution("X ~ N(0, 1)"), [tmp_path / "a.svg", tmp_path / "b.svg"]
    figures = [law.plot(file) for file in files]
    assert files[0].read_bytes() == files[1].read_bytes() and figures[0]._repr_png_()[1:4] == b"PNG"


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--set k=1,2", "give a value for theta"),
        ("--set k=1,2 --set theta=1,2,3", "equally long"),
        ("--set k=1,,2 --set theta=1", "not a name and a number"),
        ("--set k=1,-2 --set theta=1", "k > 0"),
        ("--set k=1,2,3,4,5,6,7,8,9 --set theta=1", "at most 8"),
        ("--set k=1,2 --set theta=1 --means 100", "one value for each"),
        ("--set k=1 --set theta=1 --means 1e9", "1,000,000"),
        ("--set k=1 --set theta=1 --means 9 --ecdf 9", "choose one"),
        ("--set k=1 --set theta=1 --against X+1", "one law"),
        ("--set k=1 --set theta=1 -o plot.txt", "cannot tell the format"),
    ],
)
def test_bad_input_names_its_cause(options, cause, capsys):
    assert run(["plot", GAMMA, *options.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_test_of_fit_shows_the_data_against_the_claim():
    counts = ss.test("chi2", {"$a_": 30, "b$": 10}, probs=[0.5, 0.5]).plot()
    assert counts._repr_png_() and counts.axes[1].lines[0].get_ydata().tolist() == [20, 20]
    data, law = ss.test("ks", [0.1, 0.4, 0.9], given="X ~ Uniform(0, 2)").plot().axes[1].lines
    assert data.get_ydata()[1:4].tolist() == pytest.approx([1 / 3, 2 / 3, 1])
    assert law.get_ydata() == pytest.approx(np.clip(law.get_xdata() / 2, 0, 1))


def test_a_simulation_that_would_take_long_is_refused():
    with pytest.raises(ss.DataError, match="observations"):
        chart("X[1..n] ~ Uniform(0, 1)", "sum(X)", n=10**6)
