"""What `Graph` needs from a database's client library."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver

GRAPH_NAME = "soulgraph"
LONGEST_QUERY_SECONDS = 300

type Rows = list[dict[str, Any]]
type Indexes = Mapping[str, Sequence[str]]  # the indexed properties of each node label


class DatabaseClient(Protocol):
    """A blocking connection to FalkorDB or Neo4j, which any thread may use."""

    name: str  # "falkordb" or "neo4j"
    warnings: list[str]  # settings of the server that the person should change

    def query(self, cypher: str, params: dict[str, Any]) -> Rows:
        """Run one query. Times come back as ISO 8601 text. Raises `Unavailable` if the database does not answer."""

    def create_indexes(self, indexes: Indexes) -> bool:
        """Create these indexes and Graphiti's where they are missing, and return whether any was."""

    async def graphiti_driver(self) -> "GraphDriver":
        """Open Graphiti's own driver on the same graph."""

    def close(self) -> None: ...
