"""The examples in the manual run, and give what the manual shows."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import derive

from symstat.cli import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text("utf-8") for page in PAGES)
SHELL = "\n".join(re.findall(r"^```(?:sh)?\n(symstat .*?|\./run .*?)^```", TEXT, re.MULTILINE | re.DOTALL))
COMMANDS = re.findall(r"^(?:\./run )?symstat (.*)$", SHELL, re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page):
    outcome = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert outcome.failed == 0


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the commands name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SYMSTAT_CACHE", str(tmp_path / "cache"))
    rng = np.random.default_rng(1)
    a, b, c = rng.gamma(3, 1, (3, 40))
    sides = rng.integers(0, 2, 40)
    tables = {
        "data": {"x": a, "y": b, "wait": c, "hours": a + sides, "passed": sides},
        "train": {"x": a + sides, "label": np.where(sides, "yes", "no")},
        "new": {"x": b},
        "trial": {"T": a, "alive": sides},
        "weights": {"weight": a / 6},
        "yields": {"yield": a, "field": np.where(sides, "north", "south")},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)
    Path("lectures").mkdir()
    for name in ("notes.md", "lectures/first.md"):
        Path(name).write_text(r"If $X \sim U(0, 2)$ then $E[X] = 1$.")
    for name in ("sheet.md", "sheet3.md"):
        Path(name).write_text(re.search(r"````markdown\n(.*?)````", TEXT, re.DOTALL)[1])
    shutil.copytree(ROOT / "tests" / "documents", "tests/documents")


@pytest.mark.parametrize("command", [command for command in COMMANDS if "derivations/" not in command])
def test_commands(command, folder, capsys):
    """CI builds the book itself. The lecture has wrong formulas."""
    assert run(shlex.split(command, comments=True)) == ("lecture.tex" in command)
    assert not re.search(r"[1-9]\d* unchecked", capsys.readouterr().err)


@pytest.mark.parametrize("model", re.findall(r"^\| `(\(?[XK][, A-Z)]* ~ .*?)`", TEXT, re.MULTILINE))
def test_models(model):
    assert derive(f"E[{model.lstrip('(')[0]}]", model).check(timeout=None)
