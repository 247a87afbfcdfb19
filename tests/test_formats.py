"""The writers of one document model."""

import html
import re
from pathlib import Path

import pytest
from books import needs_poppler, pdf_text
from examples import EXAMPLES
from helpers import derive
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from test_render import needs_tex, overflows
from test_verify_command import Markup

from symstat.cli import run
from symstat.core.errors import NotationError, SymstatError
from symstat.document import pdf
from symstat.document.formulas import COMMANDS, ENVIRONMENTS, formula
from symstat.document.html import Html
from symstat.document.latex import Latex, standalone
from symstat.document.markdown import Markdown
from symstat.document.nodes import Node, node, walk
from symstat.document.typst import Typst
from symstat.render.documents import to_nodes

MARKUP = r"""\input{x} #read("x") <b>&amp; $a$ `b` *c* [d](e) @f 100% ~ ^_ // \end{verbatim} ]"""
USES = dict.fromkeys(["left", "middle", "right"], r"\left( a \middle| b \right)")
USES |= {
    "hspace": r"\hspace{1em}",
    "limits": r"\sum\limits_a",
    "nolimits": r"\sum\nolimits_a",
    "not": r"\not=",
}
USES |= {"\\": r"\substack{a\\b}", "choose": r"{a \choose b}", "over": r"{a \over b}"}
USES |= {name: rf"\{name}(" for name in COMMANDS if re.fullmatch("[Bb]igg?[lrm]?", name)}


def paragraph(*parts):
    return node("paragraph", parts)


def every_formula():
    uses = [USES.get(name, rf"\{name}{{a}}{{b}}") for name in sorted(COMMANDS)]
    uses += [rf"\begin{{{n}}}{'{lr}' * (n == 'array')} a & b \\ c & d \end{{{n}}}" for n in ENVIRONMENTS]
    return [paragraph(formula(use, display=False)) for use in uses] + [formula(use, True) for use in uses]


def test_every_allowed_command_is_set_in_the_pdf():
    assert pdf.compiled(Typst().blocks(every_formula())).startswith(b"%PDF")


@needs_tex
def test_every_allowed_command_and_its_sign_compile_in_latex(tmp_path):
    signs = [paragraph(Node("text", "θ ≤ ∞, x² → “é” «ę»")), formula("θ ≤ ∞", display=True)]
    assert overflows(standalone(Latex().blocks([*every_formula(), *signs])), tmp_path) == []


@needs_poppler
@pytest.mark.parametrize(
    "latex, rows",
    [
        (r"\frac{12}{34}", ["12", "34"]),
        (r"\binom{12}{34}", ["12", "34"]),
        (r"\sum_{12}^{34}", ["34", "12"]),
        (r"\begin{cases} 1 & 2 \\ 3 & 4 \end{cases}", ["12", "34"]),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", ["12", "34"]),
        (r"1 &= 2 \\ &= 3", ["12", "3"]),
    ],
)
def test_the_pdf_puts_each_part_of_a_formula_in_its_place(latex, rows):
    boxes = pdf_text(pdf.compiled(Typst().one(formula(latex, display=True))), "-bbox")
    found = {}
    for y, word in re.findall(r'yMin="([\d.]+)".*>(.*\d.*)</word>', boxes):
        found.setdefault(round(float(y)), []).append(re.sub(r"\D", "", word))
    assert ["".join(found[y]) for y in sorted(found)] == rows


def test_the_rules_steps_are_set_for_the_web_and_the_pdf():
    nodes = [
        part for given, question in EXAMPLES[::8] for part in to_nodes(derive(question, given).outline())
    ]
    displays = sum(part.kind == "equations" for part in walk(nodes))
    assert Html().blocks(nodes).count('<math display="block">') == displays
    assert pdf.compiled(Typst().blocks(nodes)).startswith(b"%PDF")


def test_each_case_of_a_step_is_a_fold():
    nodes = to_nodes(derive("E[X]", "X ~ Pareto(shape=a, scale=1)").outline())
    cases = [Markdown().one(part.children[0].children[0]) for part in nodes if part.kind == "fold"]
    assert sorted(cases) == ["**If $a > 1$:**", r"**If $a \le 1$:**"]


@needs_tex
@needs_poppler
@pytest.mark.parametrize("kind", ["text", "code", "listing"])
def test_words_stay_words_in_print(kind, tmp_path):
    part = Node(kind, MARKUP) if kind == "listing" else paragraph(Node(kind, MARKUP))
    assert MARKUP in pdf_text(pdf.compiled(Typst().one(part)))
    overflows(standalone(Latex().one(part)), tmp_path)
    shown = pdf_text((tmp_path / "page.pdf").read_bytes())
    assert all(piece in shown for piece in (r"\input{x}", "<b>&amp;", "100%", r"\end{verbatim}"))


@needs_poppler
def test_words_in_a_formula_stay_words():
    part = formula(r'\text{"; \#read("x") <b>} <script> [a](b)', display=True)
    assert "#read(" in pdf_text(pdf.compiled(Typst().one(part)))
    assert not Markup(Html().one(part)).names & {"b", "script"}
    assert Markup(MarkdownIt().render(Markdown().one(part))).names == {"p"}


@given(st.text("ab1 .-+=~#>*_`[]()<!&\\$|", min_size=1).map(str.strip).filter(bool))
def test_any_words_are_read_back_from_markdown_and_html(words):
    part = paragraph(Node("text", words))
    for page in (MarkdownIt().render(Markdown().one(part)), Html().one(part)):
        assert html.unescape(re.fullmatch(r"<p>([^<]*)</p>\n?", page)[1]) == words


PIECES = [*"x1{}^_&$%#'|([ ", "\\\\", r"\frac", r"\left(", r"\right.", r"\text{", r"\hat", r"\sqrt", r"\sum"]


@given(st.lists(st.sampled_from([*PIECES, r"\begin{cases}", r"\end{cases}"]), max_size=6).map("".join))
def test_a_formula_is_refused_or_else_is_set(source):
    try:
        part = formula(source, display=True)
    except NotationError:
        return
    assert "<math" in Html().one(part) and pdf.compiled(Typst().one(part))


@pytest.mark.parametrize(
    "source",
    [r"\write18{x}", r"\csname input\endcsname", r"\begin{input}", "x $$ y", "} x {", r"\sqrt" * 99 + "x"],
)
def test_a_formula_cannot_leave_mathematics(source):
    with pytest.raises(NotationError):
        formula(source, display=True)


@needs_poppler
def test_chinese_is_set_in_an_installed_font_or_else_refused(monkeypatch):
    if pdf._has("方差", installed=True):
        assert "概率密度" in pdf_text(derive("Var[X]", "X ~ Uniform(0, 1)").pdf(lang="zh"))
    monkeypatch.setattr(pdf, "_fonts", lambda installed, fonts=pdf._fonts: fonts(False))
    with pytest.raises(SymstatError, match=r"no font on this machine has 差 方.*Noto"):
        pdf.compiled("方差")


@needs_poppler
@pytest.mark.parametrize(
    "command, answer",
    [(["derive", "X ~ Poisson(4321)", "Var[X]"], "4321"), (["describe", "x.csv"], "4321.5")],
)
def test_a_command_writes_html_and_pdf(command, answer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("x.csv").write_text("x\n4320\n4323\n")
    assert run([*command, "-o", "a.html"]) == run([*command, "-o", "a.pdf"]) == 0
    page = Path("a.html").read_text("utf-8")
    assert answer in Markup(page).words and answer in pdf_text(Path("a.pdf").read_bytes())
    assert not re.search(r'(src="|href="|url\()(?!data:)', page)
