"""Overbooking, against exact sums over the no-shows."""

import json
import pickle
from dataclasses import replace
from fractions import Fraction
from math import comb

import numpy as np
import pytest
import sympy as sp
from helpers import assert_all_steps_hold, value
from scipy import stats
from test_checking import corrupted, verdict

import symstat as ss
from symstat.checking.steps import Verdict
from symstat.cli import run
from symstat.core.wording import SECTIONS

NOTES = {"seats": 300, "no_show": 0.05, "load": 0.6, "compensation": 0.2}


def by_definition(m, seats, no_show, load, compensation, bumped):
    """S(m)/r and the risk, as fractions."""
    p, fare = Fraction(str(no_show)), 1 / (Fraction(str(load)) * seats)
    masses = {m - k: comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1)}
    takings = sum(
        w * (min(x, seats) - Fraction(str(compensation)) * max(x - seats, 0)) for x, w in masses.items()
    )
    return takings * fare - 1, sum(w for x, w in masses.items() if x - seats > bumped)


@pytest.mark.parametrize("seed", range(25))
def test_the_best_sale_is_that_of_an_exact_search(seed):
    pick = np.random.default_rng(seed).choice
    flight = {
        "seats": int(pick([1, 2, 5, 12])),
        "no_show": float(pick([0, 0.02, 0.25, 0.5])),  # halves and quarters give exact ties
        "load": 0.75,
        "compensation": float(pick([0.1, 1, 3])),
        "bumped": int(pick([0, 1, 4])),
    }
    limit = float(pick([0, 0.05, 0.25, 1]))
    sales = range(45)
    profits, risks = zip(*(by_definition(m, **flight) for m in sales), strict=True)
    o = ss.overbook(**flight, risk=limit)
    assert o.unlimited == max(sales, key=profits.__getitem__)
    assert o.tickets == max((m for m in sales if risks[m] <= Fraction(str(limit))), key=profits.__getitem__)
    np.testing.assert_allclose(o.profit(sales), np.array(profits, float), rtol=1e-12, atol=1e-13)
    np.testing.assert_allclose(o.risk(sales), np.array(risks, float), rtol=1e-12)


def test_a_million_seats():
    o = ss.overbook(**NOTES | {"seats": 10**6})
    sales = np.arange(1_052_000, 1_053_000)
    risks = stats.binom.cdf(sales - 10**6 - 6, sales, 0.05)
    assert o.tickets == sales[risks <= 0.05].max()
    np.testing.assert_allclose(o.risk(sales), risks, rtol=1e-11)
    come = np.arange(996_000, 1_004_000)
    takings = np.minimum(come, 10**6) - 0.2 * np.maximum(come - 10**6, 0)
    around = o.unlimited + np.array([-1, 0, 1])
    profits = [stats.binom.pmf(come, m, 0.95) @ (takings - 10**6) / 600_000 + 2 / 3 for m in around]
    np.testing.assert_allclose(o.profit(around), profits, rtol=1e-12)
    assert np.argmax(profits) == 1


def test_no_risk_means_none_even_where_a_float_cannot_hold_it():
    assert ss.overbook(**NOTES | {"seats": 10**6}, bumped=3, risk=0).tickets == 10**6 + 3


def test_without_compensation_only_the_limit_stops_the_sale():
    free = NOTES | {"compensation": 0}
    o = ss.overbook(**free)
    assert (o.tickets, o.unlimited) == (315, None)
    assert "has no maximum" in " ".join(str(o).split())
    with pytest.raises(ss.ModelError, match="no maximum"):
        ss.overbook(**free, risk=1)


@pytest.mark.parametrize(
    "name, bad",
    [
        ("seats", 0), ("seats", 2.5), ("seats", 10**10), ("seats", "300"), ("seats", None), ("no_show", 5),
        ("no_show", 1), ("load", 60), ("load", 0), ("compensation", -1), ("compensation", np.nan),
        ("bumped", -1), ("risk", 5),
    ],
)  # fmt: skip
def test_a_bad_number_is_named(name, bad):
    with pytest.raises(ss.ModelError, match=name):
        ss.overbook(**NOTES | {name: bad})


@pytest.mark.parametrize("tickets", [-1, 300.5, "many", None])
def test_tickets_are_counted(tickets):
    with pytest.raises(ss.DataError, match="whole"):
        ss.overbook(**NOTES).profit(tickets)


def test_the_formulas_give_the_exact_values():
    formulas = ss.overbook()
    point = {"n": 12, "p": 0.25, "g": "1/9", "b": "1/9", "r": 1, "j": 1}
    for m in (13, 14, 18):
        expected = [float(x) for x in by_definition(m, 12, 0.25, 0.75, 1, 1)]
        assert [float(value(part, m=m, **point)) for part in formulas.derivation.result] == pytest.approx(
            expected
        )
    assert formulas.risk.compile()(m=18, n=12, p=0.25, j=1) == pytest.approx(expected[1])


def test_the_derivation_reaches_the_textbook_form():
    notes = "g*m*(1 - p) - r - (b + g)*Sum((m - k - n)*binomial(m, k)*p^k*(1 - p)^(m - k), k, 0, m - n - 1)"
    assert notes in [ss.text(step.after) for step in ss.overbook().derivation.steps]


def test_each_step_holds_and_fails_once_corrupted():
    derivation = pickle.loads(pickle.dumps(ss.overbook().derivation))
    assert_all_steps_hold(derivation)
    own = {step.rule: step for step in derivation.steps if step.rule in SECTIONS["overbooking"]}
    assert set(own) == set(SECTIONS["overbooking"])
    for step in own.values():
        wrong = replace(step, after=corrupted(step.after))
        assert verdict(derivation.trace, wrong) is Verdict.FAILED, step
    assert not derivation.result.has(sp.Sum)


def test_the_command(tmp_path, capsys):
    numbers = "--seats 300 --no-show 0.05 --load 0.6 --compensation 0.2".split()  # noqa: SIM905
    files = ["-o", str(tmp_path / "worked.md"), "--plot", str(tmp_path / "plot.svg")]
    assert run(["overbook", *numbers, *files, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["tickets"], found["unlimited"]) == (315, 320)
    assert "Sell 315 tickets" in (tmp_path / "worked.md").read_text()
    assert (tmp_path / "plot.svg").stat().st_size
    assert run(["overbook"]) == 0
    assert "S(m) = " in capsys.readouterr().out
    assert run(["overbook", "--seats", "300"]) == 2
