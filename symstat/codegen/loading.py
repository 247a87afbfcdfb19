"""Exported source as functions that can be called."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from symstat.core.errors import SymstatError
from symstat.core.extras import require

Loaded = Callable[[str, float, Mapping[str, float]], float]
"""Of a function's name, a point, and the parameters in the order of their names."""


def module_of(source: str, target: str) -> dict[str, Any]:
    if target != "numpy":
        require(target)
    module: dict[str, Any] = {"__name__": __name__}
    # The source is symstat's own: of the user's text it has only checked names, and comments.
    exec(compile(source, f"<symstat's {target} code>", "exec"), module)
    return module


def library_of(source: str, *flags: str) -> ctypes.CDLL:
    if not (compiler := shutil.which("cc")):
        raise SymstatError("this needs a C compiler called cc")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built = Path(folder, "law.so")
        command = [compiler, "-O1", "-shared", "-fPIC", *flags, "-o", str(built), "-x", "c", "-", "-lm"]
        if (outcome := subprocess.run(command, input=source, text=True, capture_output=True)).returncode:
            raise SymstatError(f"cc failed: {outcome.stderr}")
        return ctypes.CDLL(str(built))


def loaded(source: str, target: str, name: str = "law") -> Loaded:
    if target != "c":
        module = module_of(source, target)
        # numba's loops serve only arrays.
        return lambda function, x, values: float(module[function](module["np"].array([x]), **values)[0])
    library = library_of(source)

    def call(function: str, x: float, values: Mapping[str, float]) -> float:
        routine = library[f"{name}_{function}"]
        routine.restype = ctypes.c_double
        return routine(*map(ctypes.c_double, [x, *values.values()]))

    return call
