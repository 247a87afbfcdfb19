"""A document as LaTeX for pdflatex, in which no text is a command."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from symstat.core.conventions import conventions, conventions_of
from symstat.document.formulas import command_for
from symstat.document.nodes import DISPLAYS, Node, Writer

PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\emergencystretch}{3em}
\allowdisplaybreaks
\begin{document}
"""
ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$"}
)
SPECIAL = re.compile(r"[^ -~]")


def standalone(body: str, preamble: str = "") -> str:
    """`preamble` is added to the usual one."""
    packages = (conventions_of("zh") if re.search("[一-鿿]", body) else conventions()).latex_packages
    if re.search("[«»‹›‚„ðÐþÞąĄęĘįĮųŲđĐŋŊ]", body):  # the default fonts lack these
        packages += r"\usepackage[T1]{fontenc}"
    head = PREAMBLE.replace("\n", f"\n{packages}\n", 1) if packages else PREAMBLE
    head = head.replace(r"\begin{document}", rf"{preamble}\begin{{document}}")
    return f"{head}{body}\\end{{document}}\n"


def label_of(page: str) -> str:
    return re.sub(r"[^a-z0-9-]", lambda found: f".{ord(found[0]):x}", page)


def _in_words(character: str) -> str:
    command = command_for(character)
    return f"${command}$" if command else character if character.isprintable() else " "


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


class Latex(Writer):
    """Links need hyperref, and figures graphicx."""

    def blocks(self, nodes: Iterable[Node]) -> str:
        """A display belongs to the paragraph before it."""
        return "".join(("\n" if part.kind in DISPLAYS else "\n\n") + self.one(part) for part in nodes).lstrip(
            "\n"
        )

    def _call(self, command: str, part: Node) -> str:
        return rf"\{command}{{{self.line(part.children)}}}"

    def formula(self, latex: str) -> str:
        return SPECIAL.sub(lambda c: f"{command} " if (command := command_for(c[0])) else c[0], latex)

    def on_text(self, part: Node) -> str:
        return SPECIAL.sub(lambda c: _in_words(c[0]), part.text.translate(ESCAPES))

    def on_code(self, part: Node) -> str:
        """The typewriter font has every ASCII character in its own place."""
        shown = (
            rf"\symbol{{{ord(c)}}}" if ord(c) in ESCAPES else self.on_text(Node("text", c)) for c in part.text
        )
        return rf"\texttt{{{''.join(shown)}}}"

    def on_math(self, part: Node) -> str:
        return f"${self.formula(part.text)}$"

    def on_emphasis(self, part: Node) -> str:
        return self._call("emph", part)

    def on_strong(self, part: Node) -> str:
        return self._call("textbf", part)

    def on_break(self, part: Node) -> str:
        return r"\leavevmode\newline{}"

    def on_link(self, part: Node) -> str:
        address = re.sub(r"[%#&_]", r"\\\g<0>", quote(part.text, safe=":/?#@&=+%,;").replace("~", "%7E"))
        return self._call(f"href{{{address}}}", part)

    def on_reference(self, part: Node) -> str:
        return self._call(f"hyperlink{{{label_of(part.text.partition('#')[0])}}}", part)

    def on_paragraph(self, part: Node) -> str:
        return self.line(part.children)

    def on_heading(self, part: Node) -> str:
        return self._call(f"{'sub' * min(int(part.text) - 1, 2)}section*", part)

    def on_label(self, part: Node) -> str:
        return self._call("subsubsection*", part)

    def on_display(self, part: Node) -> str:
        return f"\\[\n{self.formula(part.text)}\n\\]"

    def on_equations(self, part: Node) -> str:
        return _environment("align*", self.formula(part.text))

    def on_listing(self, part: Node) -> str:
        lines = (
            self.on_code(Node("code", line)).replace(" ", r"\ ")
            for line in part.text.expandtabs(4).split("\n")
        )
        return _environment("flushleft", "\\\\\n".join(rf"\mbox{{}}{line}" for line in lines))

    def on_quote(self, part: Node) -> str:
        return _environment("quote", self.blocks(part.children))

    def on_rule(self, part: Node) -> str:
        return r"\hrulefill"

    def on_list(self, part: Node) -> str:
        marks = (
            f"{number}." if part.text else r"$\bullet$"
            for number, _ in enumerate(part.children, int(part.text or 0))
        )
        items = (
            rf"\item[{mark}] {self.blocks(item.children)}"
            for mark, item in zip(marks, part.children, strict=True)
        )
        return _environment("itemize", "\n".join(items))

    def rows(self, table: Node) -> str:
        header, *rows = (
            "{}" + " & ".join(self.line(cell.children) for cell in row.children) + r" \\"
            for row in table.children
        )
        return "\n".join([header, r"\hline", *rows])

    def on_table(self, part: Node) -> str:
        return f"\\begin{{tabular}}{{{part.text}}}\n{self.rows(part)}\n\\end{{tabular}}"

    def on_figure(self, part: Node) -> str:
        size = r"width=0.9\linewidth,height=0.33\textheight,keepaspectratio"
        picture = rf"\includegraphics[{size}]{{figures/{part.text.replace('.svg', '.pdf')}}}"
        return _environment("center", f"{picture}\n\n{self.line(part.children)}".rstrip())
