import click

from soulgraph.agents.claude_code import status_line
from soulgraph.agents.claude_code.installer import settings_file
from soulgraph.cli.common import json_option, show
from soulgraph.core.paths import Home
from soulgraph.hooks.status_line import line


@click.command()
@click.option("--install", is_flag=True, help="Add it to Claude Code, unless you have a status line of your own.")
@click.option("--remove", is_flag=True, help="Take it out of Claude Code.")
@json_option
def command(install: bool, remove: bool, as_json: bool) -> None:
    """Show health and waiting reviews in Claude Code's status line.

    Without an option it prints the line. It never starts the daemon.
    """
    home, path = Home(), settings_file().path
    if install and remove:
        raise click.UsageError("Give --install or --remove, not both.")
    if install:
        changed = status_line.install(home)
        said = f"Added the status line to {path}." if changed else "The status line is installed already."
    elif remove:
        changed = status_line.remove()
        said = f"Removed the status line from {path}." if changed else f"{path} has no status line of soulgraph's."
    else:
        text = line(str(home.root))
        show({"line": text, "command": status_line.command(home)}, as_json, lambda _: text)
        return
    show({"changed": [str(path)] if changed else []}, as_json, lambda _: said)
