"""The documents among files and folders."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from symstat.core.errors import DataError
from symstat.verifying.sources.reading import LATEX, NOTEBOOK, Reading

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", NOTEBOOK, *LATEX)
NOT_THE_AUTHORS = ("node_modules", "site-packages")


def documents(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each once: a file that another one inputs is read as a part of that one."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for file in sorted(_within(path)) if os.path.isdir(path) else [path]:
            found.setdefault(Path(os.path.realpath(file)), file)
    for real, file in list(found.items()):
        if real in found and file.suffix.lower() in LATEX and len(found) > 1:
            for part in _inputs(file):
                found.pop(part, None)
    return list(found.values())


def _within(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in NOT_THE_AUTHORS]
        files = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in SUFFIXES and os.path.isfile(file))


def _inputs(file: Path) -> list[Path]:
    with contextlib.suppress(DataError):  # it is reported when its turn comes
        (reading := Reading(file)).passages()
        return reading.inputs
    return []
