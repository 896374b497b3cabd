"""Looking after what is stored: forgetting, export and restore, backups, and the index's agreement with the graph."""

import threading
from collections import Counter
from typing import Any

from soulgraph.config.errors import SoulgraphError
from soulgraph.daemon import registry, workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op, service, status_part
from soulgraph.graph import items
from soulgraph.store import backups, forgetting
from soulgraph.store.store import Store
from soulgraph.store.transfer import Exports, Restorer

PREVIEWED = 50


@op
def forget(
    store: Store,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    query: str | None = None,
    confirm: bool = False,
) -> dict[str, Any]:
    """Without `confirm`, only says what would be removed."""
    with store.reflecting:
        forgetting.finish(store, registry.on_forget, workers.reflect)
        plan = forgetting.plan(store, id=id, session=session, project=project, query=query)
        doomed = items.by_id(store.graph, plan.items)
        counts = Counter(f"{item.kind}s" for item in doomed)
        removed = confirm and bool(doomed or plan.actions or plan.project_id)
        if removed:
            forgetting.begin(store, plan)
            forgetting.finish(store, registry.on_forget, workers.reflect)
    shown = [item.to_json() for item in doomed[:PREVIEWED]]
    return {"removed": removed, "counts": {"episodes": 0, **counts, "actions": len(plan.actions)}, "items": shown}


@device_op
def purge(device: Device) -> None:
    """After `forget`: renew what this device keeps of the store."""
    device.call("refresh_snapshot")


@service
def finish_forgetting(store: Store, stopping: threading.Event) -> None:
    forgetting.finish(store, registry.on_forget, workers.reflect)


@op
def dump(store: Store, *, name: str, offset: int) -> str:
    return store.part(Exports).page(name, offset)


@op
def restore(store: Store, *, records: list[dict[str, Any]]) -> dict[str, Any]:
    return store.part(Restorer).add(records, registry.on_forget)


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
        counts = items.counts(store.graph)
        differs: bool = store.index.status()["items"] != sum(counts[kind] for kind in items.INDEXED_KINDS)
        if differs:
            store.index.rebuild()
            store.announce([])
        return differs
