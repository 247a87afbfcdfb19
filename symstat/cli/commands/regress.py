"""`symstat regress`."""

from typing import Any

import click

from symstat import worker
from symstat.cli.output import reported, timeout_option


@click.command()
@click.argument("formula")
@click.argument("data", required=False)
@click.option(
    "--family",
    type=click.Choice(["normal", "bernoulli"], case_sensitive=False),
    default="normal",
    show_default=True,
    help="The law of the left side: bernoulli for logistic regression.",
)
@click.option("--coefficients", help='Their names, such as "a b". Needed only without DATA.')
@timeout_option
@reported
def regress(formula: str, data: str | None, **options: Any) -> Any:
    """Fit the FORMULA to DATA, a table or - for standard input; or with none, derive the estimates.

    Names that are not columns are the coefficients.

    \b
    symstat regress "y = a + b*x + c*log(z)" data.csv --plot fit.png
    symstat regress "y = a + b*x" --coefficients "a b" -o line.tex
    """
    with worker.quick_imports():
        from symstat.data import regression

    return regression.regress(formula, data, **options)
