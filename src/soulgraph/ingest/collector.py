"""The collector, which reads files and sends their entries to the store, for imports and for live capture alike."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from soulgraph import __version__
from soulgraph.agents.common import database
from soulgraph.config.sections import IngestSettings
from soulgraph.core import jsonl, limits, progress
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.messages import Message
from soulgraph.core.paths import Home
from soulgraph.core.records import BrokenRecord, Record
from soulgraph.ingest import formats, pauses, privacy, sources
from soulgraph.ingest.file_pass import FilePass, Unreadable, as_unreadable
from soulgraph.ingest.offsets import FilePosition, Offsets
from soulgraph.ingest.outbox import Outbox
from soulgraph.ingest.report import ImportReport
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

_READERS_REVISION = 2  # raise it when a reader gets more out of a file, so that the next import reads all again
_RESTORE_RECORDS = 500
_RESTORE_BYTES = 2 * limits.MIB


class Collector:
    """Reads this device's files and sends what may be kept through `call`. Several threads may use it at once."""

    def __init__(self, home: Home, settings: IngestSettings, call: Call) -> None:
        self.home, self.settings, self.call = home, settings, call
        self.offsets = Offsets(home.root / "offsets.db")

    def collect(self, paths: Iterable[Path], *, again: bool = False, live: bool = False) -> ImportReport:
        """Import files and folders. `again` ignores saved offsets; `live` takes agents' transcripts only."""
        # A new release may read more of a file than the last one did.
        rules = f"{__version__} {_READERS_REVISION} {self.settings.model_dump_json()}"
        self.offsets.bind(self.call(ops.store_id), rules)
        return _Run(self, [Path(os.path.abspath(path)) for path in paths], live=live).run(again=again)


class _Run:
    """One call of `Collector.collect`."""

    def __init__(self, collector: Collector, given: list[Path], *, live: bool) -> None:
        self._collector, self._given, self._live = collector, dict.fromkeys(given), live
        self._report = ImportReport()
        self._outbox = Outbox(collector.call, collector.offsets, self._report)
        self._usable_folders: set[Path] = set()  # those that hold a file of a known format
        self._done = self._total = 0  # bytes, for the progress report

    def run(self, *, again: bool) -> ImportReport:
        files = self._without_duplicates(dict(self._files()))
        positions = {} if again else self._collector.offsets.get(files)
        for path, last in positions.items():
            if (last.size, last.changed) == files[path]:
                del files[path]
                self._report.unchanged += 1
                self._count(path, last.format)
        self._total = sum(found.size for found in files.values())
        for path in sources.in_order({path: found.changed for path, found in files.items()}):
            progress.report("Reading", self._done, self._total)
            if not files[path].size and path in self._given and not self._live:
                self._report.warn(path, "it is empty")
            try:
                self._count(path, self._read(path, positions.get(path)) if files[path].size else "empty")
            except formats.UnknownFormat as error:
                self._skip(path, error)
            except Unreadable as error:
                self._usable_folders.update(path.parents)
                self._report.fail(path, error)
            self._done += files[path].size
        self._outbox.finish()
        progress.report("Reading", self._total, self._total)
        for folder in self._given:
            if folder not in self._usable_folders and os.path.isdir(folder):
                self._report.fail(folder, f"it holds nothing that soulgraph can read. {formats.ADVICE}")
        return self._report

    def _files(self) -> Iterator[tuple[Path, sources.FileState]]:
        for path in self._given:
            try:
                mode, state = database.split(path)[0].stat().st_mode, sources.state_of(path)
            except (OSError, ValueError) as error:
                self._report.fail(path, f"{getattr(error, 'strerror', error)}. Check the path.")
                continue
            if stat.S_ISREG(mode):
                yield path, state
            elif not stat.S_ISDIR(mode):
                self._report.fail(path, "it is a pipe or a device. Write it to a file first.")
            else:
                for file in sources.files_in(path, lambda error: self._report.fail(error.filename, error.strerror)):
                    with suppress(FileNotFoundError):  # an agent has just cleaned it up
                        yield file, sources.state_of(file)

    def _without_duplicates(self, files: dict[Path, sources.FileState]) -> dict[Path, sources.FileState]:
        """Of several paths to one file, keep the one that is not a link, or else the first."""
        kept: dict[str, Path] = {}
        for path in sorted(files, key=os.path.islink):
            if kept.setdefault(os.path.realpath(path), path) != path:
                self._usable_folders.update(path.parents)
        return {path: files[path] for path in kept.values()}

    def _count(self, path: Path, name: str) -> None:
        self._report.files += 1
        self._report.formats[name] += 1
        self._usable_folders.update(path.parents)

    def _skip(self, path: Path, why: formats.UnknownFormat) -> None:
        if path in self._given:
            self._report.fail(path, why)
        else:
            self._report.skipped += 1
            self._report.warn(path, f"skipped, as {why}")

    def _read(self, path: Path, last: FilePosition | None) -> str:
        """Send what is new in a file, and give the name of its format."""
        with as_unreadable():
            found = formats.detect(path)
        if self._live and not (found.reader and found.reader.is_transcript):
            raise formats.UnknownFormat("it is not an agent's transcript.")
        if not found.reader:
            return self._restore(path)
        file_pass = FilePass(path, found, last, self._report, unattended=self._collector.settings.unattended)
        # Read after the pass has noted the file's size, so that the pauses cover every line that the pass will read.
        paused = pauses.read(self._collector.home)
        with self._own_batches() if found.reader.names_projects else nullcontext():
            self._send(path, file_pass, paused)
        if file_pass.first_problem and not file_pass.good_records and not last:
            raise Unreadable(f"none of it could be read ({file_pass.first_problem}).")
        # With no saved position, the next import reads the file again. That repeats the warnings for a file that the
        # person can correct.
        saves_position = file_pass.reader.appends or found.is_database or not file_pass.first_problem
        self._outbox.end_file(path, file_pass.file_position if saves_position else None, file_pass.reader.rewinds)
        return file_pass.file_position.format

    def _send(self, path: Path, file_pass: FilePass, paused: list[pauses.Pause]) -> None:
        for number, entry in enumerate(file_pass):
            if number == 0 and file_pass.is_database:  # only now is it fixed which rows the pass will read
                paused = pauses.read(self._collector.home)
            if privacy.is_withheld(entry, file_pass.reader, self._collector.settings.exclude, paused):
                if isinstance(entry, Message):
                    self._report.withheld += 1
                continue
            if isinstance(entry, Message) and len(entry.text) > limits.MESSAGE_CHARS:
                self._report.warn(
                    path, f"message {entry.source_id[:40]!r} was cut to {limits.MESSAGE_CHARS:,} characters"
                )
            if self._outbox.put(entry):
                progress.report("Reading", self._done + file_pass.bytes_read, self._total)
        version = file_pass.reader.version
        if version and not privacy.is_excluded(self._collector.settings.exclude, version.place, str(path.parent)):
            self._outbox.versions.append(version)

    def _restore(self, path: Path) -> str:
        """Send one of soulgraph's own exports to the store, and return the name of that format."""
        is_complete = False
        with self._own_batches():
            for records in _batches(path, self._report):
                restored = self._collector.call(ops.restore, records=records)
                self._report.episodes += restored["episodes"]
                is_complete = restored["complete"]
        if not is_complete:
            raise Unreadable("this export is cut short. What it holds was restored; for the rest, export it again.")
        return "export"

    @contextmanager
    def _own_batches(self) -> Iterator[None]:
        """Send a file in batches of its own, so that the other files still load if the store refuses it."""
        self._outbox.flush()
        try:
            yield
            self._outbox.flush()
        except (Unavailable, Unreadable):
            raise
        except SoulgraphError as error:
            self._outbox.clear()
            raise Unreadable(str(error)) from None


def _batches(path: Path, report: ImportReport) -> Iterator[list[Record]]:
    """Yield an export's records in batches, and report its broken lines."""
    batch, batch_bytes = [], 0
    with as_unreadable(), jsonl.opened(path) as file:
        for number, (line, size, _) in enumerate(jsonl.lines(file), 1):
            try:
                if record := jsonl.parse(line):
                    batch.append(record)
                    batch_bytes += size
            except BrokenRecord as error:
                report.broken_lines += 1
                report.fail(path, f"line {number} of this export is lost: {error}.")
            if len(batch) >= _RESTORE_RECORDS or batch_bytes >= _RESTORE_BYTES:
                yield batch
                batch, batch_bytes = [], 0
    if batch:
        yield batch
