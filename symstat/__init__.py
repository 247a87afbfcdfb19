"""Probability and statistics derived in closed form, with every step checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symstat.core.errors import DataError, ModelError, NoClosedForm, NotationError, SymstatError, TimeLimit

if TYPE_CHECKING:
    from symstat.api import (
        Derivation,
        Distribution,
        Report,
        Sheet,
        Step,
        clear_caches,
        derive,
        distribution,
        fact_sheet,
        text,
    )

__all__ = [
    "DataError",
    "Derivation",
    "Distribution",
    "ModelError",
    "NoClosedForm",
    "NotationError",
    "Report",
    "Sheet",
    "Step",
    "SymstatError",
    "TimeLimit",
    "clear_caches",
    "derive",
    "distribution",
    "fact_sheet",
    "text",
]


def __getattr__(name: str) -> Any:
    # SymPy loads on first use, so the command line can start its worker before paying for it.
    if name in __all__:
        return getattr(import_module("symstat.api"), name)
    raise AttributeError(f"module 'symstat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
