"""Indexes and uniqueness constraints on a Neo4j server.

Neo4j runs writes side by side, so two that MERGE the same new node both create it, unless a constraint forbids that.
So every label's `uuid` gets a constraint, which also serves as its index.
"""

import re
import threading
from collections.abc import Callable, Iterable

from neo4j.exceptions import Neo4jError

from soulgraph.graph.clients import LONGEST_QUERY_SECONDS, Indexes, Rows

# Labels that need a constraint from the start, besides those that `Graph` asks to have indexed.
OTHER_LABELS = ("Meta", "Entity", "Community", "Guard", "GuardEvent", "Survey", "Reading")
FACT_INDEX = "CREATE INDEX relation_uuid IF NOT EXISTS FOR ()-[e:RELATES_TO]-() ON (e.uuid)"  # as Graphiti names it
# Indexes of Graphiti's that soulgraph does not create. The first holds every episode's words, and would slow each
# import. The others would make Neo4j refuse a name of more than 8 KB.
LEFT_OUT = ("episode_content", "name_entity_index", "name_edge_index", "saga_name")
DOUBLED_WARNING = (
    "Neo4j holds {} nodes that share a uuid. Run `soulgraph export FILE`, and import the file into an empty database."
)


class Schema:
    """The indexes that the database has, and the means to add those that are missing."""

    def __init__(self, query: Callable[[str], Rows]) -> None:
        self.warnings: list[str] = []
        self._query = query
        self._lock = threading.Lock()
        rows = query("SHOW INDEXES YIELD name, type, labelsOrTypes, properties, owningConstraint")
        self._names = {row["name"] for row in rows}
        ranges = {(*row["labelsOrTypes"], *row["properties"]): row for row in rows if row["type"] == "RANGE"}
        # A constraint cannot be made beside a plain index of its property, as Graphiti and earlier releases create.
        self._to_replace = {
            key: row["name"] for key, row in ranges.items() if key[1:] == ("uuid",) and not row["owningConstraint"]
        }
        self._indexed = ranges.keys() - self._to_replace.keys()  # each is a label, followed by its properties

    def create(self, indexes: Indexes) -> bool:
        """Create what is missing, wait until it can be used, and return whether anything was missing."""
        wanted = {(label, name) for label, names in indexes.items() for name in names}
        with self._lock:
            missing = (wanted | {(label, "uuid") for label in OTHER_LABELS}) - self._indexed
            for label, name in sorted(missing):
                if name == "uuid":
                    self._make_unique(label)
                else:
                    self._index(label, name)
                self._indexed.add((label, name))
            if missing:
                self._query(FACT_INDEX)
                self._wait()
        return bool(missing)

    def create_for_graphiti(self, statements: Iterable[str]) -> None:
        """Run those of Graphiti's CREATE INDEX statements whose index is missing."""
        with self._lock:
            for cypher in statements:
                name = re.findall(r"INDEX (\w+)", cypher)[0]
                if name not in self._names and name not in LEFT_OUT:
                    self._query(cypher)
            self._wait()

    def _index(self, label: str, name: str) -> None:
        self._query(f"CREATE INDEX IF NOT EXISTS FOR (n:{label}) ON (n.{name})")

    def _make_unique(self, label: str) -> None:
        if plain := self._to_replace.get((label, "uuid")):
            self._query(f"DROP INDEX `{plain}` IF EXISTS")
        try:
            self._query(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.uuid IS UNIQUE")
        except Neo4jError as error:
            if error.code != "Neo.DatabaseError.Schema.ConstraintCreationFailed":
                raise
            self._index(label, "uuid")  # the memory must still open, so that it can be exported
            self.warnings.append(DOUBLED_WARNING.format(label))

    def _wait(self) -> None:
        self._query(f"CALL db.awaitIndexes({LONGEST_QUERY_SECONDS})")
