"""Reflection that is handed to the person's own agent: it gets the material, and sends back its text."""

from collections.abc import Callable
from typing import Literal

from soulgraph.cognition.briefs import Brief
from soulgraph.cognition.daydream import seeds
from soulgraph.cognition.frameworks import review, tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.core import days
from soulgraph.core.errors import NotFound
from soulgraph.protocol.results.cognition import HostTask, WrittenJson
from soulgraph.store.visibility import Visibility

type HostTaskName = Literal["meditate", "daydream", "handoff", "quick", "deep", "meta"]


def run(view: Visibility, task: HostTaskName, day: str | None, project: str | None, text: str | None) -> HostTask:
    """Without `text`, hands out the task's material. With it, checks and saves the text."""
    if task == "meditate":
        return _meditate(view, day, text)
    if task == "daydream":
        return _daydream(view, text)
    if task == "handoff":
        return _hand_off(view, view.project(project) or view.here, text)
    if text:
        view.refuse_if_confined("a judgement of the ways of working")
        return {"changes": review.apply(view.store, review.brief(view.store, task), text, task)}
    return {"changes": tiers.run(view.store, task, view), **_as_task(review.brief(view.store, task))}


def _as_task(brief: Brief, day: str | None = None) -> HostTask:
    """Turn a brief into a task for the host agent."""
    if not brief.items:
        return {"nothing": "There is nothing to work on."}
    same_day = f', day="{day}"' if day else ""
    return {
        "instructions": brief.full_instructions,
        "material": brief.tagged_material,
        "then": f"Call this tool again with the same task{same_day} and your `text`.",
    }


def _saved[T](to_json: Callable[[T], WrittenJson], item: T | None) -> HostTask:
    if item is None:
        return {"nothing": "The person has had this forgotten, so it was not saved."}
    return {"saved": [to_json(item)]}


def _meditate(view: Visibility, day: str | None, text: str | None) -> HostTask:
    """Meditate on the work of all shared projects or, if the caller is in an isolated project, on that project's."""
    store = view.store
    isolated_project = view.here if view.is_confined else None
    candidates = (one for date in days.days_to_try(day, store.now()) for one in insights.read(store, date))
    found = next((one for one in candidates if insights.isolated_project(one) == isolated_project), None)
    if not found:
        return {"nothing": "Nothing was said on that day."}
    if text:
        return _saved(insights.to_json, insights.accept(found, text))
    return _as_task(insights.brief(found), day=str(found.date))


def _daydream(view: Visibility, text: str | None) -> HostTask:
    store = view.store
    if not text:
        seeds.find(store)
    waiting = [
        seed for seed in view.shown(seeds.undeveloped(store)) if seed.project_id == view.here or not view.is_confined
    ]
    if text:
        return {"saved": [seeds.to_json(seed) for seed in seeds.develop(store, waiting, text, "agent")]}
    return _as_task(seeds.brief(store, waiting))


def _hand_off(view: Visibility, project_id: str | None, text: str | None) -> HostTask:
    if not project_id:
        raise NotFound("No conversation has been captured in this folder. Name the `project`.")
    part = handoff.current_part(view.store, project_id, view.caller.branch if project_id == view.here else None)
    if not text:
        return _as_task(handoff.brief(part))
    if project_id != view.here:
        view.refuse_if_confined("another project's note")
    return _saved(handoff.to_json, handoff.accept(view.store, part, text))
