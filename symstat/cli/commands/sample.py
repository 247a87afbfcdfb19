"""`symstat sample`."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import file_option, json_option, timeout_option, values_option
from symstat.core.errors import SymstatError
from symstat.core.files import whole_file
from symstat.core.progress import with_progress

if TYPE_CHECKING:
    from symstat.numeric.floats import Array

BLOCK = 2**17
FORMATS = (".txt", ".csv", ".json", ".npy")
METHODS = ("inverse", "box-muller", "rejection", "adaptive", "ancestral")


def _count(context: click.Context, option: click.Parameter, typed: str) -> int:
    with contextlib.suppress(ValueError):
        if (count := float(typed)).is_integer() and 0 < count < 2**53:
            return int(count)
    raise click.BadParameter(f"{typed!r} is not a positive whole number, such as 1000 or 1e6.")


@click.command()
@click.argument("model")
@click.option(
    "-n", "count", default="10", show_default=True, callback=_count, metavar="N", help="How many draws."
)
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same draws.")
@click.option("--of", "subject", metavar="EXPR", help="What to draw, such as X + Y or (X, Y).")
@values_option
@click.option("--method", type=click.Choice(METHODS), help="By default, the fastest.")
@click.option("--proposal", metavar="LAW", help="For rejection: the law of the proposals.")
@click.option("-k", type=float, help="For rejection: the envelope's constant. By default, the least.")
@file_option("-o", "--output", formats=FORMATS)
@json_option
@timeout_option
def sample(
    model: str,
    count: int,
    seed: int | None,
    subject: str | None,
    values: dict[str, float],
    method: str | None,
    output: Path | None,
    as_json: bool,
    timeout: float,
    **options: Any,
) -> int:
    """Draw from the MODEL's last variable, one draw a line.

    \b
    symstat sample "X ~ kernel(exp(-x^4))" -n 1000 --seed 1
    symstat sample "R ~ Beta(a, 2); K ~ Binomial(9, R)" --of "(R, K)" --set a=3 -o draws.csv
    """
    suffix = output.suffix.lower() if output else ".json" if as_json else ".txt"
    if as_json and suffix != ".json":
        raise SymstatError(f"with --json the file must end in .json, unlike {output}")
    options = {name: value for name, value in options.items() if value is not None}
    if options and method != "rejection":
        raise SymstatError("--proposal and -k go with --method rejection")
    with worker.quick_imports():
        import numpy as np

        from symstat.api import distribution
        from symstat.sampling.formats import written

    law = distribution(model, of=subject, timeout=timeout)
    source: Any = law.sampler(method, **options) if method else law.compile()
    values = _by_keyword(values, source.parameters)
    rng = np.random.default_rng(seed)
    blocks = _blocks(count, lambda size: source.sample(size, rng=rng, **values), output is not None)
    chunks = written(blocks, count, law.of, suffix)
    if output:
        with whole_file(output) as file:
            file.writelines(chunks)
        return 0
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has had enough. Python would report the closed pipe again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise SymstatError(f"cannot write the draws: {error.strerror}") from None
    return 0


def _by_keyword(values: dict[str, float], parameters: tuple[str, ...]) -> dict[str, float]:
    values = {name + "_" * iskeyword(name): value for name, value in values.items()}
    if unknown := [word for word in values if word not in parameters]:
        raise SymstatError(
            f"{unknown[0]} is not among the parameters: {', '.join(parameters) or 'it has none'}"
        )
    if absent := [word for word in parameters if word not in values]:
        raise SymstatError(f"give a value for {', '.join(absent)}, as in --set {absent[0]}=1")
    return values


def _blocks(count: int, draw: Callable[[int], "Array"], to_a_file: bool) -> Iterator["Array"]:
    starts = range(0, count, BLOCK)
    # A progress bar among the draws themselves would garble both.
    shown = len(starts) > 8 and (to_a_file or not sys.stdout.isatty())
    for start in with_progress(starts, "Drawing") if shown else starts:
        yield draw(min(BLOCK, count - start))
