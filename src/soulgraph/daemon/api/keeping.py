"""Looking after what is stored: export and restore, backups, and the index's agreement with the graph."""

import threading
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import registry, workers
from soulgraph.daemon.api.forgetting import carry_out
from soulgraph.daemon.api.upgrading import erase_secrets
from soulgraph.daemon.registry import op, service, status_part
from soulgraph.graph import items
from soulgraph.store import backups
from soulgraph.store.store import Store
from soulgraph.store.transfer import Exports, Restorer


@op
def dump(store: Store, *, name: str, offset: int) -> str:
    return store.part(Exports).page(name, offset)


@op
def restore(store: Store, *, records: list[dict[str, Any]]) -> dict[str, Any]:
    restorer = store.part(Restorer)
    result = restorer.add(records, registry.on_forget)
    if result["complete"]:
        if not (plan := restorer.forgotten_there()).is_empty:
            carry_out(store, plan)
        erase_secrets(store)  # an earlier release may have written it
    return result


@op
def back_up(store: Store) -> str:
    if not store.database:
        raise SoulgraphError("A database server has its own backups. `soulgraph export FILE` makes a portable copy.")
    return str(backups.make(store.home, store.database))


@service
def keep_backups(store: Store, stopping: threading.Event) -> None:
    bell = workers.Bell(store)
    while store.database and not stopping.is_set():
        bell.wait()
        bell.wait_for_quiet()
        if backups.is_due(store.home) and items.counts(store.graph)["episode"]:
            backups.make(store.home, store.database)


@status_part
def backup_status(store: Store) -> dict[str, Any]:
    return {"last_backup": next((path.name for path in reversed(backups.listed(store.home))), None)}


@op
def mend_index(store: Store) -> bool:
    """Rebuild the index if it does not hold as many items as the graph. Returns whether it had to."""
    with store.writing():
        differs: bool = store.index.status()["items"] != items.count_indexed(store.graph)
        if differs:
            store.index.rebuild()
            store.announce([])
        return differs
