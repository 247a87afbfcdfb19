"""Files that are written whole or not at all, and progress on a terminal."""

import contextlib
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from symstat.core.errors import SymstatError

T = TypeVar("T")


def write_whole(path: Path, content: str) -> None:
    target = path.resolve()
    draft = target.with_name(f".symstat.{os.getpid()}.part")
    try:
        draft.write_text(content, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise SymstatError(f"cannot write {path}: {error.strerror}") from None


def with_progress(items: Sequence[T], description: str) -> Iterable[T]:
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console  # slow to import, and seldom needed
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)
