"""`symstat export`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import file_option, json_option, timeout_option, values_option
from symstat.core.errors import SymstatError
from symstat.core.files import write_whole
from symstat.core.progress import with_progress

if TYPE_CHECKING:
    from symstat.distributions import Distribution

SUFFIXES = {"numpy": ".py", "numba": ".py", "jax": ".py", "c": ".c"}


@click.command()
@click.argument("model")
@click.argument("question", required=False)
@click.option(
    "--of", "subject", metavar="EXPR", help="Whose law, such as X + Y. By default, the last variable."
)
@click.option(
    "--target", type=click.Choice(list(SUFFIXES)), help="By default, c for a .c file and else numpy."
)
@click.option(
    "--name", help="What begins each C function of a law (law), or the function of a question (value)."
)
@file_option("-o", "--output", formats=(".py", ".c"))
@click.option("--report", is_flag=True, help="Run the code, and measure its error against high precision.")
@values_option
@json_option
@timeout_option
def export(
    model: str,
    question: str | None,
    subject: str | None,
    target: str | None,
    name: str | None,
    output: Path | None,
    report: bool,
    values: dict[str, float],
    as_json: bool,
    timeout: float,
) -> None:
    """Write stand-alone code for a law of the MODEL, or for the answer to a QUESTION.

    \b
    symstat export "X ~ Gumbel(loc=mu, scale=beta)" -o gumbel.c
    symstat export "X ~ Gamma(shape=k, scale=1)" -o gamma.py --report --set k=2.5
    symstat export "X ~ Weibull(shape=k, scale=lam)" "Var[X]" --target jax
    """
    target = target or ("c" if output and output.suffix.lower() == ".c" else "numpy")
    if output and output.suffix.lower() != SUFFIXES[target]:
        raise SymstatError(f"code for {target} goes in a {SUFFIXES[target]} file, not in {output}")
    if question and (subject or report):
        raise SymstatError("--of and --report are for a law, so they do not go with a question")
    if values and not report:
        raise SymstatError("--set goes with --report: the code itself takes the parameters as arguments")
    with worker.quick_imports():
        from symstat.api import derive, distribution

    found: dict[str, Any] = {"target": target}
    if question:
        source = derive(question, model, timeout=timeout).export(target, name or "value")
    else:
        law = distribution(model, subject, timeout=timeout)
        source = law.export(target, name or "law")
        found |= _report(law, target, values) if report else {}
    if output:
        write_whole(output, source)
    if as_json:
        click.echo(json.dumps(found | ({"file": str(output)} if output else {"source": source}), indent=2))
    elif report:
        click.echo(_shown(found))
    else:
        click.echo(f"Wrote {output}.\n" if output else source, nl=False, err=bool(output))


def _report(law: "Distribution", target: str, given: dict[str, float]) -> dict[str, Any]:
    from symstat.codegen.accuracy import chosen_values, measured
    from symstat.codegen.law import functions_of
    from symstat.codegen.loading import loaded
    from symstat.questions.formulas import formulas_of

    formulas, code = formulas_of(law.given, law.of), loaded(law.export(target), target)
    values, functions = chosen_values(formulas, given), with_progress(functions_of(formulas), "Measuring")
    rows = [asdict(errors) for function in functions for errors in measured(formulas, values, code, function)]
    return {
        "parameters": values,
        "errors": [row | {"worst": "inf"} if row["worst"] == math.inf else row for row in rows],
    }


def _shown(found: dict[str, Any]) -> str:
    from symstat.render.documents import to_text
    from symstat.render.outline import Grid

    table: dict[str, dict[str, str]] = {}
    for row in found["errors"]:
        cell = "-" if row["worst"] is None else f"{float(row['worst']):.0e} ({row['points']})"
        table.setdefault(row["function"], {})[row["zone"]] = cell
    grid = Grid(["", *next(iter(table.values()))], [[name, *cells.values()] for name, cells in table.items()])
    at = "".join(f", {word} = {value:g}" for word, value in found["parameters"].items())
    title = f"The greatest relative error (and the points measured) for {found['target']}{at}"
    return f"{title}\n\n{to_text([grid])}"
