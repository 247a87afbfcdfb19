"""What the commands share: their usual options, and documents by suffix."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from symstat.core.errors import SymstatError
from symstat.core.files import write_whole
from symstat.core.keywords import in_latin, keyword_for
from symstat.core.wording import LANGUAGES, language

if TYPE_CHECKING:
    from symstat.data.result import Result
    from symstat.render import Renderable

T = TypeVar("T")
FILE = click.Path(dir_okay=False, path_type=Path)
METHODS = {".tex": "latex", ".md": "markdown", ".html": "html", ".pdf": "pdf"}
DOCUMENTS = (*METHODS, ".txt", ".json")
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


def _lists(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, list[float]]:
    values: dict[str, list[float]] = {}
    for setting in typed:
        name, _, listed = (side.strip() for side in setting.partition("="))
        if (name := in_latin(name)) in values:
            raise click.BadParameter(f"{name} is given twice.")
        try:
            values[name] = [float(Fraction(value)) for value in listed.split(",")]
        except (ValueError, ArithmeticError):
            raise click.BadParameter(f"{setting!r} is not a name and a number, such as k=1.5.") from None
    return values


def _settings(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, float]:
    lists = _lists(context, option, typed)
    if several := [name for name, values in lists.items() if len(values) > 1]:
        raise click.BadParameter(f"{several[0]} takes one number, such as 1.5.")
    return {name: value for name, (value,) in lists.items()}


lists_option = click.option(
    "--set", "values", multiple=True, callback=_lists, metavar="NAME=VALUE,...", help="A parameter."
)
values_option = click.option(
    "--set", "values", multiple=True, callback=_settings, metavar="NAME=VALUE", help="A parameter."
)


def by_keyword(values: dict[str, T], parameters: tuple[str, ...]) -> dict[str, T]:
    """What --set gave, which must be just the parameters."""
    values = {keyword_for(name): value for name, value in values.items()}
    if unknown := [word for word in values if word not in parameters]:
        raise SymstatError(
            f"{unknown[0]} is not among the parameters: {', '.join(parameters) or 'it has none'}"
        )
    if absent := [word for word in parameters if word not in values]:
        raise SymstatError(f"give a value for {', '.join(absent)}, as in --set {absent[0]}=1")
    return values


def count_of(typed: str) -> int:
    with suppress(ValueError):
        if (count := float(typed)).is_integer() and 0 < count < 2**53:
            return int(count)
    raise click.BadParameter(f"{typed!r} is not a positive whole number, such as 1000 or 1e6.")


def file_option(*names: str, formats: Sequence[str], purpose: str = "Write to a file") -> Callable[[T], T]:
    def known(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in formats:
            raise SymstatError(f"cannot tell the format of {path}: use one of {', '.join(formats)}")
        return path

    option: Any = click.option(*names, type=FILE, callback=known, help=f"{purpose}: {', '.join(formats)}.")
    return option


def rendered(document: "Renderable", suffix: str) -> str | bytes:
    if (suffix := suffix.lower()) in METHODS:
        return getattr(document, METHODS[suffix])()
    return f"{document.json() if suffix == '.json' else document}\n"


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
