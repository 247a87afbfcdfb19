"""Progress of long work, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Sequence[T], description: str) -> Iterable[T]:
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console  # slow to import, and seldom needed
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)


@contextmanager
def progress_bar(total: float, description: str) -> Iterator[Callable[[float], None]]:
    """Gives the function that advances it, from any thread. What is printed meanwhile goes above it."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task(description, total=total)
        yield lambda amount: progress.advance(task, amount)
