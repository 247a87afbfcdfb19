"""`symstat derive`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import DOCUMENTS, file_option, json_option, lang_option, rendered, timeout_option
from symstat.core.errors import NoClosedForm
from symstat.core.files import write_whole
from symstat.core.progress import with_progress

if TYPE_CHECKING:
    from symstat.derivation import Derivation, Report
    from symstat.render import Renderable

STEP_FAILED = 1


@click.command()
@click.argument("model")
@click.argument("questions", nargs=-1)
@file_option("-o", "--output", formats=DOCUMENTS)
@json_option
@lang_option
@click.option("--check/--no-check", default=True, show_default=True, help="Check each step numerically.")
@timeout_option
def derive(
    model: str, questions: tuple[str, ...], output: Path | None, as_json: bool, check: bool, timeout: float
) -> int:
    """Derive the QUESTIONS from the MODEL, or with none the whole fact sheet.

    \b
    symstat derive "X ~ Weibull(shape=k, scale=lam)" -o weibull.tex
    symstat derive "X ~ density(3*x^2, 0 < x < 1)" "Var[X]" "P(X > 1/2)"
    """
    with worker.quick_imports():
        from symstat.derivation import Derivation
        from symstat.sheet import Entry, Sheet, entry, questions_of

    if questions:
        asked = with_progress(questions, "Deriving")
        entries = [Entry(q, q, Derivation.of(q, model, timeout)) for q in asked]
    else:
        entries = [
            entry(*item, model, timeout) for item in with_progress(questions_of(model, timeout), "Deriving")
        ]
    derivations = [item.derivation for item in entries if item.derivation]
    reports = [d.check(timeout) for d in with_progress(derivations, "Checking")] if check else []
    document: Renderable = derivations[0] if len(questions) == 1 else Sheet(tuple(entries))
    if not all(reports):
        failures = "\n".join(repr(report) for report in reports if not report)
        click.echo(
            f"symstat: a step failed its check, so no result is given. Please report this.\n{failures}",
            err=True,
        )
        return STEP_FAILED
    if output:
        write_whole(output, _rendered(document, output.suffix.lower(), reports))
    if as_json or not output:
        click.echo(_rendered(document, ".json" if as_json else ".txt", reports), nl=False)
    if not as_json:
        click.echo("\n".join([*_results(derivations, output), *_summary(reports)]), err=True)
    if questions and (
        unsolved := [item.question for item in entries if item.derivation and not item.derivation.solved]
    ):
        raise NoClosedForm(f"no closed form was found for {', '.join(unsolved)}")
    return 0


def _rendered(document: "Renderable", suffix: str, reports: list["Report"]) -> str | bytes:
    if suffix == ".json":
        return (
            json.dumps({**document.data(), **({"check": _counts(reports)} if reports else {})}, indent=2)
            + "\n"
        )
    return rendered(document, suffix)


def _counts(reports: list["Report"]) -> dict[str, Any]:
    return {
        verdict: sum(len(getattr(report, verdict)) for report in reports)
        for verdict in ("held", "failed", "unchecked")
    }


def _results(derivations: list["Derivation"], output: Path | None) -> list[str]:
    """When the working goes to a file, the terminal still gets the answers."""
    return [*(d.summary() for d in derivations), f"Wrote {output}."] if output else []


def _summary(reports: list["Report"]) -> list[str]:
    return (
        ["Checked numerically: {held} steps held, {unchecked} unchecked.".format(**_counts(reports))]
        if reports
        else []
    )
