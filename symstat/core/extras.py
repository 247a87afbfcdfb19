"""The libraries that only some installations have."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from symstat.core.errors import SymstatError

EXTRAS = {"numba": "fast", "jax": "jax", "pikepdf": "pdf", "typst": "pdf"}


class MissingExtra(SymstatError):
    """It gives the command that installs the extra."""


def require(module: str) -> None:
    if not find_spec(module):
        raise MissingExtra(f'this needs {module}, of the extra "{EXTRAS[module]}": run {_command(module)}')


def extra(module: str) -> Any:
    require(module)
    return import_module(module)


def _command(module: str) -> str:
    """It names the libraries, and not symstat[extra], as symstat may have come from a wheel or from git."""
    from importlib import metadata  # slow to import

    installed = metadata.distribution("symstat")
    parts = (line.partition(";") for line in installed.requires or ())
    libraries = [needed.strip() for needed, _, marker in parts if repr(EXTRAS[module]) in marker]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    by_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"  # its environments have no pip
    installer = f"uv pip install --python {python}" if by_uv else f"{python} -m pip install"
    return " ".join([installer, *(f'"{library}"' for library in libraries or [module])])
