"""What claude-soul's tool set needs beyond the other ops."""

from typing import Annotated

from pydantic import Field

from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.graph import facts, items
from soulgraph.graph.model import Item, Place
from soulgraph.ingest.places import locate
from soulgraph.recall.search import Scope, isolated_from
from soulgraph.store.store import Store

MOST_RECENT = 30


@device_op
def project_here(device: Device, *, cwd: str | None) -> str | None:
    """The id of the project that a folder is in, if it is known."""
    return device.call("project_at", place=locate(cwd)) if cwd else None


@op
def project_at(store: Store, *, place: Place) -> str | None:
    return store.projects.id_at(place)


@op
def recently_kept(store: Store, *, days: Annotated[float, Field(gt=0)], project: str | None = None) -> list[Item]:
    """The latest saved memories, decisions and insights, newest first."""
    start, project_id = store.now() - days * 86400, store.projects.id_of(project)
    found = items.by_id(store.graph, facts.saved_ids(store.graph, start))
    found += items.select(store.graph, "decision", start=start) + items.select(store.graph, "insight", start=start)
    scope = Scope(project_id, isolated_from(store, project_id))
    current = [item for item in found if scope.admits(item) and item.until is None]
    return sorted(current, key=lambda item: -item.at)[:MOST_RECENT]
