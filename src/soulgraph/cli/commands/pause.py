import time

import click

from soulgraph.config import pauses
from soulgraph.config.paths import Home


@click.command()
def command() -> None:
    """Stop remembering on this device. What is said until `resume` is never imported."""
    pauses.pause(Home(), time.time())
    click.echo("Paused: nothing said from now on is remembered. Run `soulgraph resume` to go on.")
