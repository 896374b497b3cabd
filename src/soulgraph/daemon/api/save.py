"""Memories saved on purpose, rather than captured from a conversation."""

from typing import Annotated, Any

from pydantic import StringConstraints

from soulgraph.config.errors import SoulgraphError
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.graph import items
from soulgraph.graph.model import Group, Message, Place, make_id
from soulgraph.ingest.places import locate
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store

type Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000_000)]


@device_op
def save(
    device: Device, *, text: Text, project: str | None = None, group: Group = "raw", cwd: str | None = None
) -> dict[str, Any]:
    place = Place(project) if project else locate(cwd) if cwd else None
    return dict(device.call("store_saved", text=redact(text), place=place, group=group))


@op
def store_saved(store: Store, *, text: Text, place: Place | None, group: Group) -> dict[str, Any]:
    """Saving the same words in the same place twice keeps one memory."""
    key = make_id("saved", store.projects.resolve(place).id if place else "", group, text)
    message = Message(key, key, None, place, store.now(), "assistant", text, "saved", via="saved", group=group)
    store.add([message])
    found = items.by_id(store.graph, [message.id])
    if not found:
        raise SoulgraphError("These very words were forgotten earlier, so they were not saved. Reword them to save.")
    return found[0].to_json()
