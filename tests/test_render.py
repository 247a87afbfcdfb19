import json
import re
import shutil
import subprocess

import pytest
from examples import EXAMPLES
from helpers import derive

import symstat as ss
from symstat.document.latex import PREAMBLE
from symstat.notation.reader import read
from symstat.render.breaking import width
from symstat.render.latex import latex

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def overflows(source, folder):
    """Compiles a document, and gives the points by which each of its lines is too wide."""
    (folder / "page.tex").write_text(source)
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "page.tex"],
        cwd=folder,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert run.returncode == 0, run.stdout[-1500:]
    return re.findall(r"Overfull \\hbox \((\d+)\.\d+pt too wide\) .* (\d+)", run.stdout)


@needs_tex
@pytest.mark.parametrize(
    "given",
    [
        "X ~ Kumaraswamy(a, b)",
        "X ~ Hypergeometric(M, g, n)",
        "X ~ Triangular(a, b, c)",
        "X ~ F(d_1, d2)",
        "my_X ~ N(long_name, σ²)",
    ],
)
def test_a_fact_sheet_compiles_with_no_line_too_long(given, tmp_path):
    assert overflows(ss.fact_sheet(given, timeout=None).latex(), tmp_path) == []


@needs_tex
def test_every_rule_compiles_with_no_line_too_long(tmp_path):
    body = "".join(derive(question, given).latex(standalone=False) for given, question in EXAMPLES)
    assert overflows(f"{PREAMBLE}{body}\\end{{document}}", tmp_path) == []


@pytest.mark.parametrize(
    "source, expected",
    [
        ("(a + b)/2", r"\frac{a + b}{2}"),
        ("exp(-x^2/2)/sqrt(2*pi)", r"\frac{1}{\sqrt{2 \pi}}\, e^{-x^{2}/2}"),
        ("3*2^k", r"3 \cdot 2^{k}"),
        ("lam^k/k!", r"\frac{\lambda^{k}}{k!}"),
        ("sigma_1^2", r"\sigma_{1}^{2}"),
        ("0 < x <= 1", r"0 < x \le 1"),
        ("0 <= k <= n and k integer", r"k = 0, 1, \dots, n"),
        ("a*s^a*x^(-a - 1)", r"\frac{a s^{a}}{x^{a + 1}}"),
        ("x*x^(k - 1)", r"x \cdot x^{k - 1}"),
        ("(b^3/3 - a^3/3)/(b - a)", r"\frac{b^{3} - a^{3}}{3 (b - a)}"),
        ("gamma(n/2 + 1)/gamma(n/2)", r"\frac{\Gamma(n/2 + 1)}{\Gamma(n/2)}"),
        ("1/x + (-a - b)/(x + 1)", r"\frac{1}{x} - \frac{a + b}{x + 1}"),
        ("a - a*b + b", "a + b - a b"),
    ],
)
def test_latex(source, expected):
    assert latex(read(source)) == expected


def test_cases_side_by_side_are_as_wide_as_all_of_them():
    cases = r"\begin{cases} 1111 \\ 1111 \end{cases}"
    assert width(cases * 3) == pytest.approx(width("1" * 12))


def test_a_derivation_states_its_density_and_gives_its_reasons():
    derivation = derive("E[X]", "X ~ Weibull(shape=k, scale=lam)")
    assert [step.rule for step in derivation.steps][:3] == ["definition", "substitute", "gamma integral"]
    assert derivation.steps[1].reason == "Substitute u = (x/lam)^k."
    assert "Weibull(shape = k, scale = lam) distribution" in str(derivation)
    assert r"Substitute $u = \left(\frac{x}{\lambda}\right)^{k}$." in derivation._repr_markdown_()
    assert json.loads(derivation.json())["result"] == "lam*gamma(1 + 1/k)"


def test_a_sheet_goes_on_past_an_entry_with_no_closed_form():
    sheet = ss.fact_sheet("X ~ LogNormal(m, s)", timeout=None)
    assert not sheet["Moment generating function"].derivation.solved
    assert ss.text(sheet["Median"].derivation.result) == "exp(m)"
    assert "No closed form was found" in str(sheet).split("Entropy")[0]


def test_points_on_a_scale_are_typeset_as_decimals():
    page = ss.derive("P(Z < 1.96) + P(Z < 3/2)", given="Z ~ N(0, 1)").markdown()
    assert r"\Phi(1.96)" in page and "P(Z < 1.96)" in page and "1.5" not in page


def test_a_sample_mean_inside_a_sum_has_no_index():
    page = ss.derive("mle(X, v)", given="X[1..n] ~ Normal(mean=m, var=v)").markdown()
    assert r"\sum_{i} (X_{i} - \overline{X})^{2}" in page and r"\overline{X_{i}}" not in page


@pytest.mark.parametrize("turns, one_to_one", [(1, True), (2, False)])
def test_a_map_is_called_one_to_one_only_if_it_is(turns, one_to_one):
    d = ss.derive(
        "pdf((R*cos(T), R*sin(T)), (x, y))", given=f"R ~ Rayleigh(1); T ~ Uniform(0, {2 * turns}*pi)"
    )
    assert ("one to one" in str(d)) == one_to_one


def test_a_named_law_is_written_with_a_tilde():
    assert r"\boxed{X^{2} \sim" in derive("law(X^2)", "X ~ N(0, 1)").latex()


@pytest.mark.parametrize(
    "given, first",
    [
        ("X ~ Exponential(rate=1); Y = floor(X)", "pmf(Y, k)"),
        ("X ~ Uniform(0, 1); K ~ Bernoulli(1/2); Y = X + K", "pdf(Y, x)"),
    ],
)
def test_the_sheet_of_a_defined_variable_suits_its_values(given, first):
    sheet = ss.fact_sheet(given, timeout=None)
    assert sheet.entries[0].question == first and str(sheet).startswith("Facts about Y")
