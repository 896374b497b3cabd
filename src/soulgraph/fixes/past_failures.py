"""The failed commands of all sessions, found by the signature of their error."""

import threading
from collections import Counter
from collections.abc import Callable
from functools import cache

from soulgraph.core.messages import Action
from soulgraph.fixes.signature import SAME, Signature, likeness, signature
from soulgraph.graph import actions
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

WINDOW = 4000  # seqs read at a time, in a few milliseconds
MOST_COMPARED = 200  # for each line, the failures stored last
# A line is the shell's own noise if it came with this many programs and as many different errors, and with this share
# of the failures of the sessions that had it.
NOISE_VARIETY, NOISE_SHARE = 3, 0.8


class PastFailures(Cached):
    """An index of the stored errors. It starts empty, and each `advance` reads a little more of the graph."""

    def __init__(self, store: Store) -> None:
        self._graph = store.graph
        self._lock = threading.Lock()
        self._position = 0  # the last seq that was read
        self._ids: set[str] = set()
        self._by_line: dict[str, list[tuple[Action, Signature]]] = {}
        self._by_session: Counter[str] = Counter()

    def advance(self) -> bool:
        """Read the next window of seqs, and return whether more are left."""
        with self._lock:
            end = min(self._position + WINDOW, self._graph.last_seq)
            for action in actions.with_errors(self._graph, self._position, end) if end > self._position else ():
                if action.id not in self._ids:
                    self._add(action)
            self._position = end
        return end < self._graph.last_seq

    def _add(self, action: Action) -> None:
        self._ids.add(action.id)
        self._by_session[action.session] += 1
        lines = signature(action.error or "")
        for line in lines:
            self._by_line.setdefault(line, []).append((action, lines))

    def is_noise(self, line: str) -> bool:
        """Whether this is a line that some shell prints whatever the command is."""
        found = self._by_line.get(line, [])[-MOST_COMPARED:]
        programs = {(action.command or "").partition(" ")[0] for action, _ in found}
        if min(len(programs), len({lines for _, lines in found})) < NOISE_VARIETY:
            return False
        sessions = {action.session for action, _ in found}
        return len(found) >= NOISE_SHARE * sum(self._by_session[session] for session in sessions)

    def like(self, ours: Signature, may_use: Callable[[Action], bool]) -> list[Action]:
        """Return the failures with the same error, the closest and then the latest first. `ours` must have no noise."""
        is_noise = cache(self.is_noise)

        @cache
        def score(theirs: Signature) -> float:
            return likeness(ours, tuple(line for line in theirs if not is_noise(line)))

        found = {
            action.key: (round(score(theirs), 1), action.at, action)
            for line in ours
            for action, theirs in self._by_line.get(line, [])[-MOST_COMPARED:]
            if may_use(action) and score(theirs) >= SAME
        }
        return [action for *_, action in sorted(found.values(), key=lambda one: one[:2], reverse=True)]
