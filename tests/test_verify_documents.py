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
        (r"$$\mathrm{Var}(aX + b) = a \mathrm{Var}(X)$$", "refuted"),
        (r"$$\int_{-\infty}^{-\infty} x f(x) dx = m$$", "suspect"),
        (r"$$u = 1 - e^{-2x}$$ Take logarithms. $$\log(1 - u) = 2x$$", "refuted"),
        (r"$$u = 1 - e^{-2x}$$ The other equation is $$\log(1 - u) = 2x$$", "skipped"),
    ],
)
def test_the_last_verdict(judged, text, status):
    assert judged(text)[-1].status == status


@pytest.mark.parametrize(
    "words, right, wrong",
    [
        ("If $X$ is uniform on $[a, b]$, then", "D(X) = (b - a)^2/12", "D(X) = (b - a)^2/6"),
        ("Let $X$ be uniformly distributed over the interval $(0, 6)$.", "D(X) = 3", "D(X) = 4"),
        ("A loss $X$ is exponential with mean 500.", "E[X] = 500", "E[X] = 1/500"),
        ("Suppose that $X$ has an exponential distribution with rate $r > 0$.", "E[X] = 1/r", "E[X] = r"),
        ("$X$ is normal with mean 1 and variance 4.", "E[X^2] = 5", "E[X^2] = 17"),
        ("$X$ is normal with mean 1 and standard\ndeviation $s = 4$.", "E[X^2] = 17", "E[X^2] = 5"),
        ("Let $X$ be a standard normal random variable.", "E[X^4] = 3", "E[X^4] = 4"),
        ("$X$ is gamma with shape $k$ and scale $s$.", "E[X] = ks", "E[X] = k/s"),
        ("$X$ is binomial with parameters $n$ and $p$.", "D(X) = np(1 - p)", "D(X) = np"),
        ("$X$ is Bernoulli with success probability 0.25.", "D(X) = 3/16", "D(X) = 1/4"),
        ("$X$ is Poisson with mean 2 and $Y$ is Poisson with mean 3.", "E[Y^2] = 12", "E[Y^2] = 6"),
        (r"Let $X_1, \dots, X_n$ be i.i.d. $\mathrm{Po}(m)$.", r"D(\bar X) = m/n", r"D(\bar X) = m/n^2"),
        (r"$X \sim \mathrm{Exp}(\text{scale} = s)$.", "E[X] = s", "E[X] = 1/s"),
        (r"$X \sim \mathrm{Bin}(n, p)$, and $q = 1 - p$.", "D(X) = npq", "D(X) = nq"),
    ],
)
def test_a_model_is_taken_from_a_sentence(judged, words, right, wrong):
    *_, first, second = judged(f"{words} ${right}$,\nand ${wrong}$.")
    assert (first.status, second.status, second.line) == ("proved", "refuted", 2 + words.count("\n"))


@pytest.mark.parametrize(
    "words",
    [
        "The logarithm of $X$ is normal with mean 0 and variance 1.",
        "The sum of $Y$ and $X$ is $N(0, 1)$.",
        "Given $Y = 0$, $X$ is $N(0, 1)$.",
        "$X$ is $N(0, 1)$ under the null hypothesis.",
        "$X$ is $N(0, 1)$, given that it rains.",
        "$X$ is approximately $N(0, 1)$.",
        "$X$ is not standard normal.",
        "$X$ is Poisson with mean 2 per hour.",
        "$X$ is exponential with mean 2,000.",
        "$X$ is exponential with mean 2.5 hours.",
        "$X$ is normal with mean 0.",
        "$X$ is binomial with mean 2.",
        "$X$ is uniform on $[0, 1]^2$.",
        "$X$ is $2Y$.",
    ],
)
def test_a_sentence_that_may_mean_more_declares_nothing(judged, words):
    assert judged(f"{words} Then $E[X^2] = 7$.")[-1].given == ""


@pytest.mark.parametrize("law", [r"uniform on $\{1, 2\}$", "$U(1, 2)$ at night"])
def test_a_new_law_that_is_not_read_casts_doubt_on_the_old(judged, law):
    assert judged(f"$X$ is uniform on $[1, 6]$. $X$ is {law}. $E[X] = 1.5$.")[-1].status == "undecided"


def test_a_claim_about_any_variables_is_not_proved_by_the_models_of_their_letters(judged):
    page = (
        r"$X \sim U(0, 1)$ and $Y \sim U(0, 2)$. For any random variables $X$ and $Y$, we have"
        r" $D(X - Y) = D(X) + D(Y) + 2\mathrm{Cov}(X, Y)$ and $E[X - Y] = E[X] - E[Y]$. Here $E[Y] = 1$."
    )
    assert [v.status for v in judged(page)][2:] == ["undecided", "proved", "proved"]


def test_a_letter_with_two_meanings_is_not_put_in(judged):
    page = r"$X \sim \mathrm{Bin}(n, p)$. Some put $q = 1 - p$, and some $q = 2p$. $D(X) = nq$."
    assert judged(page)[-1].status == "undecided"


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
