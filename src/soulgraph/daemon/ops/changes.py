"""Ops that save, show and edit single memories, and that list and undo the person's steps."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from soulgraph.changes import memories, showing
from soulgraph.changes import steps as history
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import snapshots
from soulgraph.daemon.op import store_op
from soulgraph.daemon.ops.arguments import Limit, LimitOrAll
from soulgraph.graph import decisions, items
from soulgraph.ingest.redact import redact
from soulgraph.protocol.results.changes import ChangedItem, ChangedMemory, MemoryJson, Shown, StepJson
from soulgraph.recall.marks import MemoryMarks
from soulgraph.reflection.decisions import manual
from soulgraph.store import saving
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000_000)]


@store_op(web=True)
def steps(store: Store, *, project: str | None = None, limit: Limit = 20) -> list[StepJson]:
    """List the person's own changes, newest first. With a project, only its own and those that hold everywhere."""
    return history.listed(store, store.projects.id_of(project), limit)


@store_op(web=True)
def undo(store: Store, *, step: str | None = None, request: str | None = None) -> StepJson:
    """Take back one step, or else the latest that stands, and return it.

    Naming a step that is undone already changes nothing. Without `step`, give any unique text as `request`, so that a
    request that is sent again does not take back a second step.
    """
    undone = history.undo(store, step, request)
    snapshots.save_guards(store)
    return undone


@store_op(web=True)
def remember(
    store: Store, view: Visibility, *, text: Text, project: str | None = None, everywhere: bool = False
) -> ChangedItem:
    """Save the person's own words, which are recalled when their subject comes up.

    They are for the named project, or else for the caller's. With `everywhere` or no folder, they are for all.
    """
    if view.caller.is_agent:
        raise SoulgraphError("remember is not offered to agents. Use `save`.")
    with history.taking(store) as step:
        place = manual.place_of(store, view.project(project)) or (None if everywhere else view.caller.place)
        saved = saving.save(store, redact(text), "raw", place, role="user")
        step.describe("Saved {}", saved)
    return {**saved.to_json(), "step": step.id}


@store_op(web=True)
def edit_memory(store: Store, *, id: str, text: Text) -> ChangedMemory:
    """Reword a decision, fact, lesson or saved memory. It keeps its id, and the old words stay as its history."""
    with history.taking(store) as step:
        item = memories.reword(store, items.one(store.graph, id), redact(text))
        step.describe(f"Reworded {'a saved memory' if item.kind == 'episode' else f'a {item.kind}'} to {{}}", item)
    return {**showing.to_json(store, item), "step": step.id}


@store_op(web=True)
def show(store: Store, view: Visibility, *, id: str, turns: Annotated[int, Field(ge=0, le=50)] = 2) -> Shown:
    """Return an item of any kind, whole, with its state, its evidence, and so many turns on each side."""
    return showing.show(view, id, turns)


@store_op(web=True)
def knowledge(
    store: Store,
    *,
    project: str | None = None,
    kind: Literal["fact", "lesson"] | None = None,
    history: bool = False,
    limit: LimitOrAll = 0,
) -> list[MemoryJson]:
    """List facts and lessons, newest first. `history` includes those that no longer hold."""
    found = decisions.facts_and_lessons(store.graph, store.projects.id_of(project))
    wanted = [one for one in found if kind in (None, one.kind) and (history or one.until is None)]
    return [showing.to_json(store, one) for one in sorted(wanted, key=lambda one: -one.at)[: limit or None]]


@store_op(web=True)
def muted(store: Store, *, project: str | None = None) -> list[MemoryJson]:
    """List what is kept out of recall, because it is muted or marked wrong. The latest mark comes first."""
    project_id = store.projects.id_of(project)
    found = items.by_id(store.graph, store.cached(MemoryMarks).silenced()[::-1])
    return [showing.to_json(store, one) for one in found if project_id is None or one.project_id in (None, project_id)]
