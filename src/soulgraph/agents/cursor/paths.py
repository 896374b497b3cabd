"""Where Cursor keeps a transcript: `projects/WORKSPACE/agent-transcripts/SESSION/SESSION.jsonl`.

A sub-agent's is in `SESSION/subagents/`. Nothing but the name WORKSPACE, a lossy encoding, says where the work was.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

TRANSCRIPTS = "agent-transcripts"


def workspace_of(transcript: Path, used_paths: Iterable[str] = ()) -> str | None:
    """Return the workspace's folder: one above a path that the session used, or else one that is on the disk."""
    name = next((folder.parent.name for folder in transcript.parents if folder.name == TRANSCRIPTS), None)
    if not name:
        return None
    used = (PurePosixPath(path) for path in used_paths if path.startswith("/"))
    above = (str(folder) for path in used for folder in path.parents)
    return next((folder for folder in above if _encoded(folder) == name), None) or _on_disk("/", name)


def _encoded(folder: str) -> str:
    """/home/kim/.work/my_shop becomes home-kim-work-my-shop."""
    return re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-")


def _on_disk(folder: str, name: str) -> str | None:
    with suppress(OSError):
        for child in sorted(os.path.join(folder, child) for child in os.listdir(folder)):
            if _encoded(child) == name and os.path.isdir(child):
                return child
            is_on_the_way = _encoded(child) != _encoded(folder) and name.startswith(f"{_encoded(child)}-")
            if is_on_the_way and (found := _on_disk(child, name)):
                return found
    return None
