import click

from soulgraph.cli.common import json_option, show
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.install import claude_code, launcher


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Point Claude Code at this installation, after it was updated or moved. The memory is left alone."""
    home = Home()
    if not claude_code.installed_hooks():
        raise SoulgraphError(f"{claude_code.settings_file().path} has no soulgraph hooks. Run `soulgraph init`.")
    changed = [str(path) for path in claude_code.register(home)]
    claude_code.extend_leave(home)
    launcher.add(home)
    launch.stop(home)
    show({"changed": changed}, as_json, lambda _: [f"Updated {path}" for path in changed] or "Already up to date.")
