"""A static site, which works from a folder with no server."""

import json
from collections.abc import Iterator, Sequence
from html import escape
from urllib.parse import quote

from symstat.book.assembling import Book, Chapter
from symstat.core.wording import wording
from symstat.document.html import Html
from symstat.document.nodes import Node, node, plain
from symstat.document.page import FONT, page
from symstat.document.theme import asset

ASSETS = ("page.css", "page.js", "site.css", "site.js", FONT, "latinmodern-math.LICENSE.txt")
HEAD = """<link rel="stylesheet" href="theme/page.css">
<link rel="stylesheet" href="theme/site.css">
<script defer src="theme/page.js"></script>
<script defer src="theme/site.js"></script>"""


def files(book: Book) -> dict[str, bytes]:
    found = {}
    index: list[list[str]] = []
    titles = {chapter.name: Html().line(chapter.title) for chapter in book.chapters}
    for place, chapter in enumerate(book.chapters):
        writer = Html()
        nodes = [node("heading", chapter.title, "1"), *chapter.nodes]
        contents = "".join(f'<nav class="within">{writer.one(part)}</nav>' for part in book.contents(place))
        article = writer.blocks(nodes) + contents
        index += _entries(chapter, nodes, writer.headings)
        sidebar = _sidebar(book, chapter, titles, writer.headings)
        body = f"{sidebar}\n<main>\n{article}\n{_neighbours(book, place, titles)}\n</main>"
        title = " · ".join(dict.fromkeys(plain(c.title) for c in (chapter, book.chapters[0])))
        found[f"html/{chapter.name}.html"] = page(title, HEAD, body).encode()
    found["html/theme/index.js"] = f"window.searchIndex = {json.dumps(index)};\n".encode()
    return (
        found
        | {f"html/theme/{name}": asset(name) for name in ASSETS}
        | book.figures_as(".svg", "html/figures")
    )


def _link(chapter: Chapter, words: str, attributes: str = "") -> str:
    return f'<a href="{quote(chapter.name)}.html"{attributes}>{words}</a>'


def _sidebar(
    book: Book, current: Chapter, titles: dict[str, str], headings: Sequence[tuple[str, Node]]
) -> str:
    sections = "".join(
        f'<li><a href="#{anchor}">{Html().line(part.children)}</a></li>'
        for anchor, part in headings
        if part.text == "2"
    )

    def listed(place: int) -> str:
        return "".join(map(item, book.children(place)))

    def item(place: int) -> str:
        chapter = book.chapters[place]
        link = _link(chapter, titles[chapter.name], ' aria-current="page"' * (chapter is current))
        if not (within := listed(place)):
            return f"<li>{link}{f'<ul>{sections}</ul>' * (chapter is current and bool(sections))}</li>"
        is_open = chapter is current or "aria-current" in within
        return f"<li><details{' open' * is_open}><summary>{link}</summary><ul>{within}</ul></details></li>"

    front, contents, search = book.chapters[0], escape(wording("contents")), escape(wording("search"))
    return f"""<header>
<button id="theMenu" aria-label="{contents}" aria-controls="theSide" aria-expanded="false"></button>
{_link(front, titles[front.name])}
</header>
<aside id="theSide">
<input id="theSearch" type="search" placeholder="{search}" aria-label="{search}" autocomplete="off">
<ol id="theFound" aria-live="polite" hidden></ol>
<nav id="theContents" aria-label="{contents}"><ul>{listed(0) or sections}</ul></nav>
</aside>"""


def _neighbours(book: Book, place: int, titles: dict[str, str]) -> str:
    links = (
        _link(other, f"<small>{escape(wording(word))}</small>{titles[other.name]}", f' rel="{relation}"')
        for step, word, relation in ((-1, "previous page", "prev"), (1, "next page", "next"))
        if 0 <= place + step < len(book.chapters) and (other := book.chapters[place + step])
    )
    return f'<nav class="neighbours">{"".join(links)}</nav>'


def _entries(
    chapter: Chapter, nodes: Sequence[Node], headings: Sequence[tuple[str, Node]]
) -> Iterator[list[str]]:
    """For the search, of each section: its address, its page's title, its own, and its words."""
    anchors = {id(part): anchor for anchor, part in headings}
    sections: list[list[Node]] = []
    for part in nodes:
        if part.kind == "heading":
            sections.append([])
        sections[-1].append(part)
    for heading, *rest in sections:
        words = " ".join(dict.fromkeys(filter(None, _lines(rest))))
        address = f"{quote(chapter.name)}.html" + f"#{anchors[id(heading)]}" * (heading is not nodes[0])
        yield [address, _words(chapter.title), _words(heading.children), words]


def _lines(nodes: Sequence[Node]) -> Iterator[str]:
    for part in nodes:
        if part.kind in ("paragraph", "label", "cell", "figure"):
            yield _words(part.children)
        else:
            yield from _lines(part.children)


def _words(nodes: Sequence[Node]) -> str:
    return " ".join(plain(nodes).split())
