"""The pages of a book, in reading order."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from symstat.book.cache import digest
from symstat.book.output import MANIFEST
from symstat.core.errors import DataError
from symstat.core.files import SHEET

FRONT = "index"
_PREFIX = re.compile(r"^\d+[-_. ]+(?=.)")


@dataclass(frozen=True)
class Source:
    path: Path
    """A page; or a folder with no README.md, which has only a title."""
    name: str
    """Of its output, without the suffix."""
    depth: int
    """0 for the front page, 1 for what is beside it, and so on."""
    opens: bool
    """Whether it opens the book or a part."""

    @property
    def title(self) -> str:
        """For want of a heading."""
        words = re.sub(r"[-_]+", " ", _bare(_folder(self.path) if self.opens else self.path))
        return words[:1].upper() + words[1:]


def sources(root: Path) -> list[Source]:
    if not root.exists():
        raise DataError(f"there is no folder or page {root}")
    if not root.is_dir():
        if root.suffix.lower() != ".md":
            raise DataError(f"{root} is not a Markdown page: its name must end in .md")
        return [Source(root, FRONT, 0, opens=False)]
    if not (found := list(_within(root, ()))):
        raise DataError(f"there is no Markdown page in {root}")
    taken: dict[str, Source] = {}
    for source in found:
        if (other := taken.setdefault(source.name, source)) is not source:
            raise DataError(f"{other.path} and {source.path} would both be called {source.name}: rename one")
    return found


def inside(root: Path, folder: Path, name: str) -> Path:
    """A file that a page names. Links are followed first, so that none leads out of the book."""
    if "\0" in name or not (path := Path(os.path.realpath(folder / name))).is_relative_to(root.resolve()):
        raise DataError(f"{name} is outside the book's folder")
    if not os.path.isfile(path):
        raise DataError(f"there is no file {name} beside this page")
    return path


def data_digest(root: Path, folder: Path, name: str) -> str:
    """Of a data file, whose name may end with that of a sheet."""
    try:
        return digest(
            inside(root, folder, named[1] if (named := SHEET.fullmatch(name)) else name).read_bytes()
        )
    except OSError as error:
        raise DataError(f"cannot read {name}: {error.strerror}") from None


def _within(folder: Path, parts: tuple[str, ...]) -> Iterator[Source]:
    try:
        entries = sorted((p for p in folder.iterdir() if not p.name.startswith((".", "_"))), key=_order)
    except OSError as error:
        raise DataError(f"cannot read {folder}: {error.strerror}") from None
    front = folder
    pages: list[Source] = []
    for path in entries:
        if path.is_dir():
            if not path.is_symlink() and not (path / MANIFEST).exists():
                pages += _within(path, (*parts, _bare(path)))
        elif path.name.lower() in ("readme.md", "index.md") and front == folder:
            front = path
        elif path.suffix.lower() == ".md":
            pages.append(Source(path, _name(*parts, _bare(path)), len(parts) + 1, opens=False))
    if pages or front != folder:
        yield Source(front, _name(*parts) or FRONT, len(parts), opens=True)
        yield from pages


def _order(path: Path) -> list[tuple[int, str]]:
    """2 comes before 10, and numbers before words."""
    runs = re.findall(r"[0-9]+|[^0-9]+", path.name.lower())
    return [(len(run.lstrip("0")), run.lstrip("0")) if "0" <= run[0] <= "9" else (256, run) for run in runs]


def _folder(path: Path) -> Path:
    return (path if path.is_dir() else path.parent).resolve()


def _bare(path: Path) -> str:
    return _PREFIX.sub("", path.name if path.is_dir() else path.stem)


def _name(*parts: str) -> str:
    return re.sub(r"\W+", "-", "-".join(parts).lower())
