"""The connection to the graph database: blocking calls on top of Graphiti's asynchronous driver."""

import asyncio
import logging
import re
import threading
import uuid
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import redis

from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.graph.driver import connect

FORMAT = 1

# Graphiti's driver logs the parameters of a failed query, and those are people's text.
logging.getLogger("graphiti_core").setLevel(logging.CRITICAL)

_WRITE_CLAUSE = re.compile(r"\b(?:CREATE|MERGE|SET|DELETE|REMOVE) ")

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
    """A connection to the embedded database's socket, or to a server's URL.

    The driver runs on an event loop in a thread of its own, so any other thread may call `query`.
    """

    def __init__(self, target: Path | str) -> None:
        self.has_failed = False  # a query or a write failed, and `Store.recover` has not run since
        self.writes = 0  # queries that may have changed the graph; the web page redraws when this moves
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="graph", daemon=True).start()
        self.driver = self.run(connect(target))
        self.is_neo4j = self.driver.provider.value == "neo4j"
        found = self.query("MATCH (m:Meta) RETURN m.format AS format, m.store_id AS id, m.last_seq AS last_seq")
        meta = found[0] if found else self._create_meta()
        refuse_newer(meta["format"])
        self.store_id: str = meta["id"]
        self.last_seq: int = meta["last_seq"]  # every write with a seq up to this one has ended
        self.has_new_index = False  # a database index was created, so the store must compact the append-only log
        self.project_names: dict[str, str] = {}  # by id; kept up to date by graph.projects
        for label, properties in INDEXES.items():
            self.ensure_index(label, *properties)

    def _create_meta(self) -> dict[str, Any]:
        meta = {"format": FORMAT, "id": uuid.uuid4().hex, "last_seq": 0}
        self.query("CREATE (:Meta {uuid: 'meta', format: $format, store_id: $id, last_seq: $last_seq})", **meta)
        return meta

    def renew_id(self) -> None:
        """Give the store a new id after writes were lost. The index and the transcript offsets then start afresh."""
        self.store_id = uuid.uuid4().hex
        self.query("MATCH (m:Meta) SET m.store_id = $id", id=self.store_id)

    def run[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the driver's event loop and wait for it. Anything that uses `self.driver` runs here."""
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop).result()
        except Exception as error:
            self.has_failed = True
            if isinstance(error, redis.ConnectionError | redis.TimeoutError):
                raise Unavailable(f"The database does not answer ({error}). Run `soulgraph doctor`.") from error
            raise

    def query(self, cypher: str, /, **params: Any) -> list[dict[str, Any]]:
        """Run one query. People's text goes in `params`, never in `cypher`.

        Cut and join text in Python: on multi-byte text, FalkorDB's own functions for that can abort the server.
        """
        result = self.run(self.driver.execute_query(cypher, **params))
        if _WRITE_CLAUSE.search(cypher):
            self.writes += 1
        if not result:
            return []
        rows: list[dict[str, Any]] = [dict(row) for row in result[0]] if self.is_neo4j else result[0]
        return rows

    def ensure_index(self, label: str, *properties: str) -> None:
        if_not_exists = "IF NOT EXISTS " if self.is_neo4j else ""
        for name in properties:
            cypher = f"CREATE INDEX {if_not_exists}FOR (n:{label}) ON (n.{name})"
            # FalkorDB's driver answers None for an index that exists.
            self.has_new_index |= self.run(self.driver.execute_query(cypher)) is not None

    @contextmanager
    def reserve_seqs(self, count: int) -> Iterator[Iterator[int]]:
        """Reserve `count` sequence numbers for one write. They are used up even if the write fails.

        The caller must hold the store's write lock.
        """
        first, last = self.last_seq + 1, self.last_seq + count
        claim = "MATCH (m:Meta) WHERE m.last_seq < $first SET m.last_seq = $last RETURN 1 AS claimed"
        try:
            if not self.query(claim, first=first, last=last):
                last = self.last_seq
                raise SoulgraphError(
                    "Another soulgraph has written to this database. Only one home may use it; other devices use "
                    "`soulgraph connect`. Run `soulgraph stop`, then try again."
                )
            yield iter(range(first, last + 1))
        finally:
            self.last_seq = last

    def close(self) -> None:
        try:
            self.run(self.driver.close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)


def refuse_newer(found: int) -> None:
    """Raise if `found` is a storage format that is newer than this version can read."""
    if found > FORMAT:
        raise SoulgraphError(
            f"This memory has format {found}, from a newer soulgraph; this one reads format {FORMAT}. "
            "Nothing was changed. Upgrade soulgraph."
        )
