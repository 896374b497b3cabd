"""Tell a file's format from what it holds."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from soulgraph.config.errors import SoulgraphError
from soulgraph.ingest import lines
from soulgraph.ingest.readers.base import Broken, Reader, Record
from soulgraph.ingest.readers.claude_code import ClaudeCode
from soulgraph.ingest.readers.codex import Codex
from soulgraph.ingest.readers.history import History
from soulgraph.ingest.readers.messages import Messages

_OPENING_LINES = 200  # a transcript can start with many records that say nothing of its kind
_READERS: tuple[type[Reader], ...] = (Codex, History, ClaudeCode, Messages)
EXPORT_KEY = "soulgraph_export"


class UnknownFormat(SoulgraphError):
    pass


@dataclass(frozen=True, slots=True)
class Format:
    reader: type[Reader] | None  # None for soulgraph's own export, which the store reads
    records: Callable[[Path], Iterator[Record]] | None = None  # None for JSON Lines


def detect(path: Path) -> Format:
    problem = None
    with lines.opened(path) as file:
        for number, (line, _, _) in enumerate(islice(lines.lines(file), _OPENING_LINES), 1):
            if number == 1 and line and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise UnknownFormat("it is UTF-16. Save it as UTF-8.")
            try:
                record = lines.parse(line) or {}
            except Broken as error:
                problem = problem or f" (line {number}: {error})"
                continue
            if EXPORT_KEY in record:
                return Format(None)
            with suppress(StopIteration):
                return Format(next(reader for reader in _READERS if reader.claims(record)))
    raise UnknownFormat(
        f"it is in no format that soulgraph knows{problem or ''}. `soulgraph import --help` lists the formats."
    )
