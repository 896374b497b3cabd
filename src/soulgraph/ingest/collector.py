"""The one way from files to the store, for imports and for live capture alike."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import zstandard

from soulgraph import __version__
from soulgraph.config import pauses, progress
from soulgraph.config.errors import SoulgraphError
from soulgraph.config.paths import Home
from soulgraph.config.sections.ingest import Section
from soulgraph.graph.model import Message
from soulgraph.ingest import formats, limits, lines, privacy, sources
from soulgraph.ingest.offsets import Offsets
from soulgraph.ingest.outbox import Call, Outbox
from soulgraph.ingest.readers.base import Broken, Record
from soulgraph.ingest.reading import Reading, Unreadable
from soulgraph.ingest.report import Report

_RESTORE_RECORDS = 500
_RESTORE_BYTES = 2 * limits.MIB


class Collector:
    """Reads this device's files and sends what may be kept through `call`. Several threads may use it at once."""

    def __init__(self, home: Home, settings: Section, call: Call) -> None:
        self._home, self._settings, self._call = home, settings, call
        self.offsets = Offsets(home.root / "offsets.db")

    def collect(self, paths: Iterable[Path], *, again: bool = False, live: bool = False) -> Report:
        """Import files and folders, newest first. `again` ignores saved offsets; `live` takes transcripts only."""
        report = Report()
        # A new release may read more of a file than the last one did.
        self.offsets.bind(str(self._call("store_id")), f"{__version__} {self._settings.model_dump_json()}")
        given = [Path(os.path.abspath(path)) for path in paths]
        files = self._files(given, report)
        outbox, total, done = Outbox(self._call, self.offsets, report), sum(s.st_size for s in files.values()), 0
        named, known = set(given), set()
        # Lists of prompts go last: most of their prompts have a fuller copy in a transcript.
        for path in sorted(files, key=lambda path: (path.name == "history.jsonl", -files[path].st_mtime, path)):
            progress.report("Reading", done, total)
            done += files[path].st_size
            try:
                self._file(path, files[path], outbox, report, again=again, live=live)
                known.update(named.intersection(path.parents))
                report.files += 1
            except formats.UnknownFormat as error:
                if path in named:
                    report.fail(path, error)
                else:
                    report.skipped += 1
                    if ".jsonl" in path.suffixes:
                        report.warn(path, f"skipped, as {error}")
            except Unreadable as error:
                report.fail(path, error)
        outbox.flush()
        progress.report("Reading", total, total)
        for folder in given:
            if folder not in known and os.path.isdir(folder):
                report.fail(
                    folder, "it holds nothing that soulgraph can read. `soulgraph import --help` lists the formats."
                )
        return report

    @staticmethod
    def _files(paths: list[Path], report: Report) -> dict[Path, os.stat_result]:
        files = {}
        for path in paths:
            try:
                found = path.stat()
            except (OSError, ValueError) as error:
                report.fail(path, f"{getattr(error, 'strerror', error)}. Check the path.")
                continue
            if stat.S_ISREG(found.st_mode):
                files[path] = found
            elif not stat.S_ISDIR(found.st_mode):
                report.fail(path, "it is a pipe or a device. Write it to a file first.")
            else:
                for file in sources.files_in(path, lambda error: report.fail(error.filename, error.strerror)):
                    with suppress(FileNotFoundError):  # an agent has just cleaned it up
                        files[file] = file.stat()
        return files

    def _file(
        self, path: Path, now: os.stat_result, outbox: Outbox, report: Report, *, again: bool, live: bool
    ) -> None:
        last = None if again else self.offsets.get(path)
        if last and (last.size, last.changed) == (now.st_size, now.st_mtime_ns):
            report.unchanged += 1
            report.formats[last.format] += 1
            return
        if not now.st_size:
            return
        try:
            found = formats.detect(path)
            reading = Reading(path, found, last, report, unattended=self._settings.unattended) if found.reader else None
        except (OSError, Broken, zstandard.ZstdError) as error:
            raise Unreadable(getattr(error, "strerror", None) or str(error)) from None
        if live and not (reading and reading.reader.is_transcript):
            raise formats.UnknownFormat("it is not an agent's transcript.")
        if not reading:
            outbox.flush()
            self._restore(path, report)
            return
        paused = pauses.read(self._home)  # after the file's size was taken, so that it covers all that is read
        for entry in reading:
            is_message = isinstance(entry, Message)
            is_document = isinstance(entry, Message) and entry.via == "document"
            if (privacy.was_paused(paused, entry.at) and not is_document) or privacy.is_excluded(
                self._settings.exclude, reading.reader.place, entry.cwd
            ):
                report.withheld += is_message
                continue
            if isinstance(entry, Message) and len(entry.text) > limits.MESSAGE_CHARS:
                report.warn(
                    path, f"the message {entry.source_id[:40]!r} was cut to {limits.MESSAGE_CHARS:,} characters"
                )
            outbox.put(entry)
        if reading.first_problem and not reading.good and not last:
            raise Unreadable(f"none of it could be read ({reading.first_problem}).")
        report.formats[reading.mark.format] += 1
        if reading.reader.appends or not reading.first_problem:  # a file that can be corrected keeps its warnings
            outbox.mark(path, reading.mark)

    def _restore(self, path: Path, report: Report) -> None:
        try:
            for records in _batches(path, report):
                report.episodes += (self._call("restore", records=records) or {}).get("episodes", 0)
        except (OSError, SoulgraphError, zstandard.ZstdError) as error:
            raise Unreadable(str(error)) from None
        report.formats["export"] += 1


def _batches(path: Path, report: Report) -> Iterator[list[Record]]:
    batch, held = [], 0
    with lines.opened(path) as file:
        for number, (line, size, _) in enumerate(lines.lines(file), 1):
            try:
                if record := lines.parse(line):
                    batch.append(record)
                    held += size
            except Broken as error:
                report.broken_lines += 1
                report.fail(path, f"line {number} of this export is lost: {error}.")
            if len(batch) >= _RESTORE_RECORDS or held >= _RESTORE_BYTES:
                yield batch
                batch, held = [], 0
    if batch:
        yield batch
