"""Reflection handed to the host agent: it gets the material, and sends back its text."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from soulgraph.cognition.briefs import Brief
from soulgraph.cognition.daydream import seeds
from soulgraph.cognition.frameworks import review, tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.core import days
from soulgraph.core.errors import NotFound
from soulgraph.core.items import Item
from soulgraph.daemon import workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility

type Task = Literal["meditate", "daydream", "handoff", "quick", "deep", "meta"]
type Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50_000)]


def _handed(brief: Brief, **repeat: str) -> dict[str, Any]:
    if not brief.items:
        return {"nothing": "There is nothing to work on."}
    arguments = "".join(f', {name}="{value}"' for name, value in repeat.items())
    return brief.to_json() | {"then": f"Call this tool again with the same task{arguments} and your `text`."}


def _saved[T: Item](to_json: Callable[[T], dict[str, Any]], item: T | None) -> dict[str, Any]:
    return (
        {"saved": [to_json(item)]} if item else {"nothing": "The person has had this forgotten, so it was not saved."}
    )


def _meditate(view: Visibility, day: str | None, text: str | None) -> dict[str, Any]:
    """On the day that all projects share or, in an isolated project, on that project's own."""
    store, own = view.store, view.here if view.is_confined else None
    found_days = (one for date in days.meant(day, store.now()) for one in insights.read(store, date))
    read = (one for one in found_days if insights.isolated_project(one) == own)
    if not (found := next(read, None)):
        return {"nothing": "Nothing was said on that day."}
    return (
        _saved(insights.to_json, insights.accept(found, text))
        if text
        else _handed(insights.brief(found), day=str(found.date))
    )


def _daydream(view: Visibility, text: str | None) -> dict[str, Any]:
    store = view.store
    if not text:
        seeds.find(store)
    waiting = [
        seed for seed in view.shown(seeds.undeveloped(store)) if seed.project_id == view.here or not view.is_confined
    ]
    if text:
        return {"saved": [seeds.to_json(seed) for seed in seeds.develop(store, waiting, text, "agent")]}
    return _handed(seeds.brief(store, waiting))


def _hand_off(view: Visibility, project_id: str | None, text: str | None) -> dict[str, Any]:
    if not project_id:
        raise NotFound("No conversation has been captured in this folder. Name the `project`.")
    sitting = handoff.current_part(view.store, project_id, view.caller.branch if project_id == view.here else None)
    if not text:
        return _handed(handoff.brief(sitting))
    if project_id != view.here:
        view.refuse_if_confined("another project's note")
    return _saved(handoff.to_json, handoff.accept(view.store, sitting, text))


@device_op
def host_task(
    device: Device,
    *,
    caller: Caller,
    task: Task,
    day: str | None = None,
    text: Text | None = None,
    project: str | None = None,
) -> dict[str, Any]:
    if task == "handoff" and caller.place:
        device.call("capture_now")
    return dict(device.call("store_task", task=task, day=day, text=text, project=project, **caller.arguments()))


@op
def store_task(
    store: Store, *, view: Visibility, task: Task, day: str | None, text: Text | None, project: str | None
) -> dict[str, Any]:
    view, text = view.as_agent(), redact(text) if text else None
    if not text:
        workers.reflect(store)
    if task == "meditate":
        return _meditate(view, day, text)
    if task == "daydream":
        return _daydream(view, text)
    if task == "handoff":
        return _hand_off(view, view.project(project) or view.here, text)
    if text:
        view.refuse_if_confined("a judgement of the ways of working")
        return {"changes": review.apply(store, review.brief(store, task), text, task)}
    return {"changes": tiers.run(store, task, view)} | _handed(review.brief(store, task))
