"""The surveys of each project's checkouts, which say what has left its repository."""

import threading
from typing import NamedTuple

from soulgraph.core.surveys import Survey
from soulgraph.graph import surveys, texts
from soulgraph.graph.surveys import StoredSurvey
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

MOST_CHECKOUTS = 4  # kept for one project
IN_USE_SECONDS = 3600  # a checkout is taken to be in use for so long after its last turn


class Departure(NamedTuple):
    at: float
    new_path: str  # of a file that was renamed


class Surveys(Cached):
    """The stored surveys, by project, with the checkout that was used last first."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._by_project: dict[str | None, list[StoredSurvey]] = {}  # each list is replaced, never changed in place
        for stored in sorted(surveys.load(store.graph), key=lambda one: one.at):
            self._put_first(stored)

    def of(self, project_id: str | None) -> list[StoredSurvey]:
        return self._by_project.get(project_id, [])

    def departure(self, project_id: str | None, key: str) -> Departure | None:
        """Return when a name left, unless a checkout that is in use may still have it, such as another worktree."""
        known = self.of(project_id)
        if not known or any(key not in one.survey.left for one in known if one.at >= known[0].at - IN_USE_SECONDS):
            return None
        return Departure(known[0].survey.left[key], known[0].survey.renamed.get(key, ""))

    def earlier_keys(self, project_id: str | None, path: str) -> list[str]:
        """Return the keys of the names that this file had before it was renamed."""
        return [key for one in self.of(project_id) for key, new in one.survey.renamed.items() if new == path]

    def use(self, project_id: str, checkout: str) -> Survey | None:
        """Note that a session is in this checkout now, and return its survey if it has one."""
        with self._lock:
            stored = next((one for one in self.of(project_id) if one.id == checkout), None)
            if stored:
                self._put_first(stored._replace(at=self._store.now()))
        return stored.survey if stored else None

    def save(self, project_id: str, checkout: str, survey: Survey) -> None:
        """Store a checkout's survey. Hold the store's write lock."""
        stored = StoredSurvey(checkout, project_id, self._store.now(), survey)
        surveys.write(self._store.graph, stored)
        with self._lock:
            self._put_first(stored)
            known = self.of(project_id)
            self._by_project[project_id] = known[:MOST_CHECKOUTS]
        texts.delete(self._store.graph, "Survey", [one.id for one in known[MOST_CHECKOUTS:]])

    def _put_first(self, stored: StoredSurvey) -> None:
        self._by_project[stored.project_id] = [stored, *(o for o in self.of(stored.project_id) if o.id != stored.id)]
