"""An outline as plain text, or as the document from which every other format is written."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from sympy import Basic

from symstat.core.step import Message
from symstat.core.text import customary
from symstat.core.wording import wording
from symstat.document.latex import Latex, standalone
from symstat.document.markdown import Markdown
from symstat.document.nodes import Node, node
from symstat.notation.reader import read
from symstat.render.breaking import lines, width
from symstat.render.latex import latex
from symstat.render.outline import Block, Equations, Grid, Heading, Prose

TEXT_WIDTH = 100
PAGE_WIDTH = 84
"""In digits, for the page that `document.latex.PREAMBLE` sets up."""
WORD = re.compile(r" *(?:（?[一-鿿]|[^ 一-鿿])[^ （一-鿿]*")
"""A line may break at a space, or before a Chinese character."""
FORMULA = "\0"
"""Stands on both sides of each formula in a sentence."""


def to_text(blocks: Sequence[Block]) -> str:
    out: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            title = str(block.message)
            out += ["", title, "=-"[block.level - 1] * cell_len(title)]
        elif isinstance(block, Prose):
            sentences = wording("between sentences").join(
                map(str, filter(None, (block.case, *block.sentences)))
            )
            out += [*[""] * bool(block.case), *_wrapped(sentences)]
        elif isinstance(block, Grid):
            out += ["", *_aligned(block), ""]
        else:
            left = "" if block.left is None else f"{customary(block.left)} "
            out += [
                f"    {left if not i else ' ' * min(cell_len(left), 12)}= {customary(row)}"
                for i, row in enumerate(block.rows)
            ]
            if block.decimal:
                out[-1] += (
                    str(Message("about", decimal=block.decimal)) if block.rounded else f" = {block.decimal}"
                )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(out)).strip("\n")


def _wrapped(paragraph: str) -> Iterator[str]:
    line = ""
    for word in WORD.findall(re.sub(r"\s", " ", paragraph)):
        if line and cell_len(line + word) > TEXT_WIDTH:
            yield line
            line = ""
        line = (line + word).lstrip()
    yield line


def _aligned(grid: Grid) -> Iterator[str]:
    cells = [["".join(filter(str.isprintable, cell)) for cell in row] for row in grid.cells]
    widths, numeric = [max(map(cell_len, column)) for column in zip(*cells, strict=True)], grid.numeric
    for row in cells:
        gaps = (" " * (room - cell_len(cell)) for cell, room in zip(row, widths, strict=True))
        padded = (
            gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


def _sentence(message: Message) -> list[Node]:
    def math(expr: Basic) -> str:
        return f"{FORMULA}{latex(expr)}{FORMULA}"

    marked = message.worded(math, lambda source: math(read(source)), lambda words: words.replace(FORMULA, ""))
    return [Node(("text", "math")[i % 2], piece) for i, piece in enumerate(marked.split(FORMULA)) if piece]


def _rows(block: Equations) -> Iterator[str]:
    """The lines of an alignment, each with its ampersand."""
    if (
        block.drawn is not None
        and width(row := rf"{latex(block.drawn)} &\sim {latex(block.rows[0])}") < PAGE_WIDTH - 6
    ):
        yield row
        return
    left = "" if block.left is None else latex(block.left)
    reserved = 3 + 16 * bool(block.decimal)
    widths = (width(left) + width(latex(row)) + reserved for row in block.rows)
    if block.left is not None and width(left) > PAGE_WIDTH / 4 and max(widths) > PAGE_WIDTH - 6:
        first, *rest = lines(block.left, PAGE_WIDTH)
        yield from (f"&{first}", *(rf"&\qquad {line}" for line in rest))
        left = ""
    room = PAGE_WIDTH - reserved - width(left)
    for row in block.rows:
        first, *rest = lines(row, room)
        yield f"{left} &= {first}".lstrip()
        yield from (rf"&\qquad {line}" for line in rest)
        left = ""


def _display(block: Equations) -> str:
    rows = list(_rows(block))
    if block.decimal:
        digits, _, exponent = block.decimal.partition("e")
        sign = r"\approx" if block.rounded else "="
        rows[-1] += f" {sign} {digits}" + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")
    body = " \\\\\n".join(rows)
    if block.boxed and len(rows) <= 8:
        body = (
            rf"\boxed{{\begin{{aligned}} {body} \end{{aligned}}}}"
            if len(rows) > 1
            else rf"\boxed{{{body.replace('&', '', 1)}}}"
        )
    return body


def _cell(content: object, shown: str) -> Node:
    return node("cell", _sentence(content) if isinstance(content, Message) else [Node("text", shown)])


def _typeset(block: Block) -> Node:
    if isinstance(block, Heading):
        return node("heading", _sentence(block.message), str(block.level))
    if isinstance(block, Prose):
        case = [node("strong", _sentence(block.case)), Node("text", " ")] if block.case else []
        gap = Node("text", wording("between sentences"))
        parts = [part for sentence in block.sentences for part in (gap, *_sentence(sentence))]
        return node("paragraph", [*case, *parts[1:]])
    if isinstance(block, Grid):
        pairs = zip((block.header, *block.rows), block.cells, strict=True)
        rows = (node("row", map(_cell, *pair)) for pair in pairs)
        return node("table", rows, "".join("lr"[right] for right in block.numeric))
    return Node("equations", _display(block))


def to_nodes(blocks: Sequence[Block], depth: int = 0) -> list[Node]:
    """The substeps of a step go in a fold, and each case of them in one of its own."""
    nodes: list[Node] = []
    for deeper, group in groupby(blocks, lambda block: getattr(block, "depth", 0) > depth):
        if not deeper:
            nodes += map(_typeset, group)
            continue
        cases: list[list[Block]] = []
        for block in group:
            if not cases or (isinstance(block, Prose) and block.case and block.depth == depth + 1):
                cases.append([])
            cases[-1].append(block)
        nodes += [node("fold", to_nodes(case, depth + 1)) for case in cases]
    return nodes


def to_markdown(blocks: Sequence[Block]) -> str:
    return Markdown().blocks(to_nodes(blocks)) + "\n"


def to_latex(blocks: Sequence[Block], whole: bool) -> str:
    body = Latex().blocks(to_nodes(blocks)) + "\n"
    return standalone(body) if whole else body
