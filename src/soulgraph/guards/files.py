"""Finds and reads the rule files on this device, as the agent itself would load them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from soulgraph.config.paths import claude_dir, codex_dir
from soulgraph.guards import markdown
from soulgraph.ingest.redact import redact
from soulgraph.reflection.reading.rule_files import WrittenFile

NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md")
_LARGEST_FILE = 256 * 1024
_IMPORT_DEPTH = 4
_FOLDER_DEPTH = 4  # how far below the root nested files are looked for
_MOST_FOLDERS = 2000
_NOT_OURS = frozenset({"node_modules", "vendor", "third_party", "target", "dist", "build", "venv", "site-packages"})


@dataclass(frozen=True, slots=True)
class WrittenRule:
    text: str
    file: str  # from the project's root, or from the home folder with `~/`
    line: int
    at: float  # when the file was last changed
    directory: str = ""  # the part of the project that the file is for
    paths: tuple[str, ...] = ()
    by_agent: bool = False  # from the agent's own memory, which the person may never have read


@dataclass
class Shelf:
    """The rule files of one project, or with no root those of the person, which hold everywhere."""

    root: Path | None
    _nested: list[Path] = field(default_factory=list)
    _stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)

    def changed(self) -> bool:
        """Cheap enough for every prompt: it looks at the files seen last time, and at their folders."""
        return not self._stamps or any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def forget(self) -> None:
        self._stamps = {}

    def read(self, *, search: bool) -> list[WrittenFile]:
        """All files. With `search`, the project's folders are walked for nested files."""
        if self.root and (search or not self._stamps):
            self._nested = list(_nested(self.root))
        self._stamps = {}
        seen: set[str] = set()
        return [file for path, directory in self._files() for file in self._read(path, directory, seen, 0)]

    def _files(self) -> Iterator[tuple[Path, str]]:
        if not self.root:
            own = [claude_dir() / "CLAUDE.md", codex_dir() / "AGENTS.md", *self._in(claude_dir() / "rules")]
            yield from ((path, "") for path in own)
            return
        own = [*(self.root / name for name in NAMES), self.root / ".claude/CLAUDE.md"]
        own += [*self._in(self.root / ".claude/rules"), *self._in(self.root / ".cursor/rules")]
        own += [parent / "CLAUDE.md" for parent in self.root.parents[:-1]]
        own += self._in(_memory(self.root))
        # In a session started from the home folder, `.claude/` holds the person's files, not a project's.
        personal = {path for path, _ in Shelf(None)._files()}
        yield from ((path, "") for path in own if path not in personal)
        yield from ((path, str(path.parent.relative_to(self.root))) for path in self._nested)

    def _in(self, folder: Path) -> list[Path]:
        self._stamps[folder] = _stamp(folder)
        found = []
        for parent, _, names in os.walk(folder):
            self._stamps[Path(parent)] = _stamp(Path(parent))
            found += [Path(parent, name) for name in names if name.endswith((".md", ".mdc"))]
        return sorted(found)

    def _read(self, path: Path, directory: str, seen: set[str], depth: int) -> Iterator[WrittenFile]:
        """A file, and those that it imports."""
        stamp = self._stamps[path] = _stamp(path)
        real = os.path.realpath(path)
        if not stamp or real in seen or path.name.startswith("soulgraph") or path.parent.name == "soulgraph":
            return
        seen.add(real)
        if not os.path.isfile(path):
            return
        try:
            with path.open(encoding="utf-8", errors="replace") as file:
                source = file.read(_LARGEST_FILE)
        except OSError:
            return
        if source.rstrip().rpartition("\n")[2].startswith("<!-- soulgraph-profile:"):  # how the files of a profile end
            return
        text = markdown.written_by_others(redact(source))
        by_agent = bool(self.root and path.is_relative_to(_memory(self.root)))
        yield WrittenFile(self._shown(path), text, stamp[0] / 1e9, directory, by_agent)
        for name in markdown.read(text).imports if depth < _IMPORT_DEPTH else ():
            target = Path(os.path.normpath(path.parent / os.path.expanduser(name)))
            # A cloned repository has no say over which of the person's other files are read.
            if not self.root or Path(os.path.realpath(target)).is_relative_to(os.path.realpath(self.root)):
                yield from self._read(target, directory, seen, depth + 1)

    def _shown(self, path: Path) -> str:
        if self.root and path.is_relative_to(self.root):
            return str(path.relative_to(self.root))
        return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _memory(root: Path) -> Path:
    return claude_dir() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)) / "memory"


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size


def _nested(root: Path) -> Iterator[Path]:
    """Rule files in sub-folders, nearest first, leaving out other repositories and other people's code."""
    if root == Path.home() or root == root.parent:
        return
    folders = [(root, 0)]
    for folder, depth in folders:
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            continue
        if depth and ".git" in entries:
            continue
        yield from (folder / name for name in NAMES if depth and name in entries)
        for name, entry in sorted(entries.items()) if depth < _FOLDER_DEPTH else ():
            ours = not name.startswith(".") and name not in _NOT_OURS
            if ours and len(folders) < _MOST_FOLDERS and entry.is_dir(follow_symlinks=False):
                folders.append((folder / name, depth + 1))
