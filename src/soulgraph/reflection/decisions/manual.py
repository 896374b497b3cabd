"""Explicit changes to decisions: recording, correcting, confirming, closing, reopening and dismissing them."""

import math

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Decision, only
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Message, Place
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes, items
from soulgraph.protocol.results.decisions import DecisionJson, DecisionVerdict
from soulgraph.reflection.decisions import decision_sync, detect, listing
from soulgraph.reflection.decisions.decision_sync import MARKS
from soulgraph.reflection.findings import Findings
from soulgraph.store import journal
from soulgraph.store.store import Store

RESEND_SECONDS = 60  # seconds within which the same record is a request sent again, not a return to an old choice
SECOND_THOUGHTS = 86400  # seconds. A decision that is closed later than this after its reopening really held meanwhile
SHORTEST_ID = 6  # characters, as for any item


def get(store: Store, reference: str) -> Decision:
    """Return the decision with this id or, if it is a repeat, the decision that it repeats."""
    found = items.one(store.graph, reference)
    if not isinstance(found, Decision):
        raise NotFound(f"{found.id} is not a decision. `soulgraph decisions --history` shows their ids.")
    return get(store, found.repeats) if found.repeats else found


def _dismiss(store: Store, decision: Decision) -> None:
    project = decision_nodes.select(store.graph, decision.project_id or "")
    copies = [decision, *(one for one in project if one.repeats == decision.id)]
    for copy in copies:
        journal.note_old(copy)
        decision_sync.mark(store, copy, dismissed=store.now())
    store.remove(copy.id for copy in copies)


def _bring_back(store: Store, reference: str) -> Decision | None:
    """Take back the dismissal of the decision with this id or id prefix, and return it. None if it is not dismissed."""
    keys = store.state.starting_with(MARKS + reference) if len(reference) >= SHORTEST_ID else []
    marked = store.state.get(keys[0]) if len(keys) == 1 else {}
    if not marked.pop("dismissed", None):
        return None
    journal.set_state(store, keys[0], marked)
    decision_id = keys[0].removeprefix(MARKS)
    decision_sync.mark_timelines_stale(store, (one.project_id for one in store.cached(Findings).about(decision_id)))
    decision_sync.read(store, episodes.by_id(store.graph, [marked["episode"]]))
    decision_sync.update_timelines(store)
    return get(store, decision_id)


def _reopen(store: Store, decision: Decision) -> None:
    marked, now = decision_sync.marks(store, decision.id), store.now()
    if decision.until is None and "reopened" in marked and not decision_sync.retirement(store, decision):
        return
    reopened = max(now, decision.until or 0)
    decision_sync.mark(
        store, decision, reopened=reopened, reopened_on=now, closed=None, was_closed=marked.get("closed")
    )


def _close(store: Store, decision: Decision) -> None:
    """Close a decision. One that has just been reopened ends as it did before, with the same date and successor."""
    marked, now = decision_sync.marks(store, decision.id), store.now()
    if now - marked.get("reopened_on", -math.inf) < SECOND_THOUGHTS:
        was_closed = marked.get("was_closed")
        decision_sync.mark(store, decision, reopened=None, reopened_on=None, closed=was_closed, was_closed=None)
        decision_sync.update_timelines(store)
        decision_sync.mark_timelines_stale(store, [decision.project_id])
    if get(store, decision.id).until is None:
        decision_sync.mark(store, decision, closed=max(now, decision.at))


def judge(store: Store, reference: str, verdict: DecisionVerdict) -> tuple[Decision, DecisionJson]:
    """Confirm, close, reopen or dismiss a decision, and return it with its JSON. Reopening also undoes a dismissal."""
    with store.reflecting:
        if verdict == "reopen" and (back := _bring_back(store, reference)):
            return back, listing.one(store, back)
        decision = get(store, reference)
        shown: DecisionJson = {**listing.one(store, decision), "status": "dismissed"}
        decision_sync.mark_timelines_stale(store, [decision.project_id])
        if verdict == "dismiss":
            _dismiss(store, decision)
        elif verdict == "confirm":
            decision_sync.mark(store, decision, confirmed=decision.confirmed_at or store.now())
        elif verdict == "reopen":
            _reopen(store, decision)
        elif decision.until is None:
            _close(store, decision)
        decision_sync.update_timelines(store)
        return decision, shown if verdict == "dismiss" else listing.one(store, get(store, decision.id))


def place_of(store: Store, project_id: str | None) -> Place | None:
    project = store.projects.get(project_id or "")
    if not project:
        return None
    remotes = [alias.removeprefix("remote:") for alias in project.aliases if alias.startswith("remote:")]
    return Place(project.name, next(iter(project.paths), None), tuple(remotes))


def record(
    store: Store,
    text: str,
    place: Place | None,
    role: Role,
    *,
    replaces: str | None = None,
    corrects: str | None = None,
) -> DecisionJson:
    """Store a confirmed decision. `text` comes from `documents.write_recorded`, already redacted.

    It closes the decision that it `replaces`, and takes the place and date of the one that it `corrects`.
    """
    with store.reflecting:
        old_id = replaces or corrects
        old = get(store, old_id) if old_id else None
        place = place_of(store, old.project_id) if old else place
        project_id = store.projects.resolve(place).id if place else ""
        now = store.now()
        key = make_id("decision", project_id, text, str(now // RESEND_SECONDS))
        message = Message(key, key, None, place, now, role, text, "saved", via=detect.RECORDED)
        is_new = store.add([message])["episodes"]
        if not (stored := episodes.by_id(store.graph, [message.id])):
            raise SoulgraphError("These very words were forgotten just now, so they were not saved. Reword them.")
        if is_new:
            journal.note_new(stored[0])
        decision_sync.read(store, stored)
        (new,) = only(Decision, [items.one(store.graph, detect.decision_id(message.id))])
        if old and old.id != new.id:
            if corrects:
                decision_sync.mark(store, new, corrects=old.at)
                _dismiss(store, old)
            else:
                decision_sync.mark(store, new, replaces=old.id)
        decision_sync.update_timelines(store)
        return listing.one(store, get(store, new.id))
