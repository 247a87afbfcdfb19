"""Verdicts on whole documents."""

from pathlib import Path

import pytest
from helpers import derive

import symstat as ss

FOLDER = Path(__file__).parent / "documents"


@pytest.fixture
def judged(tmp_path):
    def judge(text):
        (page := tmp_path / "page.md").write_text(text, "utf-8")
        return ss.verify_document(page, timeout=None)

    return judge


@pytest.mark.parametrize(
    "name, fewest",
    [
        ("resting_on_words.md", 5),
        ("resting_on_words.tex", 10),
        ("worked_examples.md", 30),
        ("chinese.md", 12),
        ("german.Rmd", 15),
        ("lecture.tex", 15),
    ],
)
def test_the_lines_marked_wrong_are_refuted_and_no_others(name, fewest):
    lines = (FOLDER / name).read_text("utf-8").splitlines()
    verdicts = ss.verify_document(FOLDER / name, timeout=None)
    assert {v.line for v in verdicts if v.status in ("refuted", "suspect")} == {
        number for number, line in enumerate(lines, 1) if "WRONG" in line
    }
    assert sum(v.status in ("proved", "confirmed") for v in verdicts) >= fewest
    assert not [v for v in verdicts if "please report" in v.reason]


@pytest.mark.parametrize(
    "text, status",
    [
        (r"$X \sim U(a, b)$. If $x < a$, then $$F_X(x) = 0$$", "proved"),
        (r"$X \sim \mathrm{Wald}(g, a)$. Then $$E(X) = a/g$$ $$\mathrm{Var}(X) = a/g^3$$", "confirmed"),
        (r"Let $X = A + B$, where $A \sim N(0, 1)$ and $B \sim \mathrm{Poi}(m)$. $$E[X] = m$$", "proved"),
        (r"$\theta \sim \mathrm{Beta}(a, b)$ has $E[\theta] = b/(a + b)$", "refuted"),
        (r"$\theta \sim U(0, 1)$ and $X \sim \mathrm{Bin}(n, \theta)$: $E[X] = n\theta$", "undecided"),
        (r"$X \sim \mathrm{Bern}(1/2)$. In bits, $$H(X) = 1$$", "confirmed"),
        (r"$F \sim F(u, v)$ and $X \sim U(0, 1)$, so $$F_X(1/2) = 1/2$$", "proved"),
        (r"$X \sim \mathrm{Bet}(a, b)$ $$M_X(t) = {}_1F_1(a, a + b, t)$$", "proved"),
        (r"$X \sim \mathrm{Geo}(p)$ $$E[X] = \sum_{k=1}^\infty k p (1 + p)^{k-1}$$", "refuted"),
        (r"$$\int_{-\infty}^{-\infty} x f(x) dx = m$$", "suspect"),
        (r"$$u = 1 - e^{-2x}$$ Take logarithms. $$\log(1 - u) = 2x$$", "refuted"),
        (r"$$u = 1 - e^{-2x}$$ The other equation is $$\log(1 - u) = 2x$$", "skipped"),
    ],
)
def test_the_last_verdict(judged, text, status):
    assert judged(text)[-1].status == status


def test_one_convention_serves_the_whole_page(judged):
    page = r"$X \sim \mathrm{Gam}(a, b)$ $$E[X] = a/b$$ $$D(X) = a b^2$$ $$E[X^2] = a(a + 1)/b^2$$"
    assert [v.status for v in judged(page)][1:] == ["proved", "refuted", "proved"]


def test_a_broken_step_is_not_held_against_the_next(judged):
    page = "$X \\sim U(0, a)$\n$$E[X] = \\int_0^a x/a \\, dx\n= a/3\n= a/2$$"
    assert [(v.line, v.status) for v in judged(page)][2:] == [(3, "refuted"), (4, "proved")]


@pytest.mark.parametrize(
    "given, question",
    [
        ("X ~ Weibull(shape=k, scale=lam)", "quantile(X, u)"),
        ("X ~ NegativeBinomial(r, p)", "Var[X]"),
        ("X ~ Gamma(shape=k, scale=s)", "E[X^2]"),
    ],
)
def test_a_derivation_reads_back_and_a_changed_step_does_not(judged, given, question):
    rows = derive(question, given).markdown().splitlines()
    assert {v.status for v in judged("\n".join(rows))} <= {"proved", "confirmed", "skipped"}
    last = max(i for i, row in enumerate(rows) if "&= " in row and "cases" not in row)
    rows[last] = rows[last].replace("&= ", "&= 1 + ")
    assert last + 1 in [v.line for v in judged("\n".join(rows)) if v.status == "refuted"]
