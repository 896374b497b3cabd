"""Which project a folder belongs to, read from git's own files so that no process starts."""

import functools
import os
import re
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place

_FRESH_SECONDS = 10  # how long a `git init` or a new remote can go unnoticed
_GIT_FILE_BYTES = 1024 * 1024
_MAX_NESTING = 4  # of repositories within repositories
# Where agents put worktrees. Once one is removed, only its path tells which repository it belonged to.
# In or beside the repository: shop/.claude/worktrees/fix, shop-worktrees/fix
_INNER_WORKTREE = re.compile(r"(?:/\.claude/worktrees|/\.worktrees|\.worktrees|-worktrees)/.*")
# In the agent's own folder, with the repository's name: ~/.codex/worktrees/3fa2/shop
_OUTER_WORKTREE = re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)|/\.(?:cursor/worktrees|claude-worktrees)/([^/]+)")
_SUBMODULE = re.compile(r"(?:\.git|\.bare)/(?:worktrees/[^/]+/)?modules/")  # shop/.git/modules/theme
# In .git/config: `[remote "origin"]`, and on a later line `url = git@github.com:acme/shop.git`
_REMOTE = re.compile(r'^[ \t]*\[remote "([^"\n]+)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*(\S+)', re.MULTILINE)


class _WorkingTree(NamedTuple):
    root: Path  # the top folder of the working tree
    git: Path  # its git directory


def locate(cwd: str) -> Place:
    """The project of a working directory, which need not exist any more."""
    try:
        inode = os.stat(cwd).st_ino  # part of the cache key, so that a new folder at the same path is looked up again
    except (OSError, ValueError):
        inode = 0
    return _locate(cwd, (inode, int(time.monotonic() / _FRESH_SECONDS)))


def branch_of(cwd: str) -> str | None:
    """The branch checked out there; None outside a repository and on a detached head."""
    found = _checkout(cwd)
    head = _read(found.git / "HEAD") if found else ""
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def checkout_of(cwd: str) -> Path | None:
    """The top of the checkout that holds cwd: in a worktree, the worktree's own."""
    found = _checkout(cwd)
    return found.root if found else None


def remote_name(url: str) -> str | None:
    """A git URL as host/owner/name, the same over SSH and HTTPS and free of credentials. None for a local path."""
    # https://kim@github.com/acme/shop.git, or git@github.com:acme/shop.git
    match = re.fullmatch(
        r"(?:\w[\w+]*://(?:[^/]*@)?([^/:@]+)(?::\d+)?/|(?:[^/@]+@)?([^/:@]{2,}):(?!//))(.+)", url.strip('" ')
    )
    if not match:
        return None
    return f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()


@functools.lru_cache(maxsize=4096)
def _locate(cwd: str, _cache_key: tuple[int, int]) -> Place:
    found = _checkout(cwd)
    if not found:
        path = cwd.replace("\\", "/").rstrip("/") or "/"
        if outer := _OUTER_WORKTREE.search(path):
            return Place(outer[1] or outer[2], path[: outer.end()])
        path = _INNER_WORKTREE.sub("", path) or path
        if path != cwd and _checkout(path):
            return _locate(path, _cache_key)
        return Place(PurePosixPath(path).name or path, path)
    return _repository(*found)


def _repository(root: Path, git: Path, depth: int = 0) -> Place:
    if shared := _read(git / "commondir"):  # a worktree
        git = Path(os.path.realpath(git / shared))
        root = git.parent if git.name.startswith(".") else git  # otherwise a bare repository, such as api.git
    elif git.parent.name == "worktrees" and git.parent.parent.name == ".git":  # a worktree that git has pruned
        git = git.parent.parent
        root = git.parent
    urls = dict(_REMOTE.findall(_read(git / "config")))
    # One remote only: forks of one upstream, or apps made from one template, are different projects.
    remote = remote_name(urls.get("origin") or next(iter(urls.values()), ""))
    mark, began = _fingerprints(git)
    above = _checkout(str(root), above=True) if depth < _MAX_NESTING else None
    return Place(
        root.name.removesuffix(".git") or str(root),
        str(root),
        (remote,) if remote else (),
        is_root=True,
        mark=mark,
        began=began,
        outer=_repository(*above, depth + 1) if above else None,
        is_submodule=bool(above and _SUBMODULE.search(str(git))),
    )


def _fingerprints(git: Path) -> tuple[str, str]:
    """Return a place's `mark` and `began`. Commit ids would not do: all projects made from one template share them.

    The mark hashes the inode and change time of a file that `git init` makes and git then leaves alone. Moving a folder
    changes neither.
    """
    for name in ("description", "objects/info"):
        with suppress(OSError):
            found = (git / name).stat()
            first_logged = _read(git / "logs/HEAD", 1000).partition("\n")[0]
            return make_id(str(found.st_ino), str(found.st_ctime_ns)), make_id(first_logged or str(found.st_mtime_ns))
    return "", ""


def _checkout(cwd: str, *, above: bool = False) -> _WorkingTree | None:
    """Find the checkout that holds cwd. With `above`, the search starts at cwd's parent."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return None
    start = Path(os.path.realpath(cwd))
    for folder in start.parents if above else (start, *start.parents):
        git = os.path.join(folder, ".git")
        if not os.path.exists(git):
            continue
        if folder != start and str(folder) in ("/", os.path.realpath(os.path.expanduser("~"))):
            return None  # a repository of dotfiles does not own everything below it
        if os.path.isdir(git):
            return _WorkingTree(folder, Path(git))
        if (link := _read(Path(git))).startswith("gitdir:"):
            return _WorkingTree(folder, Path(os.path.realpath(folder / link.removeprefix("gitdir:").strip())))
    return None


def _read(path: Path, length: int = _GIT_FILE_BYTES) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(length).replace("\0", "").strip()
    except OSError:
        return ""
