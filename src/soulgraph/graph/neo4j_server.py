"""The client for a Neo4j server."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, unquote

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, TransientError

from soulgraph.core.errors import DatabaseUnavailable, SoulgraphError
from soulgraph.graph.clients import NO_ANSWER, UNUSABLE, WRONG_PASSWORD, Indexes, Rows
from soulgraph.graph.neo4j_schema import Schema

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver

DRIVER_OPTIONS: dict[str, Any] = {
    "telemetry_disabled": True,
    "notifications_min_severity": "OFF",
    "connection_timeout": 5,
    "connection_acquisition_timeout": 10,  # also ends the wait for a server that accepts connections and says nothing
    "liveness_check_timeout": 2,  # a connection idle for longer is tested first, since the server may have restarted
    "max_transaction_retry_time": 0,  # Graphiti's queries would be retried for half a minute while the server is down
}
DEADLOCK = "Neo.TransientError.Transaction.DeadlockDetected"
DEADLOCK_RETRIES = 3

logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # its messages quote whole queries


class Neo4jClient:
    """A connection to the database that the URL's path names."""

    name = "neo4j"

    def __init__(self, url: SplitResult) -> None:
        address = url.netloc.rpartition("@")[2]
        self._server, self._uri = f"The Neo4j server at {address}", f"{url.scheme}://{address}"
        self._auth = unquote(url.username or "neo4j"), unquote(url.password or "")
        self._database = unquote(url.path.strip("/")) or "neo4j"
        self._driver = neo4j.GraphDatabase.driver(self._uri, auth=self._auth, **DRIVER_OPTIONS)
        try:
            self._schema = Schema(lambda cypher: self.query(cypher, {}))
        except BaseException as error:
            self.close()
            if isinstance(error, Neo4jError):  # such as a database that does not exist
                raise SoulgraphError(UNUSABLE.format(self._server, (error.message or "")[:200].rstrip("."))) from None
            if isinstance(error, ValueError):  # what older Neo4j clients raise for an unknown host
                raise DatabaseUnavailable(NO_ANSWER.format(self._server)) from None
            raise
        self.warnings = self._schema.warnings

    def query(self, cypher: str, params: dict[str, Any]) -> Rows:
        with self.naming_faults():
            for _ in range(DEADLOCK_RETRIES):
                try:
                    return self._run(cypher, params)
                except TransientError as error:
                    if error.code != DEADLOCK:  # which undoes the whole query, so it is safe to run again
                        raise
            return self._run(cypher, params)

    def _run(self, cypher: str, params: dict[str, Any]) -> Rows:
        # Unlike `execute_query`, `run` commits in the same round trip and does not retry a server that is down.
        with self._driver.session(database=self._database, fetch_size=-1) as session:
            result = session.run(cypher, params)
            names = result.keys()
            return [dict(zip(names, map(as_in_falkordb, record), strict=True)) for record in result]

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except AuthError:
            raise SoulgraphError(WRONG_PASSWORD.format(self._server)) from None
        except DriverError as error:
            raise DatabaseUnavailable(NO_ANSWER.format(self._server)) from error
        except TransientError as error:  # it is starting or stopping, or short of memory
            raise DatabaseUnavailable(f"{self._server} is not ready ({error.code}). See its log.") from error
        except Neo4jError as error:
            if "too large to index" in (error.message or ""):
                raise SoulgraphError("Neo4j cannot store a name or path of more than 8 KB. Shorten it.") from None
            raise

    def create_indexes(self, indexes: Indexes) -> bool:
        return self._schema.create(indexes)

    async def graphiti_driver(self) -> "GraphDriver":
        import soulgraph.graph.driver  # noqa: F401  # before Graphiti, which it keeps from loading a .env file

        # isort: split
        from graphiti_core.driver.neo4j_driver import Neo4jDriver
        from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices

        self._schema.create_for_graphiti(
            get_range_indices(Neo4jDriver.provider) + get_fulltext_indices(Neo4jDriver.provider)
        )
        driver = Neo4jDriver(self._uri, *self._auth, self._database)
        # Graphiti takes no options for the Neo4j client, so its client is replaced before it has connected.
        driver.client = neo4j.AsyncGraphDatabase.driver(self._uri, auth=self._auth, **DRIVER_OPTIONS)
        if driver._init_task:
            driver._init_task.cancel()  # it would create the indexes
        return driver

    def close(self) -> None:
        self._driver.close()


def as_in_falkordb(value: Any) -> Any:
    """Convert Neo4j's times in a value to ISO 8601 text, as FalkorDB returns them."""
    if isinstance(value, neo4j.time.DateTime):
        return value.to_native().isoformat()
    if isinstance(value, dict):
        return {name: as_in_falkordb(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [as_in_falkordb(inner) for inner in value]
    return value
