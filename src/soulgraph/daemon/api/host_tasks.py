"""Reflection handed to the host agent: it gets the material, and sends back its text."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from soulgraph.config.errors import NotFound
from soulgraph.daemon import workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, op
from soulgraph.graph.model import Item, Place
from soulgraph.ingest.places import branch_of, locate
from soulgraph.ingest.redact import redact
from soulgraph.reflection import days
from soulgraph.reflection.briefs import Brief
from soulgraph.reflection.daydream import seeds
from soulgraph.reflection.frameworks import review, tiers
from soulgraph.reflection.meditation import record
from soulgraph.reflection.recap import handoff
from soulgraph.store.store import Store

type Task = Literal["meditate", "daydream", "handoff", "quick", "deep", "meta"]
type Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50_000)]


def _handed(brief: Brief, **repeat: str) -> dict[str, Any]:
    if not brief.items:
        return {"nothing": "There is nothing to work on."}
    arguments = "".join(f', {name}="{value}"' for name, value in repeat.items())
    return brief.to_json() | {"then": f"Call this tool again with the same task{arguments} and your `text`."}


def _saved(to_json: Callable[[Item], dict[str, Any]], item: Item | None) -> dict[str, Any]:
    return (
        {"saved": [to_json(item)]} if item else {"nothing": "The person has had this forgotten, so it was not saved."}
    )


def _meditate(store: Store, day: str | None, text: str | None) -> dict[str, Any]:
    read = (
        one for date in days.meant(day, store.now()) for one in record.read(store, date) if not record.is_isolated(one)
    )
    if not (found := next(read, None)):
        return {"nothing": "Nothing was said on that day."}
    return (
        _saved(record.to_json, record.accept(found, text))
        if text
        else _handed(record.brief(found), day=str(found.date))
    )


def _daydream(store: Store, text: str | None) -> dict[str, Any]:
    if not text:
        seeds.find(store)
    isolated = store.projects.isolated()
    waiting = [seed for seed in seeds.undeveloped(store) if seed.project_id not in isolated]
    if text:
        return {"saved": [seeds.to_json(seed) for seed in seeds.develop(store, waiting, text, "agent")]}
    return _handed(seeds.brief(store, waiting))


@device_op
def host_task(
    device: Device,
    *,
    task: Task,
    day: str | None = None,
    text: Text | None = None,
    project: str | None = None,
    cwd: str | None = None,
) -> dict[str, Any]:
    place, branch = (locate(cwd), branch_of(cwd)) if cwd and not project else (None, None)
    if task == "handoff" and cwd:
        device.call("capture_now")
    return dict(device.call("store_task", task=task, day=day, text=text, project=project, place=place, branch=branch))


@op
def store_task(
    store: Store,
    *,
    task: Task,
    day: str | None,
    text: Text | None,
    project: str | None,
    place: Place | None,
    branch: str | None,
) -> dict[str, Any]:
    text = redact(text) if text else None
    if not text:
        workers.reflect(store)
    if task == "meditate":
        return _meditate(store, day, text)
    if task == "daydream":
        return _daydream(store, text)
    if task == "handoff":
        found = store.projects.named(project) if project else store.projects.find(place) if place else None
        if not found:
            raise NotFound("No conversation has been captured in this folder. Name the `project`.")
        sitting = handoff.current_sitting(store, found.id, branch)
        return (
            _saved(handoff.to_json, handoff.accept(store, sitting, text)) if text else _handed(handoff.brief(sitting))
        )
    if text:
        return {"changes": review.apply(store, review.brief(store, task), text, task)}
    return {"changes": tiers.run(store, task)} | _handed(review.brief(store, task))
