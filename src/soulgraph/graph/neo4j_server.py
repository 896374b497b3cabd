"""The client for a Neo4j server."""

import logging
from typing import Any
from urllib.parse import SplitResult, unquote

import soulgraph.graph.driver  # noqa: F401  # before Graphiti, which it keeps from loading a .env file
from soulgraph.core.errors import Unavailable
from soulgraph.graph.clients import Indexes, Rows

# isort: split
import neo4j
from graphiti_core.driver.driver import GraphDriver, GraphProvider
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices
from neo4j.exceptions import DriverError, TransientError

logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # its notices quote whole queries


class Neo4jClient:
    """A connection to the database that the URL's path names."""

    name = "neo4j"

    def __init__(self, url: SplitResult) -> None:
        self.warnings: list[str] = []
        self._uri = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
        self._auth = unquote(url.username or "neo4j"), unquote(url.password or "")
        self._database = unquote(url.path.strip("/")) or "neo4j"
        self._driver = neo4j.GraphDatabase.driver(self._uri, auth=self._auth, telemetry_disabled=True)
        try:
            self._driver.verify_connectivity()
        except BaseException as error:
            self.close()
            if isinstance(error, ValueError):  # what the Neo4j client raises for an unknown host
                raise OSError from None
            raise

    def query(self, cypher: str, params: dict[str, Any]) -> Rows:
        try:
            records = self._driver.execute_query(cypher, params, database_=self._database).records
        except (DriverError, TransientError) as error:
            raise Unavailable(f"Neo4j does not answer ({type(error).__name__}). Check that it runs.") from error
        return [as_in_falkordb(dict(record)) for record in records]

    def create_indexes(self, indexes: Indexes) -> bool:
        for cypher in get_range_indices(GraphProvider.NEO4J) + get_fulltext_indices(GraphProvider.NEO4J):
            self.query(cypher, {})
        for label, names in indexes.items():
            for name in names:
                self.query(f"CREATE INDEX IF NOT EXISTS FOR (n:{label}) ON (n.{name})", {})
        return False

    async def graphiti_driver(self) -> GraphDriver:
        driver = Neo4jDriver(self._uri, *self._auth, self._database)
        # Graphiti cannot turn off the Neo4j client's telemetry, so its client is replaced before it has connected.
        driver.client = neo4j.AsyncGraphDatabase.driver(self._uri, auth=self._auth, telemetry_disabled=True)
        if driver._init_task:
            driver._init_task.cancel()  # it would create the indexes, which exist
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
