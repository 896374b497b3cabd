"""soulgraph's entries in Cursor's `hooks.json`, which has a flat list of commands for each event."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import JsonEntries
from soulgraph.agents.common.hook_settings import ensure_child, is_ours
from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.agents.cursor.hooks import MATCHERS
from soulgraph.core.paths import Home
from soulgraph.core.records import mapping


def hooks_addition(path: Path, agent: str, home: Home) -> JsonEntries:
    file = JsonFile(path)

    def add(settings: Document) -> None:
        settings.setdefault("version", 1)
        hooks: Document = ensure_child(file, settings, "hooks", {})
        for hook, matcher in MATCHERS.items():
            # Cursor may give the JSON as a here-document after the command. The braces take it to the whole command.
            command = f"{{ {hook_settings.command(f'{agent}:{hook}', home)}; }}"
            wanted = {"command": command, "timeout": hook_settings.TIMEOUT} | ({"matcher": matcher} if matcher else {})
            entries: list[Any] = ensure_child(file, hooks, hook, [])
            if list(filter(is_ours, entries)) != [wanted]:
                entries[:] = [*_theirs(entries), wanted]

    def remove(settings: Document) -> None:
        lists = [entries for entries in mapping(settings.get("hooks")).values() if isinstance(entries, list)]
        had_ours = any(is_ours(entry) for entries in lists for entry in entries)
        for entries in lists:
            entries[:] = _theirs(entries)
        # Cursor needs the version beside any hook. With none left, it stays only if it was there before.
        if had_ours and not any(lists) and "version" not in JsonFile(file.backup).read():
            settings.pop("version", None)

    return JsonEntries(file, add, remove)


def has_hook(path: Path, hook: str) -> bool:
    """Whether soulgraph's own command for this event is in the file. A borrowed hook asks, so nothing is parsed."""
    with suppress(OSError):
        return f" cursor:{hook} ".encode() in path.read_bytes()
    return False


def _theirs(entries: list[Any]) -> list[Any]:
    return [entry for entry in entries if not is_ours(entry)]
