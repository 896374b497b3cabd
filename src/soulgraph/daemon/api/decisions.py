"""Entities, decisions, facts and lessons."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Item
from soulgraph.core.messages import Place
from soulgraph.core.times import parse_time
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, on_forget, op, status_part, step
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph import facts
from soulgraph.ingest.redact import redact
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync, documents, entity_timeline, listing, manual
from soulgraph.reflection.entities import mentions
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility

type Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
type Slot = Annotated[str, StringConstraints(max_length=2000)]


@step(order=20)
def extract_entities_and_decisions(store: Store) -> None:
    mentions.update(store)
    decision_sync.update(store)
    knowledge.update(store)
    mentions.embed(store)


@on_forget
def forget_entities_and_decisions(store: Store, forgotten: Sequence[Item]) -> None:
    knowledge.forget(store, forgotten)
    decision_sync.forget(store, forgotten)
    read_with_them = entity_nodes.forget(store.graph, [item.id for item in forgotten if item.kind == "episode"])
    facts.take_back(store.graph, "extract", read_with_them)  # so that the model reads the rest again


@status_part
def count_entities(store: Store) -> dict[str, Any]:
    return {"entities": entity_nodes.count(store.graph)}


@op
def decisions(
    store: Store,
    *,
    view: Visibility,
    query: Slot | None = None,
    project: str | None = None,
    as_of: str | None = None,
    history: bool = False,
    limit: Annotated[int, Field(ge=0)] = 0,
) -> list[dict[str, Any]]:
    """With a limit: the best answers to the query, or else the latest."""
    project_id, when = view.project(project), parse_time(as_of) if as_of else None
    found = listing.listed(store, query=query, project_id=project_id, as_of=when, history=history, hidden=view.hidden)
    return found[: limit or None] if query else found[-limit:]


@op
def timeline(
    store: Store, *, view: Visibility, entity: Words, project: str | None = None, as_of: str | None = None
) -> dict[str, Any]:
    return entity_timeline.tell(store, entity, view.project(project), parse_time(as_of) if as_of else None, view.hidden)


@op
def judge_decision(store: Store, *, id: str, verdict: manual.DecisionVerdict) -> dict[str, Any]:
    return manual.judge(store, id, verdict)


@device_op
def record_decision(
    device: Device,
    *,
    caller: Caller,
    text: Words,
    subject: Slot = "",
    choice: Slot = "",
    alternative: Slot = "",
    reason: Slot = "",
    project: str | None = None,
    by: Literal["user", "assistant"] = "assistant",
    replaces: str | None = None,
    corrects: str | None = None,
) -> dict[str, Any]:
    if replaces and corrects:
        raise SoulgraphError("A decision either replaces another or corrects it. Give one of the two.")
    slots = {"subject": subject, "choice": choice, "alternative": alternative, "reason": reason}
    written = documents.write_recorded(redact(text), **{name: redact(value) for name, value in slots.items()})
    changes = {"replaces": replaces, "corrects": corrects}
    return dict(device.call("store_decision", text=written, project=project, by=by, **changes, **caller.arguments()))


@op
def store_decision(
    store: Store,
    *,
    view: Visibility,
    text: str,
    project: str | None,
    by: Literal["user", "assistant"],
    replaces: str | None,
    corrects: str | None,
) -> dict[str, Any]:
    place = view.caller.place
    if earlier := replaces or corrects:
        project_id = view.checked(manual.get(store, earlier)).project_id
        if project_id != view.here:
            view.refuse_if_confined("that decision")
    elif project:
        place = manual.place_of(store, project) or Place(project)
        view.project(store.projects.id_at(place))  # the answer shows the decisions that the new one replaces
    return manual.record(store, text, view.destination(place), by, replaces=replaces, corrects=corrects)
