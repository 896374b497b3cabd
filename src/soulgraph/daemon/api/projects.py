"""Following a repository that moves, and merging two projects."""

import os
import threading
import time
from typing import Any

from soulgraph.core.messages import Place
from soulgraph.core.places import locate
from soulgraph.daemon import workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, device_service, op, service, step
from soulgraph.graph import episodes
from soulgraph.graph.merging import counts
from soulgraph.guards.adopt import join_twins
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync, fact_edges
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.store import merging
from soulgraph.store.store import Store


@op
def note_place(store: Store, *, place: Place) -> list[str]:
    """Let a known project see its repository as it is now. Returns the folders where that was before."""
    if place.mark and store.projects.find(place):
        store.projects.resolve(place)
    return store.projects.former_paths(place)


@device_op
def note_known_places(device: Device) -> None:
    """So that a project can follow its repository, even if that is moved before the next session there."""
    for path in (path for project in device.call("projects") for path in project["paths"]):
        if os.path.isdir(path) and (place := locate(path)).path == path:
            device.call("note_place", place=place)


@device_service
def note_places_at_start(device: Device, stopping: threading.Event) -> None:
    note_known_places(device)


@op
def merge_projects(store: Store, *, source: str, target: str, confirm: bool = False) -> dict[str, Any]:
    """Without `confirm`, only says what would move."""
    with store.reflecting:
        finish_merging(store)
        old, new = store.projects.named(source), store.projects.named(target)
        moved = {"episodes": 0, "sessions": 0}
        if old != new:
            moved["sessions"] = len(episodes.sessions(store.graph, project_id=old.id))
            moved |= {f"{kind}s": number for kind, number in sorted(counts(store.graph, old.id).items())}
            if confirm:
                store.projects.join(old.id, new.id)
                finish_merging(store)
                workers.reflect(store)
    shown = {key: {"id": p.id, "name": p.name, "paths": p.paths} for key, p in (("source", old), ("target", new))}
    return shown | {"merged": confirm, "counts": moved, "isolated": old.isolated or new.isolated}


@step(order=0)
def finish_merging(store: Store) -> None:
    merging.finish(store, _derive)


@service
def keep_merging(store: Store, stopping: threading.Event) -> None:
    """For a merge that was cut short, and for a project that an old export brings back."""
    bell = workers.Bell(store)
    while not stopping.is_set():
        bell.wait()
        if store.projects.being_merged and time.monotonic() >= store.busy_until:
            finish_merging(store)


def _derive(store: Store, source: str, target: str) -> None:
    fact_edges.mirror(store, source, ["decision", *knowledge.KINDS], [])
    decision_sync.unsettle(store, [target])
    decision_sync.settle(store)
    knowledge.sync(store, target)
    store.part(PrincipleUpdater).update()
    join_twins(store, target)
