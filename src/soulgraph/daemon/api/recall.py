"""Search, recall on every prompt, marks on single memories, and the log of what was injected."""

import threading
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Item
from soulgraph.core.kinds import Group, Kind
from soulgraph.core.times import parse_time
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import hook, on_forget, op, service
from soulgraph.recall import injection, principles, reports, wording
from soulgraph.recall import search as searching
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.injection import RecallContext
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.recall.marks import MemoryMark, MemoryMarks
from soulgraph.recall.query import embedded, read
from soulgraph.recall.search import Scope
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Limit = Annotated[int, Field(ge=1, le=1000)]

EXCERPT = 600  # characters of each result that an agent is given


def _time(as_of: str | None) -> float | None:
    return parse_time(as_of) if as_of else None


@op
def search(
    store: Store,
    *,
    view: Visibility,
    query: str,
    project: str | None = None,
    kind: Kind | None = None,
    group: Group | None = None,
    as_of: str | None = None,
    limit: Limit = 10,
) -> dict[str, Any]:
    """An agent gets excerpts in place of whole texts."""
    for_agent = view.caller.is_agent
    found = searching.search(store, query, Scope(view.project(project), view.hidden, kind, group, _time(as_of)), limit)
    weights, results = read(query).weights, []
    for memory in found:
        cut = {"text" if for_agent else "excerpt": excerpt(memory.item.text, weights, EXCERPT if for_agent else 240)}
        results.append(memory.to_json() | cut)
    return {"results": results} | reports.model_notice(store)


@op
def recall(
    store: Store,
    *,
    view: Visibility,
    query: str,
    project: str | None = None,
    as_of: str | None = None,
    explain: bool = False,
) -> dict[str, Any]:
    occasion = RecallContext(view.project(project) or view.here, _time(as_of))
    result = injection.recall(store, query, occasion, explain=explain)
    return result.to_json() | ({"explanation": reports.explanation(result)} if explain else {})


@hook("UserPromptSubmit", order=30)
def inject(store: Store, event: HookEvent) -> Reply | None:
    ledger, project_id = store.part(InjectionLog), store.projects.id_at(event.place)
    occasion = RecallContext(project_id, None, event.session, event.cwd, event.branch, *ledger.held(event.session))
    result = injection.recall(store, event.prompt, occasion)
    if not result.context:
        return None
    if event.session:
        given = [*result.rules, *(memory.item for memory in result.memories)]
        ledger.record(event.session, event.name, project_id, [item.id for item in given])
    is_told = store.settings.recall.notice
    return Reply(result.context, wording.notice(result.rules, result.memories) if is_told else "")


@hook("SessionStart", order=90)
def open_ledger(store: Store, event: HookEvent) -> None:
    if not event.session:
        return
    ledger, project_id = store.part(InjectionLog), store.projects.id_at(event.place)
    if event.text("source") in ("compact", "clear"):
        ledger.record(event.session, "compacted", project_id)
    standing = principles.standing(store, project_id, event.cwd)
    if given := [
        one.id for one in store.part(PrincipleCache).in_force(project_id) if f"- {principles.line(one)}\n" in standing
    ]:
        ledger.record(event.session, event.name, project_id, given)


@op
def mark(store: Store, *, view: Visibility, id: str, verdict: MemoryMark) -> dict[str, Any]:
    item = view.item(id)
    if item.kind == "principle":
        raise SoulgraphError(f"That is a principle. To drop it, run `soulgraph principles reject {item.id}`.")
    with store.writing():
        store.part(MemoryMarks).set(item, verdict)
    return {"id": item.id, "mark": None if verdict == "clear" else verdict}


@on_forget
def forget_marks(store: Store, forgotten: Sequence[Item]) -> None:
    store.part(MemoryMarks).forget(item.id for item in forgotten)


@op
def log(store: Store, *, project: str | None = None, limit: Limit = 20) -> list[dict[str, Any]]:
    return reports.activity(store, store.projects.id_of(project), limit)


@service
def warm_up(store: Store, stopping: threading.Event) -> None:
    """Load the model and all else that a prompt needs while the person is still typing the first one."""
    embedded(read("warm up"), store.index.embedder)
    store.part(InjectionLog)
    injection.recall(store, "Why was the index warmed?", RecallContext())
