import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import symstat as ss
from symstat.checking.steps import Verdict, check_steps
from symstat.cli import run
from symstat.data.bayes.formulas import ESTIMATES

WEATHER = {"sky": [*"ssorrrossr"], "wind": [*"wsswwsswww"], "play": [*"nnyyynynyy"]}
# By hand, for an overcast sky and a strong wind: prior, sky, wind.
NO, YES = 5 / 12 * 1 / 7 * 3 / 6, 7 / 12 * 3 / 9 * 3 / 8
ROW = {"sky": "o", "wind": "s"}


def weather(**options):
    return ss.naive_bayes(WEATHER, "play", **options)


@pytest.mark.parametrize(
    "rows", [ROW, [ROW], {"WIND": ["S"], "sky": ["o"], "day": [1]}, ["o", "s"], [["o", "s"]]]
)
def test_smoothed_counts(rows):
    assert weather().predict_proba(rows)[0] == pytest.approx(np.array([NO, YES]) / (NO + YES))
    assert weather().predict(rows).tolist() == ["y"]


@pytest.mark.parametrize("seed", range(8))
def test_mixed_features_with_gaps_agree_with_the_definition(seed):
    rng, n, smoothing = np.random.default_rng(seed), 120, seed / 2 + 0.5
    y = rng.choice([-3, 2, 10], n)
    x, word = rng.normal(y / 5 + 1e6, 1), rng.choice(["a", "b", "c", None], n)
    x[rng.random(n) < 0.1] = np.nan
    logs = np.zeros((n, 3))
    for k, own in enumerate(y == label for label in (-3, 2, 10)):
        logs[:, k] = np.log((own.sum() + smoothing) / (n + 3 * smoothing))
        logs[:, k] += np.nan_to_num(stats.norm.logpdf(x, np.nanmean(x[own]), np.nanstd(x[own])))
        seen = [*filter(None, word[own])]
        logs[:, k] += [
            np.log((seen.count(w) + smoothing) / (len(seen) + 3 * smoothing)) if w else 0 for w in word
        ]
    model = ss.naive_bayes({"x": x, "word": word, "y": y}, "y", smoothing)
    assert model.classes == [-3, 2, 10]
    assert model.predict_proba({"x": x, "word": word}) == pytest.approx(special.softmax(logs, 1), rel=1e-7)


@pytest.mark.parametrize("row", [{"sky": "fog", "wind": "s"}, {"sky": None, "wind": "s"}, {"wind": "s"}])
def test_an_unknown_value_is_left_out(row):
    no, yes = 5 / 12 * 3 / 6, 7 / 12 * 3 / 8
    assert weather().predict_proba(row)[0, 0] == pytest.approx(no / (no + yes))
    assert weather().explain(row).skipped == ["sky"]


@pytest.mark.parametrize("prior", [[0.9, 0.1], {"y": 0.1, "n": 0.9}])
def test_a_given_prior(prior):
    no, yes = 0.9 / 7 / 2, 0.1 / 3 * 3 / 8
    assert weather(prior=prior).predict_proba(ROW)[0, 0] == pytest.approx(no / (no + yes))


def test_without_smoothing_a_class_can_be_impossible():
    assert weather(smoothing=0).predict_proba(ROW).tolist() == [[0, 1]]
    json.loads(weather(smoothing=0).explain(ROW).json(), parse_constant=pytest.fail)
    with pytest.raises(ss.DataError, match="row 1 has probability 0"):
        weather(smoothing=0, prior=[1, 0]).predict(ROW)


def test_a_long_product_does_not_underflow():
    table = {f"x{j}": [-1, 1, -1, 1] for j in range(1000)} | {"y": [*"aabb"]}
    model, row = ss.naive_bayes(table, "y", prior=[0.2, 0.8]), dict.fromkeys(table, 3)
    assert model.predict_proba(row)[0] == pytest.approx([0.2, 0.8])
    assert "exp(-5420.55)" in str(model.explain(row))  # log(0.2) - 1000*(9 + log(2*pi))/2


def test_constant_features():
    model = ss.naive_bayes(WEATHER | {"x": [0.1] * 10, "empty": [None] * 10}, "play")
    assert model.constant == ["x", "empty"]
    assert model.predict_proba(ROW | {"x": 1e9})[0, 0] == pytest.approx(NO / (NO + YES))
    model = ss.naive_bayes({"x": [0.1, 0.1, 0.1, 0, 1, None], "y": [*"aaabbc"]}, "y")
    assert model.predict([0.1, 0.9]).tolist() == ["a", "b"]
    assert "does not vary in the class 'a'" in str(model) and "no value in the class 'c'" in str(model)


@pytest.mark.parametrize("kind, options", [(str, {}), (int, {"categorical": "wind"}), (bool, {})])
def test_codes_can_be_categories(kind, options):
    model = ss.naive_bayes(
        WEATHER | {"wind": [kind(int(w == "s")) for w in WEATHER["wind"]]}, "play", **options
    )
    assert model.predict_proba({"sky": "o", "wind": kind(1)})[0, 0] == pytest.approx(NO / (NO + YES))


def test_rows_without_a_class_are_dropped_and_counted():
    model = ss.naive_bayes(
        {"sky": [*WEATHER["sky"], "z"], "wind": [*WEATHER["wind"], "z"], "play": [*WEATHER["play"], None]},
        "play",
    )
    assert (model.dropped, model.predict_proba(ROW)[0, 0]) == (1, pytest.approx(NO / (NO + YES)))


def test_the_explanation_shows_each_factor():
    explanation = weather().explain(ROW)
    assert np.exp(explanation.log_products) == pytest.approx([NO, YES])
    assert all(part in str(explanation) for part in ("(4 + 1)/(10 + 2*1)", "(0 + 1)/(4 + 3*1)", "0.289855"))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: weather(smoothing=-1), "smoothing"),
        (lambda: weather(prior=[0.5, 0.6]), "add up to 1"),
        (lambda: weather(prior={"n": 1}), "each of the classes"),
        (lambda: weather(ignore=["sky", "wind"]), "no column to predict"),
        (lambda: weather().predict({"skye": "o", "wind": "s"}), "no column 'sky'"),
        (lambda: weather().explain(WEATHER), "one row"),
        (lambda: ss.naive_bayes(WEATHER, "label"), "no column 'label'"),
        (lambda: ss.naive_bayes({"x": [1, 2], "y": [1, 1]}, "y"), "two classes"),
        (lambda: ss.naive_bayes({"x": range(50), "y": range(50)}, "y"), "too many"),
        (lambda: ss.naive_bayes({"x": [1, "?!", 2, 3], "y": [*"aabb"]}, "y"), "row 2"),
        (lambda: ss.naive_bayes({"x": [1e200, 0, 2, 3], "y": [*"aabb"]}, "y"), "unit"),
        (lambda: ss.naive_bayes({"x": [1, 0, 2, 3], "y": [*"aabb"]}, "y").predict([1e200]), "out of range"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ss.DataError, match=message):
        call()


def test_the_estimates_are_those_that_were_derived():
    x = [1.5, 2, 7]
    feature = ss.naive_bayes({"x": [*x, 0, 1], "y": [*"aaabb"]}, "y").features["x"]
    assert feature.variances[0] == pytest.approx(ESTIMATES.derivation.compile()(X=x))


def test_the_derivation_holds_and_can_fail():
    derivation = weather().derivation
    report = derivation.check()
    assert (report.failed, report.unchecked) == ([], [])
    for trace in (lemma.derivation.trace for lemma in derivation.lemmas):
        wrong = replace(trace.steps[-1], after=2 * trace.result, substeps=())
        assert next(check_steps(replace(trace, steps=(wrong,))))[0] is Verdict.FAILED


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text("$w^$,x,y\na,1,$p^$\na,2,$p^$\n$b^$,5,q\n$b^$,7,q\n")
    (tmp_path / "new.csv").write_text("x;$w^$;y\n1,5;a;$p^$\n6;c;$p^$\n")
    command = ["classify", "train.csv", "--target", "Y", "--predict", "new.csv", "--plot", "plot.png"]
    assert run([*command, "--json", "--save", "out.csv", "--prior", "$p^$=0.4", "--prior", "q=0.6"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["predictions"], found["accuracy"], found["skipped"]) == (["$p^$", "q"], 0.5, {"$w^$": 1})
    assert (tmp_path / "out.csv").read_text().startswith("y,P($p^$),P(q)\n$p^$,0.9999")
    assert run([*command, "--explain", "2", "-o", "worked.md"]) == 0
    assert "density of N(6, 1)" in (tmp_path / "worked.md").read_text()
    assert run([*command, "--explain", "3"]) == 2


@pytest.mark.parametrize(
    "column, value",
    [(pd.Categorical([1, 1, 2, 1]), 1), ([True, True, False, True], 1), (["01", "01", "02", "01"], 1)],
)
def test_a_category_is_known_however_it_is_held(column, value):
    model = ss.naive_bayes({"code": column, "class": [*"aabb"]}, "class")
    for row in ({"code": value}, pd.Series({"class": 0, "code": value})):
        assert model.predict_proba(row).tolist() == [pytest.approx([3 / 5, 2 / 5])]  # 3/4 against 2/4
