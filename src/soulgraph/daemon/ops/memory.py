"""Ops that search, recall and list what is remembered."""

from dataclasses import asdict
from typing import Annotated, cast

from pydantic import Field

from soulgraph.changes import showing, steps
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.events import Event, StoreEvent
from soulgraph.core.items import ItemJson
from soulgraph.core.kinds import Group, Kind, Role
from soulgraph.core.times import parse_optional_time
from soulgraph.daemon import answering
from soulgraph.daemon.op import store_op
from soulgraph.daemon.ops.arguments import Limit, LimitOrAll
from soulgraph.graph import facts, items
from soulgraph.protocol.results.changes import ChangedMark
from soulgraph.protocol.results.memory import (
    FetchResult,
    GraphPiece,
    LogEntry,
    RecallResult,
    ReplyJson,
    SearchResults,
    WalkResult,
)
from soulgraph.recall import explore, graph_picture, injection, memories, reports
from soulgraph.recall import search as searching
from soulgraph.recall.context import RecallContext
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.marks import MemoryMark, MemoryMarks
from soulgraph.store.store import Store
from soulgraph.store.usage import Use
from soulgraph.store.visibility import Visibility

type Turns = Annotated[int, Field(ge=0, le=10)]

MOST_RECENT = 30
_MARKED = {"mute": "Muted {}", "wrong": "Marked {} as wrong", "useful": "Marked {} as useful", "clear": "Unmarked {}"}


@store_op()
def answer_event(store: Store, *, event: Annotated[StoreEvent, Field(discriminator="kind")]) -> list[ReplyJson]:
    """Run the store's steps of a hook's pipeline."""
    return [cast(ReplyJson, asdict(reply)) for reply in answering.answer_in_store(store, event)]


@store_op()
def take_back_answer(store: Store, *, session: str, subagent: str, hook: str, seconds: float) -> None:
    """Count what a hook was given in the last so many seconds as not given, so that it is offered again."""
    now, event = store.now(), Event(agent="", hook=hook, session=session, subagent=subagent)
    store.usage.add(Use(now - seconds, "withdrawn", conversation=event.conversation, hook=hook, until=now))
    answering.withdraw(store, event, now - seconds)


@store_op(web=True)
def search(
    store: Store,
    view: Visibility,
    *,
    query: str,
    project: str | None = None,
    kind: Kind | None = None,
    group: Group | None = None,
    as_of: str | None = None,
    limit: Limit = 10,
    only_related: bool = False,
) -> SearchResults:
    scope = searching.Scope(view.project(project), view.hidden, kind, group, parse_optional_time(as_of))
    return searching.results(view, query, scope, limit, only_related=only_related)


@store_op(web=True)
def recall(
    store: Store,
    view: Visibility,
    *,
    query: str,
    project: str | None = None,
    as_of: str | None = None,
    explain: bool = False,
) -> RecallResult:
    """Return what the hook would add to this prompt, in a session that has been given nothing yet."""
    context = RecallContext(view.project(project) or view.here, parse_optional_time(as_of))
    result = injection.recall(store, query, context, explain=explain)
    return {**result.to_json(), "explanation": reports.explanation(result)} if explain else result.to_json()


@store_op(web=True)
def mark(store: Store, view: Visibility, *, id: str, verdict: MemoryMark) -> ChangedMark:
    """Mark a memory. The person may also mute a principle, which is then not injected, but keeps its guard."""
    with steps.taking(store, by_agent=view.caller.is_agent) as step:
        item = showing.find(view, id)
        if item.kind == "principle" and (view.caller.is_agent or verdict not in ("mute", "clear")):
            raise SoulgraphError(f"That is a principle. To drop it, run `soulgraph principles reject {item.id}`.")
        prompt = memories.prompt_of(store, item)
        with store.writing():
            store.cached(MemoryMarks).set(item, verdict, prompt)
        step.describe(_MARKED[verdict], item)
    return {"id": item.id, "mark": None if verdict == "clear" else verdict, "step": step.id}


@store_op(web=True)
def log(store: Store, *, project: str | None = None, limit: Limit = 20) -> list[LogEntry]:
    return reports.activity(store, store.projects.id_of(project), limit)


@store_op()
def episodes(
    store: Store, *, project: str | None = None, role: Role | None = None, limit: LimitOrAll = 20
) -> list[ItemJson]:
    found = items.select(store.graph, "episode", project_id=store.projects.id_of(project), role=role, newest=limit)
    return [episode.to_json() for episode in found]


@store_op()
def recently_kept(
    store: Store, view: Visibility, *, days: Annotated[float, Field(gt=0)], project: str | None = None
) -> list[ItemJson]:
    """Return the latest saved memories, decisions and insights, newest first."""
    start, scope = store.now() - days * 86400, searching.Scope(view.project(project), view.hidden)
    found = items.by_id(store.graph, facts.saved_ids(store.graph, start))
    found += items.select(store.graph, "decision", start=start) + items.select(store.graph, "insight", start=start)
    current = [item for item in found if scope.admits(item) and item.until is None]
    return [item.to_json() for item in sorted(current, key=lambda item: -item.at)[:MOST_RECENT]]


@store_op(web=True)
def fetch(
    store: Store,
    view: Visibility,
    *,
    id: str,
    before: Turns = 2,
    after: Turns = 2,
    offset: Annotated[int, Field(ge=0)] = 0,
) -> FetchResult:
    fetched = explore.fetch(view, id, before, after, offset)
    if view.caller.is_agent and not offset:
        store.cached(Feedback).note_fetch(fetched["item"]["id"])
    return fetched


@store_op()
def walk(
    store: Store,
    view: Visibility,
    *,
    start: str,
    depth: Annotated[int, Field(ge=1, le=4)] = 2,
    relations: list[str] | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 25,
) -> WalkResult:
    return explore.walk(view, start, depth, relations or (), limit)


@store_op(web=True)
def atlas(store: Store, *, project: str | None = None) -> GraphPiece:
    """Return the nodes and edges that the web page's graph shows first."""
    return graph_picture.opening(store, store.projects.id_of(project))


@store_op(web=True)
def atlas_around(
    store: Store, *, id: str, shown: Annotated[list[str], Field(max_length=5000)] | None = None
) -> GraphPiece:
    """Return the nodes and edges that the web page adds when a node is expanded."""
    return graph_picture.around(store, id, shown or ())
