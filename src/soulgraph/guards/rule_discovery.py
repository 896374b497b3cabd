"""Finds and reads the rule files on this device, as the agent itself would load them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import rule_settings
from soulgraph.agents.claude_code.paths import claude_dir, encoded
from soulgraph.agents.claude_code.rule_settings import RuleSettings
from soulgraph.core.places import locate
from soulgraph.guards import markdown
from soulgraph.ingest.redact import redact
from soulgraph.reflection.reading.rule_files import WrittenFile
from soulgraph.teams import FOLDER, rule_folder

# claude: a file that Claude Code's settings can exclude. other: one that they cannot. memory: one that the agent wrote.
type FileKind = Literal["claude", "other", "memory"]

_CLAUDE_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_PROSE_SUFFIXES = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")  # imported code and data hold no rules
_LARGEST_FILE = 256 * 1024
_IMPORT_DEPTH = 4
_MOST_FOLDERS = 2000
_SKIPPED_FOLDERS = frozenset(
    {"node_modules", "vendor", "third_party", "target", "dist", "build", "venv", "site-packages"}
)


@dataclass(frozen=True, slots=True)
class WrittenRule:
    """One rule in a rule file."""

    text: str
    file: str  # from the project's root, or from the home folder with `~/`
    line: int
    at: float  # when the file was last changed
    directory: str = ""  # the part of the project that the file is for
    paths: tuple[str, ...] = ()
    by_agent: bool = False  # from the agent's own memory, which the person may never have read


class _Stamp(NamedTuple):
    """What is compared to tell whether a file or folder has changed."""

    mtime_ns: int
    size: int


@dataclass
class RuleFileSet:
    """The rule files of one project. If `root` is None, the person's own files, which apply everywhere."""

    root: Path | None
    left_out: list[str] = field(default_factory=list)  # the person's own files that this project's settings exclude
    _nested: list[Path] = field(default_factory=list)  # the sub-folders that have rule files
    _stamps: dict[Path, _Stamp | None] = field(default_factory=dict)
    _settings: RuleSettings = field(default_factory=RuleSettings)
    _other_names: list[tuple[str, ...]] = field(default_factory=list)  # each agent's names for a rule file

    def changed(self) -> bool:
        """Whether a file may have changed since the last `read`.

        It checks only the files and folders seen then, so it is cheap enough for every prompt.
        """
        return not self._stamps or any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def mark_changed(self) -> None:
        self._stamps = {}

    def read(self, *, search: bool) -> list[WrittenFile]:
        """Read all the files. With `search`, and on the first read, also search sub-folders for rule files."""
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

    def watch_shared_rules(self) -> None:
        """Have `changed` check the files of the shared rules too, until the next `read`."""
        if self.root:
            self._stamps[self.root / FOLDER] = _stamp(self.root / FOLDER)
            with suppress(OSError):
                files = rule_folder.files_in(self.root)[: rule_folder.MOST_FILES]
                self._stamps |= {self.root / file: _stamp(self.root / file) for file in files}

    def _read_all(self) -> list[WrittenFile]:
        seen: set[str] = set()
        return [file for path, kind, directory in self._files() for file in self._read(path, kind, directory, seen, 0)]

    def _files(self) -> Iterator[tuple[Path, FileKind, str]]:
        """Yield each path that may be a rule file, with its kind and the sub-folder that it applies to."""
        if not self.root:
            yield from ((path, kind, "") for path, kind in self._personal_files())
            return
        # In a session started from the home folder or below it, `.claude/` holds the person's files.
        personal = {path for path, _ in RuleFileSet(None)._personal_files()}
        for folder in [self.root, *self.root.parents[:-1], *self._nested]:
            directory = str(folder.relative_to(self.root)) if folder in self._nested else ""
            yield from ((path, kind, directory) for path, kind in self._files_of_folder(folder) if path not in personal)
        if self._settings.has_memory:
            yield from ((path, "memory", "") for path in self._files_below(_memory_folder(self.root), ".md"))

    def _personal_files(self) -> Iterator[tuple[Path, FileKind]]:
        yield from (
            (path, "claude") for path in [claude_dir() / "CLAUDE.md", *self._files_below(claude_dir() / "rules", ".md")]
        )
        for agent in all_agents():
            yield from ((path, "other") for path in self._first_not_empty(agent.folder(), agent.rule_file_names))
        yield from ((folder / "CLAUDE.md", "other") for folder in rule_settings.managed_folders())

    def _files_of_folder(self, folder: Path) -> Iterator[tuple[Path, FileKind]]:
        """Yield the possible rule files of a folder that is in or above the project."""
        claude = [folder / name for name in _CLAUDE_NAMES]
        yield from ((path, "claude") for path in claude)
        rules = self._files_below(folder / ".claude/rules", ".md")
        yield from ((path, "claude") for path in rules if self._may_read(path, folder))
        if self.root and folder.is_relative_to(self.root):  # the other agents do not look above it
            if not any(map(os.path.isfile, claude)):
                yield folder / ".claude/AGENTS.md", "claude"
            others = [path for names in self._other_names for path in self._first_not_empty(folder, names)]
            cursor = [
                path for path in self._files_below(folder / ".cursor/rules", ".md", ".mdc") if self._may_read(path)
            ]
            copilot = filter(self._may_read, self._files_below(folder / ".github/instructions", ".instructions.md"))
            yield from ((path, "other") for path in [*others, *cursor, *copilot])

    def _first_not_empty(self, folder: Path, names: tuple[str, ...]) -> list[Path]:
        """Return at most one file: the first of `names` that is not empty. That is how Codex picks a folder's file."""
        self._stamps |= {folder / name: _stamp(folder / name) for name in names}
        return [folder / name for name in names if _text(folder / name).strip()][:1]

    def _files_below(self, folder: Path, *suffixes: str) -> list[Path]:
        """Return the files below a folder that have one of these suffixes, following symbolic links."""
        self._stamps[folder] = _stamp(folder)
        found = []
        walked: set[str] = set()
        for parent, folders, names in os.walk(folder, followlinks=True):
            folders.sort()
            if (real := os.path.realpath(parent)) in walked or len(walked) > _MOST_FOLDERS:  # links can form a cycle
                folders.clear()
                continue
            walked.add(real)
            self._stamps[Path(parent)] = _stamp(Path(parent))
            found += [Path(parent, name) for name in names if name.endswith(suffixes)]
        return sorted(found)

    def _may_read(self, path: Path, folder: Path | None = None) -> bool:
        """Whether a link or an import may be followed to this path.

        A cloned repository must not get files outside itself read, unless the person has approved external imports.
        """
        if not self.root:
            return True
        real = Path(os.path.realpath(path))
        allowed = [self.root, *([folder / ".claude/rules"] if folder else [])]
        is_inside = real.is_relative_to(os.path.realpath(self.root)) or any(map(real.is_relative_to, allowed))
        return is_inside or self._settings.allows_external_includes

    def _read(self, path: Path, kind: FileKind, directory: str, seen: set[str], depth: int) -> Iterator[WrittenFile]:
        """Yield a file and the files that it imports. Files that soulgraph wrote, and excluded ones, are skipped."""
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
            yield WrittenFile(
                self._display_name(path), text, stamp.mtime_ns / 1e9, directory, by_agent=kind == "memory"
            )
        if depth >= _IMPORT_DEPTH:
            return
        folder = Path(real).parent if os.path.islink(path) else path.parent
        for name in markdown.read(text).imports:
            target = Path(os.path.normpath(folder / os.path.expanduser(name.replace("\0", ""))))
            is_prose = target.suffix.lower() in _PROSE_SUFFIXES and not target.name.startswith(".")
            if is_prose and self._may_read(target):
                yield from self._read(target, kind, directory, seen, depth + 1)

    def _display_name(self, path: Path) -> str:
        if self.root and path.is_relative_to(self.root):
            return str(path.relative_to(self.root))
        return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _memory_folder(root: Path) -> Path:
    return claude_dir() / "projects" / encoded(str(root)) / "memory"


def _stamp(path: Path) -> _Stamp | None:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return _Stamp(found.st_mtime_ns, found.st_size)


def _text(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(_LARGEST_FILE)
    except OSError:
        return ""


def _nested(root: Path, other_names: set[str]) -> Iterator[Path]:
    """Yield the sub-folders that may have rule files, nearest first. Skip other repositories and third-party code."""
    if root == Path.home() or root == root.parent:
        return
    signs = {*_CLAUDE_NAMES, *other_names, ".claude", ".cursor"}
    folders = [root]  # grows during the loop, which makes the search breadth-first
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
            is_searched = not name.startswith(".") and name not in _SKIPPED_FOLDERS
            if is_searched and len(folders) < _MOST_FOLDERS and entry.is_dir(follow_symlinks=False):
                folders.append(folder / name)
