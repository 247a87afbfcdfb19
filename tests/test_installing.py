"""What is imported is declared, and a missing extra says how to install it. See also .ci/installed."""

import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

import symstat as ss
from symstat.core import extras

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in requirements}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_libraries_that_are_imported_are_those_that_are_declared():
    modules = {name.partition(".")[0] for file in (ROOT / "symstat").rglob("*.py") for name in imports(file)}
    modules -= {*sys.stdlib_module_names, *extras.EXTRAS, "llvmlite", "symstat"}  # Numba brings llvmlite
    providers = metadata.packages_distributions()
    assert names(providers[module][0] for module in modules) == names(PROJECT["dependencies"])


@pytest.mark.parametrize("module", extras.EXTRAS)
def test_each_optional_library_is_in_its_extra(module):
    assert module in names(PROJECT["optional-dependencies"][extras.EXTRAS[module]])


@pytest.mark.parametrize(
    "installer, command",
    [("pip", '"/a b/python" -m pip install'), ("uv", 'uv pip install --python "/a b/python"')],
)
def test_a_missing_extra_gives_the_command_that_installs_it(installer, command, tmp_path, monkeypatch):
    law = ss.distribution("X ~ Exponential(rate=1)")
    (tmp_path / "INSTALLER").write_text(f"{installer}\n")
    needs = ["numpy>=2", "numba>=0.61; extra == 'fast'", "ruff; extra == 'dev'"]
    (tmp_path / "METADATA").write_text("".join(f"Requires-Dist: {line}\n" for line in needs))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
    monkeypatch.setattr(sys, "executable", "/a b/python")
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ss.SymstatError) as error:
        law.compile(backend="numba")
    assert str(error.value) == f'this needs numba, of the extra "fast": run {command} "numba>=0.61"'
