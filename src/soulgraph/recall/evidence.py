"""The evidence edges from each decision, fact and lesson to its turns, kept in memory for ranking."""

import threading
from typing import NamedTuple

import numpy as np

from soulgraph.core.items import Decision, Fact, Item
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.graph import items
from soulgraph.index.rows import NONE, Columns, Positions, is_one_of
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

MOST_SOURCES = 5  # of one item


class Edges(NamedTuple):
    """Pairs of rows in the index: `items[n]` rests on the turn `turns[n]`."""

    items: Positions
    turns: Positions


NO_EDGES = Edges(np.zeros(0, np.intp), np.zeros(0, np.intp))


class EvidenceEdges(Cached):
    """Reads the edges of each item once, when the item is first seen in the index."""

    def __init__(self, store: Store) -> None:
        self._graph, self._lock = store.graph, threading.Lock()
        self._pairs = np.zeros((0, 2), np.int64)  # the seq of an item, and of a turn
        self._last_seq = 0

    def among(self, columns: Columns) -> Edges:
        if self._lock.acquire(blocking=False):  # while another search reads new edges, this one uses the old
            try:
                self._catch_up(columns)
            finally:
                self._lock.release()
        rows = columns.find(self._pairs.ravel()).reshape(-1, 2)
        rows = rows[(rows != NONE).all(axis=1)]
        return Edges(rows[:, 0], rows[:, 1])

    def _catch_up(self, columns: Columns) -> None:
        start = int(np.searchsorted(columns.seq, self._last_seq, "right"))
        if start == columns.count:
            return
        is_knowledge = is_one_of(columns.kind[start:], KNOWLEDGE) & columns.alive[start:]
        new = list(filter(is_distilled, items.by_seq(self._graph, columns.seq[start:][is_knowledge].tolist())))
        seqs = items.seqs(self._graph, {source for item in new for source in item.sources[:MOST_SOURCES]})
        pairs = [(item.seq, seqs[source]) for item in new for source in item.sources[:MOST_SOURCES] if source in seqs]
        if pairs:
            self._pairs = np.concatenate([self._pairs, pairs])
        self._last_seq = int(columns.seq[-1])


def is_distilled(item: Item) -> bool:
    """Whether it was written to stand alone. A decision that was found without a model only quotes its turn."""
    return isinstance(item, Fact) or (isinstance(item, Decision) and (item.is_read or item.attested))
