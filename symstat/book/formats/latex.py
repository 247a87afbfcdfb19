"""One LaTeX file, beside its figures."""

from symstat.book.assembling import Book, Chapter
from symstat.document.latex import Latex, label_of, standalone
from symstat.document.nodes import Node, plain

PREAMBLE = r"""\usepackage{array,graphicx,longtable}
\usepackage[colorlinks,allcolors=black,bookmarks=false]{hyperref}
\newsavebox{\unfitted}
\newcommand{\fitted}[1]{\sbox{\unfitted}{#1}%
  \ifdim\wd\unfitted>0.93\linewidth\resizebox{0.93\linewidth}{!}{\usebox{\unfitted}}\else\usebox{\unfitted}\fi}
"""
MOST_ROWS, MOST_CHARACTERS = 30, 90
"""Of a table that is set in one piece, with one line to a row."""


class _Fitting(Latex):
    """What an author made too wide is wrapped or made smaller."""

    def on_display(self, part: Node) -> str:
        return super().on_display(Node("display", rf"\fitted{{$\displaystyle {part.text}$}}"))

    def on_table(self, part: Node) -> str:
        columns = zip(*(row.children for row in part.children), strict=True)
        widths = [max(len(plain(cell.children)) for cell in column) + 4 for column in columns]
        kinds = part.text
        if sum(widths) > MOST_CHARACTERS and "r" not in kinds:
            shares = [width**0.6 for width in widths]
            ragged = r">{\raggedright\arraybackslash}"
            kinds = "".join(
                rf"{ragged}p{{\dimexpr{s / sum(shares) - 0.001:.3f}\linewidth-2\tabcolsep}}" for s in shares
            )
        elif len(part.children) <= MOST_ROWS:
            return rf"\fitted{{{super().on_table(part)}}}"
        return f"\\begin{{longtable}}[l]{{{kinds}}}\n{self.rows(part)}\n\\end{{longtable}}"


def files(book: Book) -> dict[str, bytes]:
    front, *rest = map(_chapter, book.chapters)
    if rest:
        front = f"\\pagenumbering{{roman}}\n{front}\n\n\\clearpage\n\\tableofcontents"
        rest[0] = f"\\pagenumbering{{arabic}}\n{rest[0]}"
    body = "\n\n\\clearpage\n".join([front, *rest]) + "\n"
    return {
        f"latex/{book.name}.tex": standalone(body, PREAMBLE).encode(),
        **book.figures_as(".pdf", "latex/figures"),
    }


def _chapter(chapter: Chapter) -> str:
    writer = _Fitting()
    title, level = (
        writer.line(chapter.title),
        "section" if chapter.opens or chapter.depth < 2 else "subsection",
    )
    head = (
        rf"\hypertarget{{{label_of(chapter.name)}}}{{}}\{'part' if chapter.opens else 'section'}*{{{title}}}"
    )
    entry = rf"\addcontentsline{{toc}}{{{level}}}{{{title}}}" * bool(chapter.depth)
    return f"{head}{entry}\n\n{writer.blocks(chapter.nodes)}"
