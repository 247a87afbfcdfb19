"""A document as Markdown, in which no text is markup."""

import re
import textwrap
from itertools import count
from urllib.parse import quote

from symstat.document.nodes import Node, Writer

RULES = {"l": "---", "c": ":-:", "r": "--:"}


def _inert(latex: str) -> str:
    """A reader that knows no mathematics must not find a tag or a link in it."""
    return re.sub(r"(<)(?=[A-Za-z/!?])|(\])(?=[(:])", r"\1\2 ", latex)


def _ticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


class Markdown(Writer):
    def on_text(self, part: Node) -> str:
        return re.sub(r"([\\`*_\[\]<>$#|&])", r"\\\1", part.text)

    def on_code(self, part: Node) -> str:
        ticks, gap = _ticks(part.text, 1), " " * ("`" in part.text)
        return f"{ticks}{gap}{part.text}{gap}{ticks}"

    def on_math(self, part: Node) -> str:
        return f"${_inert(part.text)}$"

    def on_emphasis(self, part: Node) -> str:
        return f"*{self.line(part.children)}*"

    def on_strong(self, part: Node) -> str:
        return f"**{self.line(part.children)}**"

    def on_break(self, part: Node) -> str:
        return "\\\n"

    def on_link(self, part: Node) -> str:
        return f"[{self.line(part.children)}]({quote(part.text, safe=':/?#@&=+%,;')})"

    def on_reference(self, part: Node) -> str:
        page, mark, anchor = part.text.partition("#")
        return self.on_link(part._replace(text=f"{page}.md{mark}{anchor}"))

    def on_paragraph(self, part: Node) -> str:
        return re.sub(r"(?m)^(\d+(?=[.)] )|(?=[-+=~]))", r"\1\\", self.line(part.children))

    def on_heading(self, part: Node) -> str:
        return f"{'#' * int(part.text)} {self.line(part.children)}"

    def on_label(self, part: Node) -> str:
        return f"#### {self.line(part.children)}"

    def on_display(self, part: Node) -> str:
        return f"$$\n{_inert(part.text)}\n$$"

    def on_listing(self, part: Node) -> str:
        ticks = _ticks(part.text, 3)
        return f"{ticks}\n{part.text}\n{ticks}"

    def on_quote(self, part: Node) -> str:
        return textwrap.indent(self.blocks(part.children), "> ", lambda line: True)

    def on_rule(self, part: Node) -> str:
        return "---"

    def on_list(self, part: Node) -> str:
        marks = (f"{number}. " if part.text else "- " for number in count(int(part.text or 0)))
        return "\n".join(
            mark + textwrap.indent(self.blocks(item.children), " " * len(mark)).lstrip(" ")
            for item, mark in zip(part.children, marks, strict=False)
        )

    def _cell(self, cell: Node) -> str:
        """A table takes the backslash off each bar, so a double bar needs its other name."""
        parts = (
            p._replace(text=p.text.replace(r"\|", r"\Vert{}")) if p.kind == "math" else p
            for p in cell.children
        )
        return re.sub(r"(?<!\\)\|", r"\\|", self.line(parts))

    def on_table(self, part: Node) -> str:
        header, *rows = ([self._cell(cell) for cell in row.children] for row in part.children)
        return "\n".join(
            f"| {' | '.join(row)} |" for row in (header, map(RULES.__getitem__, part.text), *rows)
        )

    def on_figure(self, part: Node) -> str:
        return f"![{self.line(part.children)}](figures/{part.text})"
