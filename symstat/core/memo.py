"""Bounded caches that can all be emptied at once."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def memo(function: F) -> F:
    cached = lru_cache(maxsize=4096)(function)
    _clearers.append(cached.cache_clear)
    return cast(F, cached)


def clear_caches() -> None:
    for clear in _clearers:
        clear()
