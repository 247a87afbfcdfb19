"""Probability and statistics derived in closed form, with every step checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symstat.core.errors import DataError, ModelError, NoClosedForm, NotationError, SymstatError, TimeLimit

if TYPE_CHECKING:
    from symstat.api import *  # noqa: F403

_PUBLIC = {
    "api": "Derivation Distribution Report Sheet Step clear_caches derive distribution fact_sheet text",
    "core.wording": "language",
    "data.bayes": "naive_bayes",
    "data.description": "describe",
    "data.fitting": "fit",
    "data.overbooking": "overbook",
    "data.regression": "regress",
    "verifying.claim": "verify",
    "verifying.document": "verify_document",
    "verifying.verdict": "Verdict",
    "data.testing": "plan power sample_size test",
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = ["DataError", "ModelError", "NoClosedForm", "NotationError", "SymstatError", "TimeLimit"]
__all__ += _MODULES


def __getattr__(name: str) -> Any:
    # SymPy loads on first use, so the command line can start its worker before paying for it.
    if name in _MODULES:
        return globals().setdefault(name, getattr(import_module(f"symstat.{_MODULES[name]}"), name))
    raise AttributeError(f"module 'symstat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
