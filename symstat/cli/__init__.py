"""The `symstat` command."""

import click

from symstat.cli.derive import derive
from symstat.core.errors import NoClosedForm, SymstatError, TimeLimit

BAD_INPUT, UNSOLVED, INTERNAL_ERROR, INTERRUPTED = 2, 3, 4, 130


@click.group(commands=[derive], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symstat")
def command() -> None:
    """Probability and statistics in closed form, with every step checked."""


def run(arguments: list[str] | None = None) -> int:
    """The exit status. No failure shows a traceback."""
    try:
        return command.main(arguments, prog_name="symstat", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except SymstatError as error:
        click.echo(f"symstat: {error}", err=True)
        return UNSOLVED if isinstance(error, NoClosedForm | TimeLimit) else BAD_INPUT
    except Exception as error:
        click.echo(f"symstat: internal error, please report it: {error!r}", err=True)
        return INTERNAL_ERROR
