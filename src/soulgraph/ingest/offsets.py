"""How far each file has been read. Losing this costs time and nothing else, since the store ignores what it has."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import batched
from pathlib import Path
from typing import Any

import orjson

from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.ingest import sources

_SAMPLE_BYTES = 4096
_TABLES = """
    CREATE TABLE IF NOT EXISTS marks (path BLOB PRIMARY KEY, mark BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS followed (path BLOB PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS stamp (store TEXT NOT NULL, rules TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS mended (store TEXT PRIMARY KEY);
"""


@dataclass(frozen=True, slots=True)
class FilePosition:
    """A file as it was when last read, and the point from which to go on."""

    format: str
    size: int
    changed: int  # the modification time, in nanoseconds
    offset: int = 0
    line: int = 0
    sample: str = ""  # a `sample_hash`, to tell whether the bytes before the offset are still the ones that were read
    state: dict[str, Any] = field(default_factory=dict)  # the reader's, at the offset


def sample_hash(path: Path, offset: int) -> str:
    """Hash the first and the last few kilobytes of the file's first `offset` bytes."""
    with path.open("rb") as file:
        start = file.read(min(offset, _SAMPLE_BYTES))
        file.seek(max(0, offset - _SAMPLE_BYTES))
        return hashlib.blake2b(start + file.read(min(offset, _SAMPLE_BYTES)), digest_size=8).hexdigest()


class Offsets:
    """A SQLite file of each file's position, the transcripts that hooks have named, and the stores that were repaired.

    Positions are in the table `marks`. `stamp` holds the store and the rules that they are valid for.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()

    def bind(self, store: str, rules: str) -> None:
        """Reset the positions if they were saved for another store, or under other rules of what to keep."""
        stamp = self._run(("SELECT store, rules FROM stamp", ()))
        if stamp != [(store, rules)]:
            self._run(
                ("UPDATE marks SET mark = ''", ()),
                ("DELETE FROM stamp", ()),
                ("INSERT INTO stamp VALUES (?, ?)", (store, rules)),
            )

    def get(self, paths: Iterable[Path]) -> dict[Path, FilePosition]:
        positions = {}
        for batch in batched(map(bytes, paths), 500):
            query = f"SELECT path, mark FROM marks WHERE path IN ({','.join('?' * len(batch))})"
            for path, stored in self._run((query, batch)):
                with suppress(ValueError, TypeError):  # such as a position that `bind` has reset
                    positions[Path(os.fsdecode(path))] = FilePosition(**orjson.loads(stored))
        return positions

    def save(self, positions: dict[Path, FilePosition]) -> None:
        rows = [(bytes(path), orjson.dumps(asdict(position))) for path, position in positions.items()]
        self._run(*(("REPLACE INTO marks VALUES (?, ?)", row) for row in rows))

    def paths(self) -> list[Path]:
        """Every file that was read, and that was still there when last looked for."""
        return [Path(os.fsdecode(path)) for (path,) in self._run(("SELECT path FROM marks", ()))]

    def is_repaired(self, store: str) -> bool:
        return bool(self._run(("SELECT store FROM mended WHERE store = ?", (store,))))

    def note_repaired(self, store: str) -> None:
        self._run(("INSERT OR IGNORE INTO mended VALUES (?)", (store,)))

    def follow(self, paths: set[Path]) -> None:
        """Remember transcripts that a hook has named."""
        self._run(*(("INSERT OR IGNORE INTO followed VALUES (?)", (bytes(path),)) for path in paths))

    def followed(self) -> list[Path]:
        """The transcripts that hooks have named and that still exist. Files that are gone are dropped."""
        known = self._run(("SELECT path FROM followed UNION SELECT path FROM marks", ()))
        gone = [row for row in known if not sources.exists(Path(os.fsdecode(row[0])))]
        self._run(*((f"DELETE FROM {table} WHERE path = ?", row) for row in gone for table in ("followed", "marks")))
        return [Path(os.fsdecode(path)) for (path,) in self._run(("SELECT path FROM followed", ()))]

    def _run(self, *statements: tuple[str, tuple[Any, ...]]) -> list[Any]:
        """Run the statements as one transaction, and give the rows of the last."""
        let_hooks_go_first()
        with self._lock:
            try:
                return self._transaction(statements)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise
                self._file.unlink()
                return self._transaction(statements)

    def _transaction(self, statements: tuple[tuple[str, tuple[Any, ...]], ...]) -> list[Any]:
        os.close(os.open(self._file, os.O_CREAT | os.O_RDONLY, 0o600))
        database = sqlite3.connect(self._file)
        try:
            database.executescript("PRAGMA synchronous = OFF;" + _TABLES)
            rows: list[Any] = []
            with database:
                for statement, values in statements:
                    rows = database.execute(statement, values).fetchall()
            return rows
        finally:
            database.close()
