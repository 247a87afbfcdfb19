"""The `symstat` command."""

from importlib import import_module
from pkgutil import iter_modules

import click

from symstat.cli import commands
from symstat.core.errors import NoClosedForm, SymstatError, TimeLimit

BAD_INPUT, UNSOLVED, INTERNAL_ERROR, INTERRUPTED = 2, 3, 4, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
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
        if isinstance(error, UnicodeEncodeError) and error.encoding != "utf-8":
            advice = "set the environment variable PYTHONIOENCODING to utf-8"
            click.echo(
                f"symstat: the output's encoding lacks {error.object[error.start]!a}: {advice}", err=True
            )
            return BAD_INPUT
        click.echo(f"symstat: internal error, please report it: {error!r}", err=True)
        return INTERNAL_ERROR
