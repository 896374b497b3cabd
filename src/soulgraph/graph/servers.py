"""Drivers for a FalkorDB or Neo4j server, which behave as the embedded database's does."""

import asyncio
import logging
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from soulgraph.config.sections import NEO4J_SCHEMES
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.graph.driver import GRAPH_NAME, SoulgraphDriver

# isort: split
# Graphiti is imported after `graph.driver`, which keeps it from loading a .env file.
import neo4j
import redis
from falkordb.asyncio import FalkorDB
from falkordb.asyncio.graph import AsyncGraph
from graphiti_core.driver.driver import GraphDriver
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from neo4j.exceptions import AuthError, ClientError, DriverError, TransientError

LONGEST_QUERY_SECONDS = 300  # FalkorDB's Docker image would end a read after one second
QUERIES_AT_ONCE = 16  # that image refuses a query when more than 25 are waiting
ROW_CAP_WARNING = "The FalkorDB server returns {:,} rows at most. Start it with `RESULTSET_SIZE -1` in FALKORDB_ARGS."
QUERY_LOG_WARNING = (
    "The FalkorDB server keeps its recent queries, forgotten text included. Start it with `CMD_INFO no`."
)
EFFECTS_OFF = 10**12  # an EFFECTS_THRESHOLD so high that no write reaches it; see `graph.embedded`
EFFECTS_WARNING = (
    f"FalkorDB can crash after it replays an append-only log. Start it with `EFFECTS_THRESHOLD {EFFECTS_OFF}`."
)

logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # its notices quote whole queries


class FalkorServerDriver(SoulgraphDriver):
    """A driver for a FalkorDB server. `limits` is the server's configuration, and `warnings` lists its faults."""

    def __init__(self, client: FalkorDB, name: str, limits: dict[str, Any]) -> None:
        super().__init__(falkor_db=client, database=name)
        self.row_cap: int = limits.get("RESULTSET_SIZE", -1)
        self.timeout_ms: int = min(LONGEST_QUERY_SECONDS * 1000, limits.get("TIMEOUT_MAX") or 2**31)
        faults = {
            ROW_CAP_WARNING.format(self.row_cap): self.row_cap > 0,
            QUERY_LOG_WARNING: limits.get("CMD_INFO") and limits.get("MAX_INFO_QUERIES"),
            EFFECTS_WARNING: limits.get("EFFECTS_THRESHOLD", EFFECTS_OFF) < EFFECTS_OFF,
        }
        self.warnings = [warning for warning, applies in faults.items() if applies]
        self.query_slots = asyncio.Semaphore(QUERIES_AT_ONCE)

    def _get_graph(self, graph_name: str | None) -> Any:
        return _ServerGraph(self, graph_name or self._database)


class _ServerGraph(AsyncGraph):  # type: ignore[misc]
    """FalkorDB's graph client, with a timeout, a cap on concurrent queries, and a check for truncated results."""

    def __init__(self, driver: FalkorServerDriver, name: str) -> None:
        super().__init__(driver.client, name)
        self._driver = driver

    async def query(self, q: str, params: dict[str, Any] | None = None, timeout: int | None = None) -> Any:
        async with self._driver.query_slots:
            result = await super().query(q, params, timeout or self._driver.timeout_ms)
        # The server silently truncates a result at its cap, so a result of just that length may be incomplete.
        if self._driver.row_cap > 0 and len(result.result_set) == self._driver.row_cap:
            raise SoulgraphError(ROW_CAP_WARNING.format(self._driver.row_cap))
        return result


class Neo4jServerDriver(Neo4jDriver):
    """A driver for a Neo4j server, which returns values in the same form as FalkorDB does."""

    def __init__(self, uri: str, user: str, password: str, database: str) -> None:
        super().__init__(uri, user, password, database)
        # Graphiti cannot turn off the Neo4j client's telemetry, so its client is replaced before it has connected.
        self.client = neo4j.AsyncGraphDatabase.driver(uri, auth=(user, password), telemetry_disabled=True)

    async def execute_query(self, cypher_query_: Any, **kwargs: Any) -> neo4j.EagerResult:
        try:
            records, summary, keys = await super().execute_query(cypher_query_, **kwargs)
        except (DriverError, TransientError) as error:
            raise Unavailable(f"Neo4j does not answer ({type(error).__name__}). Check that it runs.") from error
        rows = [neo4j.Record(as_in_falkordb(dict(row))) for row in records]  # type: ignore[no-untyped-call]
        return neo4j.EagerResult(rows, summary, keys)


def as_in_falkordb(value: Any) -> Any:
    """Convert Neo4j's times in a value to ISO 8601 text, as FalkorDB returns them. Graphiti reads either form."""
    if isinstance(value, neo4j.time.DateTime):
        return value.to_native().isoformat()
    if isinstance(value, dict):
        return {name: as_in_falkordb(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [as_in_falkordb(inner) for inner in value]
    return value


async def _open_falkordb(url: SplitResult) -> FalkorServerDriver:
    client = FalkorDB.from_url(
        url._replace(path="").geturl(),
        socket_connect_timeout=5,
        socket_timeout=LONGEST_QUERY_SECONDS + 30,
        socket_keepalive=True,
    )
    try:
        limits = dict(await client.execute_command("GRAPH.CONFIG", "GET", "*"))
    except redis.exceptions.NoPermissionError:  # as on a managed server
        limits = {}
    name = unquote(url.path.strip("/"))
    driver = FalkorServerDriver(client, GRAPH_NAME if name in ("", "0") else name, limits)
    if driver._init_task:
        await driver._init_task
    return driver


async def _open_neo4j(url: SplitResult) -> Neo4jServerDriver:
    driver = Neo4jServerDriver(
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        unquote(url.username or "neo4j"),
        unquote(url.password or ""),
        database=unquote(url.path.strip("/")) or "neo4j",
    )
    if driver._init_task:
        driver._init_task.cancel()  # its queries would be retried for half a minute before a fault was reported
    try:
        await driver.client.verify_connectivity()
        await driver.build_indices_and_constraints()
    except BaseException as error:
        await driver.close()
        if isinstance(error, ValueError):  # what the Neo4j client raises for an unknown host
            raise OSError from None
        raise error from None
    return driver


async def open_server(target: str) -> GraphDriver:
    """Connect to the server at this URL, whose path names the graph (FalkorDB) or the database (Neo4j)."""
    url = urlsplit(target)
    is_neo4j = url.scheme in NEO4J_SCHEMES
    server = f"The {'Neo4j' if is_neo4j else 'FalkorDB'} server at {url.netloc.rpartition('@')[2]}"
    try:
        return await _open_neo4j(url) if is_neo4j else await _open_falkordb(url)
    except (redis.AuthenticationError, AuthError):
        raise SoulgraphError(f"{server} refuses the user or password. Correct them in database.url.") from None
    except (redis.ConnectionError, redis.TimeoutError, redis.InvalidResponse, DriverError, OSError):
        raise Unavailable(f"{server} does not answer. Start it, or correct database.url.") from None
    except (redis.ResponseError, ClientError) as error:
        is_plain_redis = "unknown command" in str(error)
        why = "it is Redis without the FalkorDB module" if is_plain_redis else str(error)[:200]
        raise SoulgraphError(f"{server} cannot be used: {why}. Correct database.url.") from None
