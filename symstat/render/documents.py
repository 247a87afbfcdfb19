"""An outline as plain text, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len
from sympy import Basic

from symstat.core.step import Message
from symstat.core.text import text
from symstat.notation.reader import read
from symstat.render.breaking import lines, width
from symstat.render.latex import latex
from symstat.render.outline import Block, Equations, Grid, Heading, Prose

TEXT_WIDTH = 100
PAGE_WIDTH = 84
"""In digits, for the page that `PREAMBLE` sets up."""
PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\emergencystretch}{3em}
\allowdisplaybreaks
\begin{document}
"""
LATEX_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
LATEX_ESCAPES |= {"<": "$<$", ">": "$>$", "|": "$|$"}


def to_text(blocks: Sequence[Block]) -> str:
    out: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            title = str(block.message)
            out += ["", title, "=-"[block.level - 1] * len(title)]
        elif isinstance(block, Prose):
            sentences = " ".join(map(str, filter(None, (block.case, *block.sentences))))
            out += [""] * bool(block.case) + textwrap.wrap(
                sentences, TEXT_WIDTH, break_long_words=False, break_on_hyphens=False
            )
        elif isinstance(block, Grid):
            out += ["", *_aligned(block), ""]
        else:
            left = "" if block.left is None else f"{text(block.left)} "
            out += [
                f"    {left if not i else ' ' * min(len(left), 12)}= {text(row)}"
                for i, row in enumerate(block.rows)
            ]
            if block.decimal:
                out[-1] += f", about {block.decimal}"
    return re.sub(r"\n{3,}", "\n\n", "\n".join(out)).strip("\n")


def _aligned(grid: Grid) -> Iterator[str]:
    cells = [["".join(filter(str.isprintable, cell)) for cell in row] for row in grid.cells]
    widths, numeric = [max(map(cell_len, column)) for column in zip(*cells, strict=True)], grid.numeric
    for row in cells:
        gaps = (" " * (room - cell_len(cell)) for cell, room in zip(row, widths, strict=True))
        padded = (
            gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


def _in_markdown(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>$#|&])", r"\\\1", words)


def _in_latex(words: str) -> str:
    return "".join(LATEX_ESCAPES.get(c, c) for c in words)


def _sentence(message: Message, words: Callable[[str], str]) -> str:
    def math(expr: Basic) -> str:
        return f"${latex(expr)}$"

    return message.worded(math, lambda source: math(read(source)), words)


def _rows(block: Equations) -> Iterator[str]:
    """The lines of an alignment, each with its ampersand."""
    left = "" if block.left is None else latex(block.left)
    if block.left is not None and width(left) > PAGE_WIDTH / 4:
        first, *rest = lines(block.left, PAGE_WIDTH)
        yield from (f"&{first}", *(rf"&\qquad {line}" for line in rest))
        left = ""
    room = PAGE_WIDTH - 3 - width(left) - 16 * bool(block.decimal)
    for row in block.rows:
        first, *rest = lines(row, room)
        yield f"{left} &= {first}".lstrip()
        yield from (rf"&\qquad {line}" for line in rest)
        left = ""


def _display(block: Equations, environment: str) -> str:
    rows = list(_rows(block))
    if block.decimal:
        digits, _, exponent = block.decimal.partition("e")
        rows[-1] += rf" \approx {digits}" + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")
    body = " \\\\\n".join(rows)
    if block.boxed and len(rows) <= 8:
        body = (
            rf"\boxed{{\begin{{aligned}} {body} \end{{aligned}}}}"
            if len(rows) > 1
            else rf"\boxed{{{body.replace('&=', '=', 1)}}}"
        )
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def to_markdown(blocks: Sequence[Block]) -> str:
    def sentence(message: Message) -> str:
        return _sentence(message, _in_markdown)

    def shown(block: Block) -> str:
        if isinstance(block, Heading):
            return f"{'#' * block.level} {sentence(block.message)}"
        if isinstance(block, Prose):
            return " ".join(
                [*([f"**{sentence(block.case)}**"] if block.case else []), *map(sentence, block.sentences)]
            )
        if isinstance(block, Grid):
            header, *rows = ([*map(_in_markdown, row)] for row in block.cells)
            rule = ["--:" if right else "---" for right in block.numeric]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return f"$$\n{_display(block, 'aligned')}\n$$"

    return "\n\n".join(map(shown, blocks)) + "\n"


def to_latex(blocks: Sequence[Block], standalone: bool) -> str:
    def sentence(message: Message) -> str:
        return _sentence(message, _in_latex)

    def shown(block: Block) -> str:
        if isinstance(block, Heading):
            return f"\n\\{'sub' * (block.level - 1)}section*{{{sentence(block.message)}}}"
        if isinstance(block, Prose):
            case = [rf"\textbf{{{sentence(block.case)}}}"] if block.case else []
            return "\n" + " ".join([*case, *map(sentence, block.sentences)])
        if isinstance(block, Grid):
            header, *rows = ("{}" + " & ".join(map(_in_latex, row)) + r" \\" for row in block.cells)
            opening = rf"\begin{{tabular}}{{{''.join('lr'[right] for right in block.numeric)}}}"
            return "\n".join(["", opening, header, r"\hline", *rows, r"\end{tabular}"])
        return _display(block, "align*")

    body = "\n".join(map(shown, blocks)).lstrip("\n") + "\n"
    return f"{PREAMBLE}{body}\\end{{document}}\n" if standalone else body
