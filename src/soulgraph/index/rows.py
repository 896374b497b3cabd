"""What ranking needs to know about each item, as columns. An item's position in them is its row."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulgraph.core.items import Episode, Item
from soulgraph.graph.episodes import thread_id
from soulgraph.index.files import Damaged, RecordFile, with_room
from soulgraph.text import telling
from soulgraph.text.terms import terms

type Positions = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Scores = NDArray[np.float32]

NONE = -1  # in place of a row
RECORD = np.dtype(
    [
        ("seq", "<i8"),
        ("at", "<f8"),
        ("until", "<f8"),
        *((name, "<i8") for name in ("digest", "session", "thread")),
        *((name, "<i4") for name in ("project", "branch", "speaker", "kind", "group", "role", "via")),
        ("length", "<i4"),  # in characters
        ("terms", "<i4"),  # how many it has
        ("delegated", "?"),  # said in a sub-agent's thread
        ("asks", "?"),  # it holds a question
        ("notes", "?"),  # a prompt that asks to be remembered, or a reply that takes note of its prompt
        ("dates", "?"),  # it says when something happened
        ("loose", "?"),  # a reply with no turn before it in the graph, as when its prompt was forgotten
        ("alive", "?"),  # False once the item is removed; its row stays until the index is compacted
    ]
)
_COPY_BATCH = 25_000  # rows
_STORED = RECORD.names or ()
# Derived on opening: the graph's NEXT edges both ways, and the last thing the person said at or before each turn.
_LINKS = ("previous", "next", "prompt")
_TIME_WORD = re.compile(  # "yesterday", "ago", "Friday", "in 2025", but not "in 2048 bytes"
    r"\b(?:[Yy]esterday|[Tt]o(?:day|morrow|night)|ago|[Ll]ast|[Nn]ext|[Rr]ecently|since"
    r"|week(?:end)?|month|year|[A-Z]\w+day)\b"
    r"|(?:\b(?:[Ii]n|during)|,) 20[0-3]\d\b(?![-./:]\w| (?!(?:and|but|when|with|we|I|the)\b)[A-Za-z])"
)


def digest(text: str | None) -> int:
    """Return a 64-bit hash of a text, or 0 for an empty text or None."""
    if not text:
        return 0
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=4096)
def code(name: str | None) -> int:
    """Return a 32-bit hash of a name, for columns that have few distinct values."""
    return digest(name) >> 32


def is_one_of(codes: NDArray[Any], names: Iterable[str]) -> Mask:
    """Whether each entry of a column is the code of one of a few names. For so few, it is faster than `np.isin`."""
    found = np.zeros(len(codes), bool)
    for name in names:
        found |= codes == code(name)
    return found


class Columns:
    """The rows as they stood at one moment. Each field of `RECORD` and `_LINKS` is an attribute that gives an array.

    Only `alive` may change afterwards.
    """

    def __init__(self, columns: dict[str, NDArray[Any]], count: int) -> None:
        self._columns, self.count = columns, count

    def __getattr__(self, name: str) -> NDArray[Any]:
        column = self._columns[name][: self.count]
        setattr(self, name, column)  # so that the next use finds it without this call
        return column

    def find(self, seqs: Sequence[int] | NDArray[Any]) -> Positions:
        """The row of each sequence number, or NONE."""
        if not self.count:
            return np.full(len(seqs), NONE)
        rows = np.minimum(np.searchsorted(self.seq, seqs), self.count - 1)
        return np.where(self.seq[rows] == seqs, rows, NONE)


class Rows:
    """The file of rows, with a copy in memory. `now` gives the present columns."""

    def __init__(self, path: Path) -> None:
        self._file = RecordFile(path, RECORD)
        stored = self._file.mapped()
        self._columns = {name: stored[name].copy() for name in _STORED}
        self._columns |= {name: np.full(len(stored), NONE, np.int32) for name in _LINKS}
        self.now = Columns(self._columns, len(stored))
        if np.any(np.diff(self.now.seq, prepend=0) <= 0):
            raise Damaged("rows are out of order")
        _chain(self.now, np.flatnonzero(self.now.alive & (self.now.thread != 0)))

    @property
    def last_seq(self) -> int:
        return int(self.now.seq[-1]) if self.now.count else 0

    def add(self, items: Sequence[Item], term_counts: Sequence[int]) -> None:
        self.append(np.array([_record(*pair) for pair in zip(items, term_counts, strict=True)], RECORD))

    def append(self, records: NDArray[Any]) -> None:
        start, end = self.now.count, self.now.count + len(records)
        self._file.append(records)
        self._columns = {name: with_room(column, end, NONE) for name, column in self._columns.items()}
        for name in _STORED:
            self._columns[name][start:end] = records[name]
        self._advance(end, records["thread"])

    def remove(self, rows: Positions) -> None:
        """Mark these rows as not alive. Each run of consecutive rows is written to the file in one piece."""
        self.now.alive[rows] = False
        for run in np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1):
            records = np.zeros(len(run), RECORD)
            for name in _STORED:
                records[name] = self._columns[name][run]
            self._file.write(int(run[0]), records)
        self._advance(self.now.count, self.now.thread[rows])

    def copy(self, path: Path, rewritten: Mapping[int, tuple[Item, int]]) -> None:
        """Copy the live rows into a new file. Those in `rewritten` are made again, from an item and its term count."""
        stored, target = self._file.mapped(), RecordFile(path, RECORD)
        for start in range(0, self.now.count, _COPY_BATCH):
            end = min(start + _COPY_BATCH, self.now.count)
            records = stored[start:end].copy()
            for row in (row for row in rewritten if start <= row < end):
                records[row - start] = _record(*rewritten[row])
            target.append(records[self.now.alive[start:end]])

    def _advance(self, count: int, threads: NDArray[Any]) -> None:
        """Replace `now` with columns of so many rows, in which the turns of these threads are linked afresh.

        The links are copied first. A search that is reading earlier columns must not be led to a row that they lack.
        """
        self._columns = self._columns | {name: self._columns[name].copy() for name in _LINKS}
        columns = Columns(self._columns, count)
        _chain(columns, np.flatnonzero(np.isin(columns.thread, np.unique(threads[threads != 0])) & columns.alive))
        self.now = columns


def _chain(columns: Columns, rows: Positions) -> None:
    """Fill in `previous`, `next` and `prompt` for the rows of whole threads, ordered by time and then by seq."""
    if not len(rows):
        return
    rows = rows[np.lexsort((columns.at[rows], columns.thread[rows]))]
    # A `loose` reply starts a new chain, unless the turn before it was stored after it and so has been joined to it.
    follows_gap = columns.loose[rows[1:]] & (rows[:-1] < rows[1:])
    starts_chain = np.r_[True, (columns.thread[rows[1:]] != columns.thread[rows[:-1]]) | follows_gap]
    columns.previous[rows] = np.where(starts_chain, NONE, np.roll(rows, 1))
    columns.next[rows] = np.where(np.roll(starts_chain, -1), NONE, np.roll(rows, -1))
    # Each turn's `prompt` is the latest turn up to it that is not the agent's, or else the start of its chain.
    is_prompt = starts_chain | (columns.role[rows] != code("assistant"))
    columns.prompt[rows] = rows[np.maximum.accumulate(np.where(is_prompt, np.arange(len(rows)), 0))]


def _notes(item: Item) -> bool:
    if item.role == "assistant":
        return telling.takes_note(item.text)
    is_saved = isinstance(item, Episode) and item.via == "saved"
    return item.role == "user" and (is_saved or telling.asks_to_remember(item.text))


def _record(item: Item, term_count: int) -> tuple[Any, ...]:
    said = item if isinstance(item, Episode) else None
    values = {
        "seq": item.seq,
        "at": item.at,
        "until": np.inf if item.until is None else item.until,
        "digest": digest(item.text),
        "session": digest(item.session),
        "thread": digest(thread_id(said)) if said and said.session else 0,
        "project": code(item.project_id),
        "branch": code(said.branch if said else None),
        "speaker": code(" ".join(terms(said.speaker)[:1]) if said and said.speaker else None),
        "kind": code(item.kind),
        "group": code(item.group),
        "role": code(item.role),
        "via": code(said.via if said else None),
        "length": len(item.text),
        "delegated": bool(said and said.thread),
        "asks": "?" in item.text[-300:] or "？" in item.text[-300:],
        "notes": bool(said) and _notes(item),
        "dates": bool(_TIME_WORD.search(item.text, 0, 1000)),
        "terms": term_count,
        "loose": bool(said and said.role == "assistant" and not said.previous),
        "alive": True,
    }
    return tuple(values[name] for name in _STORED)
