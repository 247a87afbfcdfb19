"""Typst source as a PDF."""

import re
import tempfile
from collections.abc import Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from symstat.core.errors import SymstatError
from symstat.core.extras import extra
from symstat.core.wording import current_language
from symstat.document.theme import asset
from symstat.document.typst_math import string

CHINESE = (
    "Noto Serif CJK SC",
    "Source Han Serif SC",
    "Songti SC",
    "SimSun",
    "AR PL SungtiL GB",
    "Noto Sans CJK SC",
)
"""The fonts that are tried first. Typst then takes any on the machine that has the character."""
_ESCAPE = re.compile(r"\\u\{(\w+)\}")


def compiled(body: str, figures: Mapping[str, bytes] | None = None, numbered: bool = False) -> bytes:
    """Typst can see no file but the figures."""
    typst, installed = extra("typst"), _needs_installed_fonts(body)
    fonts = "".join(f"{string(name)}," for name in CHINESE if installed and name in _fonts(True).families())
    options = f"lang: {string(current_language())}, fonts: ({fonts}), numbered: {str(numbered).lower()}"
    source = f"{asset('page.typ').decode()}\n#show: paper.with({options})\n{body}\n"
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (figures or {}).items():
            Path(folder, name).write_bytes(content)
        try:
            return _compiler(installed, folder).compile(source.encode(errors="replace"), pdf_tags=False)
        except typst.TypstError as error:
            raise SymstatError(f"the PDF could not be set: {error.message}") from None


def _needs_installed_fonts(body: str) -> bool:
    """Whether Typst's own fonts lack a character of it. One that no font has is an error, and not a blank."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), body)
    special = "".join(c for c in sorted(set(text)) if not c.isascii() and c.isprintable())
    if _has(special, installed=False):
        return False
    if _has(special, installed=True):
        return True
    missing = " ".join(islice((c for c in special if not _has(c, installed=True)), 5))
    advice = "for Chinese, Noto Serif CJK SC (fonts-noto-cjk on Debian and Ubuntu)"
    raise SymstatError(f"no font on this machine has {missing}, which the PDF needs. Install one: {advice}")


@cache
def _fonts(installed: bool) -> Any:
    return extra("typst").Fonts(include_system_fonts=installed)


def _compiler(installed: bool, folder: str | None = None) -> Any:
    return extra("typst").Compiler(root=folder, font_paths=_fonts(installed))


def _has(characters: str, installed: bool) -> bool:
    """Typst refuses a missing glyph only when it writes PDF/A."""
    try:
        _compiler(installed).compile(
            f"#{string(' '.join(characters))}".encode(), pdf_standards="a-2b", timestamp=0
        )
    except extra("typst").TypstError:
        return False
    return True
