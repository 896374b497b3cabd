"""What the person has said about single memories: that one is wrong, should not come up again, or was useful."""

from collections.abc import Iterable
from typing import Literal

from soulgraph.core.items import Item
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.index.rows import digest
from soulgraph.store import journal
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

type MemoryMark = Literal["wrong", "mute", "useful", "clear"]

_KEY = "recall:marks"


class MemoryMarks(Cached):
    """The person's marks on memories.

    A mark also covers the same text said elsewhere. A decision, fact or lesson shares its mark with its source turn,
    and a reply with its prompt.
    """

    def __init__(self, store: Store) -> None:
        self._state = store.state
        self._load()

    def of(self, item: Item) -> MemoryMark | None:
        """Return the mark that keeps an item from being injected, if it has one."""
        verdict = self.verdict(item)
        return None if verdict == "useful" else verdict

    def is_useful(self, item: Item) -> bool:
        return self.verdict(item) == "useful"

    def verdict(self, item: Item) -> MemoryMark | None:
        if not self._verdicts:
            return None
        return next(filter(None, map(self._verdicts.get, _keys(item))), None)

    def set(self, item: Item, verdict: MemoryMark, prompt: Item | None = None) -> None:
        """`prompt` is the one that the item replies to."""
        keys = [*_keys(item), *([prompt.id] if prompt else [])]
        marks = {key: mark for key, mark in self._marks.items() if not set(keys) & set(mark["covers"])}
        if verdict != "clear":
            marks[item.id] = {"verdict": verdict, "covers": keys}
        for key in marks.keys() | self._marks.keys():
            if marks.get(key) != self._marks.get(key):
                journal.note("mark", key, self._marks.get(key))
        self._save(marks)

    def restore(self, item_id: str, mark: object) -> None:
        """Put back a mark as `set` noted it in the journal."""
        self._save({key: one for key, one in (self._marks | {item_id: mark}).items() if one})

    def silenced(self) -> list[str]:
        """Return the ids of the items that were muted or marked wrong, oldest mark first."""
        return [key for key, mark in self._marks.items() if mark["verdict"] != "useful"]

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
    if item.kind == "principle":  # muting the prompt that it quotes must not silence a rule
        return [item.id]
    return [item.id, str(digest(item.text)), *(item.sources[:1] if item.kind in KNOWLEDGE else ())]
