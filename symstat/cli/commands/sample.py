"""`symstat sample`."""

import os
import sys
from collections.abc import Callable, Iterable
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
    timeout_option,
    values_option,
)
from symstat.core.errors import SymstatError
from symstat.core.files import whole_file

if TYPE_CHECKING:
    from symstat.data.charts import Draws

FORMATS = (".txt", ".csv", ".json", ".npy")
METHODS = ("inverse", "box-muller", "rejection", "adaptive", "ancestral")


def _streamed(compute: Callable[..., "Draws"]) -> Callable[..., None]:
    @file_option("-o", "--output", formats=FORMATS)
    @file_option("--plot", formats=PICTURES, purpose="Plot the draws against their law")
    @json_option
    @wraps(compute)
    def body(output: Path | None, plot: Path | None, as_json: bool, **options: Any) -> None:
        suffix = output.suffix.lower() if output else ".json" if as_json else ".txt"
        if as_json and suffix != ".json":
            raise SymstatError(f"with --json the file must end in .json, unlike {output}")
        draws = compute(**options)
        from symstat.sampling.formats import written

        if plot:
            draws.plot(plot)
            if not output and not as_json and sys.stdout.isatty():
                click.echo(draws)
                return
        # A progress bar among the draws themselves would garble both.
        blocks = draws.blocks(showing_progress=output is not None or not sys.stdout.isatty())
        chunks = written(blocks, draws.count, draws.target.of, suffix)
        if output:
            with whole_file(output) as file:
                file.writelines(chunks)
        else:
            _print(chunks)

    return body


def _print(chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has had enough. Python would report the closed pipe again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise SymstatError(f"cannot write the draws: {error.strerror}") from None


@click.command()
@click.argument("model")
@click.option(
    "-n", "count", default="10", show_default=True, type=count_of, metavar="N", help="How many draws."
)
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same draws.")
@click.option("--of", "subject", metavar="EXPR", help="What to draw, such as X + Y or (X, Y).")
@values_option
@click.option("--method", type=click.Choice(METHODS), help="By default, the fastest.")
@click.option("--proposal", metavar="LAW", help="For rejection: the law of the proposals.")
@click.option("-k", type=float, help="For rejection: the envelope's constant. By default, the least.")
@timeout_option
@_streamed
def sample(
    model: str,
    count: int,
    seed: int | None,
    subject: str | None,
    values: dict[str, float],
    method: str | None,
    timeout: float,
    **options: Any,
) -> "Draws":
    """Draw from the MODEL's last variable, one draw a line.

    \b
    symstat sample "X ~ kernel(exp(-x^4))" -n 1000 --seed 1
    symstat sample "R ~ Beta(a, 2); K ~ Binomial(9, R)" --of "(R, K)" --set a=3 -o draws.csv
    """
    options = {name: value for name, value in options.items() if value is not None}
    if options and method != "rejection":
        raise SymstatError("--proposal and -k go with --method rejection")
    with worker.quick_imports():
        from symstat.api import distribution
        from symstat.data.charts import Draws

    law = distribution(model, of=subject, timeout=timeout)
    source: Any = law.sampler(method, **options) if method else law.compile()
    return Draws(law, source, count, seed, by_keyword(values, source.parameters))
