"""Removal of leftover copies of text that was deleted from the graph, or hidden by isolation."""

import threading
import uuid
from collections.abc import Iterable

from soulgraph.graph import items
from soulgraph.store import backups, migration
from soulgraph.store.store import Store

LATEST = "erasure:latest"
DUE = "forgetting:traces"  # state key: the latest request to erase, and the items that must be indexed again

_erasing = threading.Lock()


def request(store: Store, changed: Iterable[str]) -> None:
    """Note that the disk holds deleted text. `changed` are the ids of the items that were altered and stay."""
    with store.writing():
        record(store)
        earlier = store.state.get(DUE, {}).get("changed", ())
        store.state.set(DUE, {"request": latest(store), "changed": sorted({*earlier, *changed})})


def is_due(store: Store) -> bool:
    return store.state.get(DUE) is not None


def finish(store: Store) -> None:
    """Return once the traces are erased for every request so far. It does not wait for a reflection."""
    with _erasing:
        if due := store.state.get(DUE):
            erase_traces(store, due["changed"])
            with store.writing():
                if store.state.get(DUE) == due:  # or else another `forget` came meanwhile
                    store.state.delete(DUE)


def erase_traces(store: Store, changed: Iterable[str]) -> None:
    """Rewrite or delete the files that may still hold deleted text.

    These are the search index, the database's append-only log, the backups and the log files.
    """
    with store.writing():
        store.index.compact(items.by_id(store.graph, changed))
    store.announce([])  # an altered text needs a new vector
    if store.database:
        backups.replace_all(store.home, store.database)
    migration.delete_exports(store.home)
    for log in store.home.root.glob(f"{store.home.log.name}*"):
        log.write_bytes(b"")


def record(store: Store) -> None:
    """Record an erasure, so that each device rewrites the files that it made from the memory."""
    store.state.set(LATEST, uuid.uuid4().hex)


def latest(store: Store) -> str:
    """A value that changes with each `forget`, each change of isolation, and each erasure of secrets."""
    return str(store.state.get(LATEST, ""))
