"""One build, from the pages to the output."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from symstat.book.assembling import assemble
from symstat.book.cache import Cache
from symstat.book.checking import Checker
from symstat.book.contents import sources
from symstat.book.output import replace_output
from symstat.book.pages import read_page
from symstat.book.problems import WARNING, Problem
from symstat.core.errors import SymstatError
from symstat.core.wording import current_language
from symstat.verifying.verdict import STATUSES


@dataclass
class Build:
    pages: int
    checker: Checker
    problems: list[Problem]
    written: dict[str, Path] = field(default_factory=dict)
    """What to open, for each format."""

    @property
    def faults(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.kind != WARNING]

    def data(self) -> dict[str, Any]:
        solutions, statuses = (
            self.checker.solutions.values(),
            Counter(v.status for v in self.checker.verdicts),
        )
        verdicts = sorted(self.checker.verdicts, key=lambda verdict: (verdict.file, verdict.line))
        return {
            "pages": self.pages,
            "blocks": {"derived": self.checker.solved, "cached": len(solutions) - self.checker.solved},
            "steps": {
                "held": sum(s.held for s in solutions),
                "unchecked": sum(s.unchecked for s in solutions),
            },
            "formulas": {status: statuses[status] for status in STATUSES},
            "verdicts": [verdict.data() for verdict in verdicts],
            "problems": [asdict(problem) for problem in self.problems],
            "written": {name: str(path) for name, path in self.written.items()},
        }


def name_of(source: Path) -> str:
    return (source.resolve().name if source.is_dir() else source.stem) or "book"


def build(
    source: Path, output: Path, formats: Sequence[str], with_answers: bool, cache: Cache, timeout: float
) -> Build:
    """If any page has a fault, nothing is written."""
    if output.resolve() == source.resolve():
        raise SymstatError("the output would be read as pages: name another folder with -o")
    root, lang, found = source if source.is_dir() else source.parent, current_language(), sources(source)
    names = {item.path.resolve(): item.name for item in found}
    names |= {item.path.parent.resolve(): item.name for item in found if item.opens and item.path.is_file()}
    pages = [read_page(item, root, names) for item in found]
    (checker := Checker(root, cache, lang, timeout)).check(pages)
    result = Build(
        len(pages), checker, sorted({*checker.problems, *(p for page in pages for p in page.problems)})
    )
    if result.faults:
        return result
    book = assemble(name_of(source), pages, checker.solutions, with_answers, cache)
    files: dict[str, bytes] = {}
    for kind in formats:
        made = import_module(f"symstat.book.formats.{kind}").files(book)
        files |= made
        result.written[kind] = output / next(iter(made))
    replace_output(output, files)
    return result
