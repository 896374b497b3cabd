"""The log of what soulgraph costs: the text that hooks added to sessions, and the calls of the model.

It holds numbers and ids, and no text. Each day has its own file, so reading a week never touches the rest.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Literal, NamedTuple

import orjson

from soulgraph.core import days
from soulgraph.core.paths import Home, write_atomically
from soulgraph.core.times import day

KEPT_DAYS = 183

log = logging.getLogger(__name__)


class Use(NamedTuple):
    at: float
    # "withdrawn": what this hook of this conversation was given from `at` to `until` never reached the agent
    what: Literal["injected", "withdrawn", "model call", "model answer"]
    tokens: int = 0
    dollars: float = 0.0
    project_id: str | None = None
    occasion: str = ""  # the `kind` of the event that was answered
    conversation: str = ""
    hook: str = ""
    until: float = 0.0


class UsageLog:
    """Appends to the day's file, and reads a span of time back."""

    def __init__(self, home: Home, now: Callable[[], float]) -> None:
        self._folder, self._now = home.root / "usage", now
        self._start = self._folder / "since"

    def begin(self) -> None:
        """Note when counting began, unless that is known, and delete the days that are too old to keep."""
        with suppress(OSError):  # on a full disk, it begins at a later start
            if self.counted_since() is None:
                write_atomically(self._start, str(self._now()))
            for path in self._folder.glob("*.jsonl"):
                if path.stem < day(self._oldest_kept()):
                    path.unlink()

    def counted_since(self) -> float | None:
        """Return the time from which the log is whole, or None if counting has not begun."""
        try:
            return max(float(self._start.read_text()), self._oldest_kept())
        except (OSError, ValueError):
            return None

    def add(self, use: Use) -> None:
        try:
            with (self._folder / f"{day(use.at)}.jsonl").open("ab") as file:
                file.write(b"\n" + orjson.dumps(tuple(use)))
        except OSError as error:  # a full disk is no reason to withhold a memory
            log.warning("Could not write to %s: %s", self._folder, error.strerror)

    def between(self, start: float, end: float) -> list[Use]:
        """Return the uses with `start <= at < end`, without the injections that were withdrawn."""
        found = [use for use in self._read(start, end) if start <= use.at < end]
        lost = [use for use in found if use.what == "withdrawn"]
        return [use for use in found if not any(_is_withdrawn(use, one) for one in lost)]

    def _read(self, start: float, end: float) -> Iterator[Use]:
        first = days.local_date(start) - timedelta(days=1)  # the time zone may have changed since a file was named
        for later in range((days.local_date(end) - first).days + 2):
            with suppress(FileNotFoundError):
                for line in (self._folder / f"{first + timedelta(days=later)}.jsonl").read_bytes().split(b"\n"):
                    with suppress(ValueError, TypeError):  # a line that a kill cut short
                        yield Use(*orjson.loads(line))

    def _oldest_kept(self) -> float:
        return days.instant(days.local_date(self._now()) - timedelta(days=KEPT_DAYS))


def _is_withdrawn(use: Use, withdrawal: Use) -> bool:
    is_same_hook = (use.conversation, use.hook) == (withdrawal.conversation, withdrawal.hook)
    return is_same_hook and withdrawal.at <= use.at <= withdrawal.until
