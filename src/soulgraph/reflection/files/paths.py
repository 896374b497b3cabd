"""Turns the absolute paths of stored tool calls into paths in the repository, without looking at any disk."""

import posixpath
import re
from collections.abc import Iterable

_WORKTREE = re.compile(r"(?:\.claude/worktrees|\.worktrees)/[^/]+/")  # where agents put worktrees in a repository


class Checkouts:
    """The top folders of a project's checkouts, as far as its known folders and a session's working folders show."""

    def __init__(self, project_paths: Iterable[str], working_folders: Iterable[str] = ()) -> None:
        self.roots = _outermost(project_paths)
        # A folder of the project that is outside its known ones is in a worktree. Sessions mostly start at the top.
        self.roots += _outermost(cwd for cwd in working_folders if self.inside(f"{cwd}/x") is None)

    def inside(self, path: str, cwd: str | None = None) -> str | None:
        """Return the path in the repository, or None if it is outside."""
        path = posixpath.normpath(posixpath.join(cwd or "", path))
        for root in self.roots:
            if path.startswith(f"{root}/"):
                below = path.removeprefix(f"{root}/")
                return below[worktree.end() :] if (worktree := _WORKTREE.match(below)) else below
        return None


def _outermost(folders: Iterable[str]) -> list[str]:
    distinct = set(folders)
    return sorted(one for one in distinct if not any(one.startswith(f"{other}/") for other in distinct))
