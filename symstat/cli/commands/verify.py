"""`symstat verify`."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from symstat import worker
from symstat.cli import BAD_INPUT, UNSOLVED
from symstat.cli.output import file_option, json_option, lang_option
from symstat.core.errors import DataError, SymstatError
from symstat.core.files import write_whole
from symstat.core.progress import progress_bar
from symstat.verifying.reports.findings import FAULTS, Findings, place, printable
from symstat.verifying.verdict import Verdict

REFUTED = 1
LONGEST_QUOTE = 200
COLOURS = {"proved": "green", "confirmed": "green", "refuted": "red", "suspect": "yellow"}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option("--claim", metavar="FORMULA", help="Judge this one claim, in LaTeX or the plain notation.")
@click.option("--given", metavar="MODEL", help='A model, such as "X ~ Poisson(lam)".')
@click.option("--derive", is_flag=True, help="Show how each correction is derived.")
@click.option("--all", "everything", is_flag=True, help="List every verdict, not only refuted and suspect.")
@click.option("--allow-unchecked", is_flag=True, help="Exit with 0, not 3, if nothing could be checked.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="For each formula.  [default: 10, or 30 with --claim]",
)
@file_option("-o", "--output", formats=(".html", ".json"), purpose="Write a report")
@json_option
@lang_option
def verify(
    paths: tuple[Path, ...],
    claim: str | None,
    given: str | None,
    derive: bool,
    everything: bool,
    allow_unchecked: bool,
    timeout: float | None,
    output: Path | None,
    as_json: bool,
) -> int:
    """Find the wrong formulas in Markdown, LaTeX and Jupyter documents.

    PATHS are files and folders. The exit status is 1 if a claim is refuted, 2 for bad input, and 3 if
    nothing could be checked.

    \b
    symstat verify notes.md lectures/ -o report.html
    symstat verify --claim "Var[X] = 1/lam" --given "X ~ Exponential(rate=lam)"
    """
    if bool(paths) == (claim is not None):
        raise click.UsageError("Give files or folders, or else one formula with --claim.")
    if derive and as_json:
        raise click.UsageError("--derive prints text, so it does not go with --json; use -o report.json.")

    def show(findings: Findings) -> None:
        for problem in (*(f"symstat: {error}" for error in findings.errors), *findings.warnings):
            click.echo(printable(problem), file=sys.stderr)
        for verdict in () if as_json else findings.verdicts:
            if everything or claim is not None or verdict.status in FAULTS:
                _print(verdict, derive)

    if claim is not None:
        show(findings := _one_claim(claim, given, timeout or 30))
    else:
        findings = _documents(paths, given, timeout or 10, show)
    if as_json:
        click.echo(findings.json(), nl=False)
    elif findings.files:
        click.echo(findings.summary())
        if not findings.decided:
            click.echo(
                "Nothing could be checked."
                + " --all says why." * (bool(findings.verdicts) and not everything)
            )
    if output:
        _write(findings, output)
    if findings.totals["refuted"]:
        return REFUTED
    return BAD_INPUT if findings.errors else 0 if findings.decided or allow_unchecked else UNSOLVED


def _one_claim(claim: str, given: str | None, timeout: float) -> Findings:
    with worker.quick_imports():
        from symstat.verifying.claim import verify

    return Findings([verify(claim, given, timeout=timeout)])


def _documents(
    paths: tuple[Path, ...], given: str | None, timeout: float, show: Callable[[Findings], None]
) -> Findings:
    with worker.quick_imports():
        from symstat.verifying.reports.batch import examined
        from symstat.verifying.sources import documents

    if not (found := documents(paths)):
        raise DataError(printable(f"there is no Markdown, LaTeX or notebook in {', '.join(map(str, paths))}"))
    findings = Findings()
    with progress_bar(len(found), "Verifying") as advance:
        for part in examined(found, given, timeout, advance):
            show(part)
            findings.add(part)
    return findings


def _print(verdict: Verdict, derive: bool) -> None:
    where = printable(place(verdict.file, verdict.cell, verdict.line))
    status = click.style(verdict.status, fg=COLOURS.get(verdict.status))
    click.echo(": ".join(filter(None, (where, status, printable(verdict.reason)))), file=sys.stdout)
    if where:  # a line may hold several claims
        source = printable(verdict.source)
        click.echo(f"    {source[:LONGEST_QUOTE]}{'...' * (len(source) > LONGEST_QUOTE)}", file=sys.stdout)
    if derive and verdict.status == "refuted":
        click.echo(f"\n{_derivation(verdict)}\n", file=sys.stdout)


def _derivation(verdict: Verdict) -> str:
    try:
        return str(verdict.derivation or "There is no derivation of a correction to show.")
    except SymstatError as error:
        return printable(f"The correction could not be derived: {error}")


def _write(findings: Findings, output: Path) -> None:
    from symstat.verifying.reports.page import page

    write_whole(output, page(findings) if output.suffix.lower() == ".html" else findings.json())
    click.echo(f"Wrote {output}.", err=True)
