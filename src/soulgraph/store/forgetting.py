"""Forgetting: the only way that anything a person said leaves the memory.

The plan is stored before the first deletion and dropped after the last trace has gone from the disk, so a
daemon that is killed half-way finishes the job when it next starts.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Item
from soulgraph.graph import episodes, forgetting, items, texts
from soulgraph.store import erasures
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.store import Store

PLAN = "forgetting"

type Cleaner = Callable[[Store, Sequence[Item]], None]


def begin(store: Store, plan: ForgetPlan) -> None:
    store.state.set(PLAN, asdict(plan))


def finish(store: Store, cleaners: Iterable[Cleaner], reflect: Callable[[Store], object]) -> None:
    """Carry out the stored plan, if there is one. `reflect` returns the steps that failed."""
    with store.reflecting:
        if not (stored := store.state.get(PLAN)):
            return
        plan, graph = ForgetPlan(**stored), store.graph
        with store.writing():
            forgetting.mark(graph, plan.marks)
            store.revisit(plan.sessions)
            doomed = items.by_id(graph, plan.items)
            for clean in cleaners:
                clean(store, doomed)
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
        failed = reflect(store) and reflect(store)  # one more try, since other signals may repeat the words
        erasures.erase_traces(store)
        store.state.delete(PLAN)
        if failed:
            raise SoulgraphError(
                "It is forgotten, but reflection failed afterwards, so notes on the turns around it may keep some of "
                "its words. `soulgraph doctor` says why. Once that is put right, use `soulgraph forget --query`."
            )
