"""Memories that are saved on purpose, and not captured from a conversation."""

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.core.kinds import Group
from soulgraph.core.messages import Message, Place
from soulgraph.graph import items
from soulgraph.store.store import Store


def save(store: Store, text: str, group: Group, place: Place | None) -> Item:
    """Store a text as a saved memory, and return it. Saving the same words in the same place twice keeps one memory."""
    key = make_id("saved", store.projects.resolve(place).id if place else "", group, text)
    message = Message(
        key=key,
        source_id=key,
        session=None,
        place=place,
        at=store.now(),
        role="assistant",
        text=text,
        origin="saved",
        via="saved",
        group=group,
    )
    store.add([message])
    if not (found := items.by_id(store.graph, [message.id])):
        raise SoulgraphError("These very words were forgotten earlier, so they were not saved. Reword them to save.")
    return found[0]
