"""One pass over one file, from where the last pass stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from soulgraph.agents.common import database
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import jsonl, zstd
from soulgraph.core.encoding import encodable
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.records import BrokenRecord, Record
from soulgraph.ingest import formats, sources
from soulgraph.ingest.offsets import FilePosition, sample_hash
from soulgraph.ingest.report import ImportReport
from soulgraph.text.clipping import one_line


class Unreadable(SoulgraphError):
    """A file cannot be imported because of the file itself, and not because the store failed."""


@contextmanager
def as_unreadable() -> Iterator[None]:
    """Turn any error from reading or decoding a file into `Unreadable`."""
    try:
        yield
    except (OSError, BrokenRecord, EOFError, zstd.ZstdError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


class FilePass:
    """Iterates over the entries that are new in a file. Afterwards, `file_position` says where the next pass starts."""

    def __init__(
        self, path: Path, found: formats.Format, last: FilePosition | None, report: ImportReport, *, unattended: bool
    ) -> None:
        assert found.reader
        self._path, self._records, self._report = path, found.records, report
        self.is_database = found.is_database
        self._resumes = found.reader.appends and not jsonl.is_compressed(path)
        with as_unreadable():
            now = sources.state_of(path)  # before reading, so that whatever is written meanwhile counts as a change
            continues = self.is_database or bool(last and self._resumes and _has_only_grown(path, last, now))
        self.file_position = FilePosition(found.reader.name, now.size, now.changed)
        if last and continues:
            self.file_position = replace(last, size=now.size, changed=now.changed)
        self.reader: Reader = found.reader(path, dict(self.file_position.state), unattended=unattended)
        self.bytes_read = 0  # stays 0 unless the file is JSON Lines
        self.good_records = 0
        self.first_problem = ""

    def __iter__(self) -> Iterator[Entry]:
        with as_unreadable():
            if self.is_database:
                yield from self._rows()
            elif self._records:
                for number, record in enumerate(self._records(self._path), 1):
                    yield from self._entries(record, f"record {number}")
            else:
                yield from self._lines()
            yield from self.reader.rest()
        self._report.unknown_records.update(
            {encodable(f"{self.reader.name} {one_line(kind, 40)}"): n for kind, n in self.reader.unknown.items()}
        )

    def _rows(self) -> Iterator[Entry]:
        assert isinstance(self.reader, database.DatabaseReader)
        file, session = database.split(self._path)
        with database.snapshot(file) as opened:
            for number, record in enumerate(self.reader.rows(opened, session), 1):
                yield from self._entries(record, f"record {number}")
        self.file_position = replace(self.file_position, state=self.reader.state)

    def _lines(self) -> Iterator[Entry]:
        offset, number = self.file_position.offset, self.file_position.line
        resume_point = offset, number, self.file_position.state
        with jsonl.opened(self._path) as file:
            if offset:
                file.seek(offset)
            for line, size, has_newline in jsonl.lines(file):
                # Later lines were written during this pass, perhaps in a pause that the caller does not know of yet.
                if self._resumes and offset >= self.file_position.size:
                    break
                offset, number = offset + size, number + 1
                self.bytes_read = min(offset, self.file_position.size)
                try:
                    record = jsonl.parse(line)
                except BrokenRecord as error:
                    if has_newline or not self._resumes:  # otherwise it is still being written
                        self._broken(f"line {number}", error)
                    record = None
                if record is not None:
                    yield from self._entries(record, f"line {number}")
                if not has_newline:
                    break
                # The next pass starts before any call that awaits its result, so that the saved state holds no command.
                if not self.reader.calls:
                    resume_point = offset, number, dict(self.reader.state)
        if self._resumes:
            offset, number, state = resume_point
            sample = sample_hash(self._path, offset)
            self.file_position = replace(self.file_position, offset=offset, line=number, state=state, sample=sample)

    def _entries(self, record: Record, where: str) -> Iterator[Entry]:
        try:
            yield from self.reader.read(record)
            self.good_records += 1
        except BrokenRecord as error:
            self._broken(where, error)

    def _broken(self, where: str, error: BrokenRecord) -> None:
        self._report.broken_lines += 1
        self.first_problem = self.first_problem or f"{where}: {error}"
        self._report.warn(f"{self._path}, {where}", f"{error}; skipped")


def _has_only_grown(path: Path, last: FilePosition, now: sources.FileState) -> bool:
    return now.size > last.size and sample_hash(path, last.offset) == last.sample
