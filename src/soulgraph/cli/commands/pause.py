import time

import click

from soulgraph.core.paths import Home
from soulgraph.ingest import pauses


@click.command()
def command() -> None:
    """Stop remembering on this device. What is said until `resume` is never imported."""
    pauses.pause(Home(), time.time())
    click.echo("Paused: nothing said from now on is remembered. Run `soulgraph resume` to go on.")
