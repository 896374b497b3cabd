"""One pass over one file, from where the last pass stopped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import jsonl, zstd
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.records import BrokenRecord, Record
from soulgraph.ingest import formats
from soulgraph.ingest.offsets import FilePosition, sample
from soulgraph.ingest.report import ImportReport


class Unreadable(SoulgraphError):
    """A fault of the file, as opposed to one of the store."""


@contextmanager
def file_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, BrokenRecord, EOFError, zstd.ZstdError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


class FilePass:
    """Iterate over it for the entries. After that, `mark` says where the next pass starts."""

    def __init__(
        self, path: Path, found: formats.Format, last: FilePosition | None, report: ImportReport, *, unattended: bool
    ) -> None:
        assert found.reader
        self._path, self._records, self._report = path, found.records, report
        self._resumes = found.reader.appends and not jsonl.is_compressed(path)
        with file_faults():
            stat = path.stat()  # before reading, so that whatever is written meanwhile counts as a change
            goes_on = bool(last and self._resumes and _has_only_grown(path, last, stat))
        self.mark = FilePosition(found.reader.name, stat.st_size, stat.st_mtime_ns)
        if last and goes_on:
            self.mark = replace(last, size=stat.st_size, changed=stat.st_mtime_ns)
        self.reader: Reader = found.reader(path, dict(self.mark.state), unattended=unattended)
        self.position = 0  # in the file, where that can be told
        self.good = 0
        self.first_problem = ""

    def __iter__(self) -> Iterator[Entry]:
        with file_faults():
            if self._records:
                for number, record in enumerate(self._records(self._path), 1):
                    yield from self._entries(record, f"record {number}")
            else:
                yield from self._lines()
            yield from self.reader.rest()

    def _lines(self) -> Iterator[Entry]:
        offset, number = self.mark.offset, self.mark.line
        settled = offset, number, self.mark.state
        with jsonl.opened(self._path) as file:
            if offset:
                file.seek(offset)
            for line, size, is_whole in jsonl.lines(file):
                if self._resumes and offset >= self.mark.size:  # newer than the pauses that the caller knows of
                    break
                offset, number = offset + size, number + 1
                self.position = min(offset, self.mark.size)
                try:
                    record = jsonl.parse(line)
                except BrokenRecord as error:
                    if is_whole or not self._resumes:  # otherwise it is still being written
                        self._broken(f"line {number}", error)
                    record = None
                if record is not None:
                    yield from self._entries(record, f"line {number}")
                if not is_whole:
                    break
                # The next pass starts before any call that awaits its result, so that no command is kept in the mark.
                if not self.reader.calls:
                    settled = offset, number, dict(self.reader.state)
        if self._resumes:
            offset, number, state = settled
            self.mark = replace(self.mark, offset=offset, line=number, state=state, sample=sample(self._path, offset))

    def _entries(self, record: Record, where: str) -> Iterator[Entry]:
        try:
            yield from self.reader.read(record)
            self.good += 1
        except BrokenRecord as error:
            self._broken(where, error)

    def _broken(self, where: str, error: BrokenRecord) -> None:
        self._report.broken_lines += 1
        self.first_problem = self.first_problem or f"{where}: {error}"
        self._report.warn(f"{self._path}, {where}", f"{error}; skipped")


def _has_only_grown(path: Path, last: FilePosition, stat: os.stat_result) -> bool:
    return stat.st_size > last.size and sample(path, last.offset) == last.sample
