"""How alike short texts are in meaning, with or without the embedding model."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from soulgraph.index.embedder import Embedder, Vectors
from soulgraph.store.store import Store
from soulgraph.text.similarity import Cosines, jaccard
from soulgraph.text.terms import term_set


def _cosines(store: Store) -> Callable[[Embedder], Cosines]:
    """Kept with the store, since the same principles are compared again after every reading."""
    return lru_cache(maxsize=1)(Cosines)


def likeness(store: Store, rows: Sequence[str], columns: Sequence[str]) -> Vectors:
    """For each pair, about 0 if unrelated and 1 if the same. Without the embedding model, by shared terms."""
    embedder = store.index.embedder
    if embedder.available:
        return np.round(store.part(_cosines)(embedder).table(rows, columns), 3)
    ours, theirs = ([term_set(text) for text in texts] for texts in (rows, columns))
    shares = np.array([[jaccard(a, b) for b in theirs] for a in ours])
    return (2 * shares / (1 + shares)).astype(np.float32)  # Dice's coefficient, which is nearer to a cosine
