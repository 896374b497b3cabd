"""Memories that are saved on purpose, and not captured from a conversation."""

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.core.kinds import Group, Role
from soulgraph.core.messages import Message, Place
from soulgraph.graph import items
from soulgraph.graph.nodes import storable
from soulgraph.store import journal
from soulgraph.store.store import Store


def save(store: Store, text: str, group: Group, place: Place | None, role: Role = "assistant") -> Item:
    """Store a text as a saved memory, and return it. Saving the same words in the same place twice keeps one memory."""
    key = make_id("saved", store.projects.resolve(place).id if place else "", group, text)
    return _save(store, make_id(role, key) if role == "user" else key, text, group, place, role)


def _save(store: Store, key: str, text: str, group: Group, place: Place | None, role: Role) -> Item:
    message = Message(
        key=key,
        source_id=key,
        session=None,
        place=place,
        at=store.now(),
        role=role,
        text=text,
        origin="saved",
        via="saved",
        group=group,
    )
    is_new = store.add([message])["episodes"]
    if not (found := items.by_id(store.graph, [message.id])):
        raise SoulgraphError("These very words were forgotten earlier, so they were not saved. Reword them to save.")
    if is_new:
        journal.note_new(found[0])
    elif found[0].text != storable(text):  # the memory that had these words has been edited since
        return _save(store, make_id(key), text, group, place, role)
    return found[0]
