"""How alike short texts are in meaning."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from soulgraph.index.embedder import Vectors
from soulgraph.store.store import Store
from soulgraph.text.terms import terms


def _vectors(store: Store) -> Callable[[str], Vectors]:
    """The same principles are compared again after every reading."""
    vector = lru_cache(maxsize=5000)(lambda embedder, text: embedder.embed([text])[0])
    return lambda text: vector(store.index.embedder, text)


def likeness(store: Store, rows: Sequence[str], columns: Sequence[str]) -> Vectors:
    """For each pair, about 0 if unrelated and 1 if the same. Without the embedding model, by shared terms."""
    embedder = store.index.embedder
    if not embedder.available:
        ours, theirs = ([set(terms(text)) for text in texts] for texts in (rows, columns))
        return np.array([[2 * len(a & b) / (len(a) + len(b) or 1) for b in theirs] for a in ours], np.float32)
    vector = store.part(_vectors)
    cosines = np.array([vector(text) for text in rows]) @ np.array([vector(text) for text in columns]).T
    scaled: Vectors = np.round(embedder.scale(cosines), 3)
    return scaled
