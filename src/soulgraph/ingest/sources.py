"""Find the files to read."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import paths
from soulgraph.agents.common import database
from soulgraph.ingest.readers import claude_soul, markdown

_SUFFIXES = (".jsonl", ".jsonl.zst", ".ndjson", *markdown.SUFFIXES)
# conversations-001.json. Any other .json file is imported only if its path is given explicitly.
_JSON_NAME = re.compile(r"(?:conversations|session-|messages).*\.json")
_AGENTS_PATTERNS = [pattern for agent in all_agents() for reader in agent.readers for pattern in reader.file_patterns]
# Other people's code, and the copies and summaries that agents keep beside their transcripts.
_SKIPPED = frozenset(
    {".git", ".trash", ".venv", "venv", "__pycache__", "node_modules", "site-packages", "vendor"}
    | {"session-memory", "tool-results"}
)
_PROMPT_LISTS = ("history.jsonl", "correction-log.jsonl")
_AGENT_HOMES = {agent.folder_name for agent in all_agents()}
_SKIPPED_IN_AGENT_HOME = frozenset({".tmp", "cache", "extensions", "plugins", "skills", "vendor_imports", "worktrees"})


class FileState(NamedTuple):
    size: int
    changed: int  # the modification time, in nanoseconds


def history_paths() -> list[Path]:
    """Where this device's agents keep their conversations."""
    known = (path for agent in all_agents() for path in agent.history_paths())
    return [path for path in known if path.is_file() or any(files_in(path))]


def history_patterns() -> list[Path]:
    """`history_paths` for people to read. A folder that an agent keeps for each project is given once, with a `*`."""
    alike = defaultdict(list)
    for path in history_paths():
        alike[path.parent.parent / "*" / path.name].append(path)
    return [path for pattern, paths in alike.items() for path in ([pattern] if len(paths) > 2 else paths)]


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """The files under a folder that may be in a known format. Links are followed."""
    for parent, folders, names in _walk(folder, on_error):
        skipped = _SKIPPED | _SKIPPED_IN_AGENT_HOME if parent.name in _AGENT_HOMES else _SKIPPED
        folders[:] = [name for name in folders if name not in skipped]
        if parent.name == "data" and claude_soul.is_root(parent.parent):
            folders.clear()
            wanted = [name for name in names if name in claude_soul.DATA_FILES]
        elif parent.parent.name == "session-state":  # the rest of a Copilot CLI session is its notes and summaries
            folders.clear()
            wanted = [name for name in names if name == "events.jsonl"]
        else:
            wanted = [name for name in names if _may_be_known(parent, name)]
        if parent.name == "files" and claude_soul.is_root(parent.parent):
            wanted = [name for name in wanted if name not in claude_soul.GENERATED_FILES]
        yield from (parent / name for name in wanted if not name.startswith("._") and os.path.isfile(parent / name))


def _may_be_known(folder: Path, name: str) -> bool:
    is_usual = name.lower().endswith(_SUFFIXES) or _JSON_NAME.fullmatch(name)
    return bool(is_usual) or any(map((folder / name).match, _AGENTS_PATTERNS))


def _walk(top: Path, on_error: Callable[[OSError], None] | None) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Like `os.walk`, but it follows links last, visits a folder once, and never climbs above where it began."""
    seen = set(Path(os.path.realpath(top)).parents)
    starts = [top]
    for start in starts:
        for parent, folders, names in os.walk(start, onerror=on_error):
            if (real := Path(os.path.realpath(parent))) in seen:
                folders.clear()
                continue
            seen.add(real)
            yield Path(parent), folders, names
            starts += [Path(parent, name) for name in sorted(folders) if os.path.islink(os.path.join(parent, name))]


def exists(path: Path) -> bool:
    """Whether the path is a file, or names a session in one."""
    return os.path.isfile(database.split(path)[0])


def state_of(path: Path) -> FileState:
    """A file's size and time of change. Those of a database include its write-ahead log, where new rows go first."""
    file, _ = database.split(path)
    found = file.stat()
    with suppress(OSError):
        log = os.stat(f"{file.resolve() if file.is_symlink() else file}-wal")
        if log.st_size:  # merely reading a database can create an empty one
            return FileState(found.st_size + log.st_size, max(found.st_mtime_ns, log.st_mtime_ns))
    return FileState(found.st_size, found.st_mtime_ns)


def in_order(changed: Mapping[Path, float]) -> list[Path]:
    """Files in the order to read them, given when each last changed: newest first, with two exceptions.

    A fork starts with its parent's records, and they go to the file that is read first. So of two such files, the
    older is read first.
    Lists of prompts go last: most of their prompts have a fuller copy in a transcript.
    """
    families = defaultdict(list)  # a transcript and its forks share the uuid of their first record
    for path in sorted(changed, key=lambda path: (path.name in _PROMPT_LISTS, -changed[path], path)):
        is_claude = path.suffix == ".jsonl" and path.parent.name.startswith("-") and len(changed) > 1
        first_uuid = paths.opening_field(path, "uuid") if is_claude else None
        families[first_uuid or path].append(path)
    return [path for family in families.values() for path in reversed(family)]


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and those of its sub-agents."""
    elsewhere = (path for agent in all_agents() for path in agent.subagent_transcripts(transcript))
    return [transcript, *files_in(transcript.parent / transcript.stem / "subagents"), *elsewhere]
