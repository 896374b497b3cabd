"""The vector half of the index: one model's passage vectors, a byte for each dimension."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from soulgraph.index.embedder import Vectors, unit_rows
from soulgraph.index.files import RecordFile, with_room
from soulgraph.index.rows import NONE, Columns, Mask, Positions, Scores
from soulgraph.index.signs import SignScan

# For each passage: the seq and text digest of its item, and the factor that scales its bytes back to unit length.
# The digest keeps a vector usable through a rebuild of the rest of the index, and from being taken for another text's.
OWNER = np.dtype([("seq", "<i8"), ("digest", "<i8"), ("scale", "<f4")])
EXACT_UP_TO = 4000  # rows; more are first narrowed down by the signs of their dimensions, an eighth of the bytes
SHORTLIST = 1500  # passages that the signs pass on to be scored exactly
_SAMPLE_SIZE = 20_000  # passages from which the shortlist's cut-off is estimated
_COPY_BATCH = 50_000  # passages


class _Mapped(NamedTuple):
    """The memory-mapped arrays, with one entry for each passage. They are replaced together."""

    quantised: NDArray[Any]
    scales: NDArray[Any]


class VectorSet:
    """One model's vectors, in three parallel files: each passage's owner, its int8 vector, and its sign bits."""

    def __init__(self, folder: Path, columns: Columns) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._owners = RecordFile(folder / "owners", OWNER)
        self.width = 0  # until there is a first vector
        for path in folder.glob("bytes.*"):
            self._open_matrices(int(path.suffix[1:]))
        if self.width:  # an interrupted write may have left the files at different lengths
            files = (self._owners, self._bytes, self._signs)
            whole = min(file.count for file in files)
            for file in files:
                file.cut(whole)
        else:
            self._owners.cut(0)
        self._first = np.zeros(0, np.int32)  # by row: its first passage, and how many it has
        self._count = np.zeros(0, np.int32)
        self._row = np.zeros(0, np.int32)  # by passage: the row of its item, or NONE
        self._last_query: tuple[Vectors | None, NDArray[Any], NDArray[Any]] = None, np.zeros(0), np.zeros(0)
        self._link_to_rows(0, columns)

    def _open_matrices(self, width: int) -> None:
        self._bytes = RecordFile(self.folder / f"bytes.{width}", ("i1", width))
        self._signs = RecordFile(self.folder / f"signs.{width}", ("u1", (width + 7) // 8))
        self._mapped = _Mapped(self._bytes.mapped()[:0], np.zeros(0, np.float32))
        self._scan = SignScan(width)
        self.width = width

    def _link_to_rows(self, start: int, columns: Columns) -> None:
        """Tie the passages from `start` on to their rows."""
        owners = self._owners.mapped()
        new = owners[start:]
        rows = columns.find(new["seq"])
        if columns.count:
            rows[columns.digest[rows] != new["digest"]] = NONE
        self._row = with_room(self._row, len(owners))
        self._row[start : len(owners)] = rows
        if self.width:
            self._mapped = _Mapped(self._bytes.mapped(), owners["scale"])
            self._scan.put(start, self._signs.mapped()[start:])
        self.make_room(columns.count)
        starts = np.flatnonzero(np.diff(rows, prepend=NONE - 1))  # where each row's run of passages starts
        counts, known = np.diff(starts, append=len(rows)), rows[starts] != NONE
        self._first[rows[starts[known]]] = start + starts[known]
        self._count[rows[starts[known]]] = counts[known]

    def make_room(self, rows: int) -> None:
        self._first, self._count = with_room(self._first, rows), with_room(self._count, rows)

    def missing(self, columns: Columns) -> Mask:
        """Return a mask of the live rows that have no vector."""
        lacking: Mask = columns.alive & (self._count[: columns.count] == 0)
        return lacking

    def add(self, columns: Columns, rows: Sequence[int] | Positions, vectors: Vectors) -> None:
        """Store passages, `rows` giving the owner of each. All of a row's passages come together."""
        if not self.width:
            self._open_matrices(vectors.shape[1])
        quantised, scales = _quantise(vectors)
        scales[~vectors.any(axis=1)] = np.nan  # refused by the endpoint: not retried, and its cosines are NaN
        owners = np.zeros(len(vectors), OWNER)
        owners["seq"], owners["digest"], owners["scale"] = columns.seq[rows], columns.digest[rows], scales
        start = self._owners.count
        self._bytes.count = self._signs.count = start  # a write that failed half-way may have left them ahead
        self._bytes.append(quantised)
        self._signs.append(np.packbits(vectors > 0, axis=1))
        self._owners.append(owners)
        self._link_to_rows(start, columns)

    def first_passages(self, rows: Positions) -> Vectors:
        """Return the unit vector of each row's first passage, or zeros where there is none."""
        found = np.zeros((len(rows), self.width), np.float32)
        has = (rows != NONE) & (self._count[rows] > 0) if len(self._count) else np.zeros(len(rows), bool)
        if has.any():
            found[has] = unit_rows(self._mapped.quantised[self._first[rows[has]]].astype(np.float32))
        return found

    def similarity(self, query: Vectors, rows: Positions) -> Scores:
        """The cosine of each row's closest passage; NaN for a row that has no vector yet, or was refused one."""
        scores = np.full(len(rows), np.nan, np.float32)
        counts = self._count[rows]
        if counts.any() and len(query) == self.width:
            starts = np.cumsum(counts) - counts
            passages = np.repeat(self._first[rows] - starts, counts) + np.arange(counts.sum())
            scores[counts > 0] = np.fmax.reduceat(self._cosines(query, passages), starts[counts > 0])
        return scores

    def shortlist(self, query: Vectors, allowed: Mask) -> Positions:
        """Return the allowed rows that are worth scoring exactly: all if they are few, or else the nearest by signs."""
        if len(query) != self.width:
            return np.zeros(0, np.intp)
        if np.count_nonzero(allowed) <= EXACT_UP_TO or not self._scan.count:
            return np.flatnonzero(allowed)
        distances = self._scan.distances(query)
        rows = self._row[: len(distances)]
        permitted = np.append(allowed, False)  # NONE, and rows newer than the mask, land on the last place
        stride = max(1, len(rows) // _SAMPLE_SIZE)  # a sample finds the cut-off as well as sorting all would
        sample = distances[::stride][permitted[np.minimum(rows[::stride], len(allowed))]]
        wanted = SHORTLIST // stride
        limit = np.partition(sample, wanted)[wanted] if len(sample) > wanted else np.inf
        near = np.flatnonzero(distances <= limit)
        near = near[permitted[np.minimum(rows[near], len(allowed))]]
        if len(near) > 2 * SHORTLIST:
            near = near[np.argsort(distances[near], kind="stable")[: 2 * SHORTLIST]]
        return distinct(rows[near])

    def copy_without_removed(self, folder: Path, columns: Columns) -> None:
        """Copy the set into a new folder, keeping only the vectors of the items in `columns`."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if not (self.width and columns.count):
            return
        owners = self._owners.mapped()
        rows = columns.find(owners["seq"])
        kept = np.flatnonzero((rows != NONE) & (columns.digest[rows] == owners["digest"]))
        for file in (self._bytes, self._signs, self._owners):
            source, target = file.mapped(), RecordFile(folder / file.path.name, file.dtype)
            for start in range(0, len(kept), _COPY_BATCH):
                target.append(source[kept[start : start + _COPY_BATCH]])

    def _cosines(self, query: Vectors, passages: Positions) -> Scores:
        matrix, scales = self._mapped
        asked, quantised, scale = self._last_query
        if asked is not query:  # one search compares its query with several sets of rows
            _, quantised, scale = self._last_query = query, *_quantise(query[None])
        dots = np.asarray(simsimd.cdist(quantised, matrix.take(passages, axis=0), "dot"))[0]
        cosines: Scores = (dots * scales[passages] * scale[0]).astype(np.float32)
        return cosines


def distinct(rows: NDArray[Any]) -> Positions:
    """Return the different rows, in rising order. `np.unique` would hash them as well as sort them."""
    ordered = np.sort(rows).astype(np.intp)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def _quantise(vectors: Vectors) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Return the vectors as int8, and for each the factor that scales it back to unit length."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    quantised = np.rint(vectors * (127 / peaks))
    return quantised.astype(np.int8), 1 / np.maximum(np.linalg.norm(quantised, axis=1), 1)
