"""`symstat fit`."""

from typing import TYPE_CHECKING

import click

from symstat import worker
from symstat.cli.output import reported, timeout_option

if TYPE_CHECKING:
    from symstat.data.result import Result


@click.command()
@click.argument("model")
@click.argument("data")
@click.option("--column", help="The column to fit, if several hold numbers.")
@click.option("--method", type=click.Choice(["mle", "mom"]), default="mle", show_default=True)
@click.option("--censored", metavar="COLUMN", help="It is 1 or true where the value was exceeded.")
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.95,
    show_default=True,
    help="Of the confidence intervals.",
)
@timeout_option
@reported
def fit(
    model: str, data: str, column: str | None, method: str, censored: str | None, level: float, timeout: float
) -> "Result":
    """Estimate the parameters of the MODEL from DATA: a file, or - for standard input.

    \b
    symstat fit "X ~ Gamma(shape=k, scale=theta)" data.csv --column wait
    symstat fit "T ~ Weibull(shape=k, scale=s)" trial.csv --censored alive --plot fit.png
    """
    with worker.quick_imports():
        from symstat.data import fitting

    result = fitting.fit(model, data, method, censored, column=column, timeout=timeout)
    result.level = level
    return result
