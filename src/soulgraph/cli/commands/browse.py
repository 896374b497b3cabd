import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click

from soulgraph.cli.common import call
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph import saved_queries
from soulgraph.protocol import ops

_QUERIES_HINT = "\n`soulgraph browse --queries` prints queries to try."


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=6380, show_default=True)
@click.option("--queries", is_flag=True, help="Only print the saved queries, for the FalkorDB or Neo4j Browser.")
def command(port: int, queries: bool) -> None:
    """Let the FalkorDB Browser read the embedded database, or print queries to try.

    The port is on loopback, read-only and behind a password, and closes with this command.
    """
    if queries:
        click.echo("\n\n".join(saved_queries.by_title().values()))
        return

    from soulgraph.config.settings import load_settings
    from soulgraph.graph.readonly_proxy import ReadOnlyProxy

    home = Home()
    settings = load_settings(home)
    if url := settings.server.url:
        raise SoulgraphError(f"The memory is on {url}. Run `soulgraph browse` there, or `soulgraph ui` here.")
    if url := settings.database.url:
        click.echo(f"The memory is in the database at {urlsplit(url).netloc.rpartition('@')[2]}: use its own browser.")
        click.echo(_QUERIES_HINT)
        return

    def wake_database() -> Path:
        call(ops.ping)  # starts the daemon and its database, if they are not running
        return home.socket("db.sock")

    wake_database()
    password = secrets.token_hex(16)
    try:
        proxy = ReadOnlyProxy(port, password, wake_database)
    except OSError as error:
        raise SoulgraphError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with proxy, suppress(KeyboardInterrupt):
        click.echo("Sign in to the FalkorDB Browser with these, and choose the graph `soulgraph`. Ctrl-C ends it.\n")
        click.echo(f"Host      127.0.0.1\nPort      {proxy.server_address[1]}\nUser      default\nPassword  {password}")
        click.echo(_QUERIES_HINT)
        proxy.serve_forever()
