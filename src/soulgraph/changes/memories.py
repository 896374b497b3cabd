"""Rewording a decision, fact, lesson or saved memory."""

from collections.abc import Sequence
from dataclasses import replace

from soulgraph.changes import restoring
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Decision, Episode, Fact, Item
from soulgraph.graph import entities, items
from soulgraph.reflection.decisions import decision_sync, detect, manual
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.store import journal
from soulgraph.store.store import Store

LONGEST = 2000  # characters of a decision, fact or lesson


def refusal(item: Item) -> str | None:
    """Say why an item's words cannot be edited and what to do instead, or return None if they can."""
    if isinstance(item, Decision | Fact) or (isinstance(item, Episode) and item.via == "saved"):
        return None
    if not isinstance(item, Episode):
        return f"A {item.kind} is written from other memories. Edit those, or remove it with `soulgraph forget`."
    if item.via == detect.RECORDED:
        return f"This is the record of a decision. Edit the decision itself, {detect.decision_id(item.id)[:10]}."
    if item.via == "document":
        return "This is a part of a document. Edit the file, and run `soulgraph import` on it again."
    return (
        f"A message from a transcript stays as it was said. Keep it out of recall with `soulgraph mute {item.id[:10]}`,"
        " and save the right words with `soulgraph remember`."
    )


def reword(store: Store, item: Item, text: str) -> Item:
    """Give an item new words under the same id, and return it. The old words stay as its history."""
    if why_not := refusal(item):
        raise SoulgraphError(f"Nothing was changed. {why_not}")
    if isinstance(item, Decision):
        item = manual.get(store, item.id)
    if not isinstance(item, Episode):
        text = " ".join(text.split())
        if len(text) > LONGEST:
            raise SoulgraphError(f"Nothing was changed. A {item.kind} has at most {LONGEST:,} characters. Shorten it.")
    if text == item.text:
        return item
    store.cached(Rewordings).add(item, text)
    journal.note_old(item)
    if isinstance(item, Decision):
        decision_sync.mark(store, item, confirmed=item.confirmed_at or store.now())
        store.put([store.cached(Rewordings).applied(item)])
    elif isinstance(item, Episode):
        entities.forget(store.graph, [item.id])  # the next reflection finds those that the new words mention
        store.put([replace(item, text=text)])
    restoring.derive(store, [item])
    return items.one(store.graph, item.id)


def drop_rewordings(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the rewordings of items that are being forgotten."""
    store.remove(one.id for item in forgotten for one in store.cached(Rewordings).of(item.id))
