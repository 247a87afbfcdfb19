"""Progress of long work, shown only on a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Sequence[T], description: str) -> Iterable[T]:
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console  # slow to import, and seldom needed
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)
