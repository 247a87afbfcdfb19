"""The pages with their solutions in place: what every format is written from."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from symstat.book.blocks import Block
from symstat.book.cache import Cache, digest
from symstat.book.pages import Page
from symstat.book.solution import Solution
from symstat.core.wording import current_language
from symstat.document.nodes import Node, node, walk

WORKED_OUT = re.compile(
    r"\b(?:unknown|kernel|cdf|hazard|mixture|truncated)\b"
    r"|\)\s*~(?!\s*(?:density|pmf)\b[^~]*$)|~[^~]*\)\s*~"  # a joint law, unless it is typed and stands alone
)
"""Such a model is stated by a density that had to be derived, and so may be an answer."""


@dataclass(frozen=True)
class Chapter:
    file: str
    name: str
    depth: int
    opens: bool
    """Whether it opens the book or a part."""
    title: tuple[Node, ...]
    nodes: tuple[Node, ...]

    @property
    def link(self) -> Node:
        return node("reference", self.title, self.name)


@dataclass(frozen=True)
class Book:
    name: str
    lang: str
    chapters: Sequence[Chapter]
    figures: Mapping[str, bytes]
    """By name. A plot is there as SVG, which is what a node names, and as PDF."""
    cache: Cache

    def children(self, place: int) -> list[int]:
        """The places of the chapters that lie directly within the one at this place."""
        depth, later = self.chapters[place].depth, range(place + 1, len(self.chapters))
        within = takewhile(lambda i: self.chapters[i].depth > depth, later)
        return [i for i in within if self.chapters[i].depth == depth + 1]

    def contents(self, place: int) -> list[Node]:
        """A list of links to all that lies within it, if anything does."""
        items = [
            node("item", [node("paragraph", [self.chapters[i].link]), *self.contents(i)])
            for i in self.children(place)
        ]
        return [node("list", items)] if items else []

    def figures_as(self, suffix: str, folder: str) -> dict[str, bytes]:
        """Those that are shown, with the plots in this format."""
        shown = (
            part.text for chapter in self.chapters for part in walk(chapter.nodes) if part.kind == "figure"
        )
        names = (name.replace(".svg", suffix) for name in shown)
        return {f"{folder}/{name}": self.figures[name] for name in names}


def assemble(
    name: str, pages: Sequence[Page], solutions: Mapping[Block, Solution], with_answers: bool, cache: Cache
) -> Book:
    figures: dict[str, bytes] = {}
    chapters = []
    for page in pages:
        figures |= page.pictures
        nodes = tuple(_Filler(page, solutions, with_answers, figures).filled(page.nodes))
        source = page.source
        chapters.append(Chapter(str(source.path), source.name, source.depth, source.opens, page.title, nodes))
    return Book(name, current_language(), chapters, figures, cache)


@dataclass
class _Filler:
    page: Page
    solutions: Mapping[Block, Solution]
    with_answers: bool
    figures: dict[str, bytes]
    stated: tuple[Node, ...] = ()
    """What has been said of the model in hand."""

    def filled(self, nodes: Iterable[Node]) -> Iterator[Node]:
        for part in nodes:
            if part.kind == "block":
                yield from self._shown(self.page.blocks[int(part.text)])
            elif part.kind == "solution":
                yield from self.filled(part.children if self.with_answers else ())
            else:
                yield node(part.kind, self.filled(part.children), part.text) if part.children else part

    def _shown(self, block: Block) -> list[Node]:
        solution = self.solutions[block]
        if block.model and block.line > block.fence:
            self.stated = ()
        as_typed = not self.with_answers and WORKED_OUT.search(block.model)
        whole = (Node("listing", block.model),) if as_typed else solution.statement
        statement = [part for part in whole if part not in self.stated]
        self.stated += whole
        shown = (
            solution.questions
            if not self.with_answers
            else solution.answers
            if block.brief
            else solution.working
        )
        worked = [node("worked", (*statement, *shown))] if statement or shown else []
        is_a_picture = block.command[:1] in (("plot",), ("sample",))
        figures = [self._figure(solution)] if solution.figure and (self.with_answers or is_a_picture) else []
        return figures + worked if is_a_picture else worked + figures

    def _figure(self, solution: Solution) -> Node:
        name = digest(solution.figure["svg"])[:16]
        self.figures |= {
            f"{name}.{suffix}": base64.b64decode(text) for suffix, text in solution.figure.items()
        }
        return Node("figure", f"{name}.svg")
