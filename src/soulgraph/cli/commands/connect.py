import os
import sys
from typing import Any
from urllib.parse import urlsplit

import click

from soulgraph.cli.common import count, json_option, show
from soulgraph.core import locks
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.store import StoreStatus
from soulgraph.web.access import checked_token, is_loopback


def _base_url(url: str) -> str:
    """Check a server's address, and return it without a trailing `/` or `/mcp`."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        is_valid = False
    if not is_valid:
        raise SoulgraphError("That is not a server's address. Write it like https://memory.example.com.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/mcp')}"


def _authenticate(url: str) -> tuple[str | None, StoreStatus]:
    """Return the token that the server accepts, and the server's status. Asks for the token if one is needed."""
    from soulgraph.daemon.remote import RemoteStore, TokenRefused

    def status(token: str | None) -> StoreStatus:
        def send(op: str, /, **arguments: Any) -> Any:
            return RemoteStore(url, token).send(op, arguments)

        return Call(send)(ops.store_status)

    given = os.environ.get("SOULGRAPH_TOKEN")
    token = checked_token(given) if given else None
    try:
        return token, status(token)
    except TokenRefused:
        if token:
            raise SoulgraphError(f"The server at {url} refuses $SOULGRAPH_TOKEN. Copy it from the server.") from None
    if sys.stdin.isatty():
        typed = click.prompt("The server's token", hide_input=True, err=True)
    else:
        typed = sys.stdin.readline()
    if not typed.strip():
        raise SoulgraphError("The server wants its token. Set $SOULGRAPH_TOKEN, or give it on standard input.")
    token = checked_token(typed)
    return token, status(token)


def _serves_this_home(home: Home, status: StoreStatus) -> bool:
    """Return whether the server is this home's own daemon. Connected to itself, it would forward each call for ever."""
    if not locks.is_held(home.lock) or home.lock.read_text().strip() != str(status["pids"][0]):
        return False
    own = Client(home).call(ops.status)
    return "server" not in own and (own["pids"], own["episodes"]) == (status["pids"], status["episodes"])


def _switch(home: Home, url: str | None, token: str | None) -> None:
    from soulgraph.config.settings import save_settings

    save_settings(home, {"server.url": url, "server.token": token})
    launch.stop(home)
    home.snapshot.unlink(missing_ok=True)  # it holds the other memory's principles


@click.command()
@click.argument("url", required=False)
@click.option("--off", is_flag=True, help="Go back to this device's own memory.")
@json_option
def command(url: str | None, off: bool, as_json: bool) -> None:
    """Keep this device's memory on a server that runs `soulgraph serve`.

    The token comes from $SOULGRAPH_TOKEN, or is asked for. Transcripts are read and redacted here before they are sent.
    """
    home = Home()
    if off == bool(url):
        raise click.UsageError("Give the server's URL, or --off.")
    if not url:
        _switch(home, None, None)
        show({"server": None}, as_json, lambda _: "This device uses its own memory again.")
        return
    url = _base_url(url)
    token, status = _authenticate(url)
    if _serves_this_home(home, status):
        raise SoulgraphError(f"{url} serves this very home, which needs no connecting. Run this on the other devices.")
    _switch(home, url, token)
    if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        click.echo("This is plain HTTP: the network can read the token and the memory. Prefer https.", err=True)
    lines = [
        f"Connected to {url}, which holds {count(status['episodes'], 'episode')}.",
        "`soulgraph init` sets up the hooks, if they are not there yet, and sends this device's history.",
    ]
    if home.database.exists():
        lines.append(
            "This device's own memory is kept, unused. To add it to the server's: "
            "`soulgraph connect --off`, `soulgraph export FILE`, connect again, `soulgraph import FILE`."
        )
    show({"server": url, "episodes": status["episodes"]}, as_json, lambda _: lines)
