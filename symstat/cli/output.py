"""What the commands share: their usual options, and documents by suffix."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from symstat.core.errors import SymstatError
from symstat.core.files import write_whole
from symstat.core.wording import LANGUAGES, language

if TYPE_CHECKING:
    from symstat.data.result import Result
    from symstat.render import Renderable

T = TypeVar("T")
FILE = click.Path(dir_okay=False, path_type=Path)
DOCUMENTS = (".tex", ".md", ".txt", ".json")
PICTURES = (".png", ".svg", ".pdf")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
lang_option = click.option(
    "--lang",
    type=click.Choice(LANGUAGES),
    expose_value=False,
    callback=lambda context, option, lang: context.with_resource(language(lang)),
    help="The language of the steps and headings.  [default: en]",
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30.0,
    show_default=True,
    help="Seconds for each derivation.",
)


def _settings(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, float]:
    values: dict[str, float] = {}
    for setting in typed:
        name, _, value = (side.strip() for side in setting.partition("="))
        if name in values:
            raise click.BadParameter(f"{name} is given twice.")
        try:
            values[name] = float(Fraction(value))
        except (ValueError, ArithmeticError):
            raise click.BadParameter(f"{setting!r} is not a name and a number, such as k=1.5.") from None
    return values


values_option = click.option(
    "--set", "values", multiple=True, callback=_settings, metavar="NAME=VALUE", help="A parameter."
)


def file_option(*names: str, formats: Sequence[str], purpose: str = "Write to a file") -> Callable[[T], T]:
    def known(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in formats:
            raise SymstatError(f"cannot tell the format of {path}: use one of {', '.join(formats)}")
        return path

    option: Any = click.option(*names, type=FILE, callback=known, help=f"{purpose}: {', '.join(formats)}.")
    return option


def rendered(document: "Renderable", suffix: str) -> str:
    if (suffix := suffix.lower()) == ".json":
        return document.json() + "\n"
    return (
        document.latex() if suffix == ".tex" else document.markdown() if suffix == ".md" else f"{document}\n"
    )


def reported(compute: Callable[..., "Result"]) -> Callable[..., None]:
    """Makes a command's body of a function that returns a result, and gives it the usual options."""

    @file_option("-o", "--output", formats=DOCUMENTS, purpose="Write the worked solution")
    @file_option("--plot", formats=PICTURES, purpose="Draw the result")
    @json_option
    @lang_option
    @wraps(compute)
    def body(output: Path | None, plot: Path | None, as_json: bool, **options: Any) -> None:
        result = compute(**options)
        if output:
            write_whole(output, rendered(result, output.suffix))
        if plot:
            result.plot(plot)
        click.echo(rendered(result, ".json" if as_json else ".txt"), nl=False)

    return body
