"""`symstat plot`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import (
    PICTURES,
    by_keyword,
    count_of,
    file_option,
    json_option,
    lang_option,
    lists_option,
    rendered,
    timeout_option,
)
from symstat.core.errors import SymstatError

if TYPE_CHECKING:
    from symstat.data.result import Result


def _drawn(compute: Callable[..., "Result"]) -> Callable[..., None]:
    @file_option("-o", "--output", formats=PICTURES, purpose="Write the picture")
    @json_option
    @lang_option
    @wraps(compute)
    def body(output: Path | None, as_json: bool, **options: Any) -> None:
        result = compute(**options)
        if output:
            result.plot(output)
        click.echo(rendered(result, ".json" if as_json else ".txt"), nl=False)
        if not output and not as_json:
            click.echo("For the picture, add -o plot.png.", err=True)

    return body


@click.command()
@click.argument("model")
@click.option("--of", "subject", metavar="EXPR", help="What to plot, such as X + Y or (X, Y).")
@lists_option
@click.option("--against", metavar="LAW", help="A second law to compare with, such as N(0, 1).")
@click.option("--means", metavar="N", help="Instead, plot running means of up to N draws.")
@click.option("--ecdf", metavar="N,...", help="Instead, plot the ECDFs of samples of these sizes.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For what is simulated.")
@timeout_option
@_drawn
def plot(
    model: str,
    subject: str | None,
    values: dict[str, list[float]],
    against: str | None,
    means: str | None,
    ecdf: str | None,
    seed: int,
    timeout: float,
) -> "Result":
    """Draw the density and the CDF of the MODEL's last variable, one curve for each value.

    \b
    symstat plot "X ~ Gamma(shape=k, scale=theta)" --set k=1,2,5 --set theta=1 -o gamma.png
    symstat plot "K ~ Binomial(n, 3/n)" --set n=5,50 --against "Poisson(3)" -o limit.svg
    symstat plot "X ~ Cauchy(0, 1)" --means 1e4 -o means.pdf
    """
    if sum(option is not None for option in (against, means, ecdf)) > 1:
        raise SymstatError("choose one of --against, --means and --ecdf")
    with worker.quick_imports():
        from symstat.api import distribution
        from symstat.data.charts import Charted
        from symstat.plots.laws import law_chart
        from symstat.plots.limits import ecdf_chart, means_chart

    law = distribution(model, of=subject, timeout=timeout)
    if against is None:
        values = by_keyword(values, law.compile().parameters)
    if means is not None:
        return Charted(means_chart(law, count_of(means), values, seed))
    if ecdf is not None:
        return Charted(ecdf_chart(law, [*map(count_of, ecdf.split(","))], values, seed))
    return Charted(law_chart(law, values, against, seed))
