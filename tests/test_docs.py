"""The examples in the manual run, and give what the manual shows."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from helpers import derive

from symstat.cli import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text("utf-8") for page in PAGES)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page):
    outcome = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert outcome.failed == 0


@pytest.mark.parametrize("command", re.findall(r"^(?:\./run )?symstat (derive \".*)$", TEXT, re.MULTILINE))
def test_commands(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run(shlex.split(command)) == 0
    assert " 0 unchecked" in capsys.readouterr().err


@pytest.mark.parametrize("command", re.findall(r"^symstat (sample \".*)$", TEXT, re.MULTILINE))
def test_sampling_commands(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(shlex.split(command)) == 0


@pytest.mark.parametrize("model", re.findall(r"^\| `(\(?[XK][, A-Z)]* ~ .*?)`", TEXT, re.MULTILINE))
def test_models(model):
    assert derive(f"E[{model.lstrip('(')[0]}]", model).check(timeout=None)
