"""One PDF. Each page of the book is set apart and cached; then they are bound and numbered."""

import base64
import io
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from symstat import worker
from symstat.book.assembling import Book, Chapter
from symstat.book.cache import digest
from symstat.core.errors import SymstatError
from symstat.core.extras import extra
from symstat.core.progress import progress_bar
from symstat.core.wording import language, wording
from symstat.document.nodes import Node, node, plain, walk
from symstat.document.pdf import compiled
from symstat.document.typst import Typst, address_of
from symstat.document.typst_math import string


def files(book: Book) -> dict[str, bytes]:
    """The front page and the contents have no numbers, so that their length changes no other."""
    front, *rest = book.chapters
    parts = [*map(_opened, _set(book))]
    lengths = [len(part.pages) for part in parts[bool(rest) :]]
    numbers = [*accumulate(lengths, initial=1)]
    if rest:
        parts.insert(1, _opened(compiled(_contents(rest, numbers))))
    whole = extra("pikepdf").new()
    for part in parts:
        whole.pages.extend(part.pages)
    pages = list(whole.pages)
    numbered = pages[-sum(lengths) :]
    margins = _opened(compiled("\n".join(_margins(rest or [front], lengths))))
    for page, margin in zip(numbered, margins.pages, strict=True):
        page.add_overlay(margin)
    firsts = {chapter.name: numbered[number - 1] for chapter, number in zip(rest, numbers, strict=False)}
    _link(pages, firsts | {front.name: pages[0]})
    _describe(whole, book, firsts, len(pages) - len(numbered))
    whole.save(file := io.BytesIO(), deterministic_id=True, min_version="1.7")
    return {f"{book.name}.pdf": file.getvalue()}


def _opened(content: bytes) -> Any:
    return extra("pikepdf").open(io.BytesIO(content))


def _set(book: Book) -> list[bytes]:
    def typeset(place: int) -> tuple[int, bytes]:
        try:
            with language(book.lang):
                return place, compiled(*_source(book, place))
        except SymstatError as error:
            raise SymstatError(f"{book.chapters[place].file}: {error}") from None

    keys = [digest("pdf", repr((c, _within(book, i))), book.lang) for i, c in enumerate(book.chapters)]
    found = [base64.b64decode(book.cache.get(key) or "") for key in keys]
    missing = [place for place, content in enumerate(found) if not content]
    with progress_bar(len(missing), "Setting the PDF") as advance, worker.threads(len(missing)) as pool:
        for place, content in pool.imap_unordered(typeset, missing):
            found[place] = content
            book.cache.put(keys[place], base64.b64encode(content).decode())
            advance(1)
    return found


def _within(book: Book, place: int) -> list[Node]:
    """Links to the pages of a part. The front page needs none, as the contents follow it."""
    return [book.chapters[i].link for i in book.children(place)] if place else []


def _source(book: Book, place: int) -> tuple[str, dict[str, bytes]]:
    """With its figures."""
    writer, chapter = Typst(), book.chapters[place]
    title = f"#{'cover' if chapter.opens else 'heading'}[{writer.line(chapter.title)}]"
    links = "".join(f"[{writer.one(link)}]," for link in _within(book, place))
    figures = {part.text: book.figures[part.text] for part in walk(chapter.nodes) if part.kind == "figure"}
    return f"{title}\n\n{writer.blocks(chapter.nodes)}\n\n" + f"#within(({links}))" * bool(links), figures


def _contents(chapters: Sequence[Chapter], numbers: Sequence[int]) -> str:
    writer = Typst()
    entries = (
        f"#entry({c.depth}, {str(c.opens).lower()}, {string(address_of(c.name))}, {number})"
        f"[{writer.line(c.title)}]"
        for c, number in zip(chapters, numbers, strict=False)
    )
    return "\n".join([writer.one(node("heading", [Node("text", wording("contents"))], "1")), *entries])


def _margins(chapters: Sequence[Chapter], lengths: Sequence[int]) -> Iterator[str]:
    """Blank pages, each with its number, and with the title that it goes on from."""
    number = 0
    for chapter, length in zip(chapters, lengths, strict=True):
        title = Typst().line(chapter.title)
        for place in range(length):
            yield f"#margins({(number := number + 1)})[{title * bool(place)}]"


def _link(pages: Sequence[Any], firsts: dict[str, Any]) -> None:
    targets = {address_of(name): page.obj for name, page in firsts.items()}
    for page in pages:
        for link in page.get("/Annots", ()):
            if "/A" in link and (address := str(link.A.get("/URI"))) in targets:
                del link.A
                link.Dest = [targets[address], extra("pikepdf").Name.Fit]


def _describe(whole: Any, book: Book, firsts: dict[str, Any], unnumbered: int) -> None:
    """The title, the bookmarks, and the numbers that a viewer shows."""
    pikepdf = extra("pikepdf")
    whole.docinfo.Title, whole.Root.Lang = plain(book.chapters[0].title), book.lang
    labels = [0, {"/S": pikepdf.Name.r}] * bool(unnumbered) + [unnumbered, {"/S": pikepdf.Name.D}]
    whole.Root.PageLabels = {"/Nums": labels}
    with whole.open_outline() as outline:
        levels = [outline.root]
        for chapter in book.chapters[1:]:
            item = pikepdf.OutlineItem(
                plain(chapter.title), pikepdf.Array([firsts[chapter.name].obj, pikepdf.Name.Fit])
            )
            levels[chapter.depth - 1].append(item)
            levels[chapter.depth :] = [item.children]
