"""Files that are read in any usual encoding, and written whole or not at all."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from symstat.core.errors import SymstatError

SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)
"""A workbook and one of its sheets."""
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")
FIRST_BYTES = 2**16


def in_utf8(content: bytes) -> bytes | None:
    """None if it is not text."""
    import chardet  # slow to import, and most commands read no file

    # Only a byte that is NUL or beyond ASCII can change the verdict on the first ones.
    examined = FIRST_BYTES if content.isascii() and b"\0" not in content else len(content) + 1
    encoding = chardet.detect(content, max_bytes=examined, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        return None
    return content if encoding in ("ascii", "utf-8") else content.decode(encoding, "replace").encode()


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A draft, which takes the place of the file only if nothing goes wrong."""
    target = path.resolve()
    draft = target.with_name(f".symstat.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise SymstatError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    with whole_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
