"""Which project a folder belongs to, read from git's own files so that no process starts."""

import functools
import os
import re
import time
from pathlib import Path, PurePosixPath

from soulgraph.graph.model import Place

_FRESH_SECONDS = 10  # how long a `git init` or a new remote can go unnoticed
_GIT_FILE_BYTES = 1024 * 1024
# Where agents put worktrees. Once one is removed, its path is all that tells whose it was.
_INNER_WORKTREE = re.compile(r"(?:/\.claude/worktrees|/\.worktrees|\.worktrees|-worktrees)/.*")
_OUTER_WORKTREE = re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)|/\.(?:cursor/worktrees|claude-worktrees)/([^/]+)")
_REMOTE = re.compile(r'^[ \t]*\[remote "([^"\n]+)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*(\S+)', re.MULTILINE)


def locate(cwd: str) -> Place:
    """The project of a working directory, which need not exist any more."""
    return _locate(cwd, int(time.monotonic() / _FRESH_SECONDS))


def branch_of(cwd: str) -> str | None:
    """The branch checked out there; None outside a repository and on a detached head."""
    found = _checkout(cwd)
    head = _read(found[1] / "HEAD") if found else ""
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def checkout_of(cwd: str) -> Path | None:
    """The top of the checkout that holds cwd: in a worktree, the worktree's own."""
    found = _checkout(cwd)
    return found[0] if found else None


def remote_name(url: str) -> str | None:
    """A git URL as host/owner/name, the same over SSH and HTTPS and free of credentials. None for a local path."""
    match = re.fullmatch(
        r"(?:\w[\w+]*://(?:[^/]*@)?([^/:@]+)(?::\d+)?/|(?:[^/@]+@)?([^/:@]{2,}):(?!//))(.+)", url.strip('" ')
    )
    if not match:
        return None
    return f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()


@functools.lru_cache(maxsize=4096)
def _locate(cwd: str, _period: int) -> Place:
    found = _checkout(cwd)
    if not found:
        path = cwd.replace("\\", "/").rstrip("/") or "/"
        if outer := _OUTER_WORKTREE.search(path):
            return Place(outer[1] or outer[2], path[: outer.end()])
        path = _INNER_WORKTREE.sub("", path) or path
        if path != cwd and _checkout(path):
            return _locate(path, _period)
        return Place(PurePosixPath(path).name or path, path)
    root, git = found
    if shared := _read(git / "commondir"):  # a worktree
        git = Path(os.path.realpath(git / shared))
        root = git.parent if git.name.startswith(".") else git  # otherwise a bare repository, such as api.git
    elif git.parent.name == "worktrees" and git.parent.parent.name == ".git":  # one that git has since pruned
        git = git.parent.parent
        root = git.parent
    urls = dict(_REMOTE.findall(_read(git / "config")))
    # One remote only: forks of one upstream, or apps made from one template, are different projects.
    remote = remote_name(urls.get("origin") or next(iter(urls.values()), ""))
    return Place(root.name.removesuffix(".git") or str(root), str(root), (remote,) if remote else (), is_root=True)


def _checkout(cwd: str) -> tuple[Path, Path] | None:
    """The top folder of the checkout that holds cwd, and its git directory."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return None
    start = Path(os.path.realpath(cwd))
    for folder in (start, *start.parents):
        git = os.path.join(folder, ".git")
        if not os.path.exists(git):
            continue
        if folder != start and str(folder) in ("/", os.path.realpath(os.path.expanduser("~"))):
            return None  # a repository of dotfiles does not own everything below it
        if os.path.isdir(git):
            return folder, Path(git)
        if (link := _read(Path(git))).startswith("gitdir:"):
            return folder, Path(os.path.realpath(folder / link.removeprefix("gitdir:").strip()))
    return None


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(_GIT_FILE_BYTES).replace("\0", "").strip()
    except OSError:
        return ""
