"""One document, with the files that it inputs."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from symstat.core.errors import DataError
from symstat.core.files import in_utf8
from symstat.verifying.sources.hidden import visible_latex, visible_markdown
from symstat.verifying.sources.macros import Macros
from symstat.verifying.sources.marks import BOOKMARK, GAP, RESERVED, bookmark
from symstat.verifying.sources.passage import FORMULAS, Passage
from symstat.verifying.sources.scanner import Scanner, is_ignore
from symstat.verifying.sources.text import Text

LATEX = (".tex", ".ltx", ".latex", ".rnw")
NOTEBOOK = ".ipynb"
LARGEST = 10_000_000
"""In bytes, for a document with all that it inputs."""
LARGEST_NOTEBOOK = 100_000_000
"""Most of a notebook is its pictures."""
MOST_INPUTS, DEEPEST_INPUT = 2000, 20

_DIRECTIVE = re.compile(r"[\s%]*symstat\s?:(.*)", re.DOTALL | re.IGNORECASE)


def passages(path: str | os.PathLike[str]) -> list[Passage]:
    """In reading order. A file that is neither LaTeX nor a notebook, by its suffix, is read as Markdown."""
    return Reading(Path(path)).passages()


class Reading:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.inputs: list[Path] = []
        """The files that were followed, resolved."""
        self._open = [_resolved(path)]
        self._macros = Macros()
        self._aside: list[list[Passage]] = []
        self._room = LARGEST

    def passages(self) -> list[Passage]:
        try:
            return list(_silenced(self._whole()))
        except DataError as error:
            raise DataError(f"cannot read {self.path}: {error}") from None

    def _whole(self) -> Iterator[Passage]:
        suffix = self.path.suffix.lower()
        if suffix != NOTEBOOK:
            yield from self._scan(self._content(self.path), self.path, markdown=suffix not in LATEX)
            return
        for cell, source in _markdown_cells(decoded(self.path, LARGEST_NOTEBOOK)):
            yield from self._scan(self._counted(source), self.path, markdown=True, cell=cell)

    def _content(self, path: Path) -> str:
        return self._counted(decoded(path, LARGEST))

    def _counted(self, content: str) -> str:
        self._room -= len(content)
        if self._room < 0:
            raise DataError(f"its text is larger than {LARGEST // 10**6} MB in all")
        return content

    def _scan(self, content: str, path: Path, markdown: bool, cell: int | None = None) -> Iterator[Passage]:
        def comment(words: str, line: int) -> str:
            if not (directive := _DIRECTIVE.match(words)):
                return GAP
            line += words.count("\n", 0, len(words) - len(directive[1].lstrip()))
            return self._set_aside([Passage("directive", directive[1].strip(), str(path), line, cell)])

        def include(command: str, name: str, line: int) -> str:
            if command.lower().endswith("package"):
                return self._set_aside(self._packages(name, path))
            try:
                return self._set_aside(self._input(name, ".tex", path))
            except DataError as error:
                reason = f"{command}{{{name}}} was not read: {error}"
                return self._set_aside([Passage("unread", reason, str(path), line)])

        content = RESERVED.sub(" ", re.sub(r"\r\n?", "\n", content))
        if markdown:
            content = self._macros.expand(visible_markdown(content, comment))
        else:
            content = self._body(self._macros.expand(visible_latex(content, comment), include))
        return Scanner(Text(content), str(path), cell, markdown, self._aside).passages()

    def _set_aside(self, found: Iterable[Passage]) -> str:
        self._aside.append(list(found))
        return bookmark(len(self._aside) - 1)

    def _body(self, content: str) -> str:
        """Of the preamble only the models and the warnings are left."""
        preamble, begins, body = content.partition("\\begin{document}")
        if not begins:
            preamble, body = "", content
        held = (passage for number in BOOKMARK.findall(preamble) for passage in self._aside[int(number)])
        kept = self._set_aside(passage for passage in held if passage.kind in ("directive", "unread"))
        return kept + "\n" * preamble.count("\n") + body.partition("\\end{document}")[0]

    def _packages(self, names: str, parent: Path) -> list[Passage]:
        """The author's own packages give macros. Nearly all others are TeX's, and are not missed."""
        for name in names.split(","):
            try:
                self._input(name.strip(), ".sty", parent)
            except DataError:
                continue
        return []

    def _input(self, name: str, suffix: str, parent: Path) -> list[Passage]:
        folder = _resolved(self.path.parent)
        tried = [base / file for base in (self.path.parent, parent.parent) for file in (name + suffix, name)]
        inside = [path for path in tried if _resolved(path).is_relative_to(folder)]
        path = next(filter(os.path.isfile, inside), None)
        if path is None:
            outside = tried[0] not in inside
            raise DataError("it is outside the document's folder" if outside else "there is no such file")
        if (real := _resolved(path)) in self._open:
            raise DataError("it inputs itself")
        if len(self.inputs) >= MOST_INPUTS or len(self._open) > DEEPEST_INPUT:
            raise DataError(f"the limit is {MOST_INPUTS} inputs, {DEEPEST_INPUT} deep")
        self.inputs.append(real)
        self._open.append(real)
        try:
            return list(self._scan(self._content(path), path, markdown=False))
        finally:
            self._open.pop()


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(str(path).replace("\0", " ")))


def decoded(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise DataError(getattr(error, "strerror", None) or str(error)) from None
    if len(content) > limit:
        raise DataError(f"it is larger than {limit // 10**6} MB")
    if (utf8 := in_utf8(content)) is None or content.startswith(b"%PDF"):
        raise DataError("it is a binary file, not Markdown, LaTeX or a notebook")
    return utf8.decode("utf-8-sig", "replace")


def _markdown_cells(content: str) -> list[tuple[int, str]]:
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        sources = [(n, "".join(cell["source"])) for n, cell in cells if cell["cell_type"] == "markdown"]
    except json.JSONDecodeError as error:
        raise DataError(
            f"it is not a notebook: its JSON breaks at line {error.lineno} ({error.msg})"
        ) from None
    except (LookupError, TypeError, ValueError, RecursionError):
        raise DataError(
            "it is not a notebook of format 4: that has cells, each with a type and a source"
        ) from None
    return [(n, source.encode(errors="replace").decode()) for n, source in sources]  # no lone surrogates


def _silenced(found: Iterable[Passage]) -> Iterator[Passage]:
    """An `ignore` with no formula on its line is for the next one."""
    pending = False
    for passage in found:
        if is_ignore(passage):
            pending = True
        elif pending and passage.kind in (*FORMULAS, "silenced"):
            pending = False
            yield replace(passage, kind="silenced")
        else:
            yield passage
