"""Live capture: hooks name a transcript, and a background thread reads what is new in it."""

import logging
import threading
import time
from collections import Counter
from pathlib import Path

from soulgraph.ingest import sources
from soulgraph.ingest.collector import Collector

log = logging.getLogger(__name__)

# Seconds after which a transcript is read again. An agent can report a turn's end before the last reply is on the
# disk, where it usually arrives some 300 ms later.
REREAD_SECONDS = (0.5, 3.0)
_RETRY_SECONDS = (2.0, 10.0, 60.0, 300.0)


class LiveCapture:
    """A schedule of transcripts to read, and the loop that reads them."""

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._due: set[tuple[float, Path]] = set()  # (monotonic time, transcript)
        self._changed = threading.Condition()
        self._reading = threading.Lock()
        self._failures = 0
        self.unknown_records = Counter[str]()  # skipped since the daemon started, by format and type
        self.error: Exception | str | None = None  # why the last attempt failed, until one succeeds

    def schedule(self, transcript: Path, delays: tuple[float, ...] = (0.0,)) -> None:
        """Have a transcript read after each of these delays. Returns at once."""
        now = time.monotonic()
        with self._changed:
            self._due |= {(now + delay, transcript) for delay in delays}
            self._changed.notify()

    def sweep(self) -> None:
        """Schedule every transcript that a hook has ever named, to pick up what was written while no daemon ran."""
        for transcript in self._collector.offsets.followed():
            self.schedule(transcript)

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            with self._changed:
                wait = min((due for due, _ in self._due), default=float("inf")) - time.monotonic()
                if wait > 0:
                    self._changed.wait(min(wait, 0.5))  # short, to see `stopping`
                    continue
            self.catch_up()

    def catch_up(self, *, early: bool = False) -> None:
        """Read the transcripts that are due, or with `early` all scheduled ones. Reads due later stay scheduled."""
        with self._reading:
            with self._changed:
                due = {(at, path) for at, path in self._due if at <= time.monotonic()}
                transcripts = {path for _, path in (self._due if early else due)}
                self._due -= due
            if not transcripts:
                return
            try:
                self._collector.offsets.follow(transcripts)
                files = [file for path in transcripts for file in sources.with_subagents(path) if sources.exists(file)]
                report = self._collector.collect(files, live=True)
                self.error = next(iter(report.errors), None)
                self.unknown_records = self.unknown_records + report.unknown_records
                self._failures = 0
            except Exception as error:  # the transcripts are still there, so a later try loses nothing
                log.exception("Live capture failed")
                self.error = error
                delay = _RETRY_SECONDS[min(self._failures, len(_RETRY_SECONDS) - 1)]
                self._failures += 1
                for path in transcripts:
                    self.schedule(path, (delay,))
