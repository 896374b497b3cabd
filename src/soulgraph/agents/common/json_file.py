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
    def __init__(self, path: Path) -> None:
        self.path = path
        self.backup = path.with_name(path.name + ".before-soulgraph")

    def read(self) -> Document:
        return _parse(self.path, _bytes(self.path))

    def refuse(self, problem: str) -> SoulgraphError:
        return _refusal(self.path, problem)

    def would_change(self, change: Callable[[Document], None]) -> bool:
        document = self.read()
        return _changed(document, change) != document

    def add(self, change: Callable[[Document], None], undo: Callable[[Document], None]) -> bool:
        """Apply `change`, first backing up a file that holds nothing for `undo` to remove. Returns if it changed."""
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
        """Apply `undo`, and drop the containers that leaves empty. If nothing else changed, the old bytes return."""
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
    changed = copy.deepcopy(document)
    change(changed)
    return changed


def _serialized(document: Document, like: bytes) -> bytes:
    indent = re.search(rb'\n([ \t]+)"', like)
    text = json.dumps(document, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").replace(b"\n", b"\r\n" if b"\r\n" in like else b"\n")


def _prune(after: Document, before: Document, original: Any) -> None:
    for key, value in list(after.items()):
        was_there = isinstance(original, dict) and key in original
        if isinstance(value, dict) and value != before[key]:
            _prune(value, before[key], original[key] if was_there else None)
        if value in ({}, []) and before[key] and not was_there:
            del after[key]
