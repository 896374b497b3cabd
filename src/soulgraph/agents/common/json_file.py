"""Editing another program's JSON settings, so that the edit can be taken back exactly."""

import copy
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import write_atomically

type Document = dict[str, Any]


class JsonFile:
    """A JSON settings file, and the backup of it from before soulgraph's first change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.backup = path.with_name(path.name + ".before-soulgraph")

    def read(self) -> Document:
        return _parse(self.path, _bytes(self.path))

    def refuse(self, problem: str) -> SoulgraphError:
        """Return the error to raise for a problem with this file's content."""
        return _refusal(self.path, problem)

    def would_change(self, change: Callable[[Document], None]) -> bool:
        document = self.read()
        return _changed(document, change) != document

    def add(self, change: Callable[[Document], None], undo: Callable[[Document], None]) -> bool:
        """Apply `change`, and return whether the file changed.

        The file is backed up first if it has none of soulgraph's entries yet, that is, if `undo` would not change it.
        """
        raw = _bytes(self.path)
        before = _parse(self.path, raw)
        after = _changed(before, change)
        if after == before:
            return False
        if self.path.exists() and _changed(before, undo) == before:
            self._write(self.backup, raw)
        self._write(self.path, _serialized(after, raw))
        return True

    def remove(self, undo: Callable[[Document], None]) -> bool:
        """Apply `undo`, drop the containers that it leaves empty, and return whether the file changed.

        If the result equals the backup, the backup's exact bytes are restored. If there is no backup and nothing is
        left, the file is deleted.
        """
        raw = _bytes(self.path)
        before = _parse(self.path, raw)
        after = _changed(before, undo)
        if after == before:
            return False
        original_raw = _bytes(self.backup)
        original = _parse(self.backup, original_raw)
        _prune(after, before, original)
        if after != original:
            self._write(self.path, _serialized(after, raw))
        elif self.backup.exists():
            self._write(self.path, original_raw)
            self.backup.unlink()
        else:
            self.path.unlink()
        return True

    def _write(self, path: Path, content: bytes) -> None:
        try:
            mode = self.path.stat().st_mode & 0o777 if self.path.exists() else 0o600
            write_atomically(path.resolve(), content, mode)  # resolved: settings are often a link into dotfiles
        except OSError as error:
            raise SoulgraphError(f"Cannot write {path}: {error.strerror}. Put that right, then try again.") from None


def _refusal(path: Path, problem: str) -> SoulgraphError:
    return SoulgraphError(f"{path} {problem}. It was left as it is: correct it, then try again.")


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _refusal(path, f"cannot be read ({error.strerror})") from None


def _parse(path: Path, raw: bytes) -> Document:
    try:
        document = json.loads(raw.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        raise _refusal(path, "is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"is not valid JSON ({error})") from None
    if not isinstance(document, dict):
        raise _refusal(path, "does not hold a JSON object")
    return document


def _changed(document: Document, change: Callable[[Document], None]) -> Document:
    """Return a copy of the document with `change` applied."""
    changed = copy.deepcopy(document)
    change(changed)
    return changed


def _serialized(document: Document, like: bytes) -> bytes:
    """Serialize the document with the indentation and line endings of the file content `like`."""
    indent = re.search(rb'\n([ \t]+)"', like)  # the white space before the first indented key
    text = json.dumps(document, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").replace(b"\n", b"\r\n" if b"\r\n" in like else b"\n")


def _prune(after: Document, before: Document, original: Any) -> None:
    """Delete from `after` each object or list that became empty since `before`, unless `original` has it."""
    for key, value in list(after.items()):
        was_there = isinstance(original, dict) and key in original
        if isinstance(value, dict) and value != before[key]:
            _prune(value, before[key], original[key] if was_there else None)
        if value in ({}, []) and before[key] and not was_there:
            del after[key]
