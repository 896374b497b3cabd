"""How alike short texts are in meaning, with or without the embedding model."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from soulgraph.index.embedder import Vectors
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.text.similarity import Cosines, jaccard
from soulgraph.text.terms import term_set


class PrincipleVectors(Cached):
    """The vectors of the texts compared so far, since the same principles are compared again after every reading."""

    def __init__(self, store: Store) -> None:
        self.for_embedder = lru_cache(maxsize=1)(Cosines)


def likeness(store: Store, rows: Sequence[str], columns: Sequence[str]) -> Vectors:
    """Score each pair: about 0 if unrelated and 1 if the same. Without the embedding model, shared terms decide."""
    embedder = store.index.embedder
    if embedder.available:
        return np.round(store.cached(PrincipleVectors).for_embedder(embedder).table(rows, columns), 3)
    ours, theirs = ([term_set(text) for text in texts] for texts in (rows, columns))
    shares = np.array([[jaccard(a, b) for b in theirs] for a in ours])
    return (2 * shares / (1 + shares)).astype(np.float32)  # Dice's coefficient, which is nearer to a cosine
