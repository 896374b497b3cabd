"""Ops on corrections and principles."""

from typing import Annotated, Literal

from pydantic import Field

from soulgraph.changes import rules, showing, steps
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import CorrectionJson, PrincipleJson
from soulgraph.core.times import iso, parse_optional_time, parse_time
from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import items
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.changes import ChangedItem, ChangedPrinciple
from soulgraph.protocol.results.principles import Proposal, RateChart, RecordedCorrection, Shadow, Why
from soulgraph.protocol.results.store import Counts
from soulgraph.recall import explore
from soulgraph.reflection.principles import explaining, trends, verdicts
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import in_turn
from soulgraph.reflection.reading.operations import Category
from soulgraph.reflection.signals import feedback, signal
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

_JUDGED = {
    "approve": "Approved {}",
    "reject": "Rejected {}",
    "retire": "Retired {}",
    "reset": "Reset your verdicts on {}",
}


@store_op(web=True, agents=True)
def reflect(store: Store) -> Counts:
    if failures := pipelines.reflect(store):
        raise SoulgraphError(" ".join(f"Reflection failed at {step}: {why}" for step, why in failures.items()))
    return items.plural_counts(store.graph)


@store_op()
def corrections(store: Store, *, project: str | None = None, limit: int = 0) -> list[CorrectionJson]:
    return [one.to_full_json() for one in signal.corrections(store, store.projects.id_of(project))[-limit:]]


@store_op(web=True)
def mark_correction(store: Store, *, id: str, is_correction: bool) -> ChangedItem:
    """Record whether a prompt is a correction. `id` is the prompt's, or that of the correction found in it."""
    item = items.one(store.graph, id)
    with steps.taking(store) as step:
        prompt = items.one(store.graph, item.sources[0]) if item.kind == "signal" and item.sources else item
        feedback.mark(store, prompt.id, is_correction)
        store.cached(PrincipleUpdater).update()
        step.describe("Marked {} as a correction" if is_correction else "Marked {} as not a correction", prompt)
    return {**item.to_json(), "step": step.id}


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
    store: Store, *, text: str, project: str | None = None, directory: str | None = None, until: str | None = None
) -> ChangedPrinciple:
    """Add a rule. `until` is its end date, an ISO 8601 time."""
    with steps.taking(store) as step:
        project_id, was_live = store.projects.id_of(project), rules.live(store)
        principle = verdicts.add(store, redact(text), origin="person", project_id=project_id, directory=directory)
        if until:
            principle = verdicts.set_end(store, principle.id, parse_time(until))
        step.describe("Added the rule {}", principle)
    return {**principle.to_full_json(), "step": step.id, "effects": rules.retirements(store, was_live, principle)}


@store_op(web=True)
def judge_principle(
    store: Store,
    view: Visibility,
    *,
    id: str,
    verdict: Literal["approve", "reject", "retire", "reset"],
    until: str | None = None,
) -> ChangedPrinciple:
    """Approve, reject or retire a principle, or take back all the person's verdicts on it. `until` is an end date."""
    with steps.taking(store, by_agent=view.caller.is_agent) as step:
        principle, was_live = view.checked(verdicts.get(store, id)), view.shown(rules.live(store))
        if verdict == "approve":
            principle = verdicts.approve(store, id)
        elif verdict == "reset":
            principle = verdicts.reset(store, id)
        elif (
            verdict == "retire" and principle.origin != "file"
        ):  # a rule that its file still has would be adopted again
            principle = verdicts.retire(store, id, "retired by you")
        else:
            principle = verdicts.reject(store, id)
        if until:
            principle = verdicts.set_end(store, id, parse_time(until))
        step.describe(_JUDGED[verdict], principle)
    return {**principle.to_full_json(), "step": step.id, "effects": rules.retirements(store, was_live, principle)}


@store_op(web=True)
def edit_principle(
    store: Store,
    *,
    id: str,
    text: str | None = None,
    project: str | None = None,
    directory: str | None = None,
    everywhere: bool = False,
    until: str | None = None,
    approve: bool = False,
    confirm: bool = False,
) -> ChangedPrinciple:
    """Change a principle's words, scope or end date, and with `approve` make it a rule: all in one step, or none of it.

    `until` is an ISO 8601 time, or "" for no end date. An edit that would turn the guard off or retire a rule needs
    `confirm`. Without it nothing changes, and the result has a `question` for the person.
    """
    if everywhere and (project or directory):
        raise SoulgraphError("A global principle has no project or directory. Give one scope.")
    try:
        with steps.taking(store) as step:
            principle, was_live = verdicts.get(store, id), rules.live(store)
            if why_not := verdicts.edit_refusal(principle):
                raise SoulgraphError(why_not)
            is_moved = bool(project or directory or everywhere)
            effects = [] if text is None else rules.reword(store, principle, redact(text))
            if is_moved:
                project_id = None if everywhere else store.projects.id_of(project) or principle.project_id
                verdicts.move(store, id, project_id, directory)
            if approve:
                verdicts.approve(store, id)
            if until is not None:
                verdicts.set_end(store, id, parse_optional_time(until))
            principle = verdicts.get(store, id)
            effects += rules.retirements(store, was_live, principle)
            if effects and not confirm:
                raise rules.NeedsConfirmation(" ".join([*effects, "Go ahead?"]))
            parts = {"words": text is not None, "scope": is_moved, "end date": until is not None}
            changed = " and ".join(name for name, is_given in parts.items() if is_given)
            step.describe("Approved {}" if approve else f"Changed the {changed} of the rule {{}}", principle)
    except rules.NeedsConfirmation as question:
        return {**verdicts.get(store, id).to_full_json(), "step": None, "effects": [], "question": str(question)}
    return {**principle.to_full_json(), "step": step.id, "effects": effects}


@store_op()
def delete_principles(store: Store, *, id: str | None = None, project: str | None = None) -> list[PrincipleJson]:
    """Delete one principle, or else all of a project's own, or else all.

    A principle from a rule file is deleted only when `id` names it.
    """
    project_id = store.projects.id_of(project)
    every = [one for one in verdicts.listed(store) if project_id in (None, one.project_id) and one.origin != "file"]
    found = every if id is None else [verdicts.get(store, id)]
    with store.reflecting:
        verdicts.delete(store, *(principle.id for principle in found))
        steps.drop(store, found)
    return [one.to_full_json() for one in found]


@store_op(web=True)
def proposals(store: Store, view: Visibility, *, project: str | None = None, limit: int = 0) -> list[Proposal]:
    return explaining.proposals(view, view.project(project), limit)


@store_op(web=True)
def why(store: Store, view: Visibility, *, id: str) -> Why:
    item = showing.find(view, id)
    found = explaining.why(view, item)
    if item.until:
        found["until"] = iso(item.until)
    if successor := explore.successor_of(store, item, view.hidden):
        found["replaced_by"] = successor
    return found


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
