"""Find the files to read."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from soulgraph.config.paths import claude_dir, codex_dir

_SUFFIXES = (".jsonl", ".jsonl.zst", ".ndjson")
# Other people's code, and what agents keep beside their transcripts.
_SKIPPED_FOLDERS = frozenset({".git", ".venv", "__pycache__", "node_modules", "site-packages", "tool-results"})


def history_paths() -> list[Path]:
    """Where this device's agents keep their conversations."""
    claude, codex = claude_dir(), codex_dir()
    known = [claude / "projects", claude / "history.jsonl", codex / "sessions", codex / "archived_sessions"]
    return [path for path in known if path.is_file() or any(files_in(path))]


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """The files under a folder that may be in a known format. Links to other folders are not followed."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS]
        for name in names:
            if name.lower().endswith(_SUFFIXES) and not name.startswith("._") and os.path.isfile(f"{parent}/{name}"):
                yield Path(parent, name)


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and those of its sub-agents."""
    return [transcript, *files_in(transcript.parent / transcript.stem / "subagents")]
