"""The libraries that only some installations have."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from symstat.core.errors import SymstatError


class MissingExtra(SymstatError):
    """It gives the command that installs the extra."""


def extra(module: str, name: str) -> Any:
    """A module of the extra with this name."""
    if not find_spec(module):
        raise MissingExtra(f'this needs {module}: in a clone of symstat, run pip install ".[{name}]"')
    return import_module(module)
