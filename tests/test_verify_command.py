import json
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path

import pytest

from symstat.claims.outcome import Refutation
from symstat.cli import run
from symstat.verifying.reports.findings import Findings
from symstat.verifying.reports.page import formula, page
from symstat.verifying.sources.folders import SUFFIXES
from symstat.verifying.verdict import Verdict

RIGHT = "Let $X \\sim \\mathrm{Poisson}(\\lambda)$.\n\n$$\\mathrm{E}[X] = \\lambda$$\n"
WRONG = RIGHT + "\n$$\\mathrm{Var}(X) = \\lambda^2$$\n"


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"right.md": RIGHT, "wrong.md": WRONG, "words.md": "Only $x$ and words."}.items():
        Path(name).write_text(text)


def verify(capsys, *arguments):
    status = run(["verify", *arguments])
    out, err = capsys.readouterr()
    return status, out.splitlines(), err


def test_only_faults_are_listed_unless_all_are_asked_for(capsys):
    status, (line, source, totals), _ = verify(capsys, ".")
    assert status == 1
    assert line.startswith("wrong.md:5: refuted: ")
    assert source == r"    \mathrm{Var}(X) = \lambda^2"
    assert re.fullmatch(r"3 documents: 2 proved, 0 confirmed, 1 refuted, .* \d+ skipped\.", totals)
    status, lines, _ = verify(capsys, "right.md", "--all")
    assert status == 0
    assert any(line.startswith("right.md:3: proved: ") for line in lines)


def test_nothing_checked_is_no_success(capsys):
    status, lines, _ = verify(capsys, "words.md")
    assert status == 3
    assert lines[-1].startswith("Nothing could be checked.")


def test_an_unreadable_file_does_not_stop_the_others(capsys):
    Path("broken.ipynb").write_text("{")
    status, lines, err = verify(capsys, "broken.ipynb", "gone.md", "right.md")
    assert status == 2
    assert "1 proved" in lines[-1] and "2 could not be read" in lines[-1]
    assert "broken.ipynb: it is not a notebook" in err and "gone.md: No such file" in err
    assert verify(capsys, "gone.md", "wrong.md")[0] == 1


def test_an_input_that_is_not_followed_is_named(capsys):
    Path("book.tex").write_text(RIGHT + "\\input{gone}")
    status, _, err = verify(capsys, "book.tex")
    assert (status, err) == (0, "book.tex:4: warning: \\input{gone} was not read: there is no such file\n")


def test_a_notebook_gives_the_cell(capsys):
    cells = [{"cell_type": "code", "source": ""}, {"cell_type": "markdown", "source": WRONG}]
    Path("a.ipynb").write_text(json.dumps({"cells": cells}))
    assert verify(capsys, "a.ipynb")[1][0].startswith("a.ipynb:cell 2:5: refuted: ")


def test_comments_and_given(capsys):
    Path("a.md").write_text(WRONG.rstrip() + " <!-- symstat: ignore -->")
    assert verify(capsys, "a.md")[0] == 0
    Path("b.md").write_text("$$E[X] = 1/3$$")
    assert verify(capsys, "b.md", "--given", "X ~ Uniform(0, 1)")[0] == 1


def test_one_claim_with_the_derivation_of_its_correction(capsys):
    status, lines, _ = verify(capsys, "--claim", "E[X] = 1/3", "--given", "X ~ Uniform(0, 1)", "--derive")
    assert status == 1
    assert lines[0].startswith("refuted: ")
    assert any("Integral(x, x, 0, 1)" in line for line in lines[1:])


def test_json_and_reports(capsys):
    status, lines, _ = verify(capsys, "wrong.md", "--json", "-o", "report.json")
    data = json.loads("\n".join(lines))
    assert (status, data) == (1, json.loads(Path("report.json").read_text()))
    (refuted,) = (verdict for verdict in data["verdicts"] if verdict["status"] == "refuted")
    assert (refuted["file"], refuted["line"], data["totals"]["refuted"]) == ("wrong.md", 5, 1)
    verify(capsys, "wrong.md", "-o", "report.html")
    assert all(part in Path("report.html").read_text() for part in ("wrong.md:5", "<msup>", "Correction"))


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "Give files or folders"),
        (["right.md", "--claim", "1 = 1"], "Give files or folders"),
        (["right.md", "-o", "report.pdf"], "use one of .html, .json"),
        (["right.md", "--json", "--derive"], "does not go with --json"),
        (["right.md", "wrong.md", "--given", "X ~ Gamma(2, 3)"], "books disagree"),
        (["empty"], "no Markdown, LaTeX or notebook in empty"),
    ],
)
def test_bad_input(capsys, arguments, words):
    Path("empty").mkdir()
    status, _, err = verify(capsys, *arguments)
    assert status == 2
    assert err.count(words) == 1


def test_control_characters_never_reach_the_terminal(capsys):
    Path("a\x1b[2J.tex").write_text(RIGHT * 20 + "$x\x1b[31m = \u202e1$ \\input{\x1b[0m\x9b}")
    _, lines, err = verify(capsys, "a\x1b[2J.tex", "\x07.md", "--all")
    assert "was not read" in err
    assert all(line.isprintable() for line in lines + err.split("\n"))


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.names, self.words = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.words += data


@pytest.mark.parametrize(
    "text",
    [
        r"\text{<script>x</script>}",
        r"\text{&#x0003C;script&#x0003E;}",
        r"\href{javascript:x}{y}",
        r"\style{color:red}{x} \color{red} y",
        r"\operatorname{<img src=x>}",
        '"><img src=x onerror=y>',
    ],
)
def test_a_documents_text_stays_text_in_the_page(text):
    refutation = Refutation({text: text}, (text, text), text, text, text)
    verdicts = [
        Verdict(status, text, text, text, 1, text, None, refutation) for status in ("refuted", "skipped")
    ]
    shown = Markup(page(Findings(verdicts, [text], [text], [text])))
    assert not shown.names & {"script", "img", "a", "href", "src", "onerror", "mathcolor"}
    assert text in shown.words


def test_formulas_are_typeset_or_shown_as_written():
    assert "<mfrac>" in formula(r"\label{a} x &= \frac{1}{2}")
    assert 'class="overline"' in formula(r"\overline{A \cup B}")
    assert formula(r"\unknown < 1") == r"<code>\unknown &lt; 1</code>"
    assert formula("{" * 2000).startswith("<code>")


def test_the_hook_takes_every_kind_of_document_and_passes_plain_prose():
    text = (Path(__file__).parent.parent / ".pre-commit-hooks.yaml").read_text()
    hook = dict(re.findall(r"(\w+): (.*)", text))
    assert all(re.search(hook["files"], f"notes{suffix}") for suffix in SUFFIXES)
    assert [run([*shlex.split(hook["entry"])[1:], name]) for name in ("words.md", "wrong.md")] == [0, 1]
