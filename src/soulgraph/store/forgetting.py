"""Forgetting: the only way that anything a person said leaves the memory.

The plan is stored before the first deletion and dropped after the last trace has gone from the disk, so a
daemon that is killed half-way finishes the job when it next starts.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field

from soulgraph.config.errors import NotFound, SoulgraphError
from soulgraph.graph import episodes, forgetting, items
from soulgraph.graph.model import Item
from soulgraph.store import backups
from soulgraph.store.admission import marks_of
from soulgraph.store.store import Store

PLAN = "forgetting"
SHORTEST_QUERY = 2

type Cleaner = Callable[[Store, Sequence[Item]], None]


@dataclass(frozen=True)
class Plan:
    """Ids only: it must not hold the words itself."""

    items: list[str]
    actions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    threads: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)  # to reflect on again
    project_id: str | None = None


def plan(store: Store, *, id: str | None, session: str | None, project: str | None, query: str | None) -> Plan:
    if sum(value is not None for value in (id, session, project, query)) != 1:
        raise SoulgraphError("Say what to forget with exactly one of: an id, a session, a project or a query.")
    graph, project_id = store.graph, store.projects.id_of(project)
    if id is not None:
        chosen, acted = [items.one(graph, id)], []
    elif query is not None:
        if len(query.strip()) < SHORTEST_QUERY:
            raise SoulgraphError(f"That would match nearly everything. Give at least {SHORTEST_QUERY} characters.")
        chosen = items.by_id(graph, forgetting.items_containing(graph, query))
        acted = forgetting.actions_containing(graph, query)
    else:
        chosen = items.by_id(graph, forgetting.items_where(graph, session=session, project_id=project_id))
        acted = forgetting.actions_in(graph, {item.session for item in chosen if item.session})
        if session is not None and not chosen:
            raise NotFound(f"No session is called {session[:80]!r}. `soulgraph episodes --json` shows sessions.")

    said = episodes.only_episodes(chosen)
    derived = items.by_id(graph, forgetting.resting_on(graph, {episode.id for episode in said}))
    cited = items.by_id(graph, {source for item in [*chosen, *derived] for source in item.sources})
    # What was derived from forgotten episodes may come back from those that remain. What was named may not.
    named = {item.id for item in chosen if item.kind != "episode"} - {item.id for item in derived}
    return Plan(
        items=list(dict.fromkeys(item.id for item in [*said, *chosen, *derived])),
        actions=acted,
        marks=[*(mark for episode in said for mark in marks_of(episode)), *named, *acted],
        threads=sorted({episodes.thread_id(episode) for episode in said}),
        sessions=sorted({item.session for item in [*said, *cited] if item.session}),
        project_id=project_id,
    )


def begin(store: Store, plan: Plan) -> None:
    store.state.set(PLAN, asdict(plan))


def finish(store: Store, cleaners: Iterable[Cleaner], reflect: Callable[[Store], object]) -> None:
    """Carry out the stored plan, if there is one."""
    with store.reflecting:
        if not (stored := store.state.get(PLAN)):
            return
        plan, graph = Plan(**stored), store.graph
        with store.writing():
            forgetting.mark(graph, plan.marks)
            doomed = items.by_id(graph, plan.items)
            for clean in cleaners:
                clean(store, doomed)
            store.remove(plan.items)
            episodes.rechain(graph, plan.threads)
            forgetting.delete_actions(graph, plan.actions)
            if plan.project_id:
                forgetting.delete_project(graph, plan.project_id)
            store.revisit(plan.sessions)
            store.reload()
        reflect(store)
        _erase_traces(store)
        store.state.delete(PLAN)


def _erase_traces(store: Store) -> None:
    """Deleted text stays in the index's segments, the database's log and the backups until they are written anew."""
    with store.writing():
        store.index.rebuild()
    if store.database:
        backups.replace_all(store.home, store.database)
    store.home.snapshot.unlink(missing_ok=True)
    for log in store.home.root.glob(f"{store.home.log.name}*"):
        log.write_bytes(b"")
