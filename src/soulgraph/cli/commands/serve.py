import os
import threading
import time
from contextlib import suppress

import click

from soulgraph.cli.commands.mcp import tools_option
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.web.access import Access, is_loopback, server_token

WAKE_SECONDS = 300


def _keep_awake(call: Call) -> None:
    """Ping the daemon so that it keeps running, and its nightly work need not wait for the next request."""
    while True:
        time.sleep(WAKE_SECONDS)
        with suppress(SoulgraphError):
            call(ops.ping)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="A host name by which clients reach it.")
@click.option("--no-token", is_flag=True, help="Let every program and user on this machine in. Loopback only.")
@tools_option
def command(port: int, host: str, names: tuple[str, ...], no_token: bool, tools: tuple[str, ...]) -> None:
    """Serve MCP, the web page and other devices over HTTP.

    Clients send a bearer token: $SOULGRAPH_TOKEN, or else one that is generated and kept in the home.
    """
    if no_token and (names or not is_loopback(host)):
        raise SoulgraphError("--no-token is for loopback only. Leave it out, or leave out --host and --allow-host.")
    from soulgraph.mcp_server.server import build
    from soulgraph.web.mcp_route import McpRoute
    from soulgraph.web.server import WebServer, address, bind

    home = Home()
    call = Client(home).call
    access = Access(None if no_token else server_token(home), frozenset(name.lower() for name in names))
    call(ops.ping)
    with bind(host, port) as listener:
        server = WebServer(listener, access, call, McpRoute(build(call.send, tools, over_http=True)))
        source = "$SOULGRAPH_TOKEN" if os.environ.get("SOULGRAPH_TOKEN") else f"in {home.root / 'token'}"
        click.echo(f"Web page  {address(listener)}/\nMCP       {address(listener)}/mcp")
        click.echo(f"Token     {'not needed' if no_token else source}")
        if not is_loopback(host):
            click.echo("This is plain HTTP. Put a proxy with TLS in front before it crosses a network.", err=True)
        threading.Thread(target=_keep_awake, args=(call,), daemon=True).start()
        server.run()
