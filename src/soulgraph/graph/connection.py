"""The connection to the graph database."""

import asyncio
import re
import threading
import uuid
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from soulgraph.core.errors import DatabaseUnavailable, SoulgraphError
from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.graph.clients import Rows
from soulgraph.graph.servers import open_database

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver

FORMAT = 2

_WRITE_CLAUSE = re.compile(r"\b(?:CREATE|MERGE|SET|DELETE|REMOVE) ")
_RETURN_META = "RETURN m.format AS format, m.store_id AS id, m.last_seq AS last_seq"
# Setting a property first makes Neo4j lock the node, so that two writers cannot both pass the test that follows.
_CLAIM_SEQS = """MATCH (m:Meta) SET m.lock = true REMOVE m.lock
    WITH m WHERE m.last_seq < $first SET m.last_seq = $last RETURN 1 AS claimed"""

INDEXES = {
    "Item": ("uuid", "seq", "kind", "session", "at"),
    "Action": ("uuid", "seq", "session", "path"),
    "Session": ("uuid", "last_at"),
    "Project": ("uuid",),
    "State": ("uuid",),
    "Forgotten": ("uuid",),
    "RepositoryFile": ("uuid",),
}


class Graph:
    """A connection to the embedded database's socket, or to a server's URL. Any thread may use it.

    `query` runs soulgraph's own Cypher. `driver` and `run` are for Graphiti's code, which is loaded only if it is used.
    """

    def __init__(self, target: Path | str) -> None:
        self.has_failed = False  # a query or a write failed, and `Store.recover` has not run since
        self.outage: str | None = None  # why the latest query got no answer
        self.writes = 0  # queries that may have changed the graph; the web page redraws when this moves
        self.client = open_database(target)
        self.is_neo4j = self.client.name == "neo4j"
        self._driver: GraphDriver | None = None
        self._opening_driver = threading.Lock()
        found = self.query(f"MATCH (m:Meta) {_RETURN_META}")
        if found:
            refuse_newer(found[0]["format"])
        # If a database index was created, the store must compact the append-only log.
        self.has_new_index = self.client.create_indexes(INDEXES)
        meta = found[0] if found else self._create_meta()
        self.store_id: str = meta["id"]
        self.last_seq: int = meta["last_seq"]  # every write with a seq up to this one has ended
        self._last_asked_for = 0  # a seq; above `last_seq` when the database did not answer a claim
        self.project_names: dict[str, str] = {}  # by id; kept up to date by graph.projects

    def _create_meta(self) -> dict[str, Any]:
        create = "MERGE (m:Meta {uuid: 'meta'}) ON CREATE SET m.format = $format, m.store_id = $id, m.last_seq = 0"
        return self.query(f"{create} {_RETURN_META}", format=FORMAT, id=uuid.uuid4().hex)[0]

    def renew_id(self) -> None:
        """Give the store a new id after writes were lost. The index and the transcript offsets then start afresh."""
        self.store_id = uuid.uuid4().hex
        self.query("MATCH (m:Meta) SET m.store_id = $id", id=self.store_id)

    @property
    def driver(self) -> "GraphDriver":
        """Graphiti's driver for this graph. Take it outside `run`, and use it inside."""
        with self._opening_driver:
            if self._driver is None:
                self._driver = self.run(self.client.graphiti_driver())
                self.has_new_index = True  # it has created those of Graphiti's that were missing
            return self._driver

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, name="graphiti", daemon=True).start()
        return loop

    def run[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine that uses `driver` on the driver's event loop, and wait for it."""
        try:
            with self.client.naming_faults():
                return asyncio.run_coroutine_threadsafe(work, self._loop).result()
        except Exception:
            self.has_failed = True
            raise

    def query(self, cypher: str, /, **params: Any) -> Rows:
        """Run one query. People's text goes in `params`, never in `cypher`.

        Cut and join text in Python: on multi-byte text, FalkorDB's own functions for that can abort the server.
        Put WITH between two removals of a property: asked to remove two at once, FalkorDB 4.16 can drop a third.
        """
        let_hooks_go_first()
        try:
            rows = self.client.query(cypher, params)
        except Exception as error:
            self.has_failed = True
            self.outage = str(error) if isinstance(error, DatabaseUnavailable) else None
            raise
        self.outage = None
        if _WRITE_CLAUSE.search(cypher):
            self.writes += 1
        return rows

    def ensure_index(self, label: str, *properties: str) -> None:
        self.has_new_index |= self.client.create_indexes({label: properties})

    @contextmanager
    def reserve_seqs(self, count: int) -> Iterator[Iterator[int]]:
        """Reserve `count` sequence numbers for one write. They are used up even if the write fails.

        The caller must hold the store's write lock.
        """
        # A claim that got no answer may or may not be stored. So its numbers are skipped, but `last_seq` does not move:
        # cursors copy it, and one that is ahead of the database would miss episodes after a restart.
        used = max(self.last_seq, self._last_asked_for)
        first, last = used + 1, used + count
        self._last_asked_for = last
        if not self.query(_CLAIM_SEQS, first=first, last=last):
            self._last_asked_for = used
            raise SoulgraphError(
                "Another soulgraph has written to this database. Only one home may use it; other devices use "
                "`soulgraph connect`. Run `soulgraph stop`, then try again."
            )
        try:
            yield iter(range(first, last + 1))
        finally:
            self.last_seq = last

    def close(self) -> None:
        self.client.close()
        if self._driver:
            try:
                self.run(self._driver.close())
            finally:
                self._loop.call_soon_threadsafe(self._loop.stop)


def refuse_newer(found: int) -> None:
    """Raise if `found` is a storage format that is newer than this version can read."""
    if found > FORMAT:
        raise SoulgraphError(
            f"This memory has format {found}, from a newer soulgraph; this one reads format {FORMAT}. "
            "Nothing was changed. Upgrade soulgraph."
        )
