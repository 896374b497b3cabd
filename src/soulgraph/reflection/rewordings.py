"""The person's own words for a decision, fact, lesson or saved memory.

Each rewording is a signal that holds the new words and the old, so the item can be derived again without losing either.
"""

from collections import defaultdict
from dataclasses import replace

from soulgraph.core.ids import make_id
from soulgraph.core.items import Decision, Fact, Item, Rewording, only
from soulgraph.graph import signals
from soulgraph.reflection.decisions import detect
from soulgraph.store import journal
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store


class Rewordings(Cached):
    """All rewordings in memory. Writers must hold `store.reflecting`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_item: dict[str, list[Rewording]] = defaultdict(list)
        for rewording in only(Rewording, signals.select(store.graph, ["rewording"])):
            self._by_item[rewording.item].append(rewording)

    def of(self, item_id: str) -> list[Rewording]:
        """Return an item's rewordings, oldest first."""
        return self._by_item.get(item_id, [])

    def add(self, item: Item, text: str) -> None:
        earlier, now = self.of(item.id), self._store.now()
        rewording = Rewording(
            id=make_id("rewording", item.id, earlier[-1].id if earlier else "", str(now)),
            text=text,
            at=now,
            project_id=item.project_id,
            sources=item.cited,
            item=item.id,
            old_text=item.text,
        )
        journal.note_new(rewording)
        self._by_item[item.id] += self._store.put([rewording])

    def applied[T: (Decision, Fact)](self, item: T) -> T:
        """Return the item in the person's latest words, if they have reworded it."""
        if not (rewordings := self.of(item.id)):
            return item
        text = rewordings[-1].text
        if isinstance(item, Decision):
            return detect.reworded(item, text)
        # A model's value or cause that the new words leave out may be just what was wrong.
        value, reason = (part if part.casefold() in text.casefold() else "" for part in (item.object, item.reason))
        return replace(item, text=text, object=value, reason=reason)
