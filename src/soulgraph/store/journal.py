"""Notes what each of the person's own records held before they changed it. `changes.steps` makes an undo of that.

Only records are noted, such as a verdict or a mark. What is derived from them follows when they are put back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from soulgraph.core.items import Item
from soulgraph.graph.nodes import to_node
from soulgraph.store.store import Store

# Where a record is kept: as an item, under a key of the state, as a principle's guard, or as a mark on a memory.
type RecordKind = Literal["item", "state", "guard", "mark"]
type Journal = dict[tuple[RecordKind, str], Any]  # by kind and key: the earlier value as JSON, or None for a new record

_journal: ContextVar[Journal | None] = ContextVar("journal", default=None)


@contextmanager
def kept() -> Iterator[Journal]:
    """Collect what this thread notes. At any other time, noting does nothing."""
    journal: Journal = {}
    token = _journal.set(journal)
    try:
        yield journal
    finally:
        _journal.reset(token)


def note(kind: RecordKind, key: str, before: object) -> None:
    if (journal := _journal.get()) is not None:
        journal.setdefault((kind, key), before)


def note_new(item: Item) -> None:
    note("item", item.id, None)


def note_old(item: Item) -> None:
    """Note an item that is about to be changed or removed."""
    note("item", item.id, to_node(item))


def set_state(store: Store, key: str, value: object) -> None:
    """Set a key of the state, and note what it held."""
    if (before := store.state.get(key)) != value:
        note("state", key, before)
        store.state.set(key, value)
