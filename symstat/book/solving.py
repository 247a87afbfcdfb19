"""Derives and checks what a block asks for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from symstat import worker
from symstat.book.blocks import Block
from symstat.book.problems import WRONG, Fault, Problem
from symstat.book.solution import Solution
from symstat.core.errors import NoClosedForm, SymstatError, TimeLimit
from symstat.derivation import OUT_OF_TIME, Derivation
from symstat.sheet import Entry, entry, questions_of

COMMAND_JOB = "symstat.cli.embedded:run"
"""The command line's own parser reads a command, so the job is in the layer above."""
LIMITS_FOR_A_BLOCK = 10
"""A command or a fact sheet is many derivations, so it has this many times their time limit."""


def solve(block: Block, root: Path, lang: str, timeout: float) -> Solution:
    with _at(block, block.line):
        if block.command:
            folder, patience = Path(block.file).parent.resolve(), LIMITS_FOR_A_BLOCK * timeout
            arguments = block.command, root.resolve(), folder, lang, timeout
            ((solution, derivation),) = worker.stream(COMMAND_JOB, *arguments, timeout=patience)
            return _checked(solution, [(block.line, derivation)] * bool(derivation), block, timeout)
        list(worker.stream("symstat.book.jobs:model", block.model, timeout=timeout))
        entries = [(line, _asked(block, line, question, timeout)) for line, question in block.questions] or [
            (block.line, entry(*item, block.model, timeout)) for item in questions_of(block.model, timeout)
        ]
        job = "symstat.book.jobs:of_entries", [item for _, item in entries], bool(block.questions), lang
        (solution,) = worker.stream(*job, timeout=LIMITS_FOR_A_BLOCK * timeout)
        if any(item.problem == str(TimeLimit.after(timeout)) for _, item in entries):
            solution.out_of_time = timeout
        derivations = [(line, item.derivation) for line, item in entries if item.derivation]
        return _checked(solution, derivations, block, timeout)


@contextmanager
def _at(block: Block, line: int) -> Iterator[None]:
    try:
        yield
    except Fault:
        raise
    except SymstatError as error:
        if block.model and getattr(error, "source", None) == block.model:
            line = block.line + block.model.count("\n", 0, getattr(error, "position", 0))
        raise Fault(Problem.of(error, block.file, line)) from None
    except Exception as error:  # one block must never stop the report on the rest
        raise Fault(Problem(block.file, line, f"internal error, please report it: {error!r}")) from None


def _asked(block: Block, line: int, question: str, timeout: float) -> Entry:
    with _at(block, line):
        if not (derivation := Derivation.of(question, block.model, timeout)).solved:
            raise NoClosedForm(f"no closed form was found for {question}")
    return Entry(question, question, derivation)


def _checked(
    solution: Solution, derivations: Iterable[tuple[int, Derivation]], block: Block, timeout: float
) -> Solution:
    for line, derivation in derivations:
        if not (report := derivation.check(timeout)):
            raise Fault(
                Problem(block.file, line, f"a step failed its check. Please report this.\n{report!r}", WRONG)
            )
        solution = replace(
            solution,
            held=solution.held + len(report.held),
            unchecked=solution.unchecked + len(report.unchecked),
            out_of_time=timeout if OUT_OF_TIME in report.grounds.values() else solution.out_of_time,
        )
    return solution
