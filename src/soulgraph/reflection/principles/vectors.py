"""The vectors by which demands are compared."""

from collections.abc import Iterable
from functools import lru_cache

from soulgraph.graph import items
from soulgraph.index.embedder import Vectors
from soulgraph.index.passages import PASSAGE
from soulgraph.index.rows import NONE
from soulgraph.store.store import Store

_KEPT = 4000  # vectors, of 1.5 kB each with the default model
_NEARLY_ALL = 0.8  # of a prompt's characters; the rest is an opening such as "ok so", or punctuation


class DemandVectors:
    """Embeds a demand's text, unless that is nearly all of its prompt, which the index has embedded already."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.embedder = store.index.embedder
        self._seqs: dict[str, int] = {}  # of prompts, by id
        self._of_text = lru_cache(_KEPT)(self._embed)
        self._of_quote = lru_cache(_KEPT)(self._look_up)

    def expect(self, prompt_ids: Iterable[str]) -> None:
        """Find these prompts in one query, which spares a query for each later."""
        self._seqs |= items.seqs(self._store.graph, (key for key in prompt_ids if key not in self._seqs))

    def clear(self) -> None:
        """Free the memory after a large job."""
        self._seqs = {}
        self._of_text.cache_clear()
        self._of_quote.cache_clear()

    def cosine(self, a: tuple[str, str | None], b: tuple[str, str | None]) -> float:
        """Compare two texts on the default model's scale. Each comes with the id of a prompt that it may be all of."""
        ours, theirs = (self._of_quote(text, prompt) if prompt else self._of_text(text) for text, prompt in (a, b))
        return float(self.embedder.scale(ours @ theirs))

    def _embed(self, text: str) -> Vectors:
        vector: Vectors = self.embedder.embed([text])[0].copy()  # a row would keep its matrix alive
        return vector

    def _look_up(self, text: str, prompt_id: str) -> Vectors:
        self.expect([prompt_id])
        view = self._store.index.view
        rows = view.columns.find([self._seqs.get(prompt_id, 0)])
        if rows[0] != NONE and view.embedder is self.embedder and view.vectors.width:
            vector: Vectors = view.vectors.first_passages(rows)[0].copy()
            if view.columns.length[rows[0]] <= min(PASSAGE, len(text) / _NEARLY_ALL) and vector.any():
                return vector
        return self._of_text(text)
