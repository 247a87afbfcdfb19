import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symstat.core.errors import DataError
from symstat.verifying.sources import Passage, documents, passages, reading


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")

    def found(text, suffix=".md", encoding="utf-8"):
        (path := folder / f"notes{suffix}").write_bytes(text.encode(encoding))
        return passages(path)

    return found


def formulas(found):
    return [" ".join(p.text.split()) for p in found if p.kind in ("display", "inline")]


def outline(found):
    return [(p.kind, p.text.strip(), p.line) for p in found if p.kind != "prose"]


def write(folder, **files):
    for name, text in files.items():
        (path := folder / (name.replace("__", "/") + ".tex")).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder / "main.tex"


def test_passages_come_in_reading_order_with_their_lines(read):
    found = read("---\r\ntitle: $t$\r\n---\r\n# On $X$\r\nSee [this](/D/a_(b)):\r\n$$\r\na = b\r\n$$ so $c$")
    assert [(p.kind, p.text, p.line) for p in found] == [
        ("heading", "On $X$", 4),
        ("inline", "X", 4),
        ("prose", "\nSee this:\n", 4),
        ("display", "\na = b\n", 6),
        ("prose", " so ", 8),
        ("inline", "c", 8),
    ]


@pytest.mark.parametrize(
    "text, expected",
    [
        (r"$a$$b$ and \(c\), \[d = 1\], \\(e\\), $ f = 2 $", ["a", "b", "c", "d = 1", "e", "f = 2"]),
        ("It costs $5 and $10, or $5-$10, so $x$ is $2$.", ["x", "2"]),
        ("Pay $5, where $p = 1$; 5$ or 10$ here.", ["p = 1"]),
        ("You win $1 if X > 2 and lose $2 if X = 0. Then $p$ is small.", ["p"]),
        ("You win $10 (prob. = 0.2), so $E[X] = 2$.", ["E[X] = 2"]),
        (r"\$a\$ and \[1\] and $\$5 = x$", [r"\$5 = x"]),
        ("设$x = 1 $其中$y$是", ["x = 1", "y"]),
        (r"$a \text{ if $x$}$ and $E[X](1 - p)$", [r"a \text{ if $x$}", "E[X](1 - p)"]),
        ("`$a$` ``$b$ ` `` <code>$c$</code> <!-- $d$ --> $e$", ["e"]),
        ("```r\n$a$\n```\n~~~~\n$b$\n~~~\n~~~~\n$c$\n\n    df$a + df$b\n\n$d$", ["c", "d"]),
        ("- item\n\n    so $a$\n\n!!! note\n\n    $b$", ["a", "b"]),
        ("```math\na\n```\n$`b`$ {math}`c`\n```{math}\n:label: x\nd\n```", ["a", "b", "c", "d"]),
        ("```{prf:theorem} Mean\n$a$\n```\n$b$", ["a", "b"]),
        ("> $$\n> a\n> > b\n> $$\n\n$$c\n> d$$", ["a > b", "c > d"]),
        ("$$\na = b\n\n    + c\n$$", ["a = b + c"]),
        ("$$\na\n===\nb\n$$", ["a === b"]),
        ("\\begin{align}a &= b \\\\[1ex] &= c\\end{align}", [r"a &= b \\[1ex] &= c"]),
        (r"$$\begin{align*}a &= b\end{align*}$$", ["a &= b"]),
        (r"$$\begin{split}a &= b\end{split}$$", [r"\begin{split}a &= b\end{split}"]),
        ("$p = 5%$ $$a &lt; b % why\n= c$$", ["p = 5%", "a < b = c"]),
        ("$m = 2 `r k`$", ["m = 2 \ufffc"]),
        ("Let $x = \\pi be such that $y$ and $z$.", ["y", "z"]),
        ("An open $x\n\nand $y$.", ["y"]),
        ("$$ a = b\n\nThen\n\n$$ c $$\n\nso\n\n$$ d $$", ["c", "d"]),
        ("$$ a = b\nand so we see that\n$$ c $$", ["c"]),
        ("\\[ a = b \\[ c = d \\] \\begin{align} e \\begin{align} f \\end{align}", ["c = d", "f"]),
        ("$\\newcommand{\\E}{\\mathbb{E}}$ so $\\E X$", [r"\mathbb{E} X"]),
    ],
)
def test_markdown(read, text, expected):
    assert formulas(read(text)) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("$a$ % $b$\n5\\% $c$ \\\\% $d$", ["a", "c"]),
        ("\\title{$a$}\\begin{document}$b$\\end{document}$c$", ["b"]),
        ("\\verb|$a$| \\url{x%20$} \\begin{verbatim}$b$\\end{verbatim} $c$\n\\iffalse $d$ \\fi", ["c"]),
        ("$a +\n% a remark\nb$", ["a + b"]),
        (r"one \\[2pt] two \[a\]", ["a"]),
        (r"\begin{alignat*}{2} a &= b \end{alignat*}\begin{eqnarray}c\end{eqnarray}", ["a &= b", "c"]),
        (
            r"\newcommand{\E}[2][P]{E_{#1}[#2]} $\E{X} \E[Q] Y \E{\E{Z}}$",
            ["E_{P}[X] E_{Q}[Y] E_{P}[E_{P}[Z]]"],
        ),
        (r"\def\f#1#2{#2/#1}\def\g{\f} $\g{a}b$", ["b/a"]),
        (r"\DeclareMathOperator*{\V}{Var} $\V X \Vert$", [r"\operatorname{Var} X \Vert"]),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x}$", [r"\left| x \right|"]),
        (r"\newcommand\a{1}\providecommand{\a}{2} $\a$ \renewcommand*{\a}{3} $\a$", ["1", "3"]),
        (r"\let\root\sqrt \renewcommand{\sqrt}[1]{\root{#1}} $\sqrt x$", [r"\sqrt{x}"]),
        (r"\newcommand{\s}[1]{\sigma#1} $\s x$", [r"\sigma x"]),
        (
            r"\def\q{1-p} $\frac\q\q + \sqrt\q + \frac{1}{2} + \q$",
            [r"\frac{1-p}{1-p} + \sqrt{1-p} + \frac{1}{2} + 1-p"],
        ),
        (r"\newcommand{\m}{\ensuremath{\mu}\xspace} \m is $\m + e^\m$", [r"\mu", r"\mu + e^{\mu}"]),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a = b \ee", ["a = b"]),
        (r"\def\p(#1){#1} $\p(a)$", [r"\p(a)"]),
        (r"\def\a{\a}\def\b{1} $\a$ $\b$", [r"\a", "1"]),
        (r"\def\f#1{#1} $\f{a$ $b$", [r"\f{a", "b"]),
    ],
)
def test_latex(read, text, expected):
    assert formulas(read(text, ".tex")) == expected


def test_macros_leave_every_line_where_it_was(read):
    text = "\\newcommand{\\two}[2]{\n#1\n#1}\n\\[\\two{a\nb}{c\nd} = e\\]\n\\section[s]{On $f$}"
    display, *rest = outline(read(text, ".tex"))
    assert [line.split() for line in display[1].split("\n")] == [["a"], ["b", "a", "b"], ["=", "e"]]
    assert (display[2], rest) == (4, [("heading", "On $f$", 7), ("inline", "f", 7)])


def test_a_macro_that_doubles_itself_is_stopped(read):
    assert formulas(read(r"\def\a#1{\a{#1#1}} $\a x$ $y$", ".tex"))[-1] == "y"
    with pytest.raises(DataError, match="macros expand"):
        read(r"\def\a{" + "x" * 100_000 + "}" + r"\a " * 1000, ".tex")


def test_directives_and_silence(read):
    text = (
        "<!-- symstat: X ~ Poisson(m) -->\n$a$ and $b$ <!-- symstat: ignore -->\n$c$\n"
        "<!-- symstat: ignore -->\n\n$$d$$ $e$\n$$\nf % symstat: m > 1\n$$\n`<!-- symstat: ignore -->` $g$"
    )
    assert outline(read(text)) == [
        ("directive", "X ~ Poisson(m)", 1),
        *[("silenced", "a", 2), ("silenced", "b", 2), ("inline", "c", 3)],
        *[("silenced", "d", 6), ("inline", "e", 6)],
        *[("directive", "m > 1", 8), ("display", "f", 7), ("inline", "g", 10)],
    ]
    text = "% symstat: n integer\n\\begin{document}\\[ % symstat: ignore\na\\] \n$b$"
    assert outline(read(text, ".tex")) == [
        ("directive", "n integer", 1),
        ("silenced", "a", 2),
        ("inline", "b", 4),
    ]


def test_inputs_share_macros_and_keep_their_own_lines(tmp_path):
    main = write(
        tmp_path,
        main="\\usepackage{amsmath,mine}\\input{defs}\n\\begin{document}$a$\\include{parts/one}\n$\\n$",
        defs="\\def\\m{\\mu} $unseen$",
        parts__one="\n\n$\\m\\s$ \\def\\n{\\nu}",
    )
    (tmp_path / "mine.sty").write_text("\\def\\s{\\sigma}")
    found = [(p.text, p.file, p.line) for p in passages(main) if p.kind != "prose"]
    assert found == [
        ("a", str(main), 2),
        (r"\mu\sigma", str(tmp_path / "parts/one.tex"), 3),
        (r"\nu", str(main), 3),
    ]


def test_inputs_stay_inside_the_folder_and_do_not_cycle(tmp_path):
    write(tmp_path, other="$outside$")
    names = ("../other", tmp_path / "other", "link", "missing", "loop")
    main = write(tmp_path / "book", main="".join(f"\\input{{{n}}}\n" for n in names), loop="$a$\\input main")
    (tmp_path / "book" / "link.tex").symlink_to(tmp_path / "other.tex")
    found = passages(main)
    assert formulas(found) == ["a"]
    assert [p.text.rpartition(": ")[2] for p in found if p.kind == "unread"] == [
        *["it is outside the document's folder"] * 3,
        *["there is no such file", "it inputs itself"],
    ]


def test_notebooks_give_their_markdown_cells(read):
    cells = [
        {"cell_type": "markdown", "source": "$\\def\\m{\\mu}$ $$ open"},
        {"cell_type": "code", "source": ["'$a$'"]},
        {"cell_type": "markdown", "source": ["words\n", "$$\\m$$"]},
    ]
    (found,) = (p for p in read(json.dumps({"cells": cells}), ".ipynb") if p.kind != "prose")
    assert found == Passage("display", r"\mu", found.file, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_encodings(read, encoding):
    found = read("# 随机变量的数学期望\n设随机变量服从泊松分布，则 $λ = 1$", encoding=encoding)
    assert outline(found) == [("heading", "随机变量的数学期望", 1), ("inline", "λ = 1", 2)]


@pytest.mark.parametrize(
    "text, suffix, cause",
    [
        ("\0\1\2\3" * 50, ".md", "binary"),
        ('{"cells": [', ".ipynb", "JSON breaks at line 1"),
        ('{"cells": [1]}', ".ipynb", "not a notebook"),
        ("[" * 100_000, ".ipynb", "not a notebook"),
    ],
    ids=["binary", "cut off", "wrong shape", "deep"],
)
def test_unreadable_files_name_the_cause(read, text, suffix, cause):
    with pytest.raises(DataError, match=f"notes{suffix}: .*{cause}"):
        read(text, suffix)


def test_missing_empty_and_oversized_files(read, tmp_path):
    with pytest.raises(DataError, match="No such file"):
        passages(tmp_path / "none.md")
    assert read("") == []
    with pytest.raises(DataError, match="larger than 10 MB"):
        read("x" * (reading.LARGEST + 1))


def test_folders(tmp_path):
    write(tmp_path, main="\\input{a/part}", a__part="$a$", a__alone="$b$", x="\\input{y}", y="\\input{x}")
    for name in ("b.Rmd", "data.csv", ".git/c.md", ".ipynb_checkpoints/d.ipynb", "node_modules/e.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    found = documents([tmp_path, tmp_path / "b.Rmd"])
    assert [p.relative_to(tmp_path).as_posix() for p in found] == [
        "a/alone.tex",
        "b.Rmd",
        "main.tex",
        "x.tex",
    ]


BODIES = st.sampled_from(["a = b", r"\frac{x}{2} \le 1", "E[X](1 - p) = q", "x^2 =\n  y", r"u_1 = \$5"])
DELIMITERS = st.sampled_from(
    [("inline", "$", "$"), ("inline", r"\(", r"\)"), ("display", "$$\n", "\n$$"), ("display", r"\[", r"\]")]
    + [("display", f"\\begin{{{name}}}\n", f"\n\\end{{{name}}}") for name in ("align*", "equation", "gather")]
)
SHARED = ["Some words here.", "其中", r"It costs \$3.", "\n\nAn open $ sign.\n\n", "\n\n"]
FILLERS = {
    ".md": [
        *SHARED,
        "`$x$`",
        "<!-- $y$\n-->",
        "\n```\n$$z\n```\n",
        "from $5 to $10, and",
        "[a](http://b/$c)",
    ],
    ".tex": [*SHARED, "% $y$\n", r"\verb+$+", "\\begin{verbatim}\n$$\n\\end{verbatim}", "\\def\\z{\n$w$}"],
}


@pytest.mark.parametrize("suffix", FILLERS)
@given(st.data(), st.sampled_from(["\n", "\r\n"]))
def test_every_planted_formula_is_found_on_its_line(read, suffix, data, newline):
    text, planted = "", []
    parts = st.tuples(st.sampled_from(FILLERS[suffix]), DELIMITERS, BODIES, st.sampled_from(" \n"))
    for filler, (kind, opener, closer), body, space in data.draw(st.lists(parts, max_size=12)):
        text += filler + space + opener
        planted.append((kind, body, text.count("\n") + 1))
        text += body + closer + space
    found = [p for p in read(text.replace("\n", newline), suffix) if p.kind != "prose"]
    assert [(p.kind, p.text.strip(), p.line + p.text.startswith("\n")) for p in found] == planted


DEBRIS = (
    r"$ $$ \[ \] \( { } [ ] ` ``` <!-- --> % # #1 > \ \a \def \newcommand \let \input \section \ensuremath"
)
DEBRIS += r" \begin{align} \end{align} \begin{document} symstat: ignore x 5 \def\a#1{#1#1}"


@pytest.mark.parametrize("suffix", FILLERS)
@settings(max_examples=300)
@given(st.lists(st.sampled_from([*DEBRIS.split(), " ", "\n", "\n\n"]), max_size=40))
def test_debris_never_moves_what_follows_it(read, suffix, debris):
    text = "".join(debris) + "\n\n$last$"
    for passage in read(text, suffix):
        assert passage.line + passage.text.count("\n") <= text.count("\n") + 1
        assert passage.text != "last" or passage.line == text.count("\n") + 1
