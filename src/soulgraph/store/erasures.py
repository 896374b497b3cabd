"""Clears away the copies of words that have been deleted from the graph, or taken out of sight."""

import uuid

from soulgraph.store import backups
from soulgraph.store.store import Store

LATEST = "erasure:latest"


def erase_traces(store: Store) -> None:
    """Deleted text stays in the index's segments, the database's log and the backups until they are written anew."""
    note(store)
    with store.writing():
        store.index.rebuild()
    if store.database:
        backups.replace_all(store.home, store.database)
    for copy in (store.home.snapshot, store.home.guards):
        copy.unlink(missing_ok=True)
    for log in store.home.root.glob(f"{store.home.log.name}*"):
        log.write_bytes(b"")


def note(store: Store) -> None:
    """Have each device renew the files that it wrote from the memory."""
    store.state.set(LATEST, uuid.uuid4().hex)


def latest(store: Store) -> str:
    """A value that changes with each `forget`, each change of isolation, and each erasure of secrets."""
    return str(store.state.get(LATEST, ""))
