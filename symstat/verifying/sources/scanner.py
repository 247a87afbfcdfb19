"""Splits a text, with its comments and code gone and its macros expanded, into passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symstat.verifying.sources.delimiters import OPENER, OUTER, Span, formula
from symstat.verifying.sources.marks import BOOKMARK, CODE, unmarked
from symstat.verifying.sources.passage import Passage
from symstat.verifying.sources.text import Text

_SECTION = (
    r"(?P<section>\\(?:part|chapter|(?:sub)*section|(?:sub)?paragraph|frametitle)\*?\s*+(?:\[[^\[\]]*\])?\{)"
)
_IN_LATEX = re.compile(rf"(?P<opener>{OPENER})|{_SECTION}|\\.")
_IN_MARKDOWN = re.compile(
    r"^ {0,3}#{1,6}[ \t]+(?P<title>.+)"
    r"|(?:\A|(?<=\n\n))(?P<underlined>[^\s$\\].*)\n(?:={3,}|-{3,})[ \t]*$"
    rf"|(?P<opener>\\\\[(\[]|{OPENER})|\]\(https?://[^\s()]*\)|\\.",
    re.MULTILINE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\n]|\([^()\n]*\))*+\)")
_WRAPPED = re.compile(
    rf"(\s*)\\begin\{{({OUTER})\}}(?:\{{\d\}})?((?:(?!\\end\{{\2\}}).)*+)\\end\{{\2\}}(\s*)", re.DOTALL
)
_QUOTE = re.compile(r"(?:[ \t]{0,8}>){0,8}")
_REMARK = re.compile(r"(?<![\d\\}])(?<!\d )%.*")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def is_ignore(passage: Passage) -> bool:
    return passage.kind == "directive" and bool(re.match(r"ignore\b", passage.text, re.IGNORECASE))


@dataclass
class Scanner:
    text: Text
    file: str
    cell: int | None
    markdown: bool
    aside: Sequence[Sequence[Passage]]
    """What each bookmark stands for."""
    _ignores: dict[int, list[int]] = field(default_factory=dict)
    """For each line, the bookmarks of the comments that silence it."""
    _used: set[int] = field(default_factory=set)

    def passages(self) -> Iterator[Passage]:
        content = self.text.content
        for mark in BOOKMARK.finditer(content):
            if len(held := self.aside[int(mark[1])]) == 1 and is_ignore(held[0]):
                self._ignores.setdefault(self.text.line(mark.start()), []).append(int(mark[1]))
        # A comment may stand before the formula on its line, so its fate is known only at the end.
        for item in list(self._scan(0, len(content), in_heading=False)):
            if isinstance(item, Passage):
                yield item
            elif item not in self._used:
                yield from self.aside[item]

    def _scan(self, start: int, stop: int, in_heading: bool) -> Iterator[Passage | int]:
        pattern, at = _IN_MARKDOWN if self.markdown else _IN_LATEX, start
        while found := pattern.search(self.text.content, at, stop):
            at = found.end()
            span = None if found.lastgroup is None else self._span(found, in_heading)
            if span is None or span.end > stop:
                continue
            yield from self._prose(start, found.start(), in_heading)
            if span.kind == "heading":
                yield self._passage("heading", self._words(span.start, span.stop), span.start)
                yield from self._scan(span.start, span.stop, in_heading=True)
            else:
                yield from self._formula(found.start(), span)
            start = at = span.end
        yield from self._prose(start, stop, in_heading)

    def _span(self, found: re.Match[str], in_heading: bool) -> Span | None:
        if found["opener"]:
            return formula(self.text, found, self.markdown)
        if in_heading:
            return None
        if self.markdown:
            return Span("heading", *found.span(found.lastgroup or 0), found.end())
        stop = self.text.closing(found.end() - 1)
        return None if stop is None else Span("heading", found.end(), stop, stop + 1)

    def _prose(self, start: int, stop: int, in_heading: bool) -> Iterator[Passage | int]:
        for mark in (*BOOKMARK.finditer(self.text.content, start, stop), None):
            words = self._words(start, mark.start() if mark else stop)
            if words.strip() and not in_heading:
                yield self._passage("prose", words, start)
            if mark:
                yield int(mark[1])
                start = mark.end()

    def _words(self, start: int, stop: int) -> str:
        words = unmarked(self.text.content[start:stop]).replace(CODE, " ")
        return _LINK.sub(r"\1", words) if self.markdown else words

    def _formula(self, opening: int, span: Span) -> Iterator[Passage | int]:
        body = self.text.content[span.start : span.stop]
        yield from map(int, BOOKMARK.findall(body))
        body = _without_ensuremath(unmarked(self._out_of_markdown(body, opening) if self.markdown else body))
        if wrapped := _WRAPPED.fullmatch(body):
            body = wrapped[1] + wrapped[3] + wrapped[4]
        if body.strip():
            lines = [
                n for n in range(self.text.line(opening), self.text.line(span.end) + 1) if n in self._ignores
            ]
            for line in lines:
                self._used.update(self._ignores[line])
                self._ignores[line] = []
            passage = self._passage(span.kind, body, span.start)
            yield replace(passage, kind="silenced") if lines else passage

    def _out_of_markdown(self, body: str, opening: int) -> str:
        """The marks of a quotation are no inequalities, and a percent sign after a number is no comment."""
        quote = _QUOTE.match(self.text.content, self.text.start_of_line(opening))
        if quote and (depth := quote[0].count(">")):
            body = re.sub(rf"\n(?:[ \t]*>){{1,{depth}}}", "\n", body)
        return _REMARK.sub("", re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], body))

    def _passage(self, kind: str, words: str, offset: int) -> Passage:
        return Passage(kind, words, self.file, self.text.line(offset), self.cell)


def _without_ensuremath(body: str) -> str:
    """Its braces go too, unless they hold a script or an argument together."""
    text, characters = Text(body), list(body)
    for found in re.finditer(r"([\^_}]\s?|\\(?:[dt]?frac|sqrt))?(\\ensuremath) ?(\{)", body):
        characters[found.start(2) : found.end(2)] = [""] * len(found[2])
        if not found[1] and (closing := text.closing(found.start(3))) is not None:
            characters[found.start(3)] = characters[closing] = " "
    return "".join(characters)
