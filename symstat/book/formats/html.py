"""A static site."""

from html import escape

from symstat.book.assembling import Book
from symstat.book.formats.markdown import contents
from symstat.document.html import Html
from symstat.document.nodes import node, plain


def files(book: Book) -> dict[str, bytes]:
    found = book.figures_as(".svg", "html/figures")
    for place, chapter in enumerate(book.chapters):
        body = Html().blocks(
            [node("heading", chapter.title, "1"), *chapter.nodes, *contents(book.chapters, place)]
        )
        head = f'<meta charset="utf-8"><title>{escape(plain(chapter.title))}</title>'
        found[f"html/{chapter.name}.html"] = f'<!doctype html><html lang="{book.lang}">{head}{body}'.encode()
    return found
