"""Solves every block and verifies every page that the cache does not have, on all the cores."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from symstat import worker
from symstat.book.blocks import Block
from symstat.book.cache import Cache, digest
from symstat.book.contents import data_digest
from symstat.book.pages import Page
from symstat.book.problems import WARNING, WRONG, Fault, Problem
from symstat.book.solution import Solution
from symstat.core.errors import DataError, SymstatError
from symstat.core.progress import progress_bar
from symstat.document.nodes import walk
from symstat.verifying.reports.findings import FAULTS, printable
from symstat.verifying.verdict import Verdict

FORMULAS = ("math", "display", "equations")


@dataclass
class Checker:
    root: Path
    cache: Cache
    lang: str
    timeout: float
    solutions: dict[Block, Solution] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    solved: int = 0
    """The blocks that were not in the cache."""

    def check(self, pages: Sequence[Page]) -> None:
        if not (tasks := [task for page in pages for task in self._to_do(page)]):
            return
        worker.warm_up()
        with worker.quick_imports():  # they load SymPy, which a build from the cache can do without
            import_module("symstat.book.solving"), import_module("symstat.book.prose")
        with progress_bar(len(tasks), "Deriving and checking") as advance, worker.threads(len(tasks)) as pool:
            for finish in pool.imap_unordered(lambda task: task(), tasks):
                finish()
                advance(1)

    def _to_do(self, page: Page) -> Iterator[Callable[[], Callable[[], None]]]:
        """A task runs in any thread, and gives what this one must then do."""
        for block in page.blocks:
            if solution := self._cached(block):
                self._note_solution(block, solution)
            else:
                yield partial(self._solve, block)
        if any(part.kind in FORMULAS for part in walk(page.nodes)):
            if (verdicts := self.cache.get(self._prose_key(page))) is not None:
                self._note_verdicts(page, verdicts)
            else:
                yield partial(self._verify, page)

    def _key(self, block: Block) -> str:
        folder = str(Path(block.file).parent.resolve()) if block.command else ""
        return digest(
            json.dumps([block.command, block.model, [q for _, q in block.questions], folder, self.lang])
        )

    def _prose_key(self, page: Page) -> str:
        return digest(page.content, self.lang, str(self.timeout))

    def _cached(self, block: Block) -> Solution | None:
        if not (fields := self.cache.get(self._key(block))):
            return None
        solution, folder = Solution.restored(fields), Path(block.file).parent
        try:
            is_current = all(
                data_digest(self.root, folder, name) == old for name, old in solution.files.items()
            )
        except DataError:
            return None
        return solution if is_current and (solution.out_of_time or self.timeout) >= self.timeout else None

    def _solve(self, block: Block) -> Callable[[], None]:
        from symstat.book.solving import solve

        try:
            solution = solve(block, self.root, self.lang, self.timeout)
        except Fault as fault:
            return partial(self.problems.append, fault.problem)

        def finish() -> None:
            self.solved += 1
            self.cache.put(self._key(block), vars(solution))
            self._note_solution(block, solution)

        return finish

    def _verify(self, page: Page) -> Callable[[], None]:
        from symstat.book.prose import judge_prose

        try:
            verdicts = judge_prose(page, self.timeout)
        except SymstatError as error:
            return partial(self.problems.append, Problem.of(error, str(page.source.path), 1))

        def finish() -> None:
            self.cache.put(self._prose_key(page), verdicts)
            self._note_verdicts(page, verdicts)

        return finish

    def _note_solution(self, block: Block, solution: Solution) -> None:
        self.solutions[block] = solution
        if solution.out_of_time:
            doubt = (
                f"a derivation or its check did not finish within {solution.out_of_time:g} s; raise --timeout"
            )
        elif solution.unchecked:
            doubt = f"{solution.unchecked} of {solution.held + solution.unchecked} steps could not be checked"
        else:
            return
        self.problems.append(Problem(block.file, block.fence, doubt, WARNING))

    def _note_verdicts(self, page: Page, verdicts: Sequence[Sequence[Any]]) -> None:
        for line, status, reason, claim in verdicts:
            self.verdicts.append(Verdict(status, reason, claim, line=line, file=str(page.source.path)))
            if status in FAULTS:
                message = f"{status}: {printable(reason)}\n    {printable(claim)}"
                self.problems.append(Problem(str(page.source.path), line, message, WRONG))
            elif "not finished within" in reason:
                doubt = f"a formula was not verified: {reason}; raise --timeout"
                self.problems.append(Problem(str(page.source.path), line, doubt, WARNING))
