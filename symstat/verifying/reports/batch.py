"""Many documents at once. Threads are enough, since the work is done in subprocesses."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from symstat import worker
from symstat.core.errors import DataError, ModelError
from symstat.verifying.document import verdicts
from symstat.verifying.reports.findings import Findings, place
from symstat.verifying.sources import passages


def examined(
    paths: Sequence[Path], given: str | None, timeout: float, advance: Callable[[float], None]
) -> Iterator[Findings]:
    """For each document, in their order. `advance` is told each share of a document that is done."""
    with worker.threads(len(paths)) as pool:
        yield from pool.imap(lambda path: _examined(path, given, timeout, advance), paths)


def _examined(path: Path, given: str | None, timeout: float, advance: Callable[[float], None]) -> Findings:
    try:
        found = passages(path)
    except DataError as error:
        advance(1)
        return Findings(errors=[str(error)])
    unread = [f"{place(p.file, p.cell, p.line)}: warning: {p.text}" for p in found if p.kind == "unread"]
    findings, done = Findings(files=[str(path)], warnings=unread), 0.0
    shares = {
        (p.file, p.cell, p.line + row): number / len(found)
        for number, p in enumerate(found)
        for row in range(p.text.count("\n") + 1)
    }
    try:
        for verdict in verdicts(found, given, timeout):
            findings.verdicts.append(verdict)
            share = max(done, shares.get((verdict.file or "", verdict.cell, verdict.line or 0), 0))
            advance(share - done)
            done = share
    except ModelError:  # `given` is at fault, for every document
        raise
    except Exception as error:
        findings.errors.append(f"{path} was not finished: internal error, please report it: {error!r}")
    advance(1 - done)
    return findings
