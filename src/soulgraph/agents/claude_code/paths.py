"""Claude Code's folders. It names a project's folder after the working directory, with a lossy encoding."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from soulgraph.core import jsonl
from soulgraph.core.paths import folder_from_environment
from soulgraph.core.records import BrokenRecord, label

_OPENING_LINES = 50


def encoded(folder: str) -> str:
    """Return Claude Code's name for a working directory: /home/kim/my_shop becomes -home-kim-my-shop."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def folder_encoded_as(cwd: str, names: set[str]) -> str | None:
    """Return the folder, at or above cwd, whose encoded name is one of `names`."""
    above = map(str, (PurePosixPath(cwd), *PurePosixPath(cwd).parents))
    return next((folder for folder in above if encoded(folder) in names), None)


def working_folder(project: Path) -> str | None:
    """The directory that a folder under `projects` stands for, by its transcripts or else by what is on the disk."""
    if not project.name.startswith("-"):
        return None
    for transcript in sorted(project.glob("*.jsonl")):
        if cwd := opening_field(transcript, "cwd"):
            return folder_encoded_as(cwd, {project.name}) or cwd
    return _on_disk("/", project.name)


def opening_field(transcript: Path, field: str) -> str | None:
    """The first value that a transcript gives this field, if it does so early on."""
    with suppress(OSError, BrokenRecord), transcript.open("rb") as file:
        for line, _, _ in islice(jsonl.lines(file), _OPENING_LINES):
            if value := label((jsonl.parse(line) or {}).get(field)):
                return value
    return None


def _on_disk(folder: str, name: str) -> str | None:
    """Search under `folder` for the path whose encoded name is `name`."""
    with suppress(OSError):
        for child in sorted(os.path.join(folder, child) for child in os.listdir(folder)):
            if encoded(child) == name:
                return child
            if name.startswith(f"{encoded(child)}-") and (found := _on_disk(child, name)):
                return found
    return None


def claude_dir() -> Path:
    return folder_from_environment("CLAUDE_CONFIG_DIR", "~/.claude")
