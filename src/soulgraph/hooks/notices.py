"""Tells the person, once in each session, that something has stopped working. Standard library only."""

import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

from soulgraph.core.paths import Home

KEPT_SECONDS = 30 * 86400

_told: set[str] = set()  # the paths of the marker files, in case the disk has no room for them


def new_notice(home: Home, session: str | None, problems: Iterable[tuple[str, str]]) -> str:
    """Return one notice for the problems that the session has not been told of, and record them as told.

    Each problem is a subject and a text. An empty marker file records each pair of session and subject.
    """
    new = []
    for subject, text in problems:
        mark = home.run / "told" / f"{zlib.crc32(f'{session} {subject}'.encode(errors='replace')):08x}"
        if str(mark) not in _told and not mark.exists():
            _told.add(str(mark))
            with suppress(OSError):
                mark.parent.mkdir(mode=0o700, exist_ok=True)
                mark.touch(0o600)
            new.append(text)
    return f"soulgraph: {' '.join(new)}" if new else ""


def drop_old_marker_files(home: Home) -> None:
    for mark in home.run.glob("told/*"):
        if mark.stat().st_mtime < time.time() - KEPT_SECONDS:
            mark.unlink()
