"""Puts a rule in front of the agent again at the moment that it is for."""

import html
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from soulgraph.core.items import Principle
from soulgraph.core.messages import Place
from soulgraph.guards.session_history import PerSession
from soulgraph.guards.triggers import Triggers, triggers_of
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

MOST_AT_ONCE = 4  # more would be one more list of rules to skim
# A reminder is still near the end of the conversation for this long, or for this many prompts.
QUIET_SECONDS = 30 * 60
QUIET_PROMPTS = 8


def triggers_for(principle: Principle) -> Triggers:
    own, paths = triggers_of(principle.text), principle.paths
    if details := principle.details:
        own |= Triggers(frozenset(details.moments), details.files)
    return Triggers(own.moments, paths) if paths else own


def due(principles: Iterable[Principle], now: Triggers, folder: str) -> list[tuple[Principle, str]]:
    """The principles that this moment is for, each with the moment in words. `folder` is where the agent works."""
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


def live(store: Store, project_id: str | None) -> list[Principle]:
    return store.cached(PrincipleCache).in_force(project_id)


def inherited(store: Store, place: Place | None) -> list[Principle]:
    """What the person has said for the projects that a repository lies in. Their files are on its own shelf too."""
    own = store.projects.id_at(place)
    outer = (one for _, project in store.projects.around(place) if project.id != own for one in live(store, project.id))
    said = (one for one in outer if one.origin in ("learned", "person", "agent") and not one.directory)
    return list({one.id: one for one in said if one.project_id and not one.covers(own)}.values())


@dataclass
class _Thread:
    prompts: int = 0
    given: dict[str, tuple[float, int, str]] = field(default_factory=dict)  # by id: time, prompt count, moment


class Reminders(Cached):
    """Remembers what each conversation was reminded of. A sub-agent is a conversation of its own."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._threads = PerSession(_Thread)
        self.left_out: dict[str | None, list[str]] = {}  # by project: the person's own files that its settings exclude

    def loaded(self, project_id: str | None) -> list[Principle]:
        """The live principles, less those from files that the agent does not load in this project."""
        left_out = self.left_out.get(project_id, ())
        return [one for one in live(self._store, project_id) if one.file not in left_out]

    def count_prompt(self, thread: object) -> None:
        self._threads[thread].prompts += 1

    def take(self, thread: object, among: list[Principle], now: Triggers, folder: str) -> list[tuple[Principle, str]]:
        found = due(among, now, folder)[:MOST_AT_ONCE] if now else []
        state, time = self._threads[thread], self._store.now()
        with self._lock:
            recent = {
                key
                for key, (at, prompts, _) in state.given.items()
                if time - at < QUIET_SECONDS and state.prompts - prompts < QUIET_PROMPTS
            }
            fresh = [(principle, moment) for principle, moment in found if principle.id not in recent]
            state.given |= {principle.id: (time, state.prompts, moment) for principle, moment in fresh}
        return fresh

    def given(self, thread: object, project_id: str | None) -> list[tuple[Principle, str]]:
        """What this conversation was last reminded of, for a reader who has not seen it."""
        given = dict(self._threads[thread].given)
        found = [
            (principle, given[principle.id][2]) for principle in live(self._store, project_id) if principle.id in given
        ]
        return sorted(found, key=lambda pair: -given[pair[0].id][0])[:MOST_AT_ONCE]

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
