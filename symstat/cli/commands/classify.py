"""symstat classify"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import file_option, reported

if TYPE_CHECKING:
    from symstat.data.result import Result


@click.command()
@click.argument("data")
@click.option("--target", required=True, help="The column of classes.")
@click.option("--predict", metavar="FILE", help="Rows to classify.")
@click.option("--explain", type=click.IntRange(1), metavar="N", help="Show the products for the Nth of them.")
@file_option("--save", formats=(".csv",), purpose="Write every prediction")
@click.option("--smoothing", default=1.0, show_default=True, help="Added to every count.")
@click.option("--prior", multiple=True, metavar="CLASS=P", help="Give it for every class.")
@click.option("--categorical", multiple=True, metavar="COLUMN", help="A numeric column of codes.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column that is not a feature.")
@reported
def classify(
    data: str,
    target: str,
    predict: str | None,
    explain: int | None,
    save: Path | None,
    smoothing: float,
    prior: tuple[str, ...],
    categorical: tuple[str, ...],
    ignore: tuple[str, ...],
) -> "Result":
    """Train naive Bayes on a table, and classify new rows.

    DATA is a CSV file or a spreadsheet, or - for standard input.
    """
    if (explain or save) and not predict:
        raise click.UsageError("--explain and --save need --predict")
    with worker.quick_imports():
        from symstat.data.bayes import naive_bayes

    given: dict[str, Any] = {label.strip(): p for label, _, p in (entry.rpartition("=") for entry in prior)}
    model = naive_bayes(data, target, smoothing, prior=given or None, categorical=categorical, ignore=ignore)
    if predict is None:
        return model
    predictions = model.classify(predict)
    result = predictions.explain(explain - 1) if explain else predictions
    if save:
        predictions.save(save)
    return result
