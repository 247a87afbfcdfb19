import json
import subprocess
import sys

import pytest

from symstat.cli import run


def test_the_command_runs_as_a_program():
    done = subprocess.run(
        [sys.executable, "-m", "symstat", "derive", "X ~ Poisson(lam)", "Skew[X]"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert done.stdout.strip().endswith("Skew[X] = 1/sqrt(lam)")
    assert "0 unchecked" in done.stderr


def test_json(capsys):
    assert run(["derive", "X ~ Uniform(0, 1)", "E[X]", "Var[X]", "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert [entry["result"] for entry in data["entries"]] == ["1/2", "1/12"]
    assert data["check"]["failed"] == 0


@pytest.mark.parametrize(
    "name, start", [("a.tex", "\\documentclass"), ("a.MD", "# Facts"), ("a.txt", "Facts"), ("a.json", "{")]
)
def test_the_suffix_chooses_the_format(name, start, tmp_path):
    assert run(["derive", "X ~ Bernoulli(p)", "-o", str(tmp_path / name)]) == 0
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_text().startswith(start)


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["X ~ Gamma(2, 3)"], 2, "books disagree"),
        (["X ~ Poisson("], 2, "never closed"),
        ([""], 2, "no random variable"),
        (["X ~ Poisson(2)", "E[X]", "-o", "a.docx"], 2, "format"),
        (["X ~ Poisson(2)", "E[X]", "-o", "missing/a.tex"], 2, "cannot write"),
        (["X ~ Poisson(2)", "E[X]", "-o", "a" * 300 + ".tex"], 2, "cannot write"),
        (["X ~ Poisson(2)", "--nonsense"], 2, "No such option"),
        (["X ~ Poisson(a)", "entropy(X)"], 3, "no closed form"),
        (["X ~ BetaBinomial(n, a, b)", "Kurt[X]", "--timeout", "0.001"], 3, "not finished"),
    ],
)
def test_a_failure_gives_its_status_and_one_message(arguments, status, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["derive", *arguments]) == status
    assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_failure_leaves_an_old_file_alone(tmp_path):
    (old := tmp_path / "a.tex").write_text("mine")
    assert run(["derive", "X ~ Poison(2)", "-o", str(old)]) == 2
    assert old.read_text() == "mine"
