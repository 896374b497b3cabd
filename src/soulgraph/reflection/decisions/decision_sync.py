"""Keep the stored decisions and their timelines in step with the episodes and with a model's findings."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from soulgraph.core.items import Decision, Episode, Item, only
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes, items
from soulgraph.graph.items import Link
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import detect, fact_edges, timeline, turns
from soulgraph.reflection.decisions.timeline import TimelineEntry
from soulgraph.reflection.findings import Retirement
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.store import journal
from soulgraph.store.store import CURSOR, REVISIT, Store
from soulgraph.text.clipping import clip

# Under this key and a decision's id, what a person did to it: the time at which they `confirmed`, `closed`,
# `reopened` or `dismissed` it, the `episode` it came from, the id it `replaces`, and the time
# of the decision that it `corrects`. A reopened one also has the time `reopened_on`, and when it `was_closed` by hand.
MARKS = "decision:"
# Changing the cursor's name makes every episode be read again, which removes an earlier release's guesses.
_CURSOR, _FORMER_CURSOR = "stated decisions", "decisions"
_UNSETTLED = "decisions:unsettled"  # projects whose timeline must be worked out again
_EMBEDDER = "decisions:embedder"


def marks(store: Store, decision_id: str) -> dict[str, Any]:
    """Return what the person did to a decision, as described at `MARKS`."""
    found: dict[str, Any] = store.state.get(MARKS + decision_id, {})
    return found


def mark(store: Store, decision: Decision, **changes: float | str | None) -> None:
    """Update a decision's marks. A value of None removes that mark."""
    marked = marks(store, decision.id) | changes | {"episode": decision.sources[0]}
    journal.set_state(store, MARKS + decision.id, {name: value for name, value in marked.items() if value is not None})


def update(store: Store) -> None:
    """Find the decisions in the episodes that are new since the last call, and update the timelines."""
    if store.state.get(CURSOR + _FORMER_CURSOR) is not None:
        mark_timelines_stale(store, decision_nodes.project_ids(store.graph))
        store.state.delete(REVISIT + _FORMER_CURSOR)
        store.state.delete(CURSOR + _FORMER_CURSOR)
    for batch in store.unprocessed_episodes(_CURSOR):
        read(store, batch)
    update_timelines(store, store.give_way)


def reread(store: Store, project_id: str | None, episode_ids: Iterable[str]) -> None:
    """Catch up after a project's findings, or these episodes' `read`, have changed. Hold `store.reflecting`."""
    mark_timelines_stale(store, [project_id])
    read(store, episodes.by_id(store.graph, episode_ids))
    update_timelines(store)


def _judged(store: Store) -> set[str]:
    """Return the ids of the decisions that carry a person's mark, or that a recorded one names as replaced."""
    marked = {key.removeprefix(MARKS): store.state.get(key) for key in store.state.starting_with(MARKS)}
    return marked.keys() | {one["replaces"] for one in marked.values() if "replaces" in one}


def read(store: Store, new: Sequence[Episode]) -> None:
    """Find the decisions in these episodes, and again in those whose meaning they may have changed."""
    touched = {turn.episode.id: turn for turn in turns.touched_by(store.graph, new)}
    sessionless = (detect.decision_id(t.id, n) for t in new if not t.session for n in range(detect.MOST))
    near = decision_nodes.of_sessions(store.graph, {t.session for t in new if t.session})
    stored = {one.id: one for one in (*near, *only(Decision, items.by_id(store.graph, sessionless))) if not one.is_read}
    # What the person has judged, or confirmed by recording it, stays whatever its turn is now taken to say.
    confirmed = {key for key, one in stored.items() if one.status == "confirmed"}
    kept = _judged(store) | {key for key in confirmed if not stored[key].attested}
    keeps_wording = stored.keys() & (kept | confirmed)
    found: dict[str, Decision] = {}
    for turn in touched.values():
        for one in detect.decisions(turn):
            if not turn.episode.is_read or one.how in detect.WRITTEN or one.id in kept:
                found[one.id] = _with_stored_wording(stored[one.id], one) if one.id in keeps_wording else one
    # A decision goes when its turn no longer reads as one, or when a fuller copy of its episode has taken its place.
    untouched = episodes.existing_ids(store.graph, {one.sources[0] for one in stored.values()} - touched.keys())
    for key, one in stored.items():
        if one.sources[0] in untouched or (one.sources[0] in touched and key in kept):
            found.setdefault(key, one)
    _replace(store, stored, found.values())


def _with_stored_wording(stored: Decision, found: Decision) -> Decision:
    """Return the stored decision with its wording unchanged, taking only `withdrawn_at` from the one just found."""
    if (withdrawn_at := found.withdrawn_at) == stored.withdrawn_at:
        return stored
    return replace(stored, withdrawn_at=withdrawn_at, fingerprint=found.fingerprint)


def _replace(store: Store, stored: dict[str, Decision], found: Iterable[Decision]) -> None:
    """Put the decisions that were found, unless dismissed, in place of the stored ones."""
    rewordings = store.cached(Rewordings)
    wanted = {one.id: rewordings.applied(one) for one in found if "dismissed" not in marks(store, one.id)}
    gone = [one for key, one in stored.items() if key not in wanted]
    changed = [one for key, one in wanted.items() if key not in stored or one.fingerprint != stored[key].fingerprint]
    mark_timelines_stale(store, (one.project_id for one in (*gone, *changed)))
    store.remove(one.id for one in gone)
    decision_nodes.unlink(store.graph, [one.id for one in changed if one.id in stored])
    store.put(
        map(_without_timeline, changed),
        (Link(one.id, "SAID_IN", source) for one in changed for source in one.sources),
    )


def _without_timeline(decision: Decision) -> Decision:
    """Return the decision with the fields that the timeline sets cleared."""
    return replace(
        decision, status="inferred", replaces=(), replaced_choices=(), replaced_by=None, conflicts=(), repeats=None
    )


def mark_timelines_stale(store: Store, project_ids: Iterable[str | None]) -> None:
    """Record that these projects' timelines must be worked out again by `update_timelines`."""
    store.state.set(_UNSETTLED, sorted({*store.state.get(_UNSETTLED, []), *(one or "" for one in project_ids)}))


def update_timelines(store: Store, between_projects: Callable[[], None] = lambda: None) -> None:
    """Work out the timeline of each project whose decisions have changed."""
    embedder = store.index.embedder.name if store.index.embedder.available else None
    if store.state.get(_EMBEDDER) != embedder:
        mark_timelines_stale(store, decision_nodes.project_ids(store.graph))
        store.state.set(_EMBEDDER, embedder)
    while waiting := store.state.get(_UNSETTLED, []):
        _derive(store, waiting[0])
        _arrange(store, waiting[0])
        store.state.set(_UNSETTLED, waiting[1:])
        between_projects()


def _derive(store: Store, project_id: str) -> None:
    """Give the project a decision for each of a model's findings."""
    stored = {one.id: one for one in decision_nodes.select(store.graph, project_id) if one.is_read}
    _replace(store, stored, map(detect.from_finding, knowledge.findings_of(store, project_id, ["decision"])))


def retirement(store: Store, decision: Decision) -> Retirement | None:
    """Return a model's first finding that a decision has ended, ignoring those before the person reopened it."""
    reopened_at = marks(store, decision.id).get("reopened", -math.inf)
    found = knowledge.retirements(store, decision.id, decision.at)
    return next((one for one in found if one.at > reopened_at), None)


def _entry(store: Store, decision: Decision) -> TimelineEntry:
    marked = marks(store, decision.id)
    retired = retirement(store, decision)
    record: Literal["accepted", "lapsed"] | None = None
    if decision.lapsed:
        record = "lapsed"
    elif decision.how == "documented" and decision.attested:
        record = "accepted"
    return TimelineEntry(
        id=decision.id,
        at=marked.get("corrects", decision.at),
        statement=detect.statement_of(decision),
        is_read=decision.is_read,
        is_marked=bool(marked.keys() & {"confirmed", "closed", "reopened"}),
        record=record,
        confirmed_at=marked.get("corrects", decision.at) if decision.attested else marked.get("confirmed"),
        reopened_at=marked.get("reopened"),
        closed_at=marked.get("closed") or (None if "reopened" in marked else decision.withdrawn_at),
        retired_at=retired.at if retired else None,
        named_as_replaced=marked.get("replaces") or decision.named_as_replaced,
    )


def _arrange(store: Store, project_id: str) -> None:
    """Work out a project's timeline, and store the decisions that changed with their edges."""
    stored = {one.id: one for one in decision_nodes.select(store.graph, project_id)}
    placed = []
    for entry in timeline.arrange(_entry(store, one) for one in stored.values()):
        decision = stored[entry.id]
        # A record that calls itself superseded is over, even if what superseded it was never imported.
        lapsed = entry.until is None and decision.lapsed and entry.reopened_at is None
        placed.append(
            replace(
                decision,
                at=entry.at,
                until=entry.at if lapsed else entry.until,
                status="inferred" if entry.confirmed_at is None else "confirmed",
                confirmed_at=entry.confirmed_at,
                replaces=tuple(entry.replaces),
                replaced_choices=tuple(_gist(stored[old]) for old in entry.replaces),
                replaced_by=entry.replaced_by,
                conflicts=tuple(entry.conflicts),
                repeats=entry.repeats,
            )
        )
    changed = [one for one in placed if one != stored[one.id]]
    decision_nodes.unlink(store.graph, [one.id for one in changed if stored[one.id].replaces])
    written = store.put(changed, (Link(one.id, "SUPERSEDES", old) for one in changed for old in one.replaces))
    current = (stored | {one.id: one for one in written}).values()
    fact_edges.mirror(store, project_id, ["decision"], [_edge(one) for one in current if not one.repeats])


def _edge(decision: Decision) -> fact_edges.PlannedEdge:
    if decision.is_read:
        return fact_edges.between(decision, decision.subject, decision.choice)
    return fact_edges.of_statement(decision)


def _gist(decision: Decision) -> str:
    """Return a short name for a decision: its choice if that is known, or else the start of its text."""
    is_named = decision.firm and decision.choice
    return clip(decision.choice if is_named else decision.text, 80)


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Take out the decisions among these items, with their findings and facts, and reopen what they had closed."""
    ids = {item.id for item in forgotten}
    mark_timelines_stale(store, knowledge.remove_findings(store, forgotten, ["decision"]))
    store.remove(item.id for item in forgotten if item.kind == "decision")
    update_timelines(store)
    for key in store.state.starting_with(MARKS):
        if store.state.get(key)["episode"] in ids:
            store.state.delete(key)
