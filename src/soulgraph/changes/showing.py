"""Shows one item whole: its state, its earlier words, and the turns around it."""

from collections.abc import Collection

from soulgraph.changes import memories
from soulgraph.core.errors import NotFound
from soulgraph.core.items import Decision, Episode, Fact, Item, Principle
from soulgraph.core.times import iso
from soulgraph.graph import episodes, items
from soulgraph.protocol.results.changes import MemoryJson, Shown, Wording
from soulgraph.recall.explore import successor_of
from soulgraph.recall.marks import MemoryMarks
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


def find(view: Visibility, reference: str) -> Item:
    """Return the item with this id or id prefix. A principle's prefix may be shorter than that of other items."""
    try:
        principle = verdicts.get(view.store, reference)
    except NotFound:
        return view.item(reference)
    return view.checked(principle)


def _earlier_words(store: Store, item: Item) -> list[Wording]:
    if isinstance(item, Principle):
        changes = zip(item.history, item.history[1:], strict=False)
        return [{"text": old.text, "until": iso(new.at)} for old, new in changes if old.text != new.text]
    return [{"text": one.old_text, "until": iso(one.at)} for one in store.cached(Rewordings).of(item.id)]


def to_json(store: Store, item: Item, hidden: Collection[str] = ()) -> MemoryJson:
    """`hidden` holds the ids of the projects that the caller may not see."""
    replaces: tuple[str | None, ...] = ()
    if isinstance(item, Decision | Fact):
        replaces = item.replaces if isinstance(item, Decision) else (item.replaces,)
    successor = successor_of(store, item, hidden)
    return {
        **item.to_full_json(),
        "invalid_at": iso(item.until) if item.until else None,
        "replaced_by": successor,
        "replaces": [{"id": one.id, "text": one.text} for one in items.by_id(store.graph, filter(None, replaces))],
        "earlier_words": _earlier_words(store, item),
        "mark": store.cached(MemoryMarks).verdict(item),
        "not_editable": verdicts.edit_refusal(item) if isinstance(item, Principle) else memories.refusal(item),
    }


def show(view: Visibility, reference: str, turns: int) -> Shown:
    store, item = view.store, find(view, reference)
    cited = sorted(view.shown(items.by_id(store.graph, item.sources)), key=lambda one: one.at)
    # A decision, fact or lesson was stated in its first source. Other derived items come from no one place.
    origin = (
        next((one for one in cited if one.id == item.sources[0]), None) if isinstance(item, Decision | Fact) else item
    )
    around = episodes.around(store.graph, origin, turns, turns) if isinstance(origin, Episode) else []
    return {
        "item": to_json(store, item, view.hidden),
        "turns": [turn.to_json() for turn in around],
        "evidence": [one.to_json() for one in cited],
    }
