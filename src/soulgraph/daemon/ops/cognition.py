"""Ops on meditations, seeds, handoff notes, the journal and the soul files."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from soulgraph.changes import steps
from soulgraph.cognition import host_tasks, schedule
from soulgraph.cognition.daydream import seeds as seed_store
from soulgraph.cognition.host_tasks import HostTaskName
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff as handoff_notes
from soulgraph.cognition.recap.journal import entries
from soulgraph.cognition.soul import files
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core import days
from soulgraph.core.items import Meditation, Seed, SeedStatus, only
from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.ops.arguments import Limit, OptionalWords
from soulgraph.graph import items
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.changes import ChangedSeed
from soulgraph.protocol.results.cognition import (
    HostTask,
    JournalDay,
    MeditationJson,
    SeedJson,
    SoulFile,
    SoulSync,
    WrittenJson,
)
from soulgraph.recall import session_start
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type WrittenText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50_000)]


@store_op(web=True)
def meditate(store: Store, *, day: str | None = None, local: bool = False) -> MeditationJson | None:
    """Meditate on a day, and return the insight, or None if the day is empty. `local` skips the model back end."""
    candidates = days.days_to_try(day, store.now())
    pipelines.reflect(store)
    for date in candidates:
        if found := insights.meditate(store, date):
            problem = None
            if not local:
                _, problem = schedule.run_job_now(store, "meditate", date.isoformat())
            (stored,) = only(Meditation, [items.one(store.graph, found[0].id)])  # the model may have rewritten it
            return {**insights.to_json(stored), "model_error": problem}
    return None


@store_op(web=True)
def meditations(store: Store, view: Visibility, *, limit: Limit = 30) -> list[MeditationJson]:
    return [insights.to_json(insight) for insight in view.shown(insights.listed(store, limit))]


@store_op(web=True)
def daydream(store: Store, *, local: bool = False) -> list[SeedJson]:
    """Returns the new seeds."""
    pipelines.reflect(store)
    ids = [seed.id for seed in seed_store.find(store)]
    problem = None
    if ids and not local:
        _, problem = schedule.run_job_now(store, "daydream", ids)
    stored = only(Seed, items.by_id(store.graph, ids))
    return [{**seed_store.to_json(seed), "model_error": problem} for seed in stored if seed.until is None]


@store_op(web=True)
def seeds(store: Store, *, status: SeedStatus | None = None, limit: Limit = 50) -> list[SeedJson]:
    return [seed_store.to_json(seed) for seed in seed_store.listed(store, status)[:limit]]


@store_op(web=True)
def judge_seed(store: Store, *, id: str, verdict: Literal["keep", "drop"]) -> ChangedSeed:
    with steps.taking(store) as step:
        seed = seed_store.judge(store, id, verdict)
        step.describe("Kept the seed {}" if verdict == "keep" else "Dropped the seed {}", seed)
    return {**seed_store.to_json(seed), "step": step.id}


@store_op()
def handoff(store: Store, *, project: str, branch: str | None = None) -> WrittenJson | None:
    note = handoff_notes.latest(store, store.projects.named(project).id, branch)
    return handoff_notes.to_json(note) if note else None


@store_op()
def journal(
    store: Store,
    view: Visibility,
    *,
    day: str | None = None,
    days: Annotated[int, Field(ge=1, le=366)] = 7,
    project: str | None = None,
    query: OptionalWords | None = None,
) -> list[JournalDay]:
    """Return the journal for the `days` days that end with `day`, or with today."""
    project_id, last = view.project(project), day or "today"
    return list(entries(store, last, days, project_id=project_id, query=query or "", hidden=view.hidden))


@device_op()
def host_task(
    device: Device,
    caller: Caller,
    *,
    task: HostTaskName,
    day: str | None = None,
    text: WrittenText | None = None,
    project: str | None = None,
) -> HostTask:
    """Hand a piece of reflection to the person's own agent or, with `text`, take its answer."""
    if task == "handoff" and caller.place:
        device.call(ops.capture_now)
    return device.call.on_behalf_of(caller)(ops.store_task, task=task, day=day, text=text, project=project)


@store_op()
def store_task(
    store: Store,
    view: Visibility,
    *,
    task: HostTaskName,
    day: str | None,
    text: WrittenText | None,
    project: str | None,
) -> HostTask:
    """The store's half of `host_task`."""
    if not text:
        pipelines.reflect(store)
    return host_tasks.run(view.as_agent(), task, day, project, redact(text) if text else None)


@store_op(agents=True)
def soul_read(store: Store, *, file: str) -> SoulFile:
    return store.cached(SoulFiles).show(files.name_of(file))


@store_op()
def soul_write(
    store: Store,
    view: Visibility,
    *,
    file: str,
    content: Annotated[str, StringConstraints(max_length=files.LARGEST // 4)],
    by: files.Writer = "agent",
) -> SoulFile:
    """Replace a soul file's text. The earlier text stays in the graph as history."""
    view.refuse_if_confined("a soul file")
    return store.cached(SoulFiles).show(files.name_of(file), redact(content), by)


@store_op()
def soul_sync(store: Store) -> SoulSync:
    return {"problems": store.cached(SoulFiles).sync_all(), "folder": str(files.folder(store.home))}


@store_op()
def soul_context(
    store: Store, view: Visibility, *, project: str | None = None, mode: Literal["full", "slim"] = "full"
) -> str:
    """Return what a new session in this project is told. `slim` leaves out the open threads."""
    texts = session_start.texts(store, view.project(project) or view.here, threads=mode == "full")
    return "\n\n".join(texts).strip()
