"""The client for FalkorDB, embedded or on a server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import redis
from falkordb import FalkorDB
from falkordb.helpers import stringify_param_value
from falkordb.query_result import ResultSetScalarTypes, parse_scalar

from soulgraph.core.errors import DatabaseUnavailable, SoulgraphError
from soulgraph.graph.clients import GRAPH_NAME, LONGEST_QUERY_SECONDS, Indexes, Rows

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver

QUERIES_AT_ONCE = 16  # FalkorDB's Docker image refuses a query when more than 25 are waiting
ROW_CAP_WARNING = "The FalkorDB server returns {:,} rows at most. Start it with `RESULTSET_SIZE -1` in FALKORDB_ARGS."
QUERY_LOG_WARNING = (
    "The FalkorDB server keeps its recent queries, forgotten text included. Start it with `CMD_INFO no`."
)
EFFECTS_OFF = 10**12  # an EFFECTS_THRESHOLD so high that no write reaches it; see `graph.embedded`
EFFECTS_WARNING = (
    f"FalkorDB can crash after it replays an append-only log. Start it with `EFFECTS_THRESHOLD {EFFECTS_OFF}`."
)

# Graphiti's indexes of entities and facts, which its search needs. They are listed here because importing Graphiti
# is slow and takes much memory; a test compares the lists. Its indexes of episodes and of their mentions are
# large and soulgraph does not use them, so they are left to Graphiti's driver, which creates them when it connects.
GRAPHITI_NODE_INDEXES = {
    "Entity": ("uuid", "group_id", "name", "created_at"),
    "Community": ("uuid",),
    "Saga": ("uuid", "group_id", "name"),
}
GRAPHITI_FACT_INDEX = ("uuid", "group_id", "name", "created_at", "expired_at", "valid_at", "invalid_at")
_STOP_WORDS = (  # noqa: SIM905
    "a is the an and are as at be but by for if in into it no not of on or such that their then there these they this "
    "to was will with"
).split()
GRAPHITI_TEXT_INDEXES = {
    "Entity": f"(n:Entity) ON (n.name, n.summary, n.group_id) OPTIONS {{stopwords: {_STOP_WORDS}}}",
    "Community": f"(n:Community) ON (n.name, n.group_id) OPTIONS {{stopwords: {_STOP_WORDS}}}",
    "RELATES_TO": "()-[n:RELATES_TO]-() ON (n.name, n.fact, n.group_id)",
}

_PLAIN = {ResultSetScalarTypes[name].value for name in ("VALUE_NULL", "VALUE_STRING", "VALUE_INTEGER")}
_LIST, _MAP = ResultSetScalarTypes.VALUE_ARRAY.value, ResultSetScalarTypes.VALUE_MAP.value


class FalkorClient:
    """A connection to the graph of this name. `url` is a server's, or `unix://` and the embedded database's socket."""

    name = "falkordb"

    def __init__(self, url: str, graph_name: str = GRAPH_NAME) -> None:
        self._url, self._graph_name = url, graph_name
        self._options: dict[str, Any] = {"socket_connect_timeout": 5, "socket_timeout": LONGEST_QUERY_SECONDS + 30}
        if not url.startswith("unix:"):
            self._options["socket_keepalive"] = True
        self._database = FalkorDB.from_url(url, **self._options)
        self._graph = self._database.select_graph(graph_name)
        self._slots = threading.Semaphore(QUERIES_AT_ONCE)
        try:
            limits = dict(self._database.execute_command("GRAPH.CONFIG", "GET", "*"))
        except redis.exceptions.NoPermissionError:  # as on a managed server
            limits = {}
        self._row_cap: int = limits.get("RESULTSET_SIZE", -1)
        # Without a timeout of its own, a read on FalkorDB's Docker image would be ended after one second.
        self._timeout_ms: int = min(LONGEST_QUERY_SECONDS * 1000, limits.get("TIMEOUT_MAX") or 2**31)
        faults = {
            ROW_CAP_WARNING.format(self._row_cap): self._row_cap > 0,
            QUERY_LOG_WARNING: limits.get("CMD_INFO") and limits.get("MAX_INFO_QUERIES"),
            EFFECTS_WARNING: limits.get("EFFECTS_THRESHOLD", EFFECTS_OFF) < EFFECTS_OFF,
        }
        self.warnings = [warning for warning, applies in faults.items() if applies]

    def query(self, cypher: str, params: dict[str, Any]) -> Rows:
        header = " ".join(f"`{name}`={stringify_param_value(_sendable(value))}" for name, value in params.items())
        text, options = f"CYPHER {header} {cypher}", ("--compact", "timeout", self._timeout_ms)
        with self.naming_faults(), self._slots:
            reply = self._database.execute_command("GRAPH.QUERY", self._graph_name, text, *options)
        if isinstance(reply[-1], redis.ResponseError):  # in place of the statistics, if the query failed as it ran
            raise reply[-1]
        if len(reply) == 1:  # it has no RETURN
            return []
        columns, rows, _ = reply
        # The server silently truncates a result at its cap, so a result of just that length may be incomplete.
        if len(rows) == self._row_cap > 0:
            raise SoulgraphError(ROW_CAP_WARNING.format(self._row_cap))
        names = [name for _, name in columns]
        return [dict(zip(names, self._values(row), strict=True)) for row in rows]

    def _values(self, cells: list[Any]) -> list[Any]:
        """Decode a reply's pairs of a type and a value.

        The library's own decoder makes several calls for each value, which was most of the client's time for a read.
        """
        return [value if kind in _PLAIN else self._compound(kind, value) for kind, value in cells]

    def _compound(self, kind: int, value: Any) -> Any:
        if kind == _MAP:
            return dict(zip(value[::2], self._values(value[1::2]), strict=True))
        return self._values(value) if kind == _LIST else parse_scalar([kind, value], self._graph)

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (redis.ConnectionError, redis.TimeoutError) as error:
            raise DatabaseUnavailable(f"The database does not answer ({error}). Run `soulgraph doctor`.") from error

    def create_indexes(self, indexes: Indexes) -> bool:
        missing = list(self._missing_indexes({**GRAPHITI_NODE_INDEXES, **indexes}))
        for cypher in missing:
            self.query(cypher, {})
        return bool(missing)

    def _missing_indexes(self, by_label: Indexes) -> Iterator[str]:
        """Yield the statements that create them. Range indexes come first, as FalkorDB 6 requires."""
        present = self._present_indexes()
        for label, names in {**by_label, "RELATES_TO": GRAPHITI_FACT_INDEX}.items():
            if wanted := [f"n.{name}" for name in names if (label, name, "RANGE") not in present]:
                pattern = f"()-[n:{label}]-()" if label == "RELATES_TO" else f"(n:{label})"
                yield f"CREATE INDEX FOR {pattern} ON ({', '.join(wanted)})"
        for label, definition in GRAPHITI_TEXT_INDEXES.items():
            if (label, "name", "FULLTEXT") not in present:
                yield f"CREATE FULLTEXT INDEX FOR {definition}"

    def _present_indexes(self) -> set[tuple[str, str, str]]:
        """Return the label, the property and the kind of each index."""
        rows = self.query("CALL db.indexes() YIELD label, types", {})
        return {(row["label"], name, kind) for row in rows for name, kinds in row["types"].items() for kind in kinds}

    def drop_unused_indexes(self) -> None:
        """Drop Graphiti's indexes of episodes and mentions, which format 1 had. They took a quarter of the memory."""
        patterns = {"Episodic": "(n:Episodic)", "MENTIONS": "()-[n:MENTIONS]-()"}
        for label, name, kind in self._present_indexes():
            if label in patterns and name in ("uuid", "group_id", "created_at", "valid_at") and kind == "RANGE":
                self.query(f"DROP INDEX FOR {patterns[label]} ON (n.{name})", {})

    async def graphiti_driver(self) -> "GraphDriver":
        from soulgraph.graph.driver import open_falkordb

        return await open_falkordb(self._url, self._graph_name, self._timeout_ms, self._options)

    def close(self) -> None:
        self._database.connection.connection_pool.disconnect()


def _sendable(value: Any) -> Any:
    """Return a query's parameters as FalkorDB takes them: times as ISO 8601 text in UTC, and no NUL in any text."""
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, dict):
        return {name: _sendable(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_sendable(inner) for inner in value]
    return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
