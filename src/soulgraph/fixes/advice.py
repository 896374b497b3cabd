"""Chooses what to tell an agent whose command has just failed. Most often, nothing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from soulgraph.core.items import Item
from soulgraph.core.messages import Action
from soulgraph.fixes import cause, fix, lessons, wording
from soulgraph.fixes.commands import Line
from soulgraph.fixes.fix import Fix
from soulgraph.fixes.past_failures import PastFailures
from soulgraph.fixes.signature import DISTINCTIVE, Signature, file_names, signature, weight
from soulgraph.graph import actions
from soulgraph.graph.items import FAR_FUTURE
from soulgraph.recall.marks import MemoryMarks
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

MOST_TRIED = 6  # earlier failures whose sessions are read
MOST_TRIED_FOR_LOOKING = 2  # `ls` or `grep` fails often, and seldom has a fix
FIX_ACTIONS, FIX_SECONDS = 20, 1800  # a success that comes later than either is not put down to a fix


@dataclass(frozen=True, slots=True)
class Failure:
    """A command that has just failed, and where."""

    command: str
    error: str  # the lines that state it
    project_id: str | None = None
    cwd: str | None = None
    session: str | None = None
    thread: str = ""
    held_since: float = 0.0  # what its thread did from this time on is still in its context
    as_of: float = FAR_FUTURE  # only what was known before this time is used


@dataclass(frozen=True, slots=True)
class Advice:
    item: Item  # the lesson, or the message nearest to the fix. Marking it mutes the advice
    source: str  # the id of the lesson, or of the earlier failure
    text: str
    error: Signature


def advise(store: Store, failure: Failure) -> Advice | None:
    """Return a lesson about the error, or else the fix that worked for it before."""
    past = store.cached(PastFailures)
    past.advance()
    lines = [line for line in failure.error.split("\n") if not any(map(past.is_noise, signature(line)))]
    ours = signature("\n".join(lines))
    hidden = Visibility.within(store, failure.project_id).hidden
    for lesson in lessons.about(store, lines):
        has_ended = lesson.until is not None and lesson.until <= failure.as_of
        if lesson.at < failure.as_of and not has_ended and _may_show(store, lesson, failure, hidden):
            is_held = _is_in_context(failure, lesson.session, "", lesson.at)
            is_silent = is_held or store.cached(MemoryMarks).of(lesson)
            return None if is_silent else Advice(lesson, lesson.id, wording.of_lesson(lesson), ours)
    for found in _fixes(store, failure, ours):
        if advice := _advice_from(store, found, failure, hidden, ours):
            return None if store.cached(MemoryMarks).of(advice.item) else advice
    return None


def _is_in_context(failure: Failure, session: str | None, thread: str, at: float) -> bool:
    return bool(session) and (session, thread) == (failure.session, failure.thread) and at >= failure.held_since


def _may_show(store: Store, item: Item, failure: Failure, hidden: Collection[str]) -> bool:
    is_own = item.project_id in (None, failure.project_id)
    return item.project_id not in hidden and (is_own or store.settings.recall.other_projects)


def _fixes(store: Store, failure: Failure, ours: Signature) -> Iterator[Fix]:
    """Yield the fixes of earlier failures with this error that could work for this one too."""

    def may_use(old: Action) -> bool:
        return old.at < failure.as_of and not _is_in_context(failure, old.session, old.thread, old.at)

    if not (alike := store.cached(PastFailures).like(ours, may_use)):
        return
    line = Line.of(failure.command, failure.cwd)
    for old in alike[: MOST_TRIED if line.working else MOST_TRIED_FOR_LOOKING]:
        end = min(old.at + FIX_SECONDS, failure.as_of)
        found = fix.find(old, actions.after(store.graph, old, end, FIX_ACTIONS))
        if found and found.applies_to(line, failure.error):
            yield found


def _advice_from(store: Store, found: Fix, failure: Failure, hidden: Collection[str], ours: Signature) -> Advice | None:
    """Put a fix into words, unless it may not be shown here, or was only for its own project."""
    error = found.failure.error or ""
    # An action has no project of its own, so the messages around it say where the fix was made.
    said = [one for one in actions.said_around(store.graph, found.failure, found.success.at) if one.at < failure.as_of]
    if not said or any(one.abandoned or not _may_show(store, one, failure, hidden) for one in said):
        return None
    if _was_done_in(store, found, hidden):
        return None
    why = cause.stated(found, said)
    is_elsewhere = said[0].project_id != failure.project_id
    if found.change.folder and is_elsewhere:
        return None
    if found.edited and not (why or weight(ours) >= DISTINCTIVE):  # "1 job failed" can have any cause
        return None
    if found.edits_code:
        # In its own project the edit is there already. Elsewhere it helps only with its reason, and only if the error
        # was not simply a mistake in the edited file.
        is_in_that_file = any(path.endswith(name) for path in found.edited for name in file_names(error))
        if not (is_elsewhere and why and weight(ours) >= DISTINCTIVE) or is_in_that_file:
            return None
    return Advice(why.said_in if why else said[0], found.failure.id, wording.of_fix(found, why), ours)


def _was_done_in(store: Store, found: Fix, project_ids: Collection[str]) -> bool:
    """Whether any part of a fix lies in these projects' folders, as when a session of another project works there."""
    roots = tuple(f"{path}/" for one in store.projects.all() if one.id in project_ids for path in one.paths)
    places = (found.failure.cwd, found.step.cwd, *(step.cwd for step in found.ran), *found.edited)
    return any(f"{place}/".startswith(roots) for place in places)
