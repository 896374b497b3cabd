"""The data files of claude-soul. Its Markdown files are read like any others."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from soulgraph.agents.claude_code import prompt_history
from soulgraph.agents.common import machine_text, pastes
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Message, Place
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds, label, mappings, string

DATABASE = "memory.db"
DATA_FILES = (DATABASE, "correction-log.jsonl", "frameworks.json", "lessons.json")
GENERATED_FILES = ("STATE.md", "FRAMEWORKS.md")
# Rows with a source file, and journal entries with no session, are its index of files that are read directly.
_QUERIES = (
    "SELECT content, project, created_at FROM memories WHERE NOT ifnull(archived, 0) AND source_file IS NULL",
    "SELECT content, project, created_at FROM journal_entries WHERE session_id IS NOT NULL",
)


def is_root(folder: Path) -> bool:
    """Whether this is claude-soul's own folder, with `files` and `data` in it."""
    with suppress(OSError):
        return (folder / "files").is_dir() and any((folder / "data" / name).is_file() for name in DATA_FILES)
    return False


def rows(path: Path) -> Iterator[Record]:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            for query in _QUERIES:
                yield from map(dict, database.execute(query))
    except sqlite3.Error as error:
        raise BrokenRecord(f"it cannot be read as claude-soul's database ({error}).") from None


def _is_starter(item: Record) -> bool:
    """Whether this is a sample framework or lesson, with made-up evidence, from claude-soul's `init --starter`."""
    return string(item.get("id")).startswith(("fw-starter-", "lesson-starter-"))


class ClaudeSoul(Reader):
    name = "claude-soul"
    names_projects = True

    @staticmethod
    def claims(record: Record) -> bool:
        telling_fields = ({"corrections", "session_id"}, {"frameworks", "version"}, {"lesson", "id"})
        return any(fields <= record.keys() for fields in telling_fields)

    def read(self, record: Record) -> Iterator[Entry]:
        if "content" in record:
            yield self._note(string(record["content"]), record.get("created_at"), label(record.get("project")))
        if "lesson" in record and not _is_starter(record):
            yield self._note(f"{string(record['lesson'])}\n{string(record.get('context'))}", record.get("createdAt"))
        for framework in mappings(record.get("frameworks")):
            is_shipped = framework.get("source") == "seed" and not framework.get("evidence")
            if not is_shipped and not _is_starter(framework) and framework.get("status") not in ("retired", "merged"):
                text = f"{string(framework.get('name'))}: {string(framework.get('description'))}"
                yield self._note(text, framework.get("createdAt"))
        for n, correction in enumerate(mappings(record.get("corrections"))):
            typed = machine_text.without_additions(string(correction.get("user_msg")))
            if not machine_text.is_notice(typed):
                session = label(record.get("session_id"))
                at = epoch_seconds(record.get("timestamp")) + n / 1000  # a millisecond apart, to keep their order
                # These are Claude Code prompts. With its prompt history's key and origin, they merge with other copies.
                key, origin = prompt_history.key_of(session, at, typed), prompt_history.PromptHistory.name
                text, pasted = pastes.split(typed)
                yield Message(key, key, session, None, at, "user", text, origin, pasted=pasted)

    def _note(self, text: str, created: object, project: str | None = None) -> Message:
        self.place = Place(project) if project else None
        key = f"claude-soul:{make_id(project or '', text)}"
        at = epoch_seconds(created or self.path.stat().st_mtime)
        return Message(key, key, None, self.place, at, "assistant", text, self.name, via="saved")
