"""Tests of hypotheses: against SciPy and mpmath, and by seeded simulation."""

import json
import math
import pickle
from dataclasses import replace
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest
from helpers import assert_all_steps_hold
from scipy import optimize, stats
from test_checking import corrupted, verdict

import symstat as ss
from symstat.checking.steps import Verdict
from symstat.cli import run
from symstat.data.testing import plan
from symstat.data.testing.kolmogorov import LARGEST_EXACT, Kolmogorov, _by_expansion
from symstat.render.documents import to_text

outcome, power, sample_size = (partial(f, timeout=None) for f in (ss.test, ss.power, ss.sample_size))
close = partial(pytest.approx, rel=1e-9, abs=0)
SIDES = pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
BAGS = [0.497, 0.506, 0.518, 0.524, 0.498, 0.511, 0.520, 0.515, 0.512]
X, Y, Z = (np.random.default_rng(n).normal(1, n / 10, n) for n in (12, 17, 23))
CALLS = {
    "z": ([X], {"mean": 0.5, "sd": 1.2}),
    "t": ([X], {"mean": 0.5}),
    "z2": ([X, Y], {"sd": 1.2, "sd2": 1.7}),
    "t2": ([X, Y], {}),
    "welch": ([X, Y], {"mean": 1e-9}),
    "paired": ([X, Y[:12]], {}),
    "variance": ([X], {"var": 2}),
    "f": ([X, Y], {}),
    "proportion": ([X > 1], {"p": 0.3}),
    "anova": ([X, Y, Z], {}),
    "chi2": ([[10, 22, 30, 12, 9]], {"given": "K ~ Poisson(2)"}),
    "independence": ([[[20, 15, 9], [12, 30, 14]]], {}),
    "ks": ([X], {"given": "X ~ Normal(mean=1, sd=1)"}),
}


def example(kind, **more):
    data, options = CALLS[kind]
    return outcome(kind, *data, **options | more)


def test_the_packing_machine_is_out_of_order():
    found = outcome("z", BAGS, mean=0.5, sd=0.015)
    assert (round(found.statistic, 3), round(found.region[1], 2), found.reject) == (2.244, 1.96, True)
    for part in ("mu != 0.5", "sqrt(n)*(mean(X) - mu_0)/sigma", "abs(Z) >= 1.95996", "Reject H_0"):
        assert part in to_text(found.outline())


@SIDES
def test_t_tests_agree_with_scipy(side):
    for kind, peer in {
        "t": stats.ttest_1samp(X, 0.5, alternative=side),
        "t2": stats.ttest_ind(X, Y, alternative=side),
        "paired": stats.ttest_rel(X, Y[:12], alternative=side),
        "welch": stats.ttest_ind(X, Y, equal_var=False, alternative=side),
    }.items():
        found = example(kind, alternative=side, alpha=0.1, mean=0.5 * (kind == "t"))
        expected = (peer.statistic, peer.pvalue, *peer.confidence_interval(0.9))
        assert (found.statistic, found.pvalue, *found.interval) == close(expected)


@SIDES
@pytest.mark.parametrize("kind", ["z", "t", "z2", "t2", "welch", "paired", "variance", "f"])
def test_the_interval_ends_where_the_test_begins_to_reject(kind, side):
    word = {"variance": "var", "f": "ratio"}.get(kind, "mean")
    ends = [end for end in example(kind, alternative=side).interval if end and math.isfinite(end)]
    assert len(ends) == 1 + (side == "two-sided")
    for end in ends:
        assert example(kind, alternative=side, **{word: end}).pvalue == close(0.05)


def test_sums_of_squares_agree_with_scipy():
    table = CALLS["independence"][0][0]
    poisson = 83 * np.append(stats.poisson.pmf(range(4), 2), stats.poisson.sf(3, 2))
    for kind, peer in {
        "anova": stats.f_oneway(X, Y, Z),
        "independence": stats.chi2_contingency(table, correction=False),
        "chi2": stats.chisquare([10, 22, 30, 12, 9], poisson),
    }.items():
        assert (example(kind).statistic, example(kind).pvalue) == close((peer.statistic, peer.pvalue))
    ratio = X.var(ddof=1) / Y.var(ddof=1)
    assert example("f", alternative="less").pvalue == close(stats.f.cdf(ratio, 11, 16))


@SIDES
@pytest.mark.parametrize("n, p", [(1, 0.5), (9, 0.1), (20, 0.5), (31, 0.73)])
def test_every_count_has_its_exact_pvalue_region_and_interval(n, p, side):
    size = 0
    for k in range(n + 1):
        found = outcome("proportion", successes=k, n=n, p=p, alternative=side)
        peer = stats.binomtest(k, n, p, side)
        assert found.pvalue == close(peer.pvalue)
        assert found.interval == pytest.approx(tuple(peer.proportion_ci()), abs=1e-10)
        assert found.reject == (not found.region[0] < k < found.region[1])
        size += found.reject * stats.binom.pmf(k, n, p)
    assert found.size == close(size)


def test_pvalues_keep_their_digits_in_far_tails():
    def beta(a, b, x):
        return float(mpmath.betainc(a, b, 0, x, regularized=True))

    z, t = outcome("z", [37.0], mean=0, sd=1), outcome("t", X, mean=-1e12)
    assert z.pvalue == close(float(mpmath.erfc(37 / mpmath.sqrt(2))))
    assert t.pvalue == close(beta(5.5, 0.5, 11 / (11 + t.statistic**2)))
    for var, ends in ((1e20, lambda c: (0, c)), (0.02, lambda c: (c, mpmath.inf))):
        found = outcome("variance", X, var=var)
        tail = mpmath.gammainc(5.5, *ends(found.statistic / 2), regularized=True)
        assert found.pvalue == close(2 * float(tail))
    f = outcome("f", X * 1e9, Y, alternative="greater")
    assert f.pvalue == close(beta(8, 5.5, 16 / (16 + 11 * f.statistic)))
    exact = Fraction(2 * sum(math.comb(900, k) for k in range(4)), 2**900)
    assert outcome("proportion", successes=3, n=900, p=0.5).pvalue == close(float(exact))
    assert "below 1e-300" in str(outcome("z", [99.0], mean=0, sd=1))


def test_a_large_offset_costs_no_digits():
    steps = np.random.default_rng(0).integers(0, 9, 100_000).astype(float)
    assert outcome("variance", steps + 2**40, var=1).estimate == close(steps.var(ddof=1))


@SIDES
@pytest.mark.parametrize("n", [1, 5, 40, 140])
def test_ks_agrees_with_scipy_where_that_is_exact(n, side):
    for shift in (0, 0.3, 2):
        x = np.random.default_rng(n).normal(1 + shift, 1, n)
        found = outcome("ks", x, alternative=side, **CALLS["ks"][1])
        peer = stats.kstest(x, "norm", (1, 1), alternative=side)
        assert (found.statistic, found.pvalue) == close((peer.statistic, peer.pvalue))


def test_kolmogorovs_three_formulas_agree_where_they_meet():
    law = Kolmogorov(LARGEST_EXACT, True, None)
    for d in (0.005, 0.01, 0.0199):
        assert law.sf(d) == pytest.approx(1 - _by_expansion(law.n, d), abs=1e-9)
    assert law.sf(0.02 - 1e-14) == pytest.approx(law.sf(0.02 + 1e-14), rel=1e-8)
    for d in (0.001, 0.012, 0.05):
        assert Kolmogorov(30_000, False, None).sf(d) == close(stats.ksone.sf(d, 30_000))


def drawn(kind, rng, true):
    """Small samples for which the parameter is `true`."""
    x, y = rng.normal(size=6), rng.normal(size=9)
    return {
        "z": [true + 2 * x],
        "t": [true + 2 * x],
        "z2": [true + 2 * x, y],
        "t2": [true + 2 * x, 2 * y],
        "welch": [true + 2 * x, y],
        "paired": [true + 2 * x + y[:6], y[:6]],
        "variance": [abs(true) ** 0.5 * x],
        "f": [abs(true) ** 0.5 * x, y],
    }[kind]


def assert_share(hits, expected):
    assert abs(np.mean(hits) - expected) < 3.5 * math.sqrt(expected * (1 - expected) / len(hits))


@pytest.mark.parametrize("side", ["two-sided", "greater"])
@pytest.mark.parametrize(
    "kind, null, design",
    [
        ("z", {"mean": 1, "sd": 2}, {}),
        ("t", {"mean": 1}, {"sd": 2}),
        ("z2", {"mean": 1, "sd": 2, "sd2": 1}, {"n2": 9}),
        ("t2", {"mean": 1}, {"sd": 2, "n2": 9}),
        ("welch", {"mean": 1}, {"sd": 2, "sd2": 1, "n2": 9}),
        ("paired", {"mean": 1}, {"sd": 2}),
        ("variance", {"var": 1}, {}),
        ("f", {"ratio": 1}, {"n2": 9}),
    ],
)
def test_size_coverage_and_power_by_simulation(kind, null, design, side):
    rng, options = np.random.default_rng(1), {"alternative": side, "alpha": 0.1, **null}
    true, false = ([outcome(kind, *drawn(kind, rng, v), **options) for _ in range(1500)] for v in (1, 3))
    assert_share([t.reject for t in true], 0.1)
    assert_share([t.interval[0] < 3 < t.interval[1] for t in false], 0.9)
    assert_share([t.reject for t in false], power(kind, n=6, true=3, **options, **design))


@pytest.mark.parametrize(
    "kind, draw, null, true, design",
    [
        ("anova", lambda r, m: r.normal(m, 1, (5, 3)).T, [0, 0, 0], [0, 1, 1.5], {"n": 5, "sd": 1}),
        ("chi2", lambda r, p: [r.multinomial(400, p)], [0.25] * 4, [0.3, 0.2, 0.25, 0.25], {"n": 400}),
        (
            "independence",
            lambda r, p: [r.multinomial(400, np.ravel(p)).reshape(2, 2)],
            [[0.2, 0.2], [0.3, 0.3]],
            [[0.22, 0.18], [0.28, 0.32]],
            {"n": 400},
        ),
    ],
)
def test_size_and_power_of_sums_of_squares_by_simulation(kind, draw, null, true, design):
    rng = np.random.default_rng(2)
    for truth, expected in ((null, 0.05), (true, power(kind, true=true, **design))):
        assert_share([outcome(kind, *draw(rng, truth)).reject for _ in range(1500)], expected)


def test_ks_has_its_size():
    rng = np.random.default_rng(3)
    assert_share([outcome("ks", rng.normal(1, 1, 15), **CALLS["ks"][1]).reject for _ in range(1500)], 0.05)


def test_ks_with_estimated_parameters_is_calibrated():
    given, rng = "X ~ Exponential(scale=theta)", np.random.default_rng(4)
    waits = rng.exponential(3, 50)
    found = outcome("ks", waits, given=given, simulations=3999)
    assert found.statistic == close(stats.kstest(waits, "expon", (0, waits.mean())).statistic)
    # Stephens' critical value for an estimated scale is 1.094; Kolmogorov's would be 1.358.
    assert (found.region[1] - 0.2 / 50) * (50**0.5 + 0.26 + 0.5 / 50**0.5) == pytest.approx(1.094, abs=0.035)
    runs = (outcome("ks", waits, given=given, simulations=19, seed=seed).pvalue for seed in (1, 1))
    assert len({*runs}) == 1


def test_chi2_estimates_from_the_counts_and_keeps_its_size():
    def probs(lam):
        return np.append(stats.poisson.pmf(range(3), lam), stats.poisson.sf(2, lam))

    kicks, given, rng = np.array([109, 65, 22, 4]), "K ~ Poisson(lam)", np.random.default_rng(5)
    best = optimize.minimize_scalar(lambda lam: -kicks @ np.log(probs(lam)), (0.5, 0.7), tol=1e-12).x
    peer = stats.chisquare(kicks, 200 * probs(best), ddof=1)
    assert outcome("chi2", kicks, given=given).pvalue == pytest.approx(peer.pvalue, 1e-6)
    # The last cell has most of the law, so an estimate that took it for the value 3 would be far out.
    assert_share([outcome("chi2", c, given=given).reject for c in rng.multinomial(300, probs(3), 600)], 0.05)
    options = {"given": "X ~ N(mu, v)", "tally": True, "alpha": 0.1}
    assert_share([outcome("chi2", x, **options).reject for x in rng.normal(5, 2, (400, 100))], 0.1)


@pytest.mark.parametrize("n, effect", [(2, 3), (9, 0.6), (9, -2), (5000, 0.03), (30, 2)])
def test_the_t_test_has_the_noncentral_power(n, effect):
    law, critical = stats.nct(n - 1, abs(effect) * math.sqrt(n)), stats.t.isf(0.05, n - 1)
    found = plan("t", n=n, effect=effect, sd=1, alternative="less" if effect < 0 else "greater", timeout=None)
    assert (found.power, found.type_ii_error) == pytest.approx((law.sf(critical), law.cdf(critical)), 1e-8, 0)


def test_unequal_groups_have_the_noncentral_power():
    found = example("anova").against(true=[0, 0, 1.0])
    noncentrality = 29 * 23 / 52 / (sum(x.var() * len(x) for x in (X, Y, Z)) / 49)
    assert found.power == close(stats.ncf.sf(stats.f.isf(0.05, 2, 49), 2, 49, noncentrality))


def test_sample_sizes_are_the_least():
    assert sample_size("z", effect=0.01, sd=0.015, power=0.9) == 24  # (1.960 + 1.282)^2 * 1.5^2 = 23.6
    assert sample_size("t2", effect=0.5, sd=1) == 64  # Cohen's table for a medium effect

    def exact_power(n):
        rejected = [k for k in range(n + 1) if stats.binomtest(k, n, 0.2).pvalue <= 0.05]
        return stats.binom.pmf(rejected, n, 0.5).sum()

    assert sample_size("proportion", p=0.2, true=0.5) == next(
        n for n in range(1, 99) if exact_power(n) >= 0.8
    )


@pytest.mark.parametrize("kind", CALLS)
def test_each_result_renders_and_its_own_steps_can_fail(kind):
    found = example(kind)
    assert pickle.loads(pickle.dumps(found)).pvalue == found.pvalue
    assert json.loads(found.json(), parse_constant=pytest.fail)["reject"] is found.reject
    assert "Rejection region" in found.latex()
    trace = found.derivation.trace
    for step in (step for step in trace.steps if step.rule.startswith("test ")):
        assert verdict(trace, step) is Verdict.HELD
        assert verdict(trace, replace(step, after=corrupted(step.after))) is Verdict.FAILED


@pytest.mark.parametrize("kind", ["z", "variance", "proportion", "anova", "chi2"])
def test_whole_derivations_hold(kind):
    assert_all_steps_hold(example(kind).derivation)


@pytest.mark.parametrize("kind", ["t", "proportion", "ks"])
def test_the_plot_marks_the_region_and_the_statistic(kind):
    found = example(kind)
    labels = " ".join(found.plot().axes[0].get_legend_handles_labels()[1])
    assert all(part in labels for part in ("null law", "rejection region", f"{found.statistic:.4g}"))


def test_tables_give_the_same_as_lists():
    long = {"plot": ["b", "a"] * 12 + ["a"], "yield": [*np.column_stack([X, Y[:12]]).ravel(), None]}
    wide = {"before": [*X, 1.0], "after": [*Y[:12], None]}
    by_groups, pairs = outcome("t2", long, by="plot"), outcome("paired", wide)
    assert (by_groups.statistic, by_groups.dropped) == (close(stats.ttest_ind(X, Y[:12]).statistic), 1)
    assert (pairs.statistic, pairs.dropped) == (close(example("paired").statistic), 1)
    raw = {"smokes": ["y"] * 5 + ["n"] * 7, "ill": [1, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, None]}
    crossed = outcome("independence", raw)
    assert (crossed.observed.tolist(), crossed.dropped, len(crossed.cautions)) == ([[5, 1], [2, 3]], 1, 1)
    assert outcome("proportion", raw["smokes"], success="y", p=0.5).estimate == 5 / 12
    coin = outcome("chi2", raw["smokes"], tally=True, probs={"y": 0.5, "n": 0.4, "?!": 0.1})
    assert coin.statistic == close(1 / 6 + 2.2**2 / 4.8 + 1.2)
    assert outcome("chi2", {"plant": ["dwarf", "tall"], "count": [50, 50]}).pvalue == 1


@pytest.mark.parametrize(
    "kind, data, options, words",
    [
        ("t", [[1.0]], {"mean": 0}, "at least 2"),
        ("t", [[0.1] * 7], {"mean": 0}, "do not vary"),
        ("t", [X], {}, "give a value for mean"),
        ("t", [X], {"mean": 0, "sd": 1}, "sd does not apply"),
        ("t", [X, Y], {"mean": 0}, "one sample, not 2"),
        ("t", [X * 1e-200], {"mean": 0}, "other units"),
        ("t", [X], {"mean": 0, "alpha": 5}, "between 0 and 1"),
        ("t", [X], {"mean": math.nan}, "must be a number"),
        ("t", [X], {"mean": 0, "alternative": "more"}, "two-sided, less, greater"),
        ("student", [X], {}, "not a kind of test"),
        ("paired", [X + 100.1, X + 100], {}, "do not vary"),
        ("paired", [X, Y], {}, "one length"),
        ("t2", [{"group": [1, 1, 2, 2], "value": X[:4]}], {}, "may hold labels"),
        ("anova", [[X, X, X]], {}, "argument of its own"),
        ("anova", [X, Y], {"alternative": "less"}, "any direction"),
        ("proportion", [[0, 1, 2]], {"p": 0.5}, "row 3"),
        ("chi2", [[3, 4.5]], {}, "row 2"),
        ("chi2", [[3, 4]], {"probs": [0.5, 0.4]}, "add up to 1"),
        ("chi2", [[3, 4]], {"probs": [1, 0]}, "probability 0"),
        ("chi2", [[3, 4, 5]], {"given": "K ~ Bernoulli(0.5)"}, "only 2 values"),
        ("chi2", [{0: 3, 1.5: 4}], {"given": "K ~ Poisson(2)"}, "1.5 is not a value"),
        ("chi2", [[3, 4]], {"given": "K ~ Poisson(lam)"}, "too few to estimate lam"),
        ("chi2", [[0, 0, 9]], {"given": "K ~ Poisson(lam)"}, "no regular estimate"),
        ("independence", [[[1, 2], [0, 0]]], {}, "no observations"),
        ("independence", [{"a": [1, 2], "b": [3, 5], "Total": [4, 7]}], {}, "totals"),
        ("ks", [X], {"given": "K ~ Poisson(2)"}, "continuous law"),
    ],
)
def test_bad_input_is_refused_by_name(kind, data, options, words):
    with pytest.raises(ss.SymstatError, match=words):
        outcome(kind, *data, **options)


@pytest.mark.parametrize(
    "kind, options, words",
    [
        ("z", {"effect": 0, "sd": 1}, "no sample"),
        ("z", {"effect": 1, "sd": 1, "alternative": "less"}, "no sample"),
        ("z", {"effect": 1, "sd": 1, "power": 0.01}, "between 0.05 and 1"),
        ("proportion", {"p": 0.5, "effect": 0.6}, "between 0 and 1"),
        ("ks", {}, "no formula"),
    ],
)
def test_impossible_plans_are_refused(kind, options, words):
    with pytest.raises(ss.DataError, match=words):
        sample_size(kind, **options)


def test_the_command_tests_and_plans(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bags.csv").write_text("$\\net_kg\n" + "\n".join(map(str, BAGS)))
    common = ["--mean", "0.5", "--sd", "0.015", "--effect", "0.01", "--json"]
    assert run(["test", "z", "bags.csv", *common, "-o", "z.tex", "--plot", "z.svg"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["reject"]
    assert found["plan"]["power"] == close(stats.norm.sf(stats.norm.isf(0.025) + np.array([-2, 2])).sum())
    assert r"\$\textbackslash{}net\_kg" in (tmp_path / "z.tex").read_text()
    assert run(["test", "z", *common, "--power", "0.9"]) == 0
    assert json.loads(capsys.readouterr().out)["n"] == 24
    assert run(["test", "z", "bags.csv", "--mean", "0"]) == 2
    assert "give a value for sd" in capsys.readouterr().err


def test_labelled_probabilities_go_with_their_cells():
    counts, probs = pd.Series([*"bbbbbbaac"]).value_counts(), pd.Series({"a": 0.2, "b": 0.7, "c": 0.1})
    expected = stats.chisquare([2, 6, 1], [1.8, 6.3, 0.9]).pvalue
    assert outcome("chi2", counts, probs=probs).pvalue == close(expected)


def test_a_face_that_never_came_up_is_not_overlooked():
    fair = outcome("chi2", [1, 2, 3, 4, 5] * 12, tally=True, given="K ~ DiscreteUniform(1, 6)")
    assert (fair.labels[-2:], fair.statistic) == (["5", "over 5"], close(12))
    assert "no observation is 5" in outcome("chi2", [1, 2, 3, 4, 6] * 6, tally=True).cautions[0]


def test_years_are_not_taken_for_counts():
    table = {"year": [2019, 2020], "won": [3, 9], "lost": [9, 4]}
    with pytest.raises(ss.DataError, match="'year' may label the rows"):
        outcome("independence", table)
    expected = stats.chi2_contingency([[3, 9], [9, 4]], correction=False).pvalue
    assert outcome("independence", table, column=["won", "lost"]).pvalue == close(expected)


def test_a_law_with_an_atom_and_a_density_can_be_tallied():
    capped = partial(outcome, "chi2", tally=True, given="X ~ Uniform(0, 4); Y = min(X, 2)", edges=[0, 1, 2])
    assert capped([0.5, 0.7, 1.5, 2.0] * 6).pvalue == close(stats.chisquare([12, 12], [6, 18]).pvalue)
    with pytest.raises(ss.DataError, match="3 is not a value"):
        capped([0.5, 3.0] * 12)
