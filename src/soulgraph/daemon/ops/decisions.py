"""Ops on decisions."""

from typing import Literal

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Place
from soulgraph.core.times import parse_optional_time
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.ops.arguments import LimitOrAll, OptionalWords, Words
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.decisions import DecisionJson, DecisionVerdict, Timeline
from soulgraph.reflection.decisions import documents, entity_timeline, listing, manual
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


@store_op(web=True)
def decisions(
    store: Store,
    view: Visibility,
    *,
    query: OptionalWords | None = None,
    project: str | None = None,
    as_of: str | None = None,
    history: bool = False,
    limit: LimitOrAll = 0,
) -> list[DecisionJson]:
    """List decisions. A limit keeps the best matches for the query or, with no query, the latest."""
    project_id, when = view.project(project), parse_optional_time(as_of)
    found = listing.listed(store, query=query, project_id=project_id, as_of=when, history=history, hidden=view.hidden)
    return found[: limit or None] if query else found[-limit:]


@store_op()
def timeline(
    store: Store, view: Visibility, *, entity: Words, project: str | None = None, as_of: str | None = None
) -> Timeline:
    return entity_timeline.timeline_of(store, entity, view.project(project), parse_optional_time(as_of), view.hidden)


@store_op(web=True)
def judge_decision(store: Store, *, id: str, verdict: DecisionVerdict) -> DecisionJson:
    return manual.judge(store, id, verdict)


@device_op()
def record_decision(
    device: Device,
    caller: Caller,
    *,
    text: Words,
    subject: OptionalWords = "",
    choice: OptionalWords = "",
    alternative: OptionalWords = "",
    reason: OptionalWords = "",
    project: str | None = None,
    by: Literal["user", "assistant"] = "assistant",
    replaces: str | None = None,
    corrects: str | None = None,
) -> DecisionJson:
    if replaces and corrects:
        raise SoulgraphError("A decision either replaces another or corrects it. Give one of the two.")
    slots = {"subject": subject, "choice": choice, "alternative": alternative, "reason": reason}
    written = documents.write_recorded(redact(text), **{name: redact(value) for name, value in slots.items()})
    call = device.call.on_behalf_of(caller)
    return call(ops.store_decision, text=written, project=project, by=by, replaces=replaces, corrects=corrects)


@store_op()
def store_decision(
    store: Store,
    view: Visibility,
    *,
    text: str,
    project: str | None,
    by: Literal["user", "assistant"],
    replaces: str | None,
    corrects: str | None,
) -> DecisionJson:
    """The store's half of `record_decision`."""
    place = view.caller.place
    if earlier := replaces or corrects:
        project_id = view.checked(manual.get(store, earlier)).project_id
        if project_id != view.here:
            view.refuse_if_confined("that decision")
    elif project:
        place = manual.place_of(store, project) or Place(project)
        # Raises if the project is hidden from the caller: the result would show the decisions that this one replaces.
        view.project(store.projects.id_at(place))
    return manual.record(store, text, view.destination(place), by, replaces=replaces, corrects=corrects)
