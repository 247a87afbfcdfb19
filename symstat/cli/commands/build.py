"""`symstat build`."""

import json
from pathlib import Path
from typing import Any

import click

from symstat.book.problems import BAD_INPUT, UNSOLVED, WRONG
from symstat.cli.output import json_option, lang_option, timeout_option
from symstat.core.extras import MissingExtra, require

FORMATS = ("html", "pdf", "latex", "markdown")
STATUSES = {WRONG: 1, BAD_INPUT: 2, UNSOLVED: 3}
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("source", type=click.Path(readable=False, path_type=Path))
@click.option("-o", "--output", type=FOLDER, help="The folder to write.  [default: build/NAME]")
@click.option(
    "-f",
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    help="Repeat it for several.  [default: all]",
)
@click.option(
    "--answers/--no-answers", default=True, show_default=True, help="Hidden ones are still checked."
)
@click.option("--cache", type=FOLDER, envvar="SYMSTAT_CACHE", help="Where to keep what was derived.")
@click.option("--fresh", is_flag=True, help="Derive everything again.")
@timeout_option
@lang_option
@json_option
def build(
    source: Path,
    output: Path | None,
    formats: tuple[str, ...],
    answers: bool,
    cache: Path | None,
    fresh: bool,
    timeout: float,
    as_json: bool,
) -> int:
    """Make a checked book of SOURCE: a folder of Markdown pages, or one page.

    A block fenced as symstat holds a model and then questions, each after "? "; or one command, such as
    test or fit. The formulas of the prose are verified. If anything fails, nothing is written.

    \b
    symstat build derivations/
    symstat build sheet3.md --no-answers -f pdf -o handout
    """
    from symstat.book import building
    from symstat.book.cache import Cache

    formats = _possible(formats)
    output = output or Path("build", building.name_of(source) + "-questions" * (not answers))
    result = building.build(source, output, formats, answers, Cache(cache, fresh), timeout)
    if as_json:
        click.echo(json.dumps(result.data(), indent=2))
    else:
        for problem in result.problems:
            click.echo("".join(c if c.isprintable() or c == "\n" else " " for c in str(problem)), err=True)
        click.echo(_summary(result.data(), len(result.faults)))
    return min((STATUSES[fault.kind] for fault in result.faults), default=0)


def _possible(asked: tuple[str, ...]) -> tuple[str, ...]:
    """A PDF that cannot be made is an error only if it was asked for by name."""
    try:
        for library in ("typst", "pikepdf") if "pdf" in (asked or FORMATS) else ():
            require(library)
    except MissingExtra as error:
        if asked:
            raise
        click.echo(f"symstat: no PDF is made, as {error}", err=True)
        return tuple(kind for kind in FORMATS if kind != "pdf")
    return asked or FORMATS


def _summary(found: dict[str, Any], faults: int) -> str:
    def counted(number: int, noun: str) -> str:
        return f"{number} {noun}{'s' * (number != 1)}"

    blocks, steps = found["blocks"], found["steps"]
    formulas = ", ".join(f"{count} {status}" for status, count in found["formulas"].items() if count)
    lines = [
        f"{counted(found['pages'], 'page')}, {counted(sum(blocks.values()), 'block')} "
        f"({blocks['cached']} from the cache): "
        f"{counted(steps['held'], 'step')} held, {steps['unchecked']} unchecked.",
        *[f"Formulas in the prose: {formulas}."] * bool(formulas),
        *(f"Wrote {path}" for path in found["written"].values()),
        *[f"{counted(faults, 'fault')}, so nothing was written."] * bool(faults),
    ]
    return "\n".join(lines)
