"""Forgetting: the only way that anything a person said leaves the memory.

It has two parts. First the plan is carried out, and the words are then gone from every answer. Then `store.erasures`
clears the disk. Each part is noted in the state until it is done, so a daemon that is killed half-way finishes the job
when it next starts. `daemon.pipelines` has the steps in order.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from soulgraph.core.items import Item
from soulgraph.graph import episodes, forgetting, items, texts
from soulgraph.store import erasures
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


def is_unfinished(store: Store) -> bool:
    """Whether something that was forgotten may still be in the graph or on the disk."""
    return store.state.get(PLAN) is not None or erasures.is_due(store)


def mark(store: Store, plan: ForgetPlan) -> None:
    """Create the marks that block a later import of what is forgotten."""
    forgetting.mark(store.graph, plan.marks)


def delete(store: Store, plan: ForgetPlan) -> None:
    """Delete from the graph all that the plan names, and leave only the rest of the plan pending."""
    graph = store.graph
    texts.change(graph, "Item", {key: {"previous": None} for key in plan.unanswered})
    # Episodes go last. After a kill, a principle without them would be taken for one that was forgotten by its own id.
    found = items.by_id(graph, reversed(plan.items))
    store.remove(item.id for item in found)
    episodes.rechain(graph, set(plan.threads) - set(map(episodes.thread_id, episodes.only_episodes(found))))
    for label, ids in {"Action": plan.actions, **plan.others}.items():
        texts.delete(graph, label, ids)
    for label, fields in plan.emptied.items():
        texts.change(graph, label, fields)
    if plan.project_id:
        forgetting.delete_project(graph, plan.project_id)
    if "changed" not in store.state.get(PLAN):  # an earlier release left the plan, and did not list what it alters
        store.index.rebuild()
    # What is derived again from here on may have the id of a deleted item, and must not be deleted after a kill.
    begin(store, ForgetPlan([], plan.actions, nearby=plan.nearby, sessions=plan.sessions, changed=plan.changed))


def end(store: Store, plan: ForgetPlan) -> None:
    """Note that the plan is carried out, and that its traces must now be erased from the disk."""
    erasures.request(store, plan.changed)
    store.state.delete(PLAN)
