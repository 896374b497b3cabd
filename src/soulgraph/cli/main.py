"""The top of the command tree. A command's module is imported only when it is used."""

import errno
import importlib
import pkgutil
from typing import Any

import click

from soulgraph import __version__
from soulgraph.cli import commands
from soulgraph.core.errors import SoulgraphError

_MODULES = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
# `--help` describes these, and only names the rest.
EVERYDAY = ("init", "demo", "learn", "search", "review", "principles", "decisions", "ui", "status", "forget")


class Commands(click.Group):
    """The root group. It finds its commands in `cli.commands`, and turns expected errors into one-line messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name.removesuffix("_") for name in _MODULES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in _MODULES:
            if name.removesuffix("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
                command.name = cmd_name
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        everyday = [(name, command) for name in EVERYDAY if (command := self.get_command(ctx, name))]
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(70)) for name, command in everyday])
        with formatter.section("More (each has --help)"):
            formatter.write_text(", ".join(name for name in self.list_commands(ctx) if name not in EVERYDAY))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SoulgraphError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise click.ClickException("The disk is full. Free some space, then try again.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Long-term memory for coding agents: say it once."""
