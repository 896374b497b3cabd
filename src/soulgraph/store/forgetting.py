"""Forgetting: the only way that anything a person said leaves the memory.

The plan is stored before the first deletion and dropped after the last trace has gone from the disk, so a
daemon that is killed half-way finishes the job when it next starts. `daemon.pipelines` has the steps in order.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from soulgraph.core.items import Item
from soulgraph.graph import episodes, forgetting, texts
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.store import Store

PLAN = "forgetting"
LAST_REQUEST = "forgetting:last"  # state key: the latest request, its time and counts, and the erasure id before it

# Given the episodes and derived items that are about to be deleted: removes whatever else holds their words.
type Cleaner = Callable[[Store, Sequence[Item]], None]


def begin(store: Store, plan: ForgetPlan) -> None:
    store.state.set(PLAN, asdict(plan))


def pending(store: Store) -> ForgetPlan | None:
    """The plan that was begun and not finished."""
    stored = store.state.get(PLAN)
    return ForgetPlan(**stored) if stored else None


def mark(store: Store, plan: ForgetPlan) -> None:
    """Create the marks that block a later import of what is forgotten, and have its sessions reflected on again."""
    forgetting.mark(store.graph, plan.marks)
    store.revisit(plan.sessions)


def delete(store: Store, plan: ForgetPlan) -> None:
    """Delete from the graph all that the plan names, and drop every cache."""
    graph = store.graph
    texts.change(graph, "Item", {key: {"previous": None} for key in plan.unanswered})
    store.remove(plan.items)
    episodes.rechain(graph, plan.threads)
    for label, ids in {"Action": plan.actions, **plan.others}.items():
        texts.delete(graph, label, ids)
    for label, fields in plan.emptied.items():
        texts.change(graph, label, fields)
    if plan.project_id:
        forgetting.delete_project(graph, plan.project_id)
    store.reload()


def end(store: Store) -> None:
    store.state.delete(PLAN)
