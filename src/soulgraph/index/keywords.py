"""The keyword half of the index: which rows hold each term, and how often.

Ranking needs whole posting lists, to weigh a term by its rarity within one project and to let neighbouring turns
answer different parts of a question. A search library hands out only its own top hits, so the lists are kept here.
A segment is one sorted array of 64-bit entries: a term's hash (32 bits), a row (28) and a count (4).
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from soulgraph.core.paths import write_atomically
from soulgraph.index.files import Damaged, RecordFile
from soulgraph.index.rows import Mask, Positions, Scores

_MOST_REPEATS = 15  # the largest count that fits in 4 bits, and so also their mask
_LARGEST_MERGE = 8_000_000  # entries; a merge holds them in memory twice
_COPY_BATCH = 250_000  # entries; a few milliseconds of work, so that a prompt's thread is not kept waiting
_ROW_BITS = np.uint64(0xFFFFFFF0)
_NO_ENTRIES = np.zeros(0, np.uint64)


class Segment(NamedTuple):
    start: int  # it covers the rows from `start` up to `end`
    end: int
    entries: NDArray[np.uint64]

    @property
    def name(self) -> str:
        return f"{self.start}-{self.end}-{len(self.entries)}"


class Keywords:
    """The posting lists, as memory-mapped segments that each cover a range of rows."""

    def __init__(self, folder: Path, rows: int) -> None:
        """Open the segments that cover exactly `rows` rows. Any other file was left by a kill, and is deleted."""
        self._folder = folder
        folder.mkdir(exist_ok=True)
        stored = sorted(tuple(map(int, path.name.split("-"))) for path in folder.glob("[0-9]*"))
        widest = {start: (end, size) for start, end, size in stored if end <= rows}
        self._segments: list[Segment] = []
        start = 0
        while start < rows:
            if start not in widest:
                raise Damaged("rows without keywords")
            end, size = widest[start]
            self._segments.append(self._mapped(start, end, size))
            start = end
        self._delete_unused_files()

    def add(self, start: int, documents: Sequence[Sequence[str]]) -> None:
        """Store the terms of the rows from `start` on. Call it before the rows themselves are written."""
        self._merge()
        entries = _entries(enumerate(documents, start))
        self._segments = [*self._segments, self._write(start, start + len(documents), entries)]

    def copy(self, folder: Path, kept: Mask, rewritten: Mapping[int, Sequence[str]]) -> None:
        """Copy the lists into a new folder with only the `kept` rows, which are numbered afresh.

        The rows in `rewritten` get the terms given there in place of their own.
        """
        folder.mkdir()
        new_rows = np.r_[0, np.cumsum(kept)].astype(np.uint64)  # by row: how many kept rows come before it
        unchanged = kept.copy()
        unchanged[list(rewritten)] = False
        for start, end, entries in self._segments:
            if new_rows[start] == new_rows[end]:
                continue
            added = np.sort(_entries((row, terms) for row, terms in rewritten.items() if start <= row < end))
            file = RecordFile(folder / "partial", np.uint64)
            for batch in _filtered(entries, unchanged, added):
                file.append(batch & ~_ROW_BITS | new_rows[unpack(batch)[0]] << np.uint64(4))
            file.path.rename(folder / f"{new_rows[start]}-{new_rows[end]}-{file.count}")

    def postings(self, term: str) -> NDArray[np.uint64]:
        """A term's entries in rising order of row, for `unpack`."""
        return self.postings_of([term])[term]

    def postings_of(self, terms: Sequence[str]) -> dict[str, NDArray[np.uint64]]:
        """The `postings` of each term, with one search of each segment for all of them."""
        keys = np.array([zlib.crc32(term.encode()) << 32 for term in terms], np.uint64)
        bounds = np.stack([keys, keys | np.uint64(0xFFFFFFFF)], axis=1)
        parts: list[list[NDArray[np.uint64]]] = [[_NO_ENTRIES] for _ in terms]
        for _, _, entries in self._segments:
            for found, (start, end) in zip(parts, entries.searchsorted(bounds).tolist(), strict=True):
                if start < end:
                    found.append(entries[start:end])
        return dict(zip(terms, map(np.concatenate, parts), strict=True))

    def _merge(self) -> None:
        """Merge the newest segments, to keep their number small.

        Going back from the newest, a segment is included while it is at most twice as large as all those after it.
        """
        first, size = len(self._segments), 0
        for segment in reversed(self._segments):
            if size and (len(segment.entries) > 2 * size or size + len(segment.entries) > _LARGEST_MERGE):
                break
            first, size = first - 1, size + len(segment.entries)
        if len(joined := self._segments[first:]) > 1:
            merged = self._write(joined[0].start, joined[-1].end, np.concatenate([one.entries for one in joined]))
            self._segments = [*self._segments[:first], merged]
            self._delete_unused_files()

    def _write(self, start: int, end: int, entries: NDArray[np.uint64]) -> Segment:
        entries.sort()
        write_atomically(self._folder / Segment(start, end, entries).name, entries.tobytes())
        return self._mapped(start, end, len(entries))

    def _mapped(self, start: int, end: int, size: int) -> Segment:
        path = self._folder / f"{start}-{end}-{size}"
        if path.stat().st_size != 8 * size:
            raise Damaged("a keyword file is cut short")
        return Segment(start, end, np.asarray(np.memmap(path, np.uint64, "r")) if size else _NO_ENTRIES)

    def _delete_unused_files(self) -> None:
        used = {segment.name for segment in self._segments}
        for path in self._folder.iterdir():
            if path.name not in used:
                path.unlink()


def _entries(documents: Iterable[tuple[int, Sequence[str]]]) -> NDArray[np.uint64]:
    """Return the entries, unsorted, for pairs of a row and its terms."""
    entries = [
        zlib.crc32(term.encode()) << 32 | row << 4 | min(count, _MOST_REPEATS)
        for row, terms in documents
        for term, count in Counter(terms).items()
    ]
    return np.array(entries, np.uint64)


def _filtered(entries: NDArray[np.uint64], rows: Mask, added: NDArray[np.uint64]) -> Iterator[NDArray[np.uint64]]:
    """Yield the entries of these rows in batches, with the `added` ones sorted in among them."""
    for start in range(0, len(entries), _COPY_BATCH):
        batch = entries[start : start + _COPY_BATCH]
        due, added = np.split(added, [added.searchsorted(batch[-1], "right")])
        batch = batch[rows[unpack(batch)[0]]]
        yield np.insert(batch, batch.searchsorted(due), due)
    yield added


def unpack(entries: NDArray[np.uint64]) -> tuple[Positions, Scores]:
    """The rows, and how often the term occurs in each."""
    low = entries.astype(np.uint32)
    return (low >> 4).astype(np.intp), (low & _MOST_REPEATS).astype(np.float32)
