"""A Markdown file for each page. One that opens the book or a part ends with its contents."""

from symstat.book.assembling import Book
from symstat.document.markdown import Markdown
from symstat.document.nodes import node


def files(book: Book) -> dict[str, bytes]:
    found = {}
    for place, chapter in enumerate(book.chapters):
        nodes = [node("heading", chapter.title, "1"), *chapter.nodes, *book.contents(place)]
        found[f"markdown/{chapter.name}.md"] = f"{Markdown().blocks(nodes)}\n".encode()
    return found | book.figures_as(".svg", "markdown/figures")
