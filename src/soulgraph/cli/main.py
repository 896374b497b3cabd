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
# How `--help` groups the commands.
JOBS = {
    "Start": ("init", "demo", "import", "learn", "doctor"),
    "Every day": ("week", "review", "remember", "search", "show", "edit", "mute", "undo", "ui"),
    "Rules": ("principles", "guards", "why", "replay", "corrections", "shadow", "routines"),
    "With a team": ("share", "check"),
    "Look back": ("decisions", "timeline", "episodes", "recall", "log", "profile"),
    "Reflect": ("reflect", "meditate", "daydream", "soul", "model"),
    "Privacy and your data": ("forget", "pause", "resume", "projects", "export", "restore"),
    "Set up and maintain": ("status", "config", "statusline", "completion", "upgrade", "stop", "uninstall"),
    "For other programs and devices": ("hook", "mcp", "serve", "connect", "browse"),
}


class Commands(click.Group):
    """The root group. It finds its commands in `cli.commands`, and turns expected errors into one-line messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name.removesuffix("_") for name in _MODULES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in _MODULES:
            if name.removesuffix("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
                command.name = cmd_name
                if ctx.resilient_parsing:  # the shell is asking for completions
                    importlib.import_module("soulgraph.cli.completion").add_to(command)
                return command
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in (names := self.list_commands(ctx)):
            raise click.NoSuchCommand(args[0], possibilities=names, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for job, names in JOBS.items():
            commands = [(name, command) for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(200)) for name, one in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SoulgraphError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise click.ClickException("The disk is full. Free some space, then try again.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__)
def cli() -> None:
    """Long-term memory for coding agents: say it once.

    Begin with `soulgraph init`. Each command has its own --help.
    """
