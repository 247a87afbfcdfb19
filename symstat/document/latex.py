"""A document as LaTeX for pdflatex, in which no text is a command."""

from collections.abc import Iterable

from symstat.core.conventions import conventions
from symstat.document.nodes import Node, Writer

PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\emergencystretch}{3em}
\allowdisplaybreaks
\begin{document}
"""
ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
ESCAPES |= {"<": "$<$", ">": "$>$", "|": "$|$"}


def standalone(body: str) -> str:
    packages = conventions().latex_packages
    preamble = PREAMBLE.replace("\n", f"\n{packages}\n", 1) if packages else PREAMBLE
    return f"{preamble}{body}\\end{{document}}\n"


class Latex(Writer):
    def blocks(self, nodes: Iterable[Node]) -> str:
        """A display belongs to the paragraph before it."""
        parts = (
            ("\n" if part.kind in ("equations", "display") else "\n\n") + self.one(part) for part in nodes
        )
        return "".join(parts).lstrip("\n")

    def on_text(self, part: Node) -> str:
        return "".join(ESCAPES.get(c, c) for c in part.text)

    def on_math(self, part: Node) -> str:
        return f"${part.text}$"

    def on_strong(self, part: Node) -> str:
        return rf"\textbf{{{self.line(part.children)}}}"

    def on_paragraph(self, part: Node) -> str:
        return self.line(part.children)

    def on_heading(self, part: Node) -> str:
        return rf"\{'sub' * (int(part.text) - 1)}section*{{{self.line(part.children)}}}"

    def on_equations(self, part: Node) -> str:
        return f"\\begin{{align*}}\n{part.text}\n\\end{{align*}}"

    def on_table(self, part: Node) -> str:
        header, *rows = (
            "{}" + " & ".join(self.line(cell.children) for cell in row.children) + r" \\"
            for row in part.children
        )
        return "\n".join([rf"\begin{{tabular}}{{{part.text}}}", header, r"\hline", *rows, r"\end{tabular}"])
