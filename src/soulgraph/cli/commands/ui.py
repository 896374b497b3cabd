import os
import signal
from contextlib import ExitStack
from pathlib import Path

import click

from soulgraph.cli.common import call
from soulgraph.core.paths import Home
from soulgraph.demo.sample_memory import populate
from soulgraph.demo.scratch_home import scratch_home


def _announce(link: str) -> None:
    click.echo(link)
    click.echo("This link signs its holder in, until Ctrl-C closes the page.", err=True)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On loopback. By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--demo", is_flag=True, help="Show an invented history. Nothing of yours is touched.")
def command(port: int, no_browser: bool, demo: bool) -> None:
    """See your memory in a browser: your week, rules, sessions and the graph."""
    from soulgraph.web.server import serve_page

    with ExitStack() as stack:
        if demo:
            for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the demo's home is deleted then too
                signal.signal(ending, signal.default_int_handler)
            real_home = Path.home()
            stack.enter_context(scratch_home())
            populate(call)
            # Restore HOME so that the browser finds its profile, and keep soulgraph on the demo's home.
            os.environ.update(SOULGRAPH_HOME=str(Home().root), HOME=str(real_home))
        serve_page(Home(), port=port, browser=not no_browser, announce=_announce)
