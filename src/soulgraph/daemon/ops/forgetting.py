"""Ops that erase memories, and that rewrite the files that a device generated from the memory."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Item, Principle
from soulgraph.core.records import Record
from soulgraph.daemon import pipelines, snapshots
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import items, walk
from soulgraph.protocol import ops
from soulgraph.protocol.results.guards import GuardJson
from soulgraph.protocol.results.memory import ForgetResult, RenewedFiles
from soulgraph.store import erasures, forget_plan, forgetting
from soulgraph.store.forget_plan import ForgetPlan, folded
from soulgraph.store.forgetting import LAST_REQUEST
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

MOST_PREVIEWED = 50
# What a person would miss most comes first in a preview.
PREVIEW_ORDER = ("principle", "decision", "fact", "lesson", "insight", "seed", "episode", "pattern", "signal")


@store_op(web=True)
def forget(
    store: Store,
    view: Visibility,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    query: str | None = None,
    beside: str | None = None,
    confirm: bool = False,
    request: str | None = None,
    wait: bool = True,
) -> ForgetResult:
    """Erase memories or, without `confirm`, only say what would be removed.

    `beside` is the id of a node in the session that is meant. `request` is any unique text: if the daemon dies and
    the request is sent again, it gets the counts of what it removed the first time. Without `wait`, it returns as soon
    as they are gone from every answer, and the daemon goes on to erase them from the disk.
    """
    with ExitStack() as stack:
        if confirm and wait:
            stack.callback(erasures.finish, store)
        if confirm or forgetting.pending(store):
            stack.enter_context(store.overtaking())
            pipelines.take_out(store)
        last = store.state.get(LAST_REQUEST, {})
        if request and last.get("request") == request and last["after"] != erasures.latest(store):
            return {"removed": True, "counts": last["counts"], "items": [], "partly": [], "named_projects": []}
        if session and beside and not forget_plan.is_unique(session):
            node = walk.find(store.graph, beside)
            project = node.project_id if node else None
        view.project(project)  # refuses one that is hidden from the caller
        plan = forget_plan.plan(store, id=id and view.item(id).id, session=session, project=project, query=query)
        selected = items.by_id(store.graph, plan.items)
        counts = _counts(plan, selected)
        removed = confirm and not plan.is_empty
        if removed:
            last = {"request": request, "at": store.now(), "counts": counts, "after": erasures.latest(store)}
            store.state.set(LAST_REQUEST, last)
            pipelines.take_out(store, plan)
    shown = sorted(view.shown(selected), key=_preview_rank)[:MOST_PREVIEWED]
    return {
        "removed": removed,
        "counts": counts,
        "items": [item.to_json() for item in shown],
        "partly": [item.id for item in shown if plan.leaves_evidence_for(item)],
        "named_projects": _projects_named(store, query),
    }


def _preview_rank(item: Item) -> tuple[int, bool, float]:
    return PREVIEW_ORDER.index(item.kind), not (isinstance(item, Principle) and item.is_live), item.at


def _counts(plan: ForgetPlan, selected: Sequence[Item]) -> dict[str, int]:
    kinds = Counter(f"{item.kind}s" for item in sorted(selected, key=_preview_rank))
    counts = {**kinds, "episodes": kinds["episodes"], "actions": len(plan.actions)}
    if details := sum(map(len, [*plan.others.values(), *plan.emptied.values()])):
        counts["details"] = details
    return counts


def _projects_named(store: Store, query: str | None) -> list[str]:
    """Return the projects that have the query in their name, folder or remote.

    Those identify a project, so the words can be erased from them only by forgetting the whole project.
    """
    if not query:
        return []
    names = {one.name: [one.name, *(alias.partition(":")[2] for alias in one.aliases)] for one in store.projects.all()}
    return sorted(name for name, texts in names.items() if any(folded(query) in folded(text) for text in texts))


@store_op()
def latest_erasure(store: Store) -> str:
    """Wait until every `forget` is complete, and return a value that changes with each."""
    pipelines.finish_forgetting(store)
    return erasures.latest(store)


@device_op(web=True, agents=True)
def purge(device: Device) -> RenewedFiles:
    """Rewrite the files that this device generated from the memory. Clients call it after `forget` or `isolate`.

    It also waits until the store has erased what was forgotten from its disk.
    """
    device.call(ops.refresh_snapshot)
    device.call(ops.latest_erasure)
    skills, profiles = device.skills.renew_all(), device.profiles.renew_all()
    return {"renewed": profiles["renewed"] + skills["renewed"], "edited": profiles["edited"] + skills["edited"]}


@device_op()
def refresh_snapshot(device: Device) -> None:
    snapshots.save(device.home.guards, device.call(ops.standing_guards))
    snapshots.save(device.home.snapshot, device.call(ops.standing))
    with suppress(SoulgraphError):  # such as a server of an earlier release
        snapshots.save(device.home.reviews, device.call(ops.count_reviews))


@store_op()
def standing(store: Store) -> dict[str, Record]:
    """Return the session-start snapshot, for a device to save."""
    return snapshots.session_starts(store)


@store_op()
def standing_guards(store: Store) -> dict[str, list[GuardJson]]:
    """Return the snapshot of active guards, for a device to save."""
    return snapshots.active_guards(store)
