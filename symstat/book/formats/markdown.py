"""A Markdown file for each page. One that opens the book or a part ends with its contents."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from symstat.book.assembling import Book, Chapter
from symstat.document.markdown import Markdown
from symstat.document.nodes import Node, node


def files(book: Book) -> dict[str, bytes]:
    found = book.figures_as(".svg", "markdown/figures")
    for place, chapter in enumerate(book.chapters):
        nodes = [node("heading", chapter.title, "1"), *chapter.nodes, *contents(book.chapters, place)]
        found[f"markdown/{chapter.name}.md"] = f"{Markdown().blocks(nodes)}\n".encode()
    return found


def contents(chapters: Sequence[Chapter], place: int) -> Iterator[Node]:
    """A list of what lies within the chapter at this place, if anything does."""
    depth = chapters[place].depth
    within = takewhile(lambda i: chapters[i].depth > depth, range(place + 1, len(chapters)))
    if items := [i for i in within if chapters[i].depth == depth + 1]:
        links = (node("paragraph", [node("reference", chapters[i].title, chapters[i].name)]) for i in items)
        yield node(
            "list",
            (node("item", [link, *contents(chapters, i)]) for i, link in zip(items, links, strict=True)),
        )
