"""Forgetting, and renewing what a device has written from the memory."""

import threading
from collections import Counter
from typing import Any

from soulgraph.daemon import registry, workers
from soulgraph.daemon.api.cold_start import save_snapshots
from soulgraph.daemon.api.profile import renew_profiles
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, device_service, op, open_to_agents, service
from soulgraph.graph import items, walk
from soulgraph.store import erasures, forget_plan, forgetting
from soulgraph.store.forget_plan import ForgetPlan, folded
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

PREVIEWED = 50
LAST = "forgetting:last"  # the latest request, its counts, and the erasure before its own


@op
def forget(
    store: Store,
    *,
    view: Visibility,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    query: str | None = None,
    beside: str | None = None,
    confirm: bool = False,
    request: str | None = None,
) -> dict[str, Any]:
    """Without `confirm`, only says what would be removed.

    `beside` is the id of a node in the session that is meant. `request` is any unique text: if the daemon dies and
    the request is sent again, it gets the counts of what it removed the first time.
    """
    with store.reflecting:
        carry_out(store)
        last = store.state.get(LAST, {})
        if request and last.get("request") == request and last["after"] != erasures.latest(store):
            return {"removed": True, "counts": last["counts"], "items": [], "named_projects": []}
        if session and beside and not forget_plan.is_unique(session):
            project = (node := walk.find(store.graph, beside)) and node.project_id
        view.project(project)
        plan = forget_plan.plan(store, id=id and view.item(id).id, session=session, project=project, query=query)
        doomed = items.by_id(store.graph, plan.items)
        counts = {"episodes": 0, **Counter(f"{item.kind}s" for item in doomed), "actions": len(plan.actions)}
        if details := sum(map(len, [*plan.others.values(), *plan.emptied.values()])):
            counts["details"] = details
        if removed := confirm and not plan.is_empty:
            store.state.set(LAST, {"request": request, "counts": counts, "after": erasures.latest(store)})
            carry_out(store, plan)
    shown = [item.to_json() for item in view.shown(doomed)[:PREVIEWED]]
    return {"removed": removed, "counts": counts, "items": shown, "named_projects": _named(store, query)}


def carry_out(store: Store, plan: ForgetPlan | None = None) -> None:
    """A plan that was left unfinished comes first."""
    with store.reflecting:
        if store.state.get(forgetting.PLAN):
            _finish(store)
        if plan:
            forgetting.begin(store, plan)
            _finish(store)


def _finish(store: Store) -> None:
    try:
        forgetting.finish(store, registry.on_forget, workers.reflect)
    finally:
        save_snapshots(store)


def _named(store: Store, query: str | None) -> list[str]:
    """Projects with the words in their name, folder or remote. They are known by those, so only go as a whole."""
    names = {one.name: [one.name, *(alias.partition(":")[2] for alias in one.aliases)] for one in store.projects.all()}
    return sorted(name for name, texts in names.items() if query and any(folded(query) in folded(t) for t in texts))


@service
def finish_forgetting(store: Store, stopping: threading.Event) -> None:
    carry_out(store)


@op
def latest_erasure(store: Store) -> str:
    if store.state.get(forgetting.PLAN):
        carry_out(store)
    return erasures.latest(store)


@device_op
@open_to_agents
def purge(device: Device) -> dict[str, list[str]]:
    """After `forget` or `isolate`: renew the files that this device wrote from the memory."""
    device.call("refresh_snapshot")
    return renew_profiles(device)


@device_service
def purge_at_start(device: Device, stopping: threading.Event) -> None:
    """For an erasure whose command did not get as far, or that an upgrade made."""
    renew_profiles(device)
