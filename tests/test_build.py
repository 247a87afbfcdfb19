import json
import os
import re
from pathlib import Path

import pikepdf
import pytest
from books import block, contents_of, needs_poppler, pdf_text, write
from hypothesis import given
from hypothesis import strategies as st
from test_render import needs_tex, overflows

from symstat.book import cache
from symstat.book.blocks import read_block
from symstat.book.contents import sources
from symstat.book.output import MANIFEST, replace_output
from symstat.book.problems import Fault
from symstat.cli import run
from symstat.core import extras
from symstat.core.errors import SymstatError
from symstat.derivation import Derivation, Report

WAITS = "# Waits\n\n" + block("X ~ Exponential(scale=7)", "? Var[X]")
MEAN = "# Data\n\n" + block("test z x.csv --mean 0 --sd 1", options="result")


@pytest.fixture
def build(tmp_path, monkeypatch, capsys):
    """Writes these files into the book, and gives the report of its build, with the exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SYMSTAT_CACHE", str(tmp_path / "cache"))

    def built(files, *options):
        write(tmp_path / "book", files)
        status = run(["build", "book", "-o", "out", "--json", *(options or ("-f", "markdown"))])
        out, err = capsys.readouterr()
        return {**json.loads(out or "{}"), "status": status, "error": err}

    return built


def page(name):
    return Path("out/markdown", f"{name}.md").read_text("utf-8")


def places(report):
    return [(problem["file"], problem["line"]) for problem in report["problems"]]


def test_blocks_are_derived_and_the_prose_is_verified_under_their_model(build):
    later = "So $E[X^2] = 98$.\n\n" + block("? P(X > 14)", options="result")
    report = build({"a.md": WAITS + later})
    assert (report["status"], report["formulas"]["proved"], report["steps"]["unchecked"]) == (0, 1, 0)
    working, brief = page("a").split("So $E[X^2] = 98$.")
    assert r"\int" in working and r"\boxed{\operatorname{Var}[X] = 49}" in working
    assert r"e^{-2} \approx 0.135335" in brief and r"\int" not in brief and "density" not in brief


def test_a_model_holds_only_below_its_block(build):
    second = "$E[X] = 7$\n\n" + block("X ~ Poisson(3)", "? E[X]") + "$E[X] = 3$\n\n$E[X] = 7$"
    report = build({"a.md": WAITS + second})
    assert [(v["line"], v["status"]) for v in report["verdicts"]][:2] == [(7, "proved"), (13, "proved")]
    assert (report["status"], places(report)) == (1, [("book/a.md", 15)])


def test_a_block_with_no_question_gives_the_fact_sheet(build):
    build({"a.md": block("X ~ Bernoulli(1/4)", options="result")})
    assert r"\operatorname{Var}[X] &= \frac{3}{16}" in page("a")


@pytest.mark.parametrize(
    "text, line, status, words",
    [
        (block("X ~ Poisson(2)", "Y ~ Poisson(2", "? E[X]"), 3, 2, "column"),
        (block("X ~ density(x, 0 < x < 1)", "", "? E[X]"), 2, 2, "1/2"),
        (block("X ~ Poisson(2)", "? E[X]", "? E[X"), 4, 2, "column"),
        (block("X ~ LogNormal(0, 1)", "? mgf(X, t)"), 3, 3, "no closed form"),
        (block("? E[X]", "X ~ Poisson(2)"), 3, 2, "model comes first"),
        (block("X ~ Poisson(2)", options="results"), 1, 2, "no option"),
        (block(), 1, 2, "empty"),
        (block("describe x.csv -o copy.md"), 2, 2, "writes a file"),
        (block("describe x.csv --plot=copy.png"), 2, 2, "writes a file"),
        (block("classify x.csv --target x --predict x.csv --save copy.csv"), 2, 2, "writes a file"),
        (block("describe ../secret.csv"), 2, 2, "outside"),
        (block("describe link.csv"), 2, 2, "outside"),
        (block("test t2 x.csv ../secret.csv"), 2, 2, "outside"),
        (block("classify x.csv --target x --predict ../secret.csv"), 2, 2, "outside"),
        (block("describe -"), 2, 2, "not a file"),
        (block("describe gone.csv"), 2, 2, "no file gone.csv"),
        (block("describe x.csv --help"), 2, 2, "--help"),
        ("One\ntwo $\\input{secret.csv}$", 2, 2, r"\input"),
        ("- one\n\n  $$\n  x^^5cinput\n  $$", 3, 2, "^^"),
        ("text\n\n![](../secret.csv)", 3, 2, "outside"),
        ("![](x.csv)", 1, 2, "not a PNG"),
        ("\n\n$$f(x) = e^-{x}$$", 3, 1, "suspect"),
    ],
)
def test_a_fault_names_its_line_and_nothing_is_written(build, text, line, status, words):
    write(Path(), {"secret.csv": "x\n1\n2\n", "book/x.csv": "x\n1\n2\n"})
    Path("book/link.csv").symlink_to("../secret.csv")
    report = build({"a.md": text})
    assert (report["status"], {*places(report)}) == (status, {("book/a.md", line)})
    assert words in report["problems"][0]["message"]
    assert not Path("out").exists() and not [*Path().rglob("copy.*")]


def test_a_step_that_fails_its_check_stops_the_build_and_is_not_cached(build, monkeypatch):
    def failing(self, timeout):
        return Report([], [self.steps[0]], [], {self.steps[0]: "the sides differ"})

    monkeypatch.setattr(Derivation, "check", failing)
    for _ in range(2):
        report = build({"a.md": WAITS})
        assert (report["status"], places(report)) == (1, [("book/a.md", 5)])


def test_a_failure_leaves_the_last_output_as_it_was(build):
    build({"a.md": WAITS, "b.md": "# Old"})
    before = contents_of(Path("out"))
    assert build({"a.md": WAITS + "$Var[X] = 7$", "b.md": "# New"})["status"] == 1
    assert contents_of(Path("out")) == before


def test_only_what_changed_is_derived_again(build, monkeypatch):
    def derived(files, *options):
        return build(files, "-f", "markdown", *options)["blocks"]["derived"]

    assert derived({"a.md": WAITS, "b.md": MEAN, "x.csv": "x\n1\n2\n3\n4\n"}) == 2
    assert re.search(r"\b5\b", page("b"))  # z = 2.5 * sqrt(4)
    assert derived({"a.md": f"{WAITS}\nMore words."}) == 0 and "More words." in page("a")
    assert derived({"x.csv": "x\n4\n4\n4\n6\n"}) == 1 and re.search(r"\b9\b", page("b"))
    Path("book/b.md").unlink()
    assert derived({}, "--lang", "zh") == 1 and "D(X) = 49" in page("a")
    assert derived({}, "--fresh") == 1
    for entry in Path("cache").glob("*/*"):
        entry.write_text(entry.read_text().replace("49", "50"))
    assert derived({}) == 1 and "= 49" in page("a")
    monkeypatch.setattr(cache, "fingerprint", lambda: "0" * 32)
    assert derived({}) == 1


def test_the_fingerprint_follows_every_file_of_the_package(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "book" / "cache.py"))
    found = set()
    for content in "ab":
        write(tmp_path, {"core/sentences/sums.toml": content})
        found.add(cache.fingerprint.__wrapped__())
    assert len(found) == 2


def test_the_cache_forgets_only_its_own_old_entries(tmp_path):
    old, recent = (f"symstat-{'a' * 32}/{letter * 32}" for letter in "bc")
    write(tmp_path, dict.fromkeys([old, recent, "notes.txt", "symstat-notes/a"], ""))
    for name in (old, "notes.txt", "symstat-notes/a"):
        os.utime(tmp_path / name, (0, 0))
    cache.Cache(tmp_path)
    assert set(contents_of(tmp_path)) == {recent, "notes.txt", "symstat-notes/a"}


@needs_poppler
def test_hidden_answers_are_in_no_file(build):
    pages = {"a.md": WAITS.replace("7", "111") + "> [!solution]\n> Clearly so.\n\n> Quoted."}
    for option, shown in (("--answers", True), ("--no-answers", False)):
        assert build(pages, option)["status"] == 0
        files = contents_of(Path("out"))
        texts = [pdf_text(files["book.pdf"])]
        texts += [files[name].decode() for name in ("html/a.html", "latex/book.tex", "markdown/a.md")]
        assert all("Var" in text and "Quoted" in text for text in texts)
        assert all(("12321" in text) == ("Clearly" in text) == shown for text in texts)
        assert any(b"Clearly" in content for content in files.values()) == shown


def test_a_hidden_constant_is_not_given_away_by_the_model(build):
    model = "X ~ density(c*x^2, 0 < x < 7); c unknown"
    build({"a.md": block(model, "? c", "? E[X]")}, "-f", "markdown", "--no-answers")
    assert model in page("a") and "1. Find $c$." in page("a") and "343" not in page("a")


def test_the_students_copy_typesets_a_joint_density_and_names_each_method(build):
    joint = block("(X, Y) ~ density(x + y, 0 < x < 1, 0 < y < 1)", "? E[X]")
    sample = block("X[1..n] ~ Poisson(m)", "? mle(X, m)", "? mom(X, m)")
    assert build({"a.md": joint + sample}, "-f", "markdown", "--no-answers")["status"] == 0
    assert "f_{(X, Y)}(x, y)" in page("a") and "f_{X}" not in page("a").partition("Find")[0]
    assert "1. Find the maximum likelihood" in page("a") and "method of moments" in page("a")


def test_a_joint_law_with_a_parent_does_not_give_its_marginal_away(build):
    model = "R ~ Uniform(1, 2); (X, Y) ~ density(2/R^2, 0 < x < y < R)"
    build({"a.md": block(model, "? E[X]")}, "-f", "markdown", "--no-answers")
    assert model in page("a") and "f_{X" not in page("a")


def test_a_plot_and_a_sample_are_the_same_in_every_build(build):
    pages = {
        "a.md": block('plot "X ~ Bernoulli(p)" --set p=0.2,0.5') + block('sample "X ~ Uniform(0, 1)" -n 50')
    }
    build(pages)
    first = contents_of(Path("out"))
    assert build(pages, "-f", "markdown", "--fresh")["blocks"]["derived"] == 2
    assert contents_of(Path("out")) == first and sum(name.endswith(".svg") for name in first) == 2


@needs_tex
@needs_poppler
def test_a_book_is_bound_in_order_with_its_links_and_figures(build):
    wide = " + ".join(f"x_{{{i}}}" for i in range(60))
    table = "| a | b |\n|---|---|\n" + f"| {'word ' * 40} | {'other ' * 30} |\n"
    report = build(
        {
            "README.md": "# Front\nSee [waits](1-part/10-lévy.md).",
            "1-part/10-lévy.md": WAITS,
            "1-part/2-early.md": f"# Early $\\theta$\n$${wide}$$\n\n{table}\n{block('describe x.csv')}",
            "1-part/x.csv": "x\n1\n2\n4\n",
        },
        "--answers",
    )
    assert (report["status"], report["problems"]) == (0, [])
    sheets = pdf_text(Path("out/book.pdf").read_bytes(), "-layout").split("\f")[:-1]
    assert [sheet.split()[0] for sheet in sheets[:4]] == ["Front", "Contents", "Part", "Early"]
    assert re.search(rf"Waits[ .]+{len(sheets) - 2}\n", sheets[1])
    assert (sheets[-1].split()[0], sheets[-1].split()[-1]) == ("Waits", str(len(sheets) - 2))
    right_edges = re.findall(r'xMax="([\d.]+)"', pdf_text(Path("out/book.pdf").read_bytes(), "-bbox"))
    assert max(map(float, right_edges)) < 595 - 55
    with pikepdf.open("out/book.pdf") as pdf, pdf.open_outline() as outline:
        assert pdf.pages[0].Annots[0].Dest[0] == pdf.pages[-1].obj
        assert [item.title for item in outline.root[0].children] == ["Early θ", "Waits"]
    assert overflows(Path("out/latex/book.tex").read_text("utf-8"), Path("out/latex")) == []
    assert Path("out/markdown", re.search(r"figures/\w+\.svg", page("part-early"))[0]).is_file()


def test_without_the_extra_a_pdf_is_left_out_unless_it_was_asked_for(build, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    report = build({"a.md": "# A"}, "--answers")
    assert set(report["written"]) == {"html", "latex", "markdown"} and 'extra "pdf"' in report["error"]
    assert build({}, "-f", "pdf")["status"] == 2


def test_a_page_saved_on_windows_keeps_its_words_and_lines(build):
    text = (WAITS + "Lévy’s “law” costs $5 or $6.\n\n[gone](b.md)").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert places(build({"a.md": text.encode(encoding)})) == [("book/a.md", 9)]
        assert page("a").startswith("# Waits\n") and r"Lévy’s “law” costs \$5 or \$6." in page("a")


def test_pages_whose_outputs_would_collide_are_refused(tmp_path):
    write(tmp_path, {"1-a.md": "", "2-a.md": ""})
    with pytest.raises(SymstatError, match="both be called a"):
        sources(tmp_path)


def test_an_output_inside_the_book_is_not_read_as_pages(tmp_path):
    write(tmp_path, {"a.md": "", "_draft.md": ""})
    replace_output(tmp_path / "out", {"b.md": b""})
    assert [source.name for source in sources(tmp_path)] == ["index", "a"]


def test_only_the_files_of_an_earlier_build_are_replaced_or_removed(tmp_path):
    out = tmp_path / "out"
    replace_output(out, {"kept": b"1", "old/stale": b"1", "edited": b"1"})
    write(tmp_path, {"out/mine": "mine", "out/edited": "by hand", "outside": "1"})
    listed = json.loads((out / MANIFEST).read_text())
    (out / MANIFEST).write_text(json.dumps(listed | {"../outside": listed["kept"]}))
    replace_output(out, {"kept": b"2"})
    found = contents_of(tmp_path)
    assert set(found) == {"outside", "out/kept", "out/mine", "out/edited", f"out/{MANIFEST}"}
    assert found["out/kept"] == b"2" and not (out / "old").exists()
    with pytest.raises(SymstatError, match="mine is not from a build"):
        replace_output(out, {"kept": b"3", "mine": b"3"})
    assert contents_of(tmp_path) == found


@pytest.mark.parametrize("moves", range(7))
def test_an_interrupted_replacement_is_undone(tmp_path, monkeypatch, moves):
    replace_output(tmp_path, {"a": b"1", "b": b"1"})
    before, rename, count = contents_of(tmp_path), Path.rename, iter(range(99))

    def interrupted(self, target):
        if next(count) == min(moves, 5):
            if moves == 6:
                rename(self, target)
            raise KeyboardInterrupt
        return rename(self, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        replace_output(tmp_path, {"a": b"2", "c/d": b"2"})
    assert contents_of(tmp_path) == before


@given(
    st.lists(st.sampled_from(["? E[X]", "?", "", " ", "X ~ N(0, 1)", "test ~ N(0, 1)", "fit 'a", "plot \\"]))
)
def test_a_block_is_read_or_refused_at_one_of_its_lines(lines):
    try:
        found = read_block([], "\n".join(lines), "page", 10, None)
    except Fault as fault:
        assert 10 <= fault.problem.line <= 10 + len(lines)
    else:
        assert found.command[:1] in ((), ("plot",))
        assert all(lines[line - 11] == f"? {question}".strip() for line, question in found.questions)
