"""Removal of leftover copies of text that was deleted from the graph, or hidden by isolation."""

import uuid

from soulgraph.store import backups, migration
from soulgraph.store.store import Store

LATEST = "erasure:latest"


def erase_traces(store: Store) -> None:
    """Rewrite or delete the files that may still hold deleted text.

    These are the search index, the database's append-only log, the backups, the snapshots for hooks, and the log files.
    """
    record(store)
    with store.writing():
        store.index.rebuild()
    if store.database:
        backups.replace_all(store.home, store.database)
    migration.delete_exports(store.home)
    for copy in (store.home.snapshot, store.home.guards):
        copy.unlink(missing_ok=True)
    for log in store.home.root.glob(f"{store.home.log.name}*"):
        log.write_bytes(b"")


def record(store: Store) -> None:
    """Record an erasure, so that each device rewrites the files that it made from the memory."""
    store.state.set(LATEST, uuid.uuid4().hex)


def latest(store: Store) -> str:
    """A value that changes with each `forget`, each change of isolation, and each erasure of secrets."""
    return str(store.state.get(LATEST, ""))
