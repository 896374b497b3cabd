"""Puts the routes together, and runs them on a port."""

import asyncio
import html
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import uvicorn
from starlette.routing import BaseRoute, Route, Router, request_response

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.web.access import Access, new_token
from soulgraph.web.access_check import AccessCheck
from soulgraph.web.page import build as build_page
from soulgraph.web.routes import DeviceOps, Health

if TYPE_CHECKING:
    from soulgraph.web.mcp_route import McpRoute


def bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SoulgraphError(f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an acknowledgement
    return listener


def address(listener: socket.socket) -> str:
    """Return the URL at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class WebServer:
    """The HTTP server. With `mcp` it has every route of `soulgraph serve`; without, only the page and `/health`."""

    def __init__(self, listener: socket.socket, access: Access, call: Call, mcp: "McpRoute | None" = None) -> None:
        self._listener, self._mcp = listener, mcp
        routes: list[BaseRoute] = []
        if mcp:
            routes += [Route(path, mcp) for path in ("/mcp", "/mcp/")]
            routes.append(Route("/op/{name}", DeviceOps(call).answer, methods=["POST"]))
        page = build_page(call)
        app = AccessCheck(
            access,
            routes=Router(routes, redirect_slashes=False, default=page),
            page=page,
            health=request_response(Health(call).answer),
        )
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=300,  # a device's next prompt need not shake hands again
            timeout_graceful_shutdown=3,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until a signal, or `stop`."""
        with suppress(KeyboardInterrupt):
            asyncio.run(self._serve())

    async def _serve(self) -> None:
        async with AsyncExitStack() as running:
            if self._mcp:
                await running.enter_async_context(self._mcp.running())
            await self._uvicorn.serve([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _send_unless_stopped(client: Client, op: str, /, **args: Any) -> Any:
    """Send an op, but do not let the page's poll for changes start the daemon: that would undo `soulgraph stop`."""
    if args.get("name") == ops.memory_version.name and not client.home.socket().exists():
        return None
    return client.send(op, **args)


def serve_page(home: Home, *, port: int = 0, browser: bool = True, announce: Callable[[str], object]) -> None:
    """Serve the web page on loopback until interrupted. `announce` is given a link that signs its holder in."""
    call = Call(partial(_send_unless_stopped, Client(home)))
    call(ops.ping)
    access = Access(new_token())
    with bind("127.0.0.1", port) as listener:
        link = f"{address(listener)}/#token={access.token}"
        server = WebServer(listener, access, call)
        announce(link)
        if browser:
            # Other users can read a browser's arguments, so it is given a private file that leads to the link.
            redirect_file = home.run / "open.html"
            write_atomically(redirect_file, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
            # In a thread, because `open` blocks with some browsers.
            threading.Thread(target=webbrowser.open, args=(redirect_file.as_uri(),), daemon=True).start()
        server.run()
