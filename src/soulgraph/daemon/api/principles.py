"""Corrections, patterns and principles: their steps, ops and hooks."""

import threading
from collections.abc import Sequence
from typing import Any, Literal

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import CorrectionSignal, Item, ItemJson, Principle
from soulgraph.core.times import iso, parse_time
from soulgraph.daemon import registry
from soulgraph.daemon.api.reading import project_quoted
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import device_op, hook, on_forget, op, service, status_part, step
from soulgraph.graph import items
from soulgraph.ingest.redact import redact
from soulgraph.recall import confirmation
from soulgraph.recall.principles import standing
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles import trends, verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.meaning import is_harmless
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import in_turn
from soulgraph.reflection.reading.operations import (
    Category,
    Citation,
    MarkCorrection,
    Operation,
    StatePrinciple,
    Strength,
)
from soulgraph.reflection.signals import feedback, signal
from soulgraph.reflection.signals import step as signal_step
from soulgraph.reflection.signals.detector import shipped
from soulgraph.reflection.signals.instructions import is_temporary
from soulgraph.reflection.signals.signal import CATEGORIES
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility


@step(order=10)
def find_signals(store: Store) -> None:
    signal_step.run(store)


@step(order=40)
def promote_principles(store: Store) -> None:
    store.part(PrincipleUpdater).update()


@service
def warm_principles(store: Store, stopping: threading.Event) -> None:
    """So that the first prompt does not pay for loading them."""
    store.part(PrincipleCache)
    shipped()


on_forget(verdicts.forget)


@status_part
def principle_counts(store: Store) -> dict[str, Any]:
    return {"live_principles": sum(principle.is_live for principle in store.part(PrincipleCache).ever_live)}


@registry.standing
def standing_principles(store: Store, project_id: str | None) -> str:
    return standing(store, project_id)


@hook("SessionStart", order=20)
def give_principles(store: Store, event: HookEvent) -> Reply | None:
    text = standing(store, store.projects.id_at(event.place), event.cwd)
    return Reply(text) if text else None


@hook("UserPromptSubmit", order=70)
def ask_about_principles(store: Store, event: HookEvent) -> Reply | None:
    if event.prompt.lstrip().startswith(("<", "/")):  # a notice from the client, or a command
        return None
    text = confirmation.nudge(
        store, event.prompt, store.projects.id_at(event.place), event.cwd, interactive=event.interactive
    )
    return Reply(text) if text else None


@op
def corrections(store: Store, *, project: str | None = None, limit: int = 0) -> list[CorrectionSignal]:
    return signal.corrections(store, project_id=store.projects.id_of(project))[-limit:]


@op
def mark_correction(store: Store, *, id: str, is_correction: bool) -> ItemJson:
    """`id` is a correction's, or a prompt's."""
    item = items.one(store.graph, id)
    with store.reflecting:
        feedback.mark(store, item.sources[0] if item.kind == "signal" and item.sources else item.id, is_correction)
        store.part(PrincipleUpdater).update()
    return item.to_json()


@op
def principles(
    store: Store, *, view: Visibility, project: str | None = None, as_of: str | None = None
) -> list[Principle]:
    """Of the named project, or else of the caller's. A caller that gives no folder gets those of all projects."""
    project_id = view.project(project) or view.here
    found = view.shown(verdicts.listed(store, project_id, parse_time(as_of) if as_of else None))
    return [one for one in found if one.project_id is None] if view.caller.place and not project_id else found


@op
def add_principle(store: Store, *, text: str, project: str | None = None, directory: str | None = None) -> Principle:
    project_id = store.projects.id_of(project)
    return verdicts.add(store, redact(text), origin="person", project_id=project_id, directory=directory)


@op
def judge_principle(
    store: Store, *, view: Visibility, id: str, verdict: Literal["approve", "reject", "retire", "reset"]
) -> Principle:
    principle = view.checked(verdicts.get(store, id))
    if verdict == "retire" and principle.origin != "file":
        return verdicts.retire(store, id, "retired by you")
    # A rule that its file still has would be adopted again, so retiring it is rejecting it.
    return {"approve": verdicts.approve, "reset": verdicts.reset}.get(verdict, verdicts.reject)(store, id)


@op
def edit_principle(
    store: Store,
    *,
    id: str,
    text: str | None = None,
    project: str | None = None,
    directory: str | None = None,
    everywhere: bool = False,
) -> Principle:
    principle = verdicts.get(store, id)
    if everywhere and (project or directory):
        raise SoulgraphError("A global principle has no project or directory. Give one scope.")
    if principle.origin == "file":
        raise SoulgraphError("This principle comes from an instructions file. Edit it there; `soulgraph why` names it.")
    if project or directory or everywhere:
        project_id = None if everywhere else store.projects.id_of(project) or principle.project_id
        principle = verdicts.move(store, principle.id, project_id, directory)
    return principle if text is None else verdicts.edit(store, principle.id, redact(text))


@op
def delete_principles(store: Store, *, id: str | None = None, project: str | None = None) -> list[Principle]:
    """One principle, or else all of a project's own, or else all. Those from files stay unless one is named."""
    project_id = store.projects.id_of(project)
    every = [one for one in verdicts.listed(store) if project_id in (None, one.project_id) and one.origin != "file"]
    found = every if id is None else [verdicts.get(store, id)]
    verdicts.delete(store, *(principle.id for principle in found))
    return found


@op
def proposals(store: Store, *, view: Visibility, project: str | None = None, limit: int = 0) -> list[dict[str, Any]]:
    """What awaits the person's verdict, best first, each with its latest quotes."""
    waiting = [
        one
        for one in view.shown(verdicts.listed(store, view.project(project)))
        if one.stale or one.retraction or (one.status in ("mature", "candidate") and one.origin in ("learned", "agent"))
    ]
    waiting.sort(key=lambda one: (not one.retraction, one.stale))
    return [one.to_full_json() | {"quotes": _quotes(view, one, one.sources[-3:])} for one in waiting[: limit or None]]


def _quotes(view: Visibility, item: Item, episode_ids: Sequence[str]) -> list[dict[str, Any]]:
    """Episodes, oldest first, each with the `words` that a model quoted of it, if one did."""
    quoted = item.quoted if isinstance(item, Principle) else {}
    found = sorted(view.shown(items.by_id(view.store.graph, episode_ids)), key=lambda one: one.at)
    return [one.to_json() | {"words": quoted.get(one.id)} for one in found]


@op
def why(store: Store, *, view: Visibility, id: str) -> dict[str, Any]:
    """Any item, with the episodes that it rests on."""
    try:
        item: Item = verdicts.get(store, id)
    except NotFound:
        item = items.one(store.graph, id)
    view.checked(item)
    found: dict[str, Any] = {
        "item": item.to_full_json(),
        "evidence": [item.to_json()] if item.kind == "episode" else _quotes(view, item, item.sources),
    }
    if isinstance(item, Principle):
        others = view.shown(store.part(PrincipleCache).all.values())
        found |= {
            "history": [
                {"time": iso(c.at), "status": c.status, "confidence": c.confidence, "text": c.text, "reason": c.reason}
                for c in item.history
            ],
            "rate": trends.before_and_after(store, item),
            "supersedes": [one.to_full_json() for one in others if one.superseded_by == item.id],
            "tensions": [o.to_full_json() for o in others if o.id in item.tensions or item.id in o.tensions],
        }
    return found


@op
def shadow(store: Store, *, project: str | None = None) -> dict[str, Any]:
    return trends.shadow(store, store.projects.id_of(project))


@device_op
def record_correction(
    device: Device, *, caller: Caller, quote: str, rule: str | None = None, category: str | None = None
) -> dict[str, Any]:
    if category not in (None, *CATEGORIES):
        raise SoulgraphError(f"There is no such category. Use one of: {', '.join(CATEGORIES)}.")
    if not rule and not category:
        raise SoulgraphError("Nothing was recorded. Give the rule, the category of the correction, or both.")
    device.call("capture_now")  # the prompt being quoted may not have been read yet
    words = {"quote": redact(quote), "rule": rule and redact(rule)}
    return dict(device.call("store_correction", **words, category=category, **caller.arguments()))


@op
def store_correction(
    store: Store, *, view: Visibility, quote: str, rule: str | None, category: Category | None
) -> dict[str, Any]:
    """The older, narrower form of the op `record`. Its caller says nothing of a rule's strength or harm."""
    evidence = [Citation(quote=quote)]
    operations: list[Operation] = (
        [MarkCorrection(op="correction", evidence=evidence, category=category)] if category else []
    )
    if rule:
        strength: Strength = "weak" if is_temporary(quote) else "lasting"
        operations.append(
            StatePrinciple(op="add", evidence=evidence, text=rule, strength=strength, harmless=is_harmless(rule))
        )
    outcome = in_turn.record(store, project_quoted(view), operations)
    if not outcome["changes"]:
        raise NotFound(f"Nothing was recorded. {outcome['refused'][-1].partition(': ')[2]}")
    last = store.part(Findings).by_id[outcome["changes"][-1]["id"]]
    principle = store.part(PrincipleCache).all.get(last.targets[0])
    return {"quoted": last.sources[0], "principle": principle and principle.to_full_json()}
