"""Meditation, daydream, handoff and the journal, and the scheduler that runs them."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from soulgraph.cognition import isolation, schedule, writer
from soulgraph.cognition.daydream import seeds as lab
from soulgraph.cognition.frameworks import tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff as notes
from soulgraph.cognition.recap import journal as diary
from soulgraph.cognition.recap.resuming import asks_to_resume
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core import days
from soulgraph.core.failures import explain
from soulgraph.core.items import Item, Meditation, Seed, SeedStatus, only
from soulgraph.daemon import workers
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import hook, on_forget, op, service, status_part, step
from soulgraph.graph import items, periods
from soulgraph.ingest.redact import redact
from soulgraph.llm import queue
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection import context_budget
from soulgraph.reflection.findings import Finding, Findings
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Limit = Annotated[int, Field(ge=1, le=1000)]

# Timers stand still while a machine sleeps, so the scheduler looks at the clock this often.
TICK_SECONDS = 60
REGENERATE_SECONDS = 600
RETRY_SECONDS = 900

log = logging.getLogger(__name__)

for kind in schedule.JOBS:
    queue.handler(kind)(lambda store, _, payload, job=schedule.JOBS[kind]: job(store, payload))


def soul_files(store: Store) -> SoulFiles:
    return SoulFiles(store, redact)


class Scheduler:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._followed = self._regenerated = -1  # the graph's last_seq at the time
        self._regenerated_at = float("-inf")
        self.problems: list[str] = []

    def tick(self) -> None:
        """While nothing is due and nothing has changed, this asks nothing of the database."""
        store, files = self._store, self._store.part(soul_files)
        if is_due := schedule.has_daily_work(store):
            workers.reflect(store)
            schedule.run_daily(store)
        tend(store)
        if self._followed != store.graph.last_seq:
            schedule.follow_changes(store)
            self._followed = store.graph.last_seq
        is_stale = (
            self._regenerated != store.graph.last_seq and abs(store.now() - self._regenerated_at) > REGENERATE_SECONDS
        )
        if is_due or is_stale:
            self.problems = files.sync_all()
            self._regenerated, self._regenerated_at = store.graph.last_seq, store.now()


@step(order=60)
def tend(store: Store) -> None:
    isolation.separate(store)
    insights.restore(store)
    for session in notes.write_pending(store):
        schedule.later(store, "handoff", session)
    store.part(soul_files).sync_all(only_edited=True)


class Followed:
    """The findings that the stored texts were last compared with."""

    def __init__(self, store: Store) -> None:
        self.findings: Mapping[str, Finding] | None = None


@step(order=65)
def follow_reading(store: Store) -> None:
    """It comes after the steps that derive decisions and principles from the findings."""
    followed, findings = store.part(Followed), store.part(Findings).by_id
    if findings is followed.findings:
        return
    insights.refresh(store)
    notes.refresh(store)
    lab.prune(store)
    if store.settings.cognition.frameworks:
        tiers.weigh_read(store, [one for key, one in findings.items() if key not in (followed.findings or ())])
    followed.findings = findings


@service
def keep_schedule(store: Store, stopping: threading.Event) -> None:
    """The first tick comes after a wait too, so that catching up never competes with the first prompt."""
    wait = TICK_SECONDS
    while not stopping.wait(wait):
        time.tzset()  # the machine may have moved to another zone
        scheduler, wait = store.part(Scheduler), TICK_SECONDS
        try:
            scheduler.tick()
        except Exception as error:
            if store.closed:
                return
            log.exception("Scheduled work failed")
            scheduler.problems = [explain(error, store.home)]
            wait = RETRY_SECONDS


@on_forget
def forget_cognition(store: Store, forgotten: Sequence[Item]) -> None:
    quoting = items.by_id(store.graph, periods.drawing_on(store.graph, (item.id for item in forgotten)))
    insights.withdraw(store, [*forgotten, *quoting])
    tiers.rewind(store)
    store.part(soul_files).forget([*forgotten, *quoting])
    store.remove(item.id for item in quoting)  # a decision or a principle may be forgotten without its episodes


@status_part
def cognition_status(store: Store) -> dict[str, Any]:
    pace = {f"{tier}_signals": count for tier, count in tiers.thresholds(store).items()}
    troubles = {"refused_model_texts": store.state.get(writer.REFUSALS, 0), "problems": store.part(Scheduler).problems}
    return {"cognition": schedule.status(store) | pace | troubles}


@hook("SessionEnd")
def note_the_end(store: Store, event: HookEvent) -> None:
    if event.session and store.settings.cognition.handoff:
        notes.ended(store, event.session)


@hook("UserPromptSubmit", order=20)
def hand_over(store: Store, event: HookEvent) -> Reply | None:
    if not (store.settings.cognition.handoff and event.place and asks_to_resume(store, event.prompt, event.session)):
        return None
    project = store.projects.find(event.place)
    if not (project and event.session and (note := notes.latest(store, project.id, event.branch, event.session))):
        return None
    store.part(InjectionLog).record(event.session, event.name, project.id, [note.id, *note.citations.values()])
    return Reply(context=context_budget.block("handoff", notes.describe(note, event.branch)))


@op
def meditate(store: Store, *, day: str | None = None, local: bool = False) -> dict[str, Any] | None:
    candidates = days.meant(day, store.now())
    workers.reflect(store)
    for date in candidates:
        if found := insights.meditate(store, date):
            problem = None if local else schedule.at_once(store, "meditate", date.isoformat())[1]
            return insights.to_json(only(Meditation, [items.one(store.graph, found[0].id)])[0]) | {
                "model_error": problem
            }
    return None


@op
def meditations(store: Store, *, view: Visibility, limit: Limit = 30) -> list[dict[str, Any]]:
    return [insights.to_json(insight) for insight in view.shown(insights.listed(store, limit))]


@op
def daydream(store: Store, *, local: bool = False) -> list[dict[str, Any]]:
    workers.reflect(store)
    ids = [seed.id for seed in lab.find(store)]
    problem = schedule.at_once(store, "daydream", ids)[1] if ids and not local else None
    return [
        lab.to_json(seed) | {"model_error": problem}
        for seed in only(Seed, items.by_id(store.graph, ids))
        if seed.until is None
    ]


@op
def seeds(store: Store, *, status: SeedStatus | None = None, limit: Limit = 50) -> list[dict[str, Any]]:
    return [lab.to_json(seed) for seed in lab.listed(store, status)[:limit]]


@op
def judge_seed(store: Store, *, id: str, verdict: Literal["keep", "drop"]) -> dict[str, Any]:
    return lab.to_json(lab.judge(store, id, verdict))


@op
def handoff(store: Store, *, project: str, branch: str | None = None) -> dict[str, Any] | None:
    note = notes.latest(store, store.projects.named(project).id, branch)
    return notes.to_json(note) if note else None


@op
def journal(
    store: Store,
    *,
    view: Visibility,
    day: str | None = None,
    days: Annotated[int, Field(ge=1, le=366)] = 7,
    project: str | None = None,
    query: Annotated[str, StringConstraints(max_length=2000)] | None = None,
) -> list[dict[str, Any]]:
    """The `days` that end with `day`, or with today."""
    project_id, last = view.project(project), day or "today"
    return list(diary.entries(store, last, days, project_id=project_id, query=query or "", hidden=view.hidden))
