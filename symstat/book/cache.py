"""What earlier builds found. An entry is JSON, so loading one runs nothing."""

import contextlib
import hashlib
import json
import os
import re
import sys
import time
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

import platformdirs

from symstat.core.errors import SymstatError
from symstat.core.files import write_whole

KEPT_DAYS = 30
"""After an entry's last use."""


def digest(*parts: bytes | str) -> str:
    hashes = (
        hashlib.sha256(p if isinstance(p, bytes) else p.encode(errors="replace")).digest() for p in parts
    )
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]


@cache
def fingerprint() -> str:
    """Of every file of symstat, and of the versions of Python and of the libraries it uses."""
    package = Path(__file__).parent.parent
    files = sorted(p for p in package.rglob("*") if "__pycache__" not in p.parts and p.is_file())
    libraries = []
    for requirement in requires("symstat") or ():
        with contextlib.suppress(PackageNotFoundError):
            libraries.append(version(re.split(r"[^\w.-]", requirement)[0]))
    return digest(
        sys.version, *libraries, *(digest(str(p.relative_to(package)), p.read_bytes()) for p in files)
    )


class Cache:
    def __init__(self, folder: Path | None, fresh: bool = False) -> None:
        """If `fresh`, entries are written and not read."""
        self.folder = (folder or platformdirs.user_cache_path("symstat")) / f"symstat-{fingerprint()}"
        self.fresh = fresh
        self._forget_old_entries()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"cannot keep a cache in {self.folder.parent}: {error.strerror}"
            raise SymstatError(f"{problem}; name another folder with --cache") from None

    def get(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        with contextlib.suppress(OSError, ValueError):
            check, _, content = (self.folder / key).read_text("utf-8").partition("\n")
            if not self.fresh and check == digest(key, content):
                os.utime(self.folder / key)
                return json.loads(content)
        return None

    def put(self, key: str, value: Any) -> None:
        content = json.dumps(value)
        write_whole(self.folder / key, f"{digest(key, content)}\n{content}")

    def _forget_old_entries(self) -> None:
        """Those of other versions too. The folder may hold other things, which are left alone."""
        name, oldest = "[0-9a-f]" * 32, time.time() - KEPT_DAYS * 86400
        for entry in self.folder.parent.glob(f"symstat-{name}/{name}"):
            with contextlib.suppress(OSError):
                if entry.stat().st_mtime < oldest:
                    entry.unlink()
                    entry.parent.rmdir()  # only if it is empty
