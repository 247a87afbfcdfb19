"""The catalogue of sentences. Braces hold a message's arguments, and backticks hold fixed mathematics.

English is in `sentences/`, and each other language in a folder there that is named by its code.
"""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from symstat.core.errors import SymstatError

FOLDER = Path(__file__).with_name("sentences")
CONVENTIONS = "conventions.toml"
ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(folder.name for folder in FOLDER.iterdir() if folder.is_dir()))

_current = ContextVar("language", default=ENGLISH)


def known_language(lang: str | None) -> str | None:
    if lang is not None and lang not in LANGUAGES:
        raise SymstatError(f"there is no language {lang!r}: use {' or '.join(LANGUAGES)}")
    return lang


def current_language() -> str:
    return _current.get()


@contextmanager
def language(lang: str | None) -> Iterator[None]:
    """Within it, this thread or task words what it shows in that language. None changes nothing."""
    token = _current.set(known_language(lang) or _current.get())
    try:
        yield
    finally:
        _current.reset(token)


def table(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8"))


@cache
def sections(lang: str) -> dict[str, dict[str, str]]:
    folder = FOLDER if lang == ENGLISH else FOLDER / lang
    return {file.stem: table(file) for file in folder.glob("*.toml") if file.name != CONVENTIONS}


@cache
def _catalogue(lang: str) -> dict[str, str]:
    own = {key: sentence for section in sections(lang).values() for key, sentence in section.items()}
    return own if lang == ENGLISH else _catalogue(ENGLISH) | own


def wording(key: str) -> str:
    """In the current language, or in English if that lacks it."""
    return _catalogue(_current.get())[key]


SECTIONS = sections(ENGLISH)
