"""Ops on decisions."""

from typing import Literal

from soulgraph.changes import steps
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Decision
from soulgraph.core.messages import Place
from soulgraph.core.times import parse_optional_time
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.ops.arguments import LimitOrAll, OptionalWords, Words
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.changes import ChangedDecision
from soulgraph.protocol.results.decisions import DecisionJson, DecisionVerdict, Timeline
from soulgraph.reflection.decisions import documents, entity_timeline, listing, manual
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

_JUDGED = {
    "confirm": "Confirmed the decision {}",
    "close": "Closed the decision {}",
    "reopen": "Reopened the decision {}",
    "dismiss": "Dismissed {} as not a decision",
}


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
def judge_decision(store: Store, *, id: str, verdict: DecisionVerdict, project: str | None = None) -> ChangedDecision:
    """Confirm, close, reopen or dismiss a decision. With `project`, a decision of any other project is refused."""
    with steps.taking(store) as step:
        project_id = store.projects.id_of(project)
        decision, shown = manual.judge(store, id, verdict)
        _check_project(decision, project_id)
        step.describe(_JUDGED[verdict], decision)
    return {**shown, "step": step.id}


def _check_project(decision: Decision, project_id: str | None) -> None:
    if project_id not in (None, decision.project_id):
        where = decision.project or "no project"
        raise SoulgraphError(f"Nothing was changed: that decision belongs to {where}. Check the id and the project.")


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
) -> ChangedDecision:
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
) -> ChangedDecision:
    """The store's half of `record_decision`."""
    place = view.caller.place
    if earlier := replaces or corrects:
        old = view.checked(manual.get(store, earlier))
        if not view.caller.is_agent:
            _check_project(old, view.project(project))
        if old.project_id != view.here:
            view.refuse_if_confined("that decision")
    elif project:
        place = manual.place_of(store, project) or Place(project)
        # Raises if the project is hidden from the caller: the result would show the decisions that this one replaces.
        view.project(store.projects.id_at(place))
    with steps.taking(store, by_agent=view.caller.is_agent) as step:
        shown = manual.record(store, text, view.destination(place), by, replaces=replaces, corrects=corrects)
        sentence = "Corrected a decision to {}" if corrects else "Recorded the decision {}"
        step.describe(sentence, manual.get(store, shown["id"]))
    return {**shown, "step": step.id}
