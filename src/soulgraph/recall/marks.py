"""What the person has said about single memories: that one is wrong, or should not come up again."""

from collections.abc import Iterable
from typing import Literal

from soulgraph.core.items import Item
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.index.rows import digest
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

type MemoryMark = Literal["wrong", "mute", "clear"]

_KEY = "recall:marks"


class MemoryMarks(Cached):
    """The person's marks on memories.

    A mark also covers the same text said elsewhere. A decision, fact or lesson shares its mark with its source turn.
    """

    def __init__(self, store: Store) -> None:
        self._state = store.state
        self._load()

    def of(self, item: Item) -> MemoryMark | None:
        if not self._verdicts:
            return None
        return next(filter(None, map(self._verdicts.get, _keys(item))), None)

    def set(self, item: Item, verdict: MemoryMark) -> None:
        keys = _keys(item)
        marks = {key: mark for key, mark in self._marks.items() if not set(keys) & set(mark["covers"])}
        self._save(marks if verdict == "clear" else marks | {item.id: {"verdict": verdict, "covers": keys}})

    def forget(self, ids: Iterable[str]) -> None:
        if gone := self._marks.keys() & set(ids):
            self._save({key: mark for key, mark in self._marks.items() if key not in gone})

    def _save(self, marks: object) -> None:
        self._state.set(_KEY, marks)
        self._load()

    def _load(self) -> None:
        self._marks = self._state.get(_KEY, {})
        self._verdicts: dict[str, MemoryMark] = {
            name: mark["verdict"] for mark in self._marks.values() for name in mark["covers"]
        }


def _keys(item: Item) -> list[str]:
    """Return the keys that a mark on this item covers: its id, a hash of its text, and the turn that stated it."""
    return [item.id, str(digest(item.text)), *(item.sources[:1] if item.kind in KNOWLEDGE else ())]
