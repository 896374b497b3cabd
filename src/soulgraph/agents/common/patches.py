"""The patches that OpenAI's models write for the tool `apply_patch`, which is also a shell command."""

import re
from dataclasses import dataclass, field

from soulgraph.core.events import Edit

PROGRAMS = ("apply_patch", "applypatch")
_HEADING = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): \s*(.*\S)")  # *** Update File: app.py


@dataclass
class FilePatch:
    """What a patch does to one file."""

    path: str
    is_added: bool = False
    moved_to: str = ""
    lines: list[str] = field(default_factory=list)  # of its hunks, as in a unified diff

    @property
    def old(self) -> str:
        return "\n".join(line[1:] for line in self.lines if line.startswith("-"))

    @property
    def new(self) -> str:
        return "\n".join(line[1:] for line in self.lines if line.startswith("+"))


def files_in(patch: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    is_update = False
    for line in patch.replace("\r\n", "\n").split("\n"):
        heading = _HEADING.match(line if is_update else line.lstrip())  # in an update, an indented line is context
        if heading and heading[1] != "Move to":
            files.append(FilePatch(heading[2], is_added=heading[1] == "Add File"))
            is_update = heading[1] == "Update File"
        elif heading and files:
            files[-1].moved_to = heading[2]
        elif files:
            files[-1].lines.append(line)
    return files


def edits_in(patch: str) -> tuple[Edit, ...]:
    """Return a patch's edits. A move changes both paths, and its text goes to the new one."""
    edits = []
    for file in files_in(patch):
        if file.moved_to:
            edits.append(Edit(file.path))
        edits.append(Edit(file.moved_to or file.path, file.new, None if file.is_added else file.old))
    return tuple(edits)
