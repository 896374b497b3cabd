"""Append-only files of fixed-size records. If the process is killed, the records written before stay whole."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Damaged(Exception):
    """The index's files disagree with each other or with the graph."""


class RecordFile:
    """A file of numpy records of one dtype. Every write is synced to the disk."""

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self.path, self.dtype = path, np.dtype(dtype)
        path.touch(0o600)
        self.count = path.stat().st_size // self.dtype.itemsize

    def append(self, records: NDArray[Any]) -> None:
        """Write after the last whole record, over whatever an interrupted write left there."""
        self.write(self.count, records)
        self.count += len(records)

    def write(self, position: int, records: NDArray[Any]) -> None:
        with self.path.open("r+b") as file:
            file.seek(position * self.dtype.itemsize)
            file.write(records.tobytes())
            file.flush()
            os.fsync(file.fileno())

    def cut(self, count: int) -> None:
        """Truncate the file to its first `count` records."""
        os.truncate(self.path, count * self.dtype.itemsize)
        self.count = count

    def mapped(self) -> NDArray[Any]:
        """The records so far. Only the pages that are read become resident."""
        if not self.count:
            return np.zeros(0, self.dtype)
        return np.asarray(np.memmap(self.path, self.dtype, "r", shape=(self.count,)))


def with_room(column: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """The same column, or a longer copy when it cannot hold `size` values. Readers of the old one are undisturbed."""
    if len(column) >= size:
        return column
    longer = np.full(size + size // 16 + 256, fill, column.dtype)
    longer[: len(column)] = column
    return longer
