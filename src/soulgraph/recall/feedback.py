"""Learns which memories the agent uses, so that those come up more readily and ignored ones less."""

from collections import Counter
from collections.abc import Mapping, Sequence

from soulgraph.core.items import Item
from soulgraph.recall import query, rarity
from soulgraph.recall.injection_log import OUTCOMES, UNUSED, USED, InjectionLog
from soulgraph.recall.marks import MemoryMarks
from soulgraph.recall.wording import SHORT_ID
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.text.terms import term_set

# Shifts of a memory's log-odds. Use is seen only in the agent's last words, so being ignored counts for less.
PER_USE, PER_IGNORING, MOST = 0.5, 0.2, 1.0
ECHOED_TERMS = 2  # the rare terms of a memory, new to the prompt, that a reply must repeat to count as using it
RARE = 0.005  # a rare term is in at most this share of all rows
MOST_SESSIONS = 64  # whose turns are watched at once


class Feedback(Cached):
    """How often each memory was used or ignored. The counts come from the injection log, so old ones lapse."""

    def __init__(self, store: Store) -> None:
        self._store = store
        outcomes = (entry for entry in store.cached(InjectionLog).entries() if entry.event in OUTCOMES)
        self._counts = Counter((entry.event, key) for entry in outcomes for key in entry.ids)
        self._watched: dict[str, tuple[str, dict[str, str]]] = {}  # by session: see `watch`

    def shift(self, item: Item) -> float:
        if self._store.cached(MemoryMarks).is_useful(item):
            return MOST
        net = PER_USE * self._counts[USED, item.id] - PER_IGNORING * self._counts[UNUSED, item.id]
        return max(-MOST, min(MOST, net))

    def watch(self, session: str, prompt: str, lines: Mapping[str, str]) -> None:
        """Start to watch a turn that was given these lines, by the ids of their memories."""
        self._watched[session] = prompt, dict(lines)
        for oldest in list(self._watched)[:-MOST_SESSIONS]:
            self._watched.pop(oldest, None)

    def note_turn(self, session: str, reply: str) -> None:
        """End the watch. A memory was used if the reply cites its id or repeats what only the memory said."""
        prompt, lines = self._watched.pop(session, ("", {}))
        if not (reply and lines):
            return
        view, new = self._store.index.view, term_set(reply) - term_set(prompt)

        def echoes(line: str) -> bool:
            repeated = new.intersection(query.read(line).subjects)
            return sum(rarity.share(view, term) <= RARE for term in repeated) >= ECHOED_TERMS

        used = [key for key, line in list(lines.items()) if key[:SHORT_ID] in reply or echoes(line)]
        self._record(session, USED, used)
        self._record(session, UNUSED, [key for key in lines if key not in used])

    def note_fetch(self, item_id: str) -> None:
        """An agent that fetches the whole of a memory has a use for it."""
        for _, lines in list(self._watched.values()):
            lines.pop(item_id, None)
        self._record("", USED, [item_id])

    def _record(self, session: str, outcome: str, ids: Sequence[str]) -> None:
        if ids:
            self._store.cached(InjectionLog).record(session, outcome, None, ids)
            self._counts.update((outcome, key) for key in ids)
