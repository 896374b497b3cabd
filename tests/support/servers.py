"""Servers for tests, all on loopback ports of their own, and an MCP client that can be used without `await`."""

import asyncio
import socket
import subprocess
import threading
from contextlib import contextmanager

import httpx
import mcp
import redis

from soulgraph.graph.binaries import find_binaries
from soulgraph.mcp_server.server import build
from soulgraph.protocol.calls import Call
from soulgraph.web.access import Access
from soulgraph.web.mcp_route import McpRoute
from soulgraph.web.server import WebServer, address, bind
from support.product import eventually

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
DOCKER_DEFAULTS = ("MAX_QUEUED_QUERIES", "25", "TIMEOUT", "1000", "RESULTSET_SIZE", "10000")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def http_server(call, access=None, tools=()):
    """What `soulgraph serve` runs, on a thread. Gives a client that sends no token by itself."""
    with bind("127.0.0.1", 0) as listener:
        server = WebServer(listener, access or Access(TOKEN), Call(call), McpRoute(build(call, tools, over_http=True)))
        thread = threading.Thread(target=server.run, daemon=True)
        with httpx.Client(base_url=address(listener), trust_env=False, timeout=60) as client:
            thread.start()
            try:
                yield client
            finally:
                server.stop()
        thread.join()


class FalkorServer:
    """A FalkorDB server over TCP, with a password and the limits of the Docker image."""

    password = "p@ss/word"

    def __init__(self, folder, options=DOCKER_DEFAULTS):
        self.folder, self.options, self.port = folder, options, free_port()
        self.url = f"falkor://:p%40ss%2Fword@127.0.0.1:{self.port}"
        self.client = redis.Redis("127.0.0.1", self.port, password=self.password, retry=None)

    def __enter__(self):
        binaries = find_binaries()
        self._process = subprocess.Popen(
            [binaries.server, "--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password]
            + ["--appendonly", "yes", "--save", ""]
            + (["--loadmodule", binaries.module, *self.options] if self.options is not None else []),
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        )
        eventually(self._answers, 30)
        return self

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()


class ToolFailed(Exception):
    pass


class Tools:
    """`tools.search(query="…")` through the SDK's client. With `confirms` True or False, the client can ask."""

    def __init__(self, server, *, confirms=None, mode="auto", client="mcp"):
        self.server, self.confirms, self.mode = server, confirms, mode
        self.questions, self.client = [], mcp.types.Implementation(name=client, version="1")

    async def _answer(self, context, params):
        self.questions.append(params.message)
        if self.confirms:
            return mcp.types.ElicitResult(action="accept", content={"confirm": True})
        return mcp.types.ElicitResult(action="decline")

    def use(self, work):
        async def run():
            server = self.server() if callable(self.server) else self.server
            callback = None if self.confirms is None else self._answer
            async with mcp.Client(
                server, mode=self.mode, elicitation_callback=callback, client_info=self.client
            ) as client:
                return await work(client)

        return asyncio.run(run())

    def listed(self):
        return {tool.name: tool for tool in self.use(lambda client: client.list_tools()).tools}

    def __getattr__(self, tool):
        def call(**arguments):
            result = self.use(lambda client: client.call_tool(tool, arguments))
            if result.is_error:
                raise ToolFailed(result.content[0].text)
            return result.content[0].text if result.structured_content is None else result.structured_content

        return call
