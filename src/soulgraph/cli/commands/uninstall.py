import click

from soulgraph.agents.claude_code import installer
from soulgraph.cli.common import call, json_option, show, yes_option
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.install import extras, launcher
from soulgraph.install.context import Setup


@click.command()
@yes_option
@json_option
def command(yes: bool, as_json: bool) -> None:
    """Remove exactly what `init` added. The memory itself is kept."""
    home = Home()
    setup = Setup(home, call, yes, quiet=as_json)
    if not setup.offer("Remove soulgraph's hooks and MCP server?", default=True):
        raise click.Abort
    changed = [str(path) for path in installer.unregister(home) + launcher.remove(home)]
    for step in extras.ON_UNINSTALL:
        step(setup)
    launch.stop(home)
    lines = [f"Removed soulgraph from {path}" for path in changed] or ["Claude Code had no soulgraph entries."]
    if home.root.exists():
        lines.append(f"Your memory is still in {home.root}. Delete that folder to erase it.")
    show({"changed": changed}, as_json, lambda _: lines)
