"""Reminds the agent of a rule just before the step of its work that the rule applies to."""

import html
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from soulgraph.core.items import Principle
from soulgraph.core.messages import Place
from soulgraph.guards.session_history import PerSession
from soulgraph.guards.triggers import Triggers, triggers_of
from soulgraph.recall.principles import to_tell
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

MOST_AT_ONCE = 4  # more would be one more list of rules to skim
# A reminder is not repeated until this much time or this many prompts have passed, because it is still recent.
QUIET_SECONDS = 30 * 60
QUIET_PROMPTS = 8


def triggers_for(principle: Principle) -> Triggers:
    """Return the triggers from a principle's words and from a model. Its `paths:`, if any, replace the files."""
    own, paths = triggers_of(principle.text), principle.paths
    if details := principle.details:
        own |= Triggers(frozenset(details.moments), details.files)
    return Triggers(own.moments, paths) if paths else own


def due(principles: Iterable[Principle], now: Triggers, folder: str) -> list[tuple[Principle, str]]:
    """Return the principles that the triggers in `now` fire, each with the trigger in words.

    `folder` is the agent's working directory, relative to the project's root.
    """
    found = []
    for principle in principles:
        here = now
        if principle.directory:
            start = f"{principle.directory}/"
            files = tuple(path.removeprefix(start) for path in now.files if path.startswith(start))
            here = Triggers(now.moments if files or f"{folder}/".startswith(start) else frozenset(), files)
        if moment := triggers_for(principle).met_by(here):
            found.append((principle, moment))
    # What the person has had to repeat comes first.
    return sorted(found, key=lambda pair: (-len(pair[0].sources), -pair[0].confidence))


def inherited(store: Store, place: Place | None) -> list[Principle]:
    """Return the project-wide principles of the projects around a repository.

    Written rules are left out, because the rule files above a repository are adopted as its own.
    """
    own = store.projects.id_at(place)
    found = {}
    for _, project in store.projects.around(place):
        if project.id == own:
            continue
        for principle in to_tell(store, project.id):
            is_project_wide = principle.project_id and not principle.directory
            if principle.origin in ("learned", "person", "agent") and is_project_wide and not principle.covers(own):
                found[principle.id] = principle
    return list(found.values())


class _GivenReminder(NamedTuple):
    at: float
    prompts: int  # how many the conversation had had by then
    moment: str  # the trigger, in words


@dataclass
class _Thread:
    prompts: int = 0
    given: dict[str, _GivenReminder] = field(default_factory=dict)  # by principle id


class Reminders(Cached):
    """Remembers what each conversation was reminded of. A sub-agent is a conversation of its own."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._threads = PerSession(_Thread)
        self.left_out: dict[str | None, list[str]] = {}  # by project: the person's own files that its settings exclude

    def loaded(self, project_id: str | None) -> list[Principle]:
        """Return the principles in force, except those from files that the agent does not load in this project."""
        left_out = self.left_out.get(project_id, ())
        return [one for one in to_tell(self._store, project_id) if one.file not in left_out]

    def count_prompt(self, thread: object) -> None:
        self._threads[thread].prompts += 1

    def take(self, thread: object, among: list[Principle], now: Triggers, folder: str) -> list[tuple[Principle, str]]:
        """Return the reminders that are due and were not given recently, and record them as given."""
        found = due(among, now, folder)[:MOST_AT_ONCE] if now else []
        state, time = self._threads[thread], self._store.now()
        with self._lock:
            recent = {
                key
                for key, (at, prompts, _) in state.given.items()
                if time - at < QUIET_SECONDS and state.prompts - prompts < QUIET_PROMPTS
            }
            fresh = [(principle, moment) for principle, moment in found if principle.id not in recent]
            state.given |= {principle.id: _GivenReminder(time, state.prompts, moment) for principle, moment in fresh}
        return fresh

    def given(self, thread: object, project_id: str | None) -> list[tuple[Principle, str]]:
        """Return the conversation's latest reminders, to repeat after a compaction or for a sub-agent."""
        given = dict(self._threads[thread].given)
        reminded = [principle for principle in to_tell(self._store, project_id) if principle.id in given]
        reminded.sort(key=lambda principle: -given[principle.id].at)
        return [(principle, given[principle.id].moment) for principle in reminded[:MOST_AT_ONCE]]

    def reset(self, thread: object) -> None:
        self._threads[thread].given = {}


def render(found: Iterable[tuple[Principle, str]]) -> str:
    lines = [
        html.escape(f"- When {moment}: {principle.text}{_source(principle)}", quote=False)
        for principle, moment in found
    ]
    opening = "<soulgraph-reminder>\nThe user's standing rules for this step:"
    return "\n".join([opening, *lines, "</soulgraph-reminder>"]) if lines else ""


def _source(principle: Principle) -> str:
    notes = [principle.file, "unconfirmed" if principle.status != "rule" else None]
    return f" ({', '.join(filter(None, notes))})" if any(notes) else ""
