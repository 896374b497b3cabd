import time

import click

from soulgraph.core.paths import Home
from soulgraph.ingest import pauses


@click.command()
def command() -> None:
    """Remember again after `pause`."""
    was_paused = pauses.paused_since(Home()) is not None
    pauses.resume(Home(), time.time())
    click.echo("Resumed. What was said during the pause stays out." if was_paused else "soulgraph was not paused.")
