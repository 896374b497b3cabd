"""Explicit changes to decisions: recording, correcting, confirming, closing, reopening and dismissing them."""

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
from soulgraph.store.store import Store

RESEND_SECONDS = 60  # seconds within which the same record is a request sent again, not a return to an old choice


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
        decision_sync.mark(store, copy, dismissed=store.now())
    store.remove(copy.id for copy in copies)


def judge(store: Store, reference: str, verdict: DecisionVerdict) -> DecisionJson:
    """Confirm, close, reopen or dismiss a decision, and return it as JSON. Reopening also undoes a dismissal."""
    with store.reflecting:
        marked = decision_sync.marks(store, reference)
        if verdict == "reopen" and marked.pop("dismissed", None):
            store.state.set(MARKS + reference, marked)
            decision_sync.mark_timelines_stale(
                store, (finding.project_id for finding in store.cached(Findings).about(reference))
            )
            decision_sync.read(store, episodes.by_id(store.graph, [marked["episode"]]))
            decision_sync.update_timelines(store)
            return listing.one(store, get(store, reference))
        decision, now = get(store, reference), store.now()
        shown: DecisionJson = {**listing.one(store, decision), "status": "dismissed"}
        decision_sync.mark_timelines_stale(store, [decision.project_id])
        if verdict == "dismiss":
            _dismiss(store, decision)
        elif verdict == "confirm":
            decision_sync.mark(store, decision, confirmed=decision.confirmed_at or now)
        elif verdict == "reopen":
            decision_sync.mark(store, decision, reopened=max(now, decision.until or 0), closed=None)
        elif decision.until is None:
            decision_sync.mark(store, decision, closed=max(now, decision.at))
        decision_sync.update_timelines(store)
        return shown if verdict == "dismiss" else listing.one(store, get(store, decision.id))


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
        store.add([message])
        if not (stored := episodes.by_id(store.graph, [message.id])):
            raise SoulgraphError("These very words were forgotten just now, so they were not saved. Reword them.")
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
