"""Reads the start or the end of a live JSON Lines transcript, which may be missing or half written."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from soulgraph.core.records import Record, mapping


def first_records(transcript: str | Path, size: int) -> Iterator[Record]:
    return _parsed(_bytes(transcript, size, from_end=False).split(b"\n"))


def last_records(transcript: str | Path, size: int, marks: Sequence[bytes] = (b"",)) -> Iterator[Record]:
    """Yield the records in the last `size` bytes. Only the lines that contain one of the marks are parsed."""
    return _parsed([line for line in tail(transcript, size).split(b"\n") if any(mark in line for mark in marks)])


def tail(path: str | Path, size: int) -> bytes:
    return _bytes(path, size, from_end=True)


def _bytes(path: str | Path, size: int, *, from_end: bool) -> bytes:
    if os.path.isabs(path) and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            if from_end:
                file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    return b""


def _parsed(lines: list[bytes]) -> Iterator[Record]:
    for line in lines:
        with suppress(ValueError, RecursionError):  # the first line and the last may be cut
            yield mapping(json.loads(line))
