"""The settings of Claude Code and Codex that decide which rule files they load."""

import json
import os
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wcmatch import glob

from soulgraph.core.paths import claude_dir, codex_dir
from soulgraph.ingest.readers.base import mapping

MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
_AS_CLAUDE_CODE = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL | glob.CASE


@dataclass(frozen=True)
class AgentSettings:
    root: Path | None = None
    excluded: tuple[str, ...] = ()  # globs for absolute paths
    has_memory: bool = True
    codex_fallbacks: tuple[str, ...] = ()  # the names that Codex tries in a folder with no AGENTS.md

    def excludes(self, *spellings: str) -> bool:
        """Whether a file is excluded, by its own path or by the one that a link resolves to."""
        patterns = (one for pattern in self.excluded for one in {pattern, _resolved(pattern)})
        return any(glob.globfilter(spellings, pattern, flags=_AS_CLAUDE_CODE) for pattern in patterns)

    @cached_property
    def follows_outside(self) -> bool:
        """Whether the person has let Claude Code follow this project's imports and links to files outside it."""
        folder = claude_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        projects = mapping(_load(folder / ".claude.json", json.loads).get("projects"))
        return mapping(projects.get(str(self.root))).get("hasClaudeMdExternalIncludesApproved") is True


def managed_folders() -> list[Path]:
    """Where an administrator's files are. A home that CLAUDE_CONFIG_DIR sets apart reads nothing of the machine's."""
    return [] if os.environ.get("CLAUDE_CONFIG_DIR") else [MANAGED]


def files(root: Path | None) -> list[Path]:
    """All that `read` looks at: Codex's settings, then Claude Code's from the weakest to the strongest."""
    project = [root / ".claude/settings.json", root / ".claude/settings.local.json"] if root else []
    managed = [
        path
        for folder in managed_folders()
        for path in [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    ]
    return [codex_dir() / "config.toml", claude_dir() / "settings.json", *project, *managed]


def read(root: Path | None) -> AgentSettings:
    codex, *claude = files(root)
    layers = [_load(path, json.loads) for path in claude]
    memory = [layer["autoMemoryEnabled"] for layer in layers if "autoMemoryEnabled" in layer]
    return AgentSettings(
        root,
        excluded=tuple(pattern for layer in layers for pattern in _texts(layer.get("claudeMdExcludes"))),
        has_memory=not memory or memory[-1] is not False,
        codex_fallbacks=tuple(_texts(_load(codex, tomllib.loads).get("project_doc_fallback_filenames"))),
    )


def _load(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """A file that the agent cannot read has no effect on it either."""
    try:
        return mapping(parse(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}


def _texts(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str) and "\0" not in one] if isinstance(value, list) else []


def _resolved(pattern: str) -> str:
    """With the links in its folders followed, as /tmp is one on a Mac."""
    folder, name = os.path.split(pattern)
    return os.path.join(os.path.realpath(folder), name) if pattern.startswith("/") else pattern
