"""Gets sessions and messages out of OpenCode's database, and out of the folder that it used before.

Each comes in the form that `opencode export` writes: a session's `info`, and messages with their `info` and `parts`.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from soulgraph.core.records import Record, mapping, mappings, string

if TYPE_CHECKING:
    from sqlite3 import Connection

# Each session with the main session that it works for, oldest first, so that a fork comes after its original.
_FAMILIES = """
    WITH RECURSIVE family(id, main) AS (
        SELECT id, id FROM session WHERE {}
        UNION SELECT session.id, main FROM session JOIN family ON session.parent_id = family.id)
    SELECT id, main, directory, permission, revert FROM family JOIN session USING (id) ORDER BY time_created"""
_IS_MAIN = "parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)"


def sessions(database: "Connection", only: str | None) -> Iterator[Record]:
    """Yield every session, or only one and its sub-agents'. Their `parentID` is the main session, however deep."""
    for row in database.execute(_FAMILIES.format("id = ?" if only else _IS_MAIN), [only] if only else []):
        yield {
            "id": row["id"],
            "parentID": None if row["main"] == row["id"] else row["main"],
            "directory": row["directory"],
            "permission": _parsed(row["permission"]),
            "revert": _parsed(row["revert"]),
        }


def message_times(database: "Connection", session: str) -> dict[str, int]:
    """When each message was made, in milliseconds, by id and in order. This reads only an index."""
    query = "SELECT id, CAST(time_created AS INTEGER) FROM message WHERE session_id = ? ORDER BY time_created, id"
    return {message_id: created or 0 for message_id, created in database.execute(query, [session])}


def message(database: "Connection", message_id: str) -> Record:
    (info,) = database.execute("SELECT data FROM message WHERE id = ?", [message_id]).fetchone()
    parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id])
    return {"info": mapping(_parsed(info)) | {"id": message_id}, "parts": [mapping(_parsed(one)) for (one,) in parts]}


def first_folder(database: "Connection", session: str) -> str | None:
    """Where the agent first worked in a session. The session's own `directory` changes if it is moved."""
    rows = database.execute("SELECT data FROM message WHERE session_id = ? ORDER BY time_created, id", [session])
    return next(filter(None, (folder_of(mapping(_parsed(info))) for (info,) in rows)), None)


def folder_of(info: Record) -> str:
    """The working folder of one of the agent's messages."""
    return string(mapping(info.get("path")).get("cwd"))


def has_newer_messages(database: "Connection", session: str) -> bool:
    """Whether a session's conversation is in the table that OpenCode is moving to, whose format is not settled."""
    has_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'session_message'").fetchone()
    query = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'"
    return bool(has_table and database.execute(query, [session]).fetchone())


def messages_beside(session_file: Path) -> Iterator[Record]:
    """Yield the messages of storage/session/PROJECT/SESSION.json. Each message and each part is a file."""
    storage = session_file.parent.parent.parent
    for file in sorted((storage / "message" / session_file.stem).glob("*.json")):
        parts = sorted((storage / "part" / file.stem).glob("*.json"))
        yield {"info": _parsed(file.read_bytes()), "parts": mappings([_parsed(part.read_bytes()) for part in parts])}


def _parsed(stored: str | bytes | None) -> object:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(stored or "null")
    return None
