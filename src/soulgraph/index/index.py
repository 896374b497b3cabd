"""The search index's main class, which keeps it in step with the graph and rebuilds it when it may be damaged.

Its folder holds one generation of rows and keywords, and a set of vectors for each model in use. `stamp.json` says
which graph they describe and which model answers queries.
"""

import logging
import secrets
import shutil
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from soulgraph.config.sections import EmbeddingSettings
from soulgraph.config.settings import Settings
from soulgraph.core import progress
from soulgraph.core.errors import Unavailable
from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.core.paths import write_atomically
from soulgraph.graph import items
from soulgraph.graph.connection import Graph
from soulgraph.index import passages
from soulgraph.index.embedder import Embedder, Vectors
from soulgraph.index.files import Damaged
from soulgraph.index.keywords import Keywords
from soulgraph.index.models import make_embedder
from soulgraph.index.rows import NONE, Columns, Rows
from soulgraph.index.vectors import VectorSet
from soulgraph.protocol.results.store import IndexStatus
from soulgraph.text.terms import terms, with_characters

FORMAT = 4  # raise it when rows or terms change; vectors outlive the rebuild that follows
READ_BATCH = 5000
OLD_MODEL_BACKLOG = 200  # a model that is being replaced stops embedding when more items than this lack its vector
DEFAULT_WIDTH = 384  # dimensions of the default model's vectors
EMBED_ITEMS, EMBED_CHARACTERS = 64, 12_000  # one batch: under a second of one core

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Model:
    """An embedding model in use: its settings, its embedder and the vectors that it has made."""

    choice: EmbeddingSettings
    embedder: Embedder
    vectors: VectorSet


@dataclass(frozen=True, slots=True)
class View:
    """All that one search reads. It stays usable while the index is written to or rebuilt."""

    columns: Columns
    keywords: Keywords
    embedder: Embedder
    vectors: VectorSet


class Index:
    """The rows, keywords and vectors of every indexed item. Searches read `view`; the store does the writing."""

    def __init__(self, folder: Path, graph: Graph, settings: Settings) -> None:
        self._folder, self._graph = folder, graph
        self._lock = threading.RLock()  # held by writers; searches take `view` and no lock
        self._embedding = threading.Lock()
        self._wanted = settings.embedding
        self._models: list[Model] = []  # the first answers queries; a second is being filled to replace it
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stamp = self._read_stamp()
        try:
            if (stamp.get("format"), stamp.get("store")) != (FORMAT, graph.store_id):
                raise Damaged("another format or another graph")
            self._open(stamp["generation"])
        except (Damaged, OSError, ValueError, KeyError) as error:
            if stamp:
                log.warning("Rebuilding the search index: %s", error)
            self._open(self._build())
        choices = [self._wanted]
        with suppress(ValueError, KeyError):
            serving = EmbeddingSettings.model_validate(stamp["model"])
            # The old model serves until the new one is ready, unless it is an endpoint: the person has switched
            # away from that, so no more text is sent to it.
            if serving.provider != "openai" and _vector_folder(serving) != _vector_folder(self._wanted):
                choices.insert(0, serving)
        self._models = [Model(choice, make_embedder(choice), self._open_vectors(choice)) for choice in choices]
        if len(self._models) > 1 and not self._models[0].vectors.width:
            del self._models[0]
        self._publish()
        self._write_stamp()

    @property
    def embedder(self) -> Embedder:
        """The model whose vectors `vectors` returns."""
        return self.view.embedder

    @property
    def pending(self) -> int:
        """How many items still lack a vector from the configured model."""
        return int(np.count_nonzero(self._models[-1].vectors.missing(self.view.columns)))

    @property
    def problem(self) -> str | None:
        """Why there are no new vectors."""
        return self._models[-1].embedder.problem or self._models[0].embedder.problem

    @property
    def is_gone(self) -> bool:
        """Whether some of its files were deleted while it was open."""
        with self._lock:
            folders = (self._folder / self._generation / "keywords", *(model.vectors.folder for model in self._models))
            return not all(path.exists() for path in (self._folder / self._generation / "rows", *folders))

    def catch_up(self) -> None:
        """Index what the graph holds and the index does not, and drop what the graph no longer holds."""
        with self._lock:
            if self.is_gone:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                self._open(self._build())
                self._models = [replace(model, vectors=self._open_vectors(model.choice)) for model in self._models]
                self._publish()
                self._write_stamp()
            if self._rows.last_seq > self._graph.last_seq or self._is_torn:
                self.rebuild()
            while batch := items.since(self._graph, self._rows.last_seq, READ_BATCH):
                self.add(batch)
            alive = self._rows.now.seq[self._rows.now.alive]
            if len(alive) > items.count_indexed(self._graph):  # a failure came between a deletion and its removal here
                self.remove(np.setdiff1d(alive, items.all_seqs(self._graph)))

    def add(self, new: Sequence[Item]) -> None:
        """Index items, which must come in rising order of seq. Keyword search finds them as soon as this returns."""
        with self._lock:
            if new := [item for item in new if item.seq > self._rows.last_seq]:
                self._is_torn = True
                _append(self._rows, self._keywords, new)
                self._is_torn = False
                self._publish()

    def remove(self, seqs: Iterable[int]) -> None:
        with self._lock:
            rows = np.unique(self._rows.now.find(list(seqs)))
            rows = rows[rows != NONE]
            if len(rows):
                self._rows.remove(rows)
                self._publish()

    def rebuild(self) -> None:
        """Start again from the graph, leaving no trace of what was removed. Vectors of what remains are kept."""
        with self._lock:
            self._switch_to(self._build())

    def compact(self, changed: Sequence[Item] = ()) -> None:
        """Like `rebuild`, but from the index's own files, which is far quicker.

        `changed` are the items that were altered in the graph and kept their seq. They are indexed again.
        """
        with self._lock:
            self.catch_up()
            columns, generation = self._rows.now, self._new_generation()
            rows = columns.find([item.seq for item in changed]).tolist()
            live = {row: item for row, item in zip(rows, changed, strict=True) if row != NONE and columns.alive[row]}
            documents = {row: _document(item) for row, item in live.items()}
            self._keywords.copy(self._folder / generation / "keywords", columns.alive, documents)
            self._rows.copy(self._folder / generation / "rows", {row: (live[row], len(documents[row])) for row in live})
            self._switch_to(generation)

    def _switch_to(self, generation: str) -> None:
        """Make these rows and keywords the index, and drop the vectors that belong to none of the rows."""
        self._open(generation)
        self._is_torn = True  # until the vectors follow the new numbers of the rows
        for position, model in enumerate(self._models):
            folder, spare, old = model.vectors.folder, self._folder / "spare", self._folder / "old"
            model.vectors.copy_without_removed(spare, self._rows.now)
            shutil.rmtree(old, ignore_errors=True)
            with suppress(FileNotFoundError):
                folder.rename(old)  # quicker than deleting it, and a kill at this point would cost all the vectors
            spare.rename(folder)
            self._models[position] = replace(model, vectors=self._open_vectors(model.choice))
        self._publish()
        self._write_stamp()
        self._is_torn = False

    def embed_some(self) -> int:
        """Embed one short batch, newest first. Returns how many items; 0 when none is left or no model answers."""
        with self._embedding:
            done = 0
            for position in range(len(self._models)):
                done = self._embed(position)
                if done:
                    break
            with self._lock:
                if len(self._models) > 1 and not self.pending and self._models[1].embedder.available:
                    del self._models[0]
                    self._publish()
                    self._write_stamp()
            return done

    def vectors(self, seqs: Iterable[int]) -> Vectors:
        """A unit row for each item's opening passage; zeros where there is none yet."""
        view = self.view
        rows = view.columns.find(list(seqs))
        return (
            view.vectors.first_passages(rows)
            if view.vectors.width
            else np.zeros((len(rows), DEFAULT_WIDTH), np.float32)
        )

    def status(self) -> IndexStatus:
        serving, wanted = self._models[0].embedder, self._models[-1].embedder
        return {
            "items": int(np.count_nonzero(self.view.columns.alive)),
            "pending": self.pending,
            "model": serving.name,
            "model_available": serving.available,
            "next_model": wanted.name if wanted is not serving else None,
            "problem": self.problem,
        }

    def close(self) -> None:
        """Wait for a write in progress. Nothing is buffered, and no file is held open."""
        with self._lock:
            pass

    def _embed(self, position: int) -> int:
        """Embed one batch of the newest items that lack a vector from this model. Returns how many items it took."""
        model, columns = self._models[position], self.view.columns
        rows = np.flatnonzero(model.vectors.missing(columns))
        is_being_replaced = position < len(self._models) - 1
        is_wasted = is_being_replaced and len(rows) > OLD_MODEL_BACKLOG
        if not len(rows) or is_wasted or not model.embedder.fetch():
            return 0
        if len(rows) > EMBED_ITEMS:
            rows = rows[np.argpartition(-columns.at[rows], EMBED_ITEMS)[:EMBED_ITEMS]]
        rows = rows[np.argsort(-columns.at[rows])]
        cost = np.minimum(columns.length[rows], passages.PASSAGE * passages.MOST_EMBEDDED)
        seqs = columns.seq[rows[np.cumsum(cost) - cost < EMBED_CHARACTERS]].tolist()
        pieces = [(item.seq, text) for item in items.by_seq(self._graph, seqs) for text in passages.embedded(item)]
        try:
            vectors = model.embedder.embed([text for _, text in pieces])
        except Unavailable:
            return 0
        with self._lock:
            if pieces and self._models[position].vectors.width not in (0, vectors.shape[1]):
                shutil.rmtree(model.vectors.folder)  # the name now stands for another model
                self._models[position] = replace(model, vectors=self._open_vectors(model.choice))
                self._publish()
            owners = self._rows.now.find([seq for seq, _ in pieces])  # a rebuild may have moved or dropped them
            if (kept := owners != NONE).any():
                self._models[position].vectors.add(self._rows.now, owners[kept], vectors[kept])
            self.remove(set(seqs) - {seq for seq, _ in pieces})
        return len(seqs)

    def _new_generation(self) -> str:
        """Make an empty folder for rows and keywords, and return its name."""
        generation = f"terms-{secrets.token_hex(4)}"
        (self._folder / generation).mkdir(parents=True)
        return generation

    def _build(self) -> str:
        """Write rows and keywords for the whole graph into a new folder, and return its name."""
        generation = self._new_generation()
        rows = Rows(self._folder / generation / "rows")
        keywords = Keywords(self._folder / generation / "keywords", 0)
        while batch := items.since(self._graph, rows.last_seq, READ_BATCH):
            _append(rows, keywords, batch)
            progress.report("Indexing", rows.last_seq, self._graph.last_seq)
        return generation

    def _open(self, generation: str) -> None:
        if not (self._folder / generation / "rows").exists():
            raise Damaged("its files are gone")
        rows = Rows(self._folder / generation / "rows")
        self._keywords = Keywords(self._folder / generation / "keywords", rows.now.count)
        self._rows, self._generation = rows, generation
        self._is_torn = False  # whether a failed write left keywords, rows and vectors out of step

    def _open_vectors(self, choice: EmbeddingSettings) -> VectorSet:
        folder = self._folder / _vector_folder(choice)
        try:
            return VectorSet(folder, self._rows.now)
        except (OSError, ValueError):
            shutil.rmtree(folder, ignore_errors=True)
            return VectorSet(folder, self._rows.now)

    def _publish(self) -> None:
        """Replace `view`, so that new searches see the present rows, keywords and vectors."""
        for model in self._models:
            model.vectors.make_room(self._rows.now.count)
        self.view = View(self._rows.now, self._keywords, self._models[0].embedder, self._models[0].vectors)

    def _read_stamp(self) -> dict[str, Any]:
        try:
            return dict(orjson.loads((self._folder / "stamp.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _write_stamp(self) -> None:
        """Make the present folders the index, and delete all others."""
        stamp = {
            "format": FORMAT,
            "store": self._graph.store_id,
            "generation": self._generation,
            "model": self._models[0].choice.model_dump(),
        }
        if stamp != self._read_stamp():
            write_atomically(self._folder / "stamp.json", orjson.dumps(stamp))
        used = {self._generation, *(model.vectors.folder.name for model in self._models)}
        for path in self._folder.iterdir():
            if path.is_dir() and path.name not in used:
                shutil.rmtree(path, ignore_errors=True)


def _document(item: Item) -> list[str]:
    return with_characters(terms(passages.spoken(item)))


def _append(rows: Rows, keywords: Keywords, new: Sequence[Item]) -> None:
    documents = list(map(_document, new))
    keywords.add(rows.now.count, documents)
    rows.add(new, [len(document) for document in documents])


def _vector_folder(choice: EmbeddingSettings) -> str:
    return f"vectors-{make_id(choice.provider, make_embedder(choice).name)}"
