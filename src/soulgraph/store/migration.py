"""Brings a memory of an earlier stored format up to date when it is opened, after a backup.

The backup is complete before the first change. A start that is cut short after that leaves a mark in the graph, and the
next start finishes the job.
"""

import json
import os
from contextlib import suppress
from functools import partial

from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph import migration, transfer
from soulgraph.graph.connection import FORMAT, Graph
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.store import backups

_EXPORT_PREFIX = "format-"  # of the file that stands in for a backup of a database server


def bring_up_to_date(home: Home, graph: Graph, database: EmbeddedDatabase | None) -> None:
    try:
        with progress.listening(partial(_note_progress, home)):
            if (found := migration.stored_format(graph)) < FORMAT:
                _back_up(home, graph, database, found)
                migration.begin(graph)
            if migration.is_unfinished(graph):
                migration.finish(graph)
                if database:
                    database.compact()  # or the next start would replay all those writes
    finally:
        home.start_progress.unlink(missing_ok=True)


def delete_exports(home: Home) -> None:
    """Delete the exports that were made as backups, including one that was cut short."""
    for path in home.backups.glob(f"{_EXPORT_PREFIX}*.jsonl*"):
        path.unlink()


def _note_progress(home: Home, label: str, done: float, total: float) -> None:
    """The daemon has no socket yet, so the command that waits for it reads the progress from a file."""
    with suppress(OSError):
        home.start_progress.write_text(json.dumps([label, done, total]))


def _back_up(home: Home, graph: Graph, database: EmbeddedDatabase | None, stored_format: int) -> None:
    try:
        if database:
            backups.make(home, database)
        else:
            _export(home, graph, stored_format)
    except OSError as error:
        raise SoulgraphError(
            f"This soulgraph must upgrade the memory, and cannot first back it up in {home.backups}: "
            f"{error.strerror or error}. Nothing was changed. Make room there, then try again."
        ) from None


def _export(home: Home, graph: Graph, stored_format: int) -> None:
    home.backups.mkdir(mode=0o700, exist_ok=True)
    path = home.backups / f"{_EXPORT_PREFIX}{stored_format}-{graph.store_id[:8]}.jsonl"
    unfinished = path.with_suffix(".jsonl.partial")
    try:
        with unfinished.open("wb") as file:
            unfinished.chmod(0o600)
            file.writelines(transfer.lines(graph, stored_format, "Backing up the memory"))
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
