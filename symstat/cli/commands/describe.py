"""symstat describe"""

from typing import TYPE_CHECKING

import click

from symstat import worker
from symstat.cli.output import reported

if TYPE_CHECKING:
    from symstat.data.result import Result


@click.command()
@click.argument("data")
@click.option("--column", help="Describe only this column.")
@click.option("--level", default=0.95, show_default=True, help="Of the band around the ECDF.")
@reported
def describe(data: str, column: str | None, level: float) -> "Result":
    """Moments, quantiles and correlations of a table's columns.

    DATA is a CSV file or a spreadsheet, or - for standard input.
    """
    with worker.quick_imports():
        from symstat.data import description

    return description.describe(data, column, level=level)
