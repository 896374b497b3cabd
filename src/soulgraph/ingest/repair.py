"""A one-time repair of what version 0.1.0 imported.

That version stored rewound prompts, and other tools' prompts, as the person's own. The repair tells the store which
they are. It runs once for each store, reads the files that are still on this device, and sends ids and times, never
text.
"""

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

from soulgraph.core.messages import Message, Rewind
from soulgraph.ingest import formats, sources
from soulgraph.ingest.collector import Collector
from soulgraph.ingest.file_pass import FilePass, Unreadable, as_unreadable
from soulgraph.ingest.readers import markdown
from soulgraph.ingest.report import ImportReport
from soulgraph.protocol import ops

log = logging.getLogger(__name__)

_BATCH = 2000


@dataclass
class _Repairs:
    sessions: set[str | None] = field(default_factory=set)  # those whose transcripts were read
    rewinds: list[Rewind] = field(default_factory=list)
    not_typed: list[str] = field(default_factory=list)  # ids of episodes


class OldImportRepair:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._lock = threading.Lock()

    def run(self, *, again: bool = False) -> None:
        """Repair the store, unless an earlier call has. `again` repeats the repair."""
        call, offsets = self._collector.call, self._collector.offsets
        with self._lock:
            store = call(ops.store_id)
            if again or not offsets.is_repaired(store):
                if stored := set(call(ops.stored_sessions)):
                    self._send(self._read(self._files()), stored)
                offsets.note_repaired(store)

    def _files(self) -> set[Path]:
        folders = [path for path in sources.history_paths() if path.is_dir()]
        history = (file for folder in folders for file in sources.files_in(folder))
        return {
            path
            for path in (*self._collector.offsets.paths(), *history)
            if path.suffix.lower() not in markdown.SUFFIXES and path.parent.name != "subagents" and path.is_file()
        }

    def _read(self, files: Iterable[Path]) -> _Repairs:
        found = _Repairs()
        for path in files:
            try:
                self._read_one(path, found)
            except (Unreadable, formats.UnknownFormat) as error:
                log.info("Not mending from %s: %s", path, error)
        return found

    def _read_one(self, path: Path, found: _Repairs) -> None:
        with as_unreadable():
            kind = formats.detect(path)
        if not kind.reader:
            return
        file_pass = FilePass(path, kind, None, ImportReport(), unattended=self._collector.settings.unattended)
        for entry in file_pass:
            if isinstance(entry, Message) and kind.reader.is_transcript:
                found.sessions.add(entry.session)
                if entry.via == "unattended" and file_pass.reader.state.get("is_helper"):
                    found.not_typed.append(entry.id)
        found.rewinds += file_pass.reader.rewinds

    def _send(self, found: _Repairs, stored: set[str]) -> None:
        call = self._collector.call
        for rewinds in batched((rewind for rewind in found.rewinds if rewind.session in stored), _BATCH):
            call(ops.abandon, taken_back=list(rewinds))
        gone = [] if self._collector.settings.unattended else sorted(stored - found.sessions)
        call(ops.disown, ids=found.not_typed, without_transcript=gone)
