"""Keep the stored decisions and their timelines in step with the episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes, items
from soulgraph.graph.items import Link
from soulgraph.graph.model import Episode, Item
from soulgraph.reflection.decisions import detect, facts, timeline, turns
from soulgraph.reflection.decisions.statement import clip
from soulgraph.reflection.decisions.timeline import Entry, Similarity
from soulgraph.store.store import Store

# Under this key and a decision's id, what a person did to it: the time at which they `confirmed`, `closed`,
# `reopened` or `dismissed` it, the `episode` it came from, the id it `replaces`, and the time
# of the decision that it `corrects`.
MARKS = "decision:"
_UNSETTLED = "decisions:unsettled"  # projects whose timeline must be worked out again
_EMBEDDER = "decisions:embedder"
_UNPLACED: dict[str, Any] = {
    "status": "inferred",
    "replaces": [],
    "replaced": [],
    "replaced_by": None,
    "conflicts": [],
    "repeats": None,
}


def marks(store: Store, decision_id: str) -> dict[str, Any]:
    found: dict[str, Any] = store.state.get(MARKS + decision_id, {})
    return found


def mark(store: Store, decision: Item, **changes: float | str | None) -> None:
    marked = marks(store, decision.id) | changes | {"episode": decision.sources[0]}
    store.state.set(MARKS + decision.id, {name: value for name, value in marked.items() if value is not None})


def update(store: Store) -> None:
    for batch in store.fresh("decisions"):
        read(store, batch)
    settle(store)


def read(store: Store, new: Sequence[Episode]) -> None:
    """Find the decisions in these episodes, and again in those whose meaning they may have changed."""
    touched = {turn.episode.id: turn for turn in turns.touched_by(store.graph, new)}
    found = [
        one for turn in touched.values() for one in detect.decisions(turn) if "dismissed" not in marks(store, one.id)
    ]
    stored = {one.id: one for one in decision_nodes.of_sessions(store.graph, {t.session for t in new if t.session})}
    sessionless = (detect.decision_id(t.id, n) for t in new if not t.session for n in range(detect.MOST))
    stored |= {one.id: one for one in items.by_id(store.graph, sessionless)}
    # A decision goes when its turn no longer reads as one, or when a fuller copy of its episode has taken its place.
    untouched = episodes.known(store.graph, {one.sources[0] for one in stored.values()} - touched.keys())
    kept = {one.id for one in found} | {
        key for key, one in stored.items() if one.sources[0] in touched and marks(store, key)
    }
    gone = [one for one in stored.values() if one.sources[0] not in untouched and one.id not in kept]
    changed = [one for one in found if one.id not in stored or one.data["reading"] != stored[one.id].data["reading"]]
    unsettle(store, (one.project_id for one in (*gone, *changed)))
    store.remove(one.id for one in gone)
    store.put(
        (replace(one, data=_UNPLACED | dict(one.data)) for one in changed),
        (Link(one.id, "SAID_IN", source) for one in changed for source in one.sources),
    )


def unsettle(store: Store, project_ids: Iterable[str | None]) -> None:
    store.state.set(_UNSETTLED, sorted({*store.state.get(_UNSETTLED, []), *(one or "" for one in project_ids)}))


def settle(store: Store) -> None:
    """Work out the timeline of each project whose decisions have changed."""
    embedder = store.index.embedder.name if store.index.embedder.available else None
    if store.state.get(_EMBEDDER) != embedder:
        unsettle(store, decision_nodes.project_ids(store.graph))
        store.state.set(_EMBEDDER, embedder)
    while waiting := store.state.get(_UNSETTLED, []):
        _arrange(store, waiting[0])
        store.state.set(_UNSETTLED, waiting[1:])


def _similarity(store: Store) -> Similarity:
    vector = lru_cache(maxsize=2000)(lambda phrase: store.index.embedder.embed([phrase])[0])
    return lambda a, b: float(vector(a) @ vector(b))


def _entry(store: Store, decision: Item) -> Entry:
    marked, data = marks(store, decision.id), decision.data
    return Entry(
        id=decision.id,
        at=marked.get("corrects", decision.at),
        statement=detect.statement_of(decision),
        by_agent=data["how"] == "agent",
        confirmed_at=marked.get("corrects", decision.at) if data.get("attested") else marked.get("confirmed"),
        reopened_at=marked.get("reopened"),
        closed_at=marked.get("closed") or (None if "reopened" in marked else data["withdrawn_at"]),
        names=marked.get("replaces"),
    )


def _arrange(store: Store, project_id: str) -> None:
    stored = {one.id: one for one in decision_nodes.select(store.graph, project_id)}
    similar = store.part(_similarity) if store.index.embedder.available else None
    placed = []
    for entry in timeline.arrange((_entry(store, one) for one in stored.values()), similar):
        decision = stored[entry.id]
        # A record that calls itself superseded is over, even if what superseded it was never imported.
        lapsed = entry.until is None and decision.data.get("lapsed") and entry.reopened_at is None
        place = {
            "status": "inferred" if entry.confirmed_at is None else "confirmed",
            "confirmed_at": entry.confirmed_at,
            "replaces": entry.replaces,
            "replaced": [_gist(stored[old]) for old in entry.replaces],
            "replaced_by": entry.replaced_by,
            "conflicts": entry.conflicts,
            "repeats": entry.repeats,
        }
        placed.append(
            replace(decision, at=entry.at, until=entry.at if lapsed else entry.until, data={**decision.data, **place})
        )
    changed = [one for one in placed if one != stored[one.id]]
    decision_nodes.unlink(store.graph, [one.id for one in changed if stored[one.id].data["replaces"]])
    written = store.put(changed, (Link(one.id, "SUPERSEDES", old) for one in changed for old in one.data["replaces"]))
    facts.mirror(store, project_id, list((stored | {one.id: one for one in written}).values()))


def _gist(decision: Item) -> str:
    is_named = decision.data["firm"] and decision.data["choice"]
    return clip(decision.data["choice"] if is_named else decision.text, 80)


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Take out the decisions among these items, with their facts and quotations, and reopen what they had closed."""
    ids = {item.id for item in forgotten}
    gone = [item for item in forgotten if item.kind == "decision"]
    unsettle(store, (decision.project_id for decision in gone))
    store.remove(decision.id for decision in gone)
    settle(store)
    for key in store.state.starting_with(MARKS):
        if store.state.get(key)["episode"] in ids:
            store.state.delete(key)
