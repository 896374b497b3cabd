"""Finds and reads the rule files on this device, as the agent itself would load them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import rule_settings
from soulgraph.agents.claude_code.paths import claude_dir, encoded
from soulgraph.agents.claude_code.rule_settings import RuleSettings
from soulgraph.core.places import locate
from soulgraph.guards import markdown
from soulgraph.ingest.redact import redact
from soulgraph.reflection.reading.rule_files import WrittenFile

# claude: Claude Code's settings can exclude it. other: they cannot. memory: the agent wrote it.
type FileKind = Literal["claude", "other", "memory"]

_CLAUDE_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_PROSE = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")  # imported code and data hold no rules
_LARGEST_FILE = 256 * 1024
_IMPORT_DEPTH = 4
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
class RuleFileSet:
    """The rule files of one project, or with no root those of the person, which hold everywhere."""

    root: Path | None
    left_out: list[str] = field(default_factory=list)  # the person's own files that this project's settings exclude
    _nested: list[Path] = field(default_factory=list)  # the sub-folders that have rule files
    _stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)
    _settings: RuleSettings = field(default_factory=RuleSettings)
    _other_names: list[tuple[str, ...]] = field(default_factory=list)  # of rule files, for each agent

    def changed(self) -> bool:
        """Cheap enough for every prompt: it looks at the files seen last time, and at their folders."""
        return not self._stamps or any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def forget(self) -> None:
        self._stamps = {}

    def read(self, *, search: bool) -> list[WrittenFile]:
        """All files. With `search`, the project's folders are walked for nested files."""
        search = search or not self._stamps
        others = [path for agent in all_agents() for path in agent.rule_settings_files()]
        self._stamps = {path: _stamp(path) for path in (*others, *rule_settings.files(self.root))}
        self._other_names = [agent.project_rule_file_names() for agent in all_agents()]
        self._settings = rule_settings.read(self.root)
        if self.root:
            if search:
                self._nested = list(_nested(self.root, {name for names in self._other_names for name in names}))
            loaded_here = {file.name for file in RuleFileSet(None, _settings=self._settings)._read_all()}
            self.left_out = [file.name for file in RuleFileSet(None).read(search=False) if file.name not in loaded_here]
        return self._read_all()

    def _read_all(self) -> list[WrittenFile]:
        seen: set[str] = set()
        return [file for path, kind, directory in self._files() for file in self._read(path, kind, directory, seen, 0)]

    def _files(self) -> Iterator[tuple[Path, FileKind, str]]:
        """Each with the part of the project that it is for."""
        if not self.root:
            yield from ((path, kind, "") for path, kind in self._personal())
            return
        # In a session started from the home folder or below it, `.claude/` holds the person's files.
        personal = {path for path, _ in RuleFileSet(None)._personal()}
        for folder in [self.root, *self.root.parents[:-1], *self._nested]:
            directory = str(folder.relative_to(self.root)) if folder in self._nested else ""
            yield from ((path, kind, directory) for path, kind in self._of(folder) if path not in personal)
        if self._settings.has_memory:
            yield from ((path, "memory", "") for path in self._in(_memory(self.root), ".md"))

    def _personal(self) -> Iterator[tuple[Path, FileKind]]:
        yield from ((path, "claude") for path in [claude_dir() / "CLAUDE.md", *self._in(claude_dir() / "rules", ".md")])
        for agent in all_agents():
            yield from ((path, "other") for path in self._first(agent.folder(), agent.rule_file_names))
        yield from ((folder / "CLAUDE.md", "other") for folder in rule_settings.managed_folders())

    def _of(self, folder: Path) -> Iterator[tuple[Path, FileKind]]:
        """The files of a folder in or above the project."""
        claude = [folder / name for name in _CLAUDE_NAMES]
        yield from ((path, "claude") for path in claude)
        rules = self._in(folder / ".claude/rules", ".md")
        yield from ((path, "claude") for path in rules if self._may_read(path, folder))
        if self.root and folder.is_relative_to(self.root):  # the other agents do not look above it
            if not any(map(os.path.isfile, claude)):
                yield folder / ".claude/AGENTS.md", "claude"
            others = [path for names in self._other_names for path in self._first(folder, names)]
            cursor = [path for path in self._in(folder / ".cursor/rules", ".md", ".mdc") if self._may_read(path)]
            yield from ((path, "other") for path in [*others, *cursor])

    def _first(self, folder: Path, names: tuple[str, ...]) -> list[Path]:
        """An agent such as Codex loads one file of a folder: the first of these that is not empty."""
        self._stamps |= {folder / name: _stamp(folder / name) for name in names}
        return [folder / name for name in names if _text(folder / name).strip()][:1]

    def _in(self, folder: Path, *suffixes: str) -> list[Path]:
        self._stamps[folder] = _stamp(folder)
        found = []
        walked: set[str] = set()
        for parent, folders, names in os.walk(folder, followlinks=True):
            folders.sort()
            if (real := os.path.realpath(parent)) in walked or len(walked) > _MOST_FOLDERS:  # links can form a circle
                folders.clear()
                continue
            walked.add(real)
            self._stamps[Path(parent)] = _stamp(Path(parent))
            found += [Path(parent, name) for name in names if name.endswith(suffixes)]
        return sorted(found)

    def _may_read(self, path: Path, folder: Path | None = None) -> bool:
        """A cloned repository has no say over which of the person's other files are read, unless they have agreed."""
        if not self.root:
            return True
        real = Path(os.path.realpath(path))
        allowed = [self.root, *([folder / ".claude/rules"] if folder else [])]
        is_inside = real.is_relative_to(os.path.realpath(self.root)) or any(map(real.is_relative_to, allowed))
        return is_inside or self._settings.follows_outside

    def _read(self, path: Path, kind: FileKind, directory: str, seen: set[str], depth: int) -> Iterator[WrittenFile]:
        """A file, and those that it imports."""
        stamp = self._stamps[path] = _stamp(path)
        real = os.path.realpath(path)
        if not stamp or real in seen or path.name.startswith("soulgraph") or path.parent.name == "soulgraph":
            return
        if kind == "claude" and self._settings.excludes(str(path), real):
            return
        seen.add(real)
        source = _text(path)
        if source.rstrip().rpartition("\n")[2].startswith("<!-- soulgraph-profile:"):  # how the files of a profile end
            return
        text = markdown.without_comments(markdown.written_by_others(redact(source)))
        if os.path.isfile(path):
            yield WrittenFile(self._shown(path), text, stamp[0] / 1e9, directory, by_agent=kind == "memory")
        folder = Path(real).parent if os.path.islink(path) else path.parent
        for name in markdown.read(text).imports if depth < _IMPORT_DEPTH else ():
            target = Path(os.path.normpath(folder / os.path.expanduser(name.replace("\0", ""))))
            is_prose = target.suffix.lower() in _PROSE and not target.name.startswith(".")
            if is_prose and self._may_read(target):
                yield from self._read(target, kind, directory, seen, depth + 1)

    def _shown(self, path: Path) -> str:
        if self.root and path.is_relative_to(self.root):
            return str(path.relative_to(self.root))
        return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _memory(root: Path) -> Path:
    return claude_dir() / "projects" / encoded(str(root)) / "memory"


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size


def _text(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(_LARGEST_FILE)
    except OSError:
        return ""


def _nested(root: Path, other_names: set[str]) -> Iterator[Path]:
    """The sub-folders that may have rule files, nearest first, leaving out other projects and other people's code."""
    if root == Path.home() or root == root.parent:
        return
    folders, signs = [root], {*_CLAUDE_NAMES, *other_names, ".claude", ".cursor"}
    for folder in folders:
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            continue
        if folder != root and ".git" in entries and not locate(str(folder)).is_submodule:
            continue
        if folder != root and not signs.isdisjoint(entries):
            yield folder
        for name, entry in sorted(entries.items()):
            ours = not name.startswith(".") and name not in _NOT_OURS
            if ours and len(folders) < _MOST_FOLDERS and entry.is_dir(follow_symlinks=False):
                folders.append(folder / name)
