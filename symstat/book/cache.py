"""What earlier builds found. An entry is JSON, so loading one runs nothing."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
import time
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import platformdirs

from symstat.core.errors import SymstatError
from symstat.core.files import write_whole

KEPT_DAYS = 7
"""For the entries of another version of symstat, after their last use."""


def digest(*parts: bytes | str) -> str:
    hashes = (
        hashlib.sha256(p if isinstance(p, bytes) else p.encode(errors="replace")).digest() for p in parts
    )
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


@cache
def fingerprint() -> str:
    """Of every file of symstat, and of the versions of Python and of the installed libraries."""
    package = Path(__file__).parent.parent
    files = sorted(p for p in package.rglob("*") if "__pycache__" not in p.parts and p.is_file())
    libraries = sorted(f"{found.name} {found.version}" for found in distributions())
    return digest(
        sys.version, *libraries, *(digest(str(p.relative_to(package)), p.read_bytes()) for p in files)
    )


class Cache:
    def __init__(self, folder: Path | None, fresh: bool = False) -> None:
        """If `fresh`, entries are written and not read."""
        self.folder = (folder or platformdirs.user_cache_path("symstat")) / f"symstat-{fingerprint()}"
        self.fresh = fresh
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            os.utime(self.folder)
        except OSError as error:
            problem = f"cannot keep a cache in {self.folder.parent}: {error.strerror}"
            raise SymstatError(f"{problem}; name another folder with --cache") from None
        self._forget_old_versions()

    def get(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        with contextlib.suppress(OSError, ValueError):
            check, _, content = (self.folder / key).read_text("utf-8").partition("\n")
            if not self.fresh and check == digest(key, content):
                return json.loads(content)
        return None

    def put(self, key: str, value: Any) -> None:
        content = json.dumps(value)
        write_whole(self.folder / key, f"{digest(key, content)}\n{content}")

    def _forget_old_versions(self) -> None:
        for other in self.folder.parent.iterdir():
            with contextlib.suppress(OSError):
                is_old = time.time() - other.stat().st_mtime > KEPT_DAYS * 86400
                if is_old and re.fullmatch(r"symstat-[0-9a-f]{32}", other.name):
                    shutil.rmtree(other)
