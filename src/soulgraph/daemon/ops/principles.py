"""Ops on corrections and principles."""

from typing import Annotated, Literal

from pydantic import Field

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import CorrectionJson, ItemJson, PrincipleJson
from soulgraph.core.times import parse_optional_time
from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import items
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.principles import Proposal, RateChart, RecordedCorrection, Shadow, Why
from soulgraph.protocol.results.store import Counts
from soulgraph.reflection.principles import explaining, trends, verdicts
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import in_turn
from soulgraph.reflection.reading.operations import Category
from soulgraph.reflection.signals import feedback, signal
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility


@store_op(web=True, agents=True)
def reflect(store: Store) -> Counts:
    if failures := pipelines.reflect(store):
        raise SoulgraphError(" ".join(f"Reflection failed at {step}: {why}" for step, why in failures.items()))
    return items.plural_counts(store.graph)


@store_op()
def corrections(store: Store, *, project: str | None = None, limit: int = 0) -> list[CorrectionJson]:
    return [one.to_full_json() for one in signal.corrections(store, store.projects.id_of(project))[-limit:]]


@store_op()
def mark_correction(store: Store, *, id: str, is_correction: bool) -> ItemJson:
    """Record whether a prompt is a correction. `id` is the prompt's, or that of the correction found in it."""
    item = items.one(store.graph, id)
    with store.reflecting:
        feedback.mark(store, item.sources[0] if item.kind == "signal" and item.sources else item.id, is_correction)
        store.cached(PrincipleUpdater).update()
    return item.to_json()


@store_op(web=True)
def principles(
    store: Store, view: Visibility, *, project: str | None = None, as_of: str | None = None
) -> list[PrincipleJson]:
    """List the principles of the named project, or else of the caller's. A caller with no folder gets them all."""
    project_id = view.project(project) or view.here
    found = view.shown(verdicts.listed(store, project_id, parse_optional_time(as_of)))
    if view.caller.place and not project_id:  # a folder in no known project
        found = [one for one in found if one.project_id is None]
    return [one.to_full_json() for one in found]


@store_op(web=True)
def add_principle(
    store: Store, *, text: str, project: str | None = None, directory: str | None = None
) -> PrincipleJson:
    project_id = store.projects.id_of(project)
    return verdicts.add(store, redact(text), origin="person", project_id=project_id, directory=directory).to_full_json()


@store_op(web=True)
def judge_principle(
    store: Store, view: Visibility, *, id: str, verdict: Literal["approve", "reject", "retire", "reset"]
) -> PrincipleJson:
    principle = view.checked(verdicts.get(store, id))
    if verdict == "approve":
        return verdicts.approve(store, id).to_full_json()
    if verdict == "reset":
        return verdicts.reset(store, id).to_full_json()
    if verdict == "retire" and principle.origin != "file":  # a rule that its file still has would be adopted again
        return verdicts.retire(store, id, "retired by you").to_full_json()
    return verdicts.reject(store, id).to_full_json()


@store_op(web=True)
def edit_principle(
    store: Store,
    *,
    id: str,
    text: str | None = None,
    project: str | None = None,
    directory: str | None = None,
    everywhere: bool = False,
) -> PrincipleJson:
    principle = verdicts.get(store, id)
    if everywhere and (project or directory):
        raise SoulgraphError("A global principle has no project or directory. Give one scope.")
    if principle.origin == "file":
        raise SoulgraphError("This principle comes from an instructions file. Edit it there; `soulgraph why` names it.")
    if project or directory or everywhere:
        project_id = None if everywhere else store.projects.id_of(project) or principle.project_id
        principle = verdicts.move(store, principle.id, project_id, directory)
    if text is not None:
        principle = verdicts.edit(store, principle.id, redact(text))
    return principle.to_full_json()


@store_op()
def delete_principles(store: Store, *, id: str | None = None, project: str | None = None) -> list[PrincipleJson]:
    """Delete one principle, or else all of a project's own, or else all.

    A principle from a rule file is deleted only when `id` names it.
    """
    project_id = store.projects.id_of(project)
    every = [one for one in verdicts.listed(store) if project_id in (None, one.project_id) and one.origin != "file"]
    found = every if id is None else [verdicts.get(store, id)]
    verdicts.delete(store, *(principle.id for principle in found))
    return [one.to_full_json() for one in found]


@store_op(web=True)
def proposals(store: Store, view: Visibility, *, project: str | None = None, limit: int = 0) -> list[Proposal]:
    return explaining.proposals(view, view.project(project), limit)


@store_op(web=True)
def why(store: Store, view: Visibility, *, id: str) -> Why:
    return explaining.why(view, id)


@store_op(web=True)
def shadow(store: Store, *, project: str | None = None) -> Shadow:
    return trends.recurring_corrections(store, store.projects.id_of(project))


@store_op(web=True)
def rates(store: Store, *, ids: Annotated[list[str], Field(max_length=100)]) -> dict[str, RateChart]:
    """Return, for each principle, how often the person had to say it before it went live and after."""
    return trends.charts(store, [verdicts.get(store, one) for one in ids])


@device_op()
def record_correction(
    device: Device, caller: Caller, *, quote: str, rule: str | None = None, category: Category | None = None
) -> RecordedCorrection:
    if not rule and not category:
        raise SoulgraphError("Nothing was recorded. Give the rule, the category of the correction, or both.")
    device.call(ops.capture_now)  # the prompt being quoted may not have been read yet
    call = device.call.on_behalf_of(caller)
    return call(ops.store_correction, quote=redact(quote), rule=rule and redact(rule), category=category)


@store_op()
def store_correction(
    store: Store, view: Visibility, *, quote: str, rule: str | None, category: Category | None
) -> RecordedCorrection:
    """The store's half of `record_correction`."""
    return in_turn.record_correction(view, quote, rule, category)
