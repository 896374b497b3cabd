"""The log of what was injected into each session. It is a file, so it outlives the daemon, and holds no text."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from soulgraph.core.paths import write_atomically
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

KEPT = 5000  # entries: months of use
# Events that say what became of an injected memory: the agent drew on it, or ended its turn without a sign of that.
USED, UNUSED = OUTCOMES = "used", "unused"

log = logging.getLogger(__name__)


class LoggedInjection(NamedTuple):
    at: float
    session: str
    event: str  # the hook that injected the ids, "compacted", or one of `OUTCOMES`
    project_id: str | None
    ids: Sequence[str]


class InjectionLog(Cached):
    """What was injected lately, and into which session."""

    def __init__(self, store: Store) -> None:
        self._path, self._now = store.home.root / "injected.jsonl", store.now
        self._lock = threading.Lock()
        self._entries: deque[LoggedInjection] = deque()
        self._by_session: dict[str, list[LoggedInjection]] = {}  # the same entries, since each prompt reads its own
        self._lines = 0
        with suppress(FileNotFoundError):
            for line in self._path.read_bytes().split(b"\n"):
                self._lines += 1
                with suppress(ValueError, TypeError):  # a line that a kill cut short
                    self._add(LoggedInjection(*orjson.loads(line)))

    def _add(self, entry: LoggedInjection) -> None:
        """Keep an entry in memory, and drop the oldest if there are too many."""
        self._by_session.setdefault(entry.session, []).append(entry)
        self._entries.append(entry)
        if len(self._entries) > KEPT:
            self._drop(self._entries[0])

    def _drop(self, entry: LoggedInjection) -> None:
        self._entries.remove(entry)
        self._by_session[entry.session].remove(entry)
        if not self._by_session[entry.session]:
            del self._by_session[entry.session]

    def held(self, session: str | None) -> tuple[set[str], float]:
        """Return the ids injected into a session since its last compaction, and the time of that compaction or 0."""
        ids: set[str] = set()
        for entry in reversed(self.entries(session) if session else []):
            if entry.event == "compacted":
                return ids, entry.at
            ids.update(entry.ids)
        return ids, 0.0

    def entries(self, session: str | None = None) -> list[LoggedInjection]:
        with self._lock:
            return list(self._entries if session is None else self._by_session.get(session, ()))

    def record(self, session: str, event: str, project_id: str | None, ids: Sequence[str] = ()) -> None:
        entry = LoggedInjection(self._now(), session, event, project_id, list(ids))
        with self._lock:
            self._add(entry)
            self._lines += 1
            try:
                if self._lines > 2 * KEPT or not self._path.exists():
                    self._rewrite()
                else:
                    with self._path.open("ab") as file:
                        file.write(b"\n" + orjson.dumps(tuple(entry)))
            except OSError as error:  # a full disk is no reason to withhold a memory
                log.warning("Could not write %s: %s", self._path, error.strerror)

    def withdraw(self, session: str, event: str, since: float) -> None:
        """Remove a session's entries for this hook from this time on."""
        with self._lock:
            if late := [one for one in self._by_session.get(session, ()) if one.event == event and one.at >= since]:
                for entry in late:
                    self._drop(entry)
                self._rewrite()

    def _rewrite(self) -> None:
        write_atomically(self._path, b"\n".join(orjson.dumps(tuple(one)) for one in self._entries))
        self._lines = len(self._entries)
