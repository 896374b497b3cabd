"""Reads the start or the end of a JSON Lines transcript, which may be missing or half written."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from soulgraph.core.records import Record, mapping


def first_records(transcript: str, size: int) -> Iterator[Record]:
    return _records(transcript, size, from_end=False)


def last_records(transcript: str, size: int) -> Iterator[Record]:
    return _records(transcript, size, from_end=True)


def _records(transcript: str, size: int, *, from_end: bool) -> Iterator[Record]:
    lines = []
    if os.path.isabs(transcript) and os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            if from_end:
                file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            lines = file.read(size).split(b"\n")
    for line in lines:
        with suppress(ValueError, RecursionError):  # the first line and the last may be cut
            yield mapping(json.loads(line))
