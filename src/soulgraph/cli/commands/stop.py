import click

from soulgraph.cli.common import json_option, show
from soulgraph.core.paths import Home
from soulgraph.daemon import launch


@click.command()
@json_option
def command(as_json: bool) -> None:
    """End the daemon and its database. The next hook or command starts them again."""
    stopped = launch.stop(Home(), cancel_waiting=True)
    show({"stopped": stopped}, as_json, lambda result: "Stopped." if result["stopped"] else "Not running.")
