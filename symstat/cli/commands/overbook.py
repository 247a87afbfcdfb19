"""`symstat overbook`."""

from typing import Any

import click

from symstat import worker
from symstat.cli.output import reported


@click.command()
@click.option("--seats", type=int, help="The number of seats.")
@click.option("--no-show", type=float, help="The probability that a ticket's holder does not come.")
@click.option("--load", type=float, help="The share of the seats that pays for the flight.")
@click.option("--compensation", type=float, help="For each passenger turned away, as a share of the fare.")
@click.option("--bumped", default=5, show_default=True, help="The risk is of turning away more than these.")
@click.option("--risk", default=0.05, show_default=True, help="The greatest risk allowed; 1 for no limit.")
@reported
def overbook(**numbers: Any) -> Any:
    """Find how many tickets to sell, or with no numbers derive the formulas.

    \b
    symstat overbook --seats 300 --no-show 0.05 --load 0.6 --compensation 0.2
    symstat overbook -o overbooking.tex
    """
    with worker.quick_imports():
        from symstat.data import overbooking

    return overbooking.overbook(**numbers)
