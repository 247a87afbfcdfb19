"""A command in a page of a book. It reads only the book's files, and writes none."""

import contextlib
import inspect
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from symstat.book.contents import data_digest
from symstat.book.jobs import of_result
from symstat.book.solution import Solution
from symstat.core.errors import DataError, SymstatError
from symstat.core.wording import language
from symstat.data.result import InSymbols
from symstat.derivation import Derivation

READS = ("data", "files", "predict")
"""The parameters that name data files. One that writes a file has the type `click.Path`."""
OF_THE_BUILD = ("as_json", "lang", "timeout")


def run(
    words: Sequence[str], root: Path, folder: Path, lang: str, timeout: float
) -> Iterator[tuple[Solution, Derivation | None]]:
    """A job for a worker, which has its working folder to itself."""
    name, *arguments = words
    command = getattr(import_module(f"symstat.cli.commands.{name}"), name)
    try:
        with contextlib.chdir(folder), language(lang):
            with command.make_context(name, arguments, help_option_names=[]) as context:
                options = _options(context, timeout)
            files = {file: data_digest(root, folder, file) for file in _files(options)}
            compute = inspect.unwrap(command.callback)
            takes = inspect.signature(command.callback, follow_wrapped=False).parameters
            result = compute(**{word: value for word, value in options.items() if word not in takes})
            solution = of_result(result, has_plot=not isinstance(result, InSymbols))
            solution.files = files
            derivation = getattr(result, "derivation", None)
    except click.ClickException as error:
        raise SymstatError(error.format_message()) from None
    yield solution, derivation


def _options(context: click.Context, timeout: float) -> dict[str, Any]:
    for option in context.command.params:
        if context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE:
            if isinstance(option.type, click.Path) and option.name not in READS:
                raise SymstatError(f"{option.opts[-1]} writes a file, which a page may not do")
            if option.name in OF_THE_BUILD:
                raise SymstatError(f"{option.opts[-1]} is for the whole build, and not for a block")
    options = context.params | ({"timeout": timeout} if "timeout" in context.params else {})
    if context.command.name == "sample" and options["seed"] is None:
        options["seed"] = 0  # so that the same pages give the same book
    return options


def _files(options: dict[str, Any]) -> Iterator[str]:
    for word in READS:
        value = options.get(word) or ()
        for file in map(str, value if isinstance(value, tuple) else [value]):
            if file == "-" or file.startswith("~"):
                raise DataError(f"{file} is not a file in the book's folder")
            yield file
