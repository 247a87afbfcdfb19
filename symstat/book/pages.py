"""A page of Markdown, read into a document with holes for its blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from symstat.book.blocks import Block, read_block
from symstat.book.cache import digest
from symstat.book.contents import Source, inside
from symstat.book.problems import WARNING, Fault, Problem
from symstat.core.errors import DataError, SymstatError
from symstat.document.formulas import formula
from symstat.document.nodes import Node, node
from symstat.verifying.sources.reading import LARGEST, decoded

PICTURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}
WRAPPERS = {"em": "emphasis", "strong": "strong", "list_item": "item", "th": "cell", "td": "cell"}
_PARSER = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(front_matter_plugin)
    .use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_SOLUTION = re.compile(r"\[!solution\]\s*", re.IGNORECASE)


@dataclass
class Page:
    """Among its nodes, a "block" holds an index into `blocks`, and a "solution" is prose to hide."""

    source: Source
    content: str = ""
    title: tuple[Node, ...] = ()
    nodes: list[Node] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def read_page(source: Source, root: Path, names: Mapping[Path, str]) -> Page:
    """`names` has the name of each page, by its resolved path."""
    page = Page(source, title=(Node("text", source.title),))
    if source.path.is_dir():
        return page
    try:
        page.content = decoded(inside(root, source.path.parent, source.path.name), LARGEST)
    except DataError as error:
        page.problems.append(Problem(str(source.path), 1, f"cannot read this page: {error}"))
        return page
    page.nodes = _Reader(page, root, names).all(SyntaxTreeNode(_PARSER.parse(page.content)).children)
    if title := next((part for part in page.nodes if part[:2] == ("heading", "1")), None):
        page.title = tuple(_unlinked(title.children)) or page.title
        page.nodes.remove(title)
    return page


class _Reader:
    def __init__(self, page: Page, root: Path, names: Mapping[Path, str]) -> None:
        self.page, self.root, self.names = page, root, names
        self.file, self.folder = str(page.source.path), page.source.path.parent
        self.line = 1

    def all(self, trees: Iterable[SyntaxTreeNode]) -> list[Node]:
        found: list[Node] = []
        for tree in trees:
            self.line = tree.map[0] + 1 if tree.map else self.line
            try:
                found += self._one(tree)
            except Fault as fault:
                self.page.problems.append(fault.problem)
            except SymstatError as error:
                self.page.problems.append(Problem.of(error, self.file, self.line))
            if not tree.children:
                self.line += tree.content.count("\n") + tree.type.endswith("break")
        return found

    def _one(self, tree: SyntaxTreeNode) -> Iterator[Node]:
        match tree.type:
            case "inline":
                yield from self.all(tree.children)
            case "text" | "softbreak":
                yield Node("text", tree.content.replace("\t", " ") if tree.type == "text" else " ")
            case "hardbreak":
                yield Node("break")
            case "code_inline":
                yield Node("code", tree.content)
            case "html_inline" | "html_block":
                yield from self._html(tree)
            case "math_inline" | "math_inline_double" | "math_block":
                yield formula(tree.content, display=tree.type != "math_inline")
            case "paragraph":
                yield from _paragraphs(self.all(tree.children))
            case "heading":
                yield node("heading", _in_a_line(self.all(tree.children)), tree.tag[1])
            case "fence" | "code_block":
                yield self._fenced(tree.info.split(), tree.content)
            case "hr":
                yield Node("rule")
            case "blockquote":
                yield _quotation(self.all(tree.children))
            case "bullet_list" | "ordered_list":
                start = str(tree.attrs.get("start", 1)) if tree.type == "ordered_list" else ""
                yield node("list", self.all(tree.children), start)
            case "table":
                rows = [row for section in tree.children for row in section.children]
                sides = (str(cell.attrs.get("style", "l")).split(":")[-1][0] for cell in rows[0].children)
                yield node("table", (node("row", self.all(row.children)) for row in rows), "".join(sides))
            case "link":
                yield from self._link(str(tree.attrs["href"]), _in_a_line(self.all(tree.children)))
            case "image":
                yield from self._picture(str(tree.attrs["src"]), _in_a_line(self.all(tree.children)))
            case kind if kind in WRAPPERS:
                children = self.all(tree.children)
                yield node(WRAPPERS[kind], children if kind == "list_item" else _in_a_line(children))

    def _warn(self, message: str) -> None:
        self.page.problems.append(Problem(self.file, self.line, message, WARNING))

    def _html(self, tree: SyntaxTreeNode) -> Iterator[Node]:
        if shown := _COMMENT.sub("", tree.content).strip():
            self._warn("HTML is shown as text")
            yield Node("listing" if tree.type == "html_block" else "text", shown)

    def _fenced(self, info: list[str], content: str) -> Node:
        if info[:1] == ["math"]:
            return formula(content, display=True)
        if info[:1] != ["symstat"]:
            return Node("listing", content.rstrip("\n"))
        blocks = self.page.blocks
        earlier = next((block for block in reversed(blocks) if block.model), None)
        blocks.append(read_block(info[1:], content, self.file, self.line, earlier))
        return Node("block", str(len(blocks) - 1))

    def _link(self, address: str, words: list[Node]) -> list[Node]:
        if re.match(r"(?i)https?://|mailto:", address):
            return [node("link", words, address)]
        path, mark, anchor = address.partition("#")
        target = self.folder / unquote(path).replace("\0", "") if path else self.page.source.path
        if name := self.names.get(target.resolve()):
            return [node("reference", words, name + mark + anchor)]
        self._warn(f"{unquote(address)} is not a page of this book, so it is not linked")
        return words

    def _picture(self, address: str, caption: list[Node]) -> list[Node]:
        if re.match(r"(?i)https?://", address):
            self._warn("a picture from the web is linked and not shown, so that the book works offline")
            return self._link(address, caption or [Node("text", address)])
        content = inside(self.root, self.folder, unquote(address)).read_bytes()
        if not (suffix := next((s for start, s in PICTURES.items() if content.startswith(start)), None)):
            raise DataError(f"{address} is not a PNG or JPEG picture")
        self.page.pictures[name := digest(content) + suffix] = content
        return [node("figure", caption, name)]


def _unlinked(words: Iterable[Node]) -> Iterator[Node]:
    """A title is itself made a link."""
    for part in words:
        yield from part.children if part.kind in ("link", "reference") else [part]


def _stands_alone(part: Node) -> bool:
    return part.kind in ("display", "equations", "figure")


def _paragraphs(parts: list[Node]) -> Iterator[Node]:
    """A display or a picture breaks the paragraph that it is in."""
    for alone, group in groupby(parts, _stands_alone):
        if alone:
            yield from group
        elif words := _trimmed(list(group)):
            yield node("paragraph", words)


def _trimmed(words: list[Node]) -> list[Node]:
    shown = [i for i, part in enumerate(words) if part.text.strip() or part.children]
    words = words[shown[0] : shown[-1] + 1] if shown else []
    if words and words[0].kind == "text":
        words[0] = Node("text", words[0].text.lstrip())
    return words


def _in_a_line(parts: list[Node]) -> list[Node]:
    if any(map(_stands_alone, parts)):
        raise DataError("a picture or a $$ formula cannot be in a heading, a table, a link or emphasis")
    return parts


def _quotation(blocks: list[Node]) -> Node:
    opening = blocks[0].children if blocks and blocks[0].kind == "paragraph" else ()
    if not (opening and opening[0].kind == "text" and (marker := _SOLUTION.match(opening[0].text))):
        return node("quote", blocks)
    rest = [Node("text", opening[0].text[marker.end() :]), *opening[1:]]
    return node("solution", [*_paragraphs(rest), *blocks[1:]])
