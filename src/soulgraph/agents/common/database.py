"""History that an agent keeps in a SQLite database.

A path below the database's own, `FILE/SESSION`, names one session in it. A hook gives such a path as its transcript,
so that live capture reads that session alone.
"""

import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from soulgraph.agents.common.reader import Reader
from soulgraph.core.records import BrokenRecord, Record

if TYPE_CHECKING:
    from sqlite3 import Connection

HEADER = b"SQLite format 3\0"


class DatabaseReader(Reader):
    """A reader whose records may come from a database. `state` is saved after each pass, and given to the next."""

    tables: ClassVar[frozenset[str]]  # a database that has all of these is in this reader's format

    @abstractmethod
    def rows(self, database: "Connection", session: str | None) -> Iterator[Record]:
        """Yield the records for `read`: those of one session or of all, without what `state` shows as read."""


def split(path: Path) -> tuple[Path, str | None]:
    """Return the file that a path leads to, and the session if the path names one inside that file."""
    return (path.parent, path.name) if os.path.isfile(path.parent) else (path, None)


@contextmanager
def snapshot(file: Path) -> Iterator["Connection"]:
    """Open a database read-only. Every query sees it as the first did, whatever its agent writes meanwhile."""
    import sqlite3  # only here, since the hook imports this module

    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda stored: stored.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise BrokenRecord(f"it cannot be read as a database ({error}).") from None
