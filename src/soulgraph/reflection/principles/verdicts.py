"""Looking up principles, and adding, approving, editing and removing them. Changes are stored as timed verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.items import (
    EXPIRED,
    Item,
    Origin,
    Pattern,
    Principle,
    PrincipleScope,
    StateVerdict,
    Status,
    Trial,
    Verdict,
    WrittenIn,
)
from soulgraph.core.times import day
from soulgraph.graph import episodes, forgetting
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles import derived_items
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.rivals import Opposition
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.signals.step import PERSONS_VERDICTS
from soulgraph.store import journal
from soulgraph.store.store import Store

LONGEST = 500  # characters
_ORDER = ("rule", "mature", "candidate", "deprecated", "rejected")


def listed(store: Store, project_id: str | None = None, as_of: float | None = None) -> list[Principle]:
    """Return principles of every status, the most certain first. With a project, only those that hold in it."""
    then = (principle.as_of(as_of) for principle in store.cached(PrincipleCache).all.values())
    found = [one for one in then if one and (project_id is None or one.covers(project_id))]
    return sorted(found, key=lambda one: (_ORDER.index(one.status), -one.confidence, -len(one.sources), one.id))


def get(store: Store, reference: str) -> Principle:
    """Return the principle with this id, or with the only id that has this prefix. Raise NotFound otherwise."""
    known = store.cached(PrincipleCache).all
    found = [known[reference]] if reference in known else [p for k, p in known.items() if k.startswith(reference)]
    if len(found) != 1 or len(reference) < 4:
        problem = "More than one principle has" if len(found) > 1 else "No principle has"
        raise NotFound(f"{problem} the id {reference[:40]!r}. `soulgraph principles` lists them.")
    return found[0]


@contextmanager
def _updating(store: Store) -> Iterator[PrincipleUpdater]:
    """Hold the reflection lock and yield the updater. Write the changes afterwards, unless inside `batch`."""
    with store.reflecting:
        updater = store.cached(PrincipleUpdater)
        yield updater
        if not updater.is_deferring:
            updater.write()


@contextmanager
def batch(store: Store) -> Iterator[None]:
    """Batch many calls of `add` and `retire`, so that the principles are written once, at the end."""
    with _updating(store) as updater:
        updater.is_deferring = True
        try:
            yield
        finally:
            updater.is_deferring = False


def _decide(updater: PrincipleUpdater, verdict: Verdict) -> None:
    journal.note_new(updater.decide(verdict))


def edit_refusal(principle: Principle) -> str | None:
    """Say why a principle cannot be edited and what to do instead, or return None if it can."""
    if principle.origin == "file":
        return "This principle comes from an instructions file. Edit it there; `soulgraph why` names it."
    return None


def _checked(text: str) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= LONGEST:
        raise SoulgraphError(f"A principle is one short instruction of 1 to {LONGEST} characters. Reword it.")
    return text


def _place(project_id: str | None, directory: str | None) -> tuple[PrincipleScope, str | None, str | None]:
    folder = (directory or "").strip("/").removeprefix("./") or None
    if folder and (not project_id or ".." in folder.split("/")):
        raise SoulgraphError(
            "A directory is a folder inside a project. Name the project, and the folder from its root."
        )
    if folder:
        return "directory", project_id, folder
    return ("project" if project_id else "global"), project_id, None


def _compared_fields(one: StateVerdict) -> tuple[object, ...]:
    """Return the fields by which two statements of a principle are compared."""
    return one.text, one.origin, one.status, one.confidence, one.extra, one.place, one.cites


def add(
    store: Store,
    text: str,
    *,
    origin: Origin,
    key: str | None = None,
    project_id: str | None = None,
    directory: str | None = None,
    status: Status = "rule",
    confidence: int | None = None,
    sources: Iterable[str] = (),
    at: float | None = None,
    extra: WrittenIn | Trial | None = None,
) -> Principle:
    """Add a principle directly, or update the one with the same origin and `key`.

    The person's own verdicts, such as an edit or a rejection, win over an update.
    """
    text = _checked(text)
    group = make_id("principle", origin, key or f"{project_id}:{directory}:{text}")
    if group not in store.cached(PrincipleCache).all and episodes.existing_ids(store.graph, [group], "Forgotten"):
        if origin != "person":  # it stays forgotten, although its file still has it
            return derived_items.forgotten(group, origin, store.now())
        return add(store, text, origin=origin, key=group, project_id=project_id, directory=directory, status=status)
    cites = {episode.id: episode.at for episode in episodes.by_id(store.graph, sources)}
    statement = StateVerdict(
        principle_id=group,
        action="state",
        text=text,
        project_id=project_id,
        sources=tuple(cites),
        cites=cites,
        place=_place(project_id, directory),
        origin=origin,
        status=status,
        confidence=confidence,
        extra=extra,
    )
    with _updating(store) as updater:
        last = next((v for v in reversed(updater.verdicts[group]) if v.action in ("state", "retire", "delete")), None)
        is_known = isinstance(last, StateVerdict) and _compared_fields(last) == _compared_fields(statement)
        if not is_known or (origin == "person" and not get(store, group).is_live):
            _decide(updater, statement if last else replace(statement, at=at or 0))
        if updater.is_deferring:
            return derived_items.principle_of(group, updater.states[group], Opposition())
    return get(store, group)


def approve(store: Store, reference: str) -> Principle:
    with _updating(store) as updater:
        principle = get(store, reference)
        if principle.status != "rule" or principle.stale or principle.retraction:
            _decide(updater, Verdict(principle_id=principle.id, action="approve", digest=make_id(principle.text)))
            updater.write(decay=True)
    return get(store, principle.id)


def reject(store: Store, reference: str) -> Principle:
    with _updating(store) as updater:
        principle = get(store, reference)
        if principle.status != "rejected":
            _decide(updater, Verdict(principle_id=principle.id, action="reject"))
    return get(store, principle.id)


def edit(store: Store, reference: str, text: str) -> Principle:
    with _updating(store) as updater:
        principle = get(store, reference)
        if _checked(text) != principle.text:
            # An edit keeps some of the quote that it started from, so it goes when that quote is forgotten.
            quoted = updater.state(principle.id).worded_from
            _decide(
                updater,
                Verdict(
                    principle_id=principle.id, action="edit", text=_checked(text), sources=(quoted,) if quoted else ()
                ),
            )
    return get(store, principle.id)


def move(store: Store, reference: str, project_id: str | None, directory: str | None = None) -> Principle:
    """Set a principle's scope. Without a project it is global."""
    with _updating(store) as updater:
        principle = get(store, reference)
        place, known = _place(project_id, directory), updater.verdicts[principle.id]
        if place != next((verdict.place for verdict in reversed(known) if verdict.place), None):
            _decide(updater, Verdict(principle_id=principle.id, action="move", place=place))
    return get(store, principle.id)


def set_end(store: Store, reference: str, ends_at: float | None) -> Principle:
    """Give a principle an end date, or with None take that away. One whose end date had passed holds again."""
    with _updating(store) as updater:
        principle = get(store, reference)
        if why_not := edit_refusal(principle):
            raise SoulgraphError(why_not)
        if ends_at is not None and ends_at <= store.now():
            raise SoulgraphError(
                f"Nothing was changed: {day(ends_at)} has begun. `soulgraph principles retire` ends a rule now."
            )
        if ends_at != principle.ends_at or principle.reason == EXPIRED:
            _decide(updater, Verdict(principle_id=principle.id, action="end", ends_at=ends_at))
    return get(store, principle.id)


def retire(store: Store, reference: str, reason: str) -> Principle:
    with _updating(store) as updater:
        principle = get(store, reference)
        if principle.status != "deprecated":
            _decide(updater, Verdict(principle_id=principle.id, action="retire", text=reason))
    return get(store, principle.id)


def attach(store: Store, reference: str, episode_ids: Iterable[str]) -> Principle:
    """Add these episodes to a principle's evidence."""
    with _updating(store) as updater:
        principle = get(store, reference)
        for episode in episodes.by_id(store.graph, (key for key in episode_ids if key not in principle.sources)):
            _decide(
                updater,
                Verdict(
                    principle_id=principle.id, action="attach", cites={episode.id: episode.at}, sources=(episode.id,)
                ),
            )
    return get(store, principle.id)


def delete(store: Store, *references: str) -> None:
    """Remove principles and their verdicts. Unlike a rejected one, each may be learned again from later words."""
    with _updating(store) as updater:
        for principle in [get(store, reference) for reference in references]:
            updater.withdraw(principle.id, updater.verdicts[principle.id])
            store.cached(Findings).remove(store.cached(Findings).about(principle.id))
            if updater.demands(principle.id):
                _decide(updater, Verdict(principle_id=principle.id, action="delete"))


def reset(store: Store, reference: str) -> Principle:
    """Remove the person's verdicts on a principle, so that its evidence alone decides its state."""
    with _updating(store) as updater:
        principle = get(store, reference)
        theirs = [verdict for verdict in updater.verdicts[principle.id] if verdict.action in PERSONS_VERDICTS]
        for verdict in theirs:
            journal.note_old(verdict)
        updater.withdraw(principle.id, theirs)
    return store.cached(PrincipleCache).all.get(principle.id, principle)


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the demands, findings and verdicts of each principle or pattern that is forgotten by its own id.

    Otherwise it would be derived from them again.
    """
    ids = {item.id for item in forgotten}
    named = [item for item in forgotten if item.kind in ("principle", "pattern") and not ids & set(item.sources)]
    for group in {item.principle_id if isinstance(item, Pattern) else item.id for item in named}:
        updater = store.cached(PrincipleUpdater)
        demands = [demand.id for demand in updater.groups.members.get(group, {}).values() if demand.episode]
        forgetting.mark(store.graph, demands)
        store.cached(Findings).remove(store.cached(Findings).about(group))
        store.remove(
            [*demands, *(verdict.id for verdict in updater.verdicts[group]), group, derived_items.pattern_id(group)]
        )
