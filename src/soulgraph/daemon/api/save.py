"""Memories saved on purpose, rather than captured from a conversation."""

from typing import Annotated, Any

from pydantic import StringConstraints

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Group
from soulgraph.core.messages import Message, Place
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.graph import items
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility

type Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000_000)]


@device_op
def save(
    device: Device,
    *,
    caller: Caller,
    text: Text,
    project: str | None = None,
    group: Group = "raw",
    everywhere: bool = False,
) -> dict[str, Any]:
    """For the named project, or `everywhere`, or else for the caller's."""
    target = {"project": project, "everywhere": everywhere}
    return dict(device.call("store_saved", text=redact(text), group=group, **target, **caller.arguments()))


@op
def store_saved(
    store: Store, *, view: Visibility, text: Text, group: Group, project: str | None = None, everywhere: bool = False
) -> dict[str, Any]:
    """Saving the same words in the same place twice keeps one memory."""
    place = view.destination(Place(project) if project else None if everywhere else view.caller.place)
    key = make_id("saved", store.projects.resolve(place).id if place else "", group, text)
    message = Message(key, key, None, place, store.now(), "assistant", text, "saved", via="saved", group=group)
    store.add([message])
    found = items.by_id(store.graph, [message.id])
    if not found:
        raise SoulgraphError("These very words were forgotten earlier, so they were not saved. Reword them to save.")
    return dict(found[0].to_json())
