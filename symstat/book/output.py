"""The output folder. It changes wholly or not at all, and only the files of an earlier build are replaced."""

import contextlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from symstat.book.cache import digest
from symstat.core.errors import SymstatError

MANIFEST = ".symstat-build.json"
"""The digest of each file that the last build wrote."""


def replace_output(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        before, after = _manifest(folder), {name: digest(content) for name, content in files.items()}
        found = {name: _digest_of(folder, name) for name in before | after}
        changed = {name: files[name] for name in files if found[name] != after[name]}
        for name in changed:
            if os.path.lexists(folder / name) and (name not in before or not found[name]):
                raise SymstatError(
                    f"{folder / name} is not from a build: move it, or name another folder with -o"
                )
        stale = [name for name in before if name not in files and found[name] == before[name]]
        _exchange(folder, changed | {MANIFEST: json.dumps(after, indent=0).encode()}, stale)
    except OSError as error:
        raise SymstatError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _manifest(folder: Path) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError, AttributeError):
        return dict(json.loads((folder / MANIFEST).read_bytes()).items())
    return {}


def _digest_of(folder: Path, name: str) -> str | None:
    """None unless it is a plain file within the folder."""
    with contextlib.suppress(OSError, ValueError):
        if (path := folder / name).resolve().is_relative_to(folder.resolve()) and path.is_file():
            return digest(path.read_bytes())
    return None


def _exchange(folder: Path, new: Mapping[str, bytes], stale: list[str]) -> None:
    """All is written aside first. Then files are only renamed, which is undone if it is cut short."""
    with tempfile.TemporaryDirectory(prefix=".symstat-", dir=folder) as aside:
        moves = [
            (folder / name, Path(aside, f"old{i}"))
            for i, name in enumerate([*stale, *new])
            if os.path.lexists(folder / name)
        ]
        for i, (name, content) in enumerate(new.items()):
            (draft := Path(aside, f"new{i}")).write_bytes(content)
            moves.append((draft, folder / name))
        done = []
        try:
            for old, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                done.append((old, target))
                old.rename(target)
        except BaseException:
            for old, target in reversed(done):
                with contextlib.suppress(OSError):
                    target.rename(old)
            raise
    for parent in sorted(
        {folder / parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True
    ):
        with contextlib.suppress(OSError):
            parent.rmdir()  # only if it is empty
