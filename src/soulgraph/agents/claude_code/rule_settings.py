"""The settings that decide which rule files Claude Code loads."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wcmatch import glob

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.agents.common.settings_files import read_leniently, strings_in
from soulgraph.core.records import mapping

MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
# With these, globs match as they do in Claude Code.
_GLOB_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL | glob.CASE


@dataclass(frozen=True)
class RuleSettings:
    root: Path | None = None
    excluded: tuple[str, ...] = ()  # globs for absolute paths
    has_memory: bool = True

    def excludes(self, *spellings: str) -> bool:
        """Whether a file is excluded, by its own path or by the one that a link resolves to."""
        patterns = (one for pattern in self.excluded for one in {pattern, _resolved(pattern)})
        return any(glob.globfilter(spellings, pattern, flags=_GLOB_FLAGS) for pattern in patterns)

    @cached_property
    def allows_external_includes(self) -> bool:
        """Whether the person has let Claude Code follow this project's imports and links to files outside it."""
        folder = claude_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        projects = mapping(read_leniently(folder / ".claude.json", json.loads).get("projects"))
        return mapping(projects.get(str(self.root))).get("hasClaudeMdExternalIncludesApproved") is True


def managed_folders() -> list[Path]:
    """Return the folders of an administrator's machine-wide settings. There are none if CLAUDE_CONFIG_DIR is set."""
    return [] if os.environ.get("CLAUDE_CONFIG_DIR") else [MANAGED]


def files(root: Path | None) -> list[Path]:
    """Return the settings files that `read` looks at, from the lowest precedence to the highest."""
    project = [root / ".claude/settings.json", root / ".claude/settings.local.json"] if root else []
    managed = [
        path
        for folder in managed_folders()
        for path in [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    ]
    return [claude_dir() / "settings.json", *project, *managed]


def read(root: Path | None) -> RuleSettings:
    layers = [read_leniently(path, json.loads) for path in files(root)]
    memory = [layer["autoMemoryEnabled"] for layer in layers if "autoMemoryEnabled" in layer]
    return RuleSettings(
        root,
        excluded=tuple(pattern for layer in layers for pattern in strings_in(layer.get("claudeMdExcludes"))),
        has_memory=not memory or memory[-1] is not False,
    )


def _resolved(pattern: str) -> str:
    """Resolve the symbolic links in an absolute pattern's folders. On a Mac, for instance, /tmp is a link."""
    folder, name = os.path.split(pattern)
    return os.path.join(os.path.realpath(folder), name) if pattern.startswith("/") else pattern
