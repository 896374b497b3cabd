"""MCP over streamable HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import orjson
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from soulgraph.web.access_check import replaying


class McpRoute:
    """The ASGI app for `/mcp`. Most clients get plain JSON and no session, and so never notice a restart.

    Before protocol 2026-07-28, a question reaches the person only through a session. So a client that declares the
    elicitation capability gets one.
    """

    def __init__(self, server: MCPServer) -> None:
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # `AccessCheck` has done that
        server.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
        self._stateless = server.session_manager
        server.streamable_http_app(transport_security=unchecked, session_idle_timeout=24 * 3600, max_sessions=1000)
        self._sessions = server.session_manager

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._stateless.run(), self._sessions.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()
        manager = self._sessions if "mcp-session-id" in request.headers or _can_ask(body) else self._stateless
        await manager.handle_request(scope, replaying(body, receive), send)


def _can_ask(body: bytes) -> bool:
    """Return whether this is an `initialize` request from a client that can put questions to the person."""
    try:
        message = orjson.loads(body)
        return bool(message["method"] == "initialize" and message["params"]["capabilities"]["elicitation"] is not None)
    except (orjson.JSONDecodeError, KeyError, TypeError):
        return False
