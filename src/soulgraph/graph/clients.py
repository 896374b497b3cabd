"""What `Graph` needs from a database's client library."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver

GRAPH_NAME = "soulgraph"
LONGEST_QUERY_SECONDS = 300

WRONG_PASSWORD = "{} refuses the user or password. Correct them in database.url."
NO_ANSWER = "{} does not answer. Start it, or correct database.url."
UNUSABLE = "{} cannot be used: {}. Correct database.url."

type Rows = list[dict[str, Any]]
type Indexes = Mapping[str, Sequence[str]]  # the indexed properties of each node label


class DatabaseClient(Protocol):
    """A blocking connection to FalkorDB or Neo4j, which any thread may use."""

    name: str  # "falkordb" or "neo4j"
    warnings: list[str]  # settings of the server that the person should change

    def query(self, cypher: str, params: dict[str, Any]) -> Rows:
        """Run one query. Times come back as ISO 8601 text. Raises `DatabaseUnavailable` without an answer."""

    def naming_faults(self) -> AbstractContextManager[None]:
        """Turn the client library's errors about the connection into soulgraph's own, which name the next step."""

    def create_indexes(self, indexes: Indexes) -> bool:
        """Create these indexes and Graphiti's where they are missing, and return whether any was."""

    async def graphiti_driver(self) -> "GraphDriver":
        """Open Graphiti's own driver on the same graph."""

    def close(self) -> None: ...
