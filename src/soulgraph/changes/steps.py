"""The history of the person's own changes, and undo.

No change has an inverse of its own. A step holds what the records that it changed held before (see `store.journal`),
and undoing it puts those back. It is stored as a signal, so it is exported and forgotten with the item that it changed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from soulgraph.changes import restoring
from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item, Step, only
from soulgraph.core.times import iso
from soulgraph.graph import signals
from soulgraph.protocol.results.changes import StepJson
from soulgraph.store import journal
from soulgraph.store.cached import Cached
from soulgraph.store.forgetting import LAST_REQUEST
from soulgraph.store.store import Store
from soulgraph.text.clipping import one_line

MOST = 500  # steps that are kept
QUOTED = 100  # characters of the item in a step's sentence


class Steps(Cached):
    """The stored steps in memory, oldest first. Writers must hold `store.reflecting`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.all = {step.id: step for step in only(Step, signals.select(store.graph, ["step"]))}

    def save(self, step: Step) -> None:
        self.all = self.all | {step.id: self._store.put([step])[0]}
        self.remove(list(self.all)[:-MOST])

    def remove(self, ids: Sequence[str]) -> None:
        if ids:
            self._store.remove(ids)
            self.all = {key: step for key, step in self.all.items() if key not in ids}


@dataclass
class Taking:
    """A step that is being taken. Once it is over, `id` names it, or is None if nothing changed."""

    id: str | None = None
    item: Item | None = None
    sentence: str = ""

    def describe(self, sentence: str, item: Item) -> None:
        """Say what is done. In a sentence such as "Approved {}", the braces stand for the item's words."""
        self.item, self.sentence = item, sentence.replace("{}", f'"{one_line(item.text, QUOTED)}"', 1) + "."


@contextmanager
def taking(store: Store, *, by_agent: bool = False) -> Iterator[Taking]:
    """Make one step of all that is changed inside. If a `SoulgraphError` refuses any part, all of it is put back.

    What an agent changes is not a step, so that `undo` never takes back something that the person did not do.
    """
    taken = Taking()
    with store.interrupting:
        try:
            with journal.kept() as noted:
                yield taken
        except SoulgraphError:
            restoring.restore(store, [(*key, before) for key, before in noted.items()])
            raise
        if taken.item and not by_agent:
            taken.id = _save(store, taken.item, taken.sentence, noted)


def _save(store: Store, item: Item, sentence: str, noted: journal.Journal) -> str | None:
    steps = store.cached(Steps)
    last = next(reversed(steps.all.values()), None)
    if not noted:  # a request that was sent again gets the step that it made the first time
        is_repeat = last and not last.undone_by and (last.item, last.text) == (item.id, sentence)
        return last.id if last and is_repeat else None
    at = max(store.now(), last.at if last else 0)  # the order of steps must survive a clock that is set back
    step = Step(
        id=make_id("step", item.id, last.id if last else "", str(at)),
        text=sentence,
        at=at,
        project_id=item.project_id,
        sources=item.cited,
        item=item.id,
        before=tuple((*key, before) for key, before in noted.items()),
    )
    steps.save(step)
    return step.id


def listed(store: Store, project_id: str | None, limit: int) -> list[StepJson]:
    """Return the steps of a project and those of no project, or else all steps, newest first."""
    shown = []
    later: list[Step] = []
    for step in _history(store):
        if project_id is None or step.project_id in (None, project_id):
            shown.append(_to_json(step, _obstacle(step, later)))
        if len(shown) == limit:
            break
        later.append(step)
    return shown


def _history(store: Store) -> list[Step]:
    """Return all steps, newest first. The latest `forget` is among them, as a step that holds nothing to put back."""
    steps = list(store.cached(Steps).all.values())
    if at := store.state.get(LAST_REQUEST, {}).get("at"):
        forgetting = Step(id=make_id("forget", str(at)), text="Erased memories with `forget`.", at=at)
        steps.insert(sum(step.at <= at for step in steps), forgetting)
    return steps[::-1]


def _obstacle(step: Step, later: Sequence[Step]) -> str | None:
    """Say why a step cannot be undone, if it cannot. `later` holds the steps after it, newest first."""
    if step.undone_by:
        return "It has been taken back already."
    if not step.before:
        return "`forget` erases for good, so it cannot be undone. `soulgraph undo --list` shows the other steps."
    if other := next((one for one in later if not one.undone_by and one.keys & step.keys), None):
        return f"A later step depends on it: {other.text} Undo that first, with `soulgraph undo {other.id[:8]}`."
    return None


def _to_json(step: Step, obstacle: str | None) -> StepJson:
    return {
        "id": step.id,
        "time": iso(step.at),
        "text": step.text,
        "item": step.item or None,
        "project": step.project,
        "undone": bool(step.undone_by),
        "can_undo": not obstacle,
        "obstacle": obstacle,
    }


def undo(store: Store, reference: str | None, request: str | None) -> StepJson:
    """Take back the step with this id or id prefix, or else the latest that stands."""
    with store.interrupting:
        history = _history(store)
        step = _find(history, reference, request)
        if not step.undone_by:
            if obstacle := _obstacle(step, history[: history.index(step)]):
                raise SoulgraphError(f"Nothing was undone. {obstacle}")
            restoring.restore(store, step.before)
            step = replace(step, undone_by=request or step.id)
            store.cached(Steps).save(step)
        return _to_json(step, _obstacle(step, []))


def _find(history: Sequence[Step], reference: str | None, request: str | None) -> Step:
    if reference is not None:
        found = [step for step in history if len(reference) >= 4 and step.id.startswith(reference)]
        if len(found) != 1:
            raise NotFound(f"No single step has the id {reference[:40]!r}. `soulgraph undo --list` shows them.")
        return found[0]
    repeated = [step for step in history if step.undone_by == request]
    if not (found := repeated or [step for step in history if not step.undone_by]):
        raise NotFound("There is nothing to undo. To take back a model's reading, use `soulgraph learn undo`.")
    return found[0]


def drop(store: Store, gone: Sequence[Item]) -> None:
    """Remove the steps that changed these items, since they hold the items' words."""
    ids, steps = {item.id for item in gone}, store.cached(Steps)
    steps.remove([step.id for step in steps.all.values() if step.keys & ids])
