"""Asks git which files, identifiers and commands have left a checkout, and when.

The history suggests names, and the tree at HEAD decides: a name that is still in it has not left. Where git's answer
is cut short, fewer names are reported, never more.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from soulgraph.core.surveys import Survey, name_key, path_key
from soulgraph.ingest import git
from soulgraph.ingest.redact import redact
from soulgraph.text.code_names import endings, identifiers

MOST_COMMITS = 3000
MOST_NAMES = 30_000  # the latest are kept
_FEW = 50  # up to so many identifiers are searched for by name. For more, reading the whole tree is faster
_PIECE = 64 * 1024  # characters searched at a time, so that the daemon's other threads get their turn
# Their removed lines are not read: lock files, prose and generated files.
_NOT_CODE = ("*.lock", "*-lock.*", "*.sum", "*.md", "*.txt", "*.min.*", "*.map", "*.svg", "*.snap", "*.jsonl")
# By program: the files that define its commands, and a line that defines one.
_COMMANDS = {
    "npm": (("package.json",), re.compile(r'"([\w:.-]+)"\s*:\s*"')),
    "make": (("Makefile", "makefile", ".mk"), re.compile(r"(?m)^(\w[\w. -]*):(?!=)")),
    "just": (("justfile", "Justfile", ".just"), re.compile(r"(?m)^(?:@|alias )?(\w[\w-]*)[^:\n]*:")),
}


def head_of(checkout: Path) -> str:
    """Return the id of the commit that is checked out, or "" if there is none."""
    found = git.run(checkout, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
    return found.text.strip() if found.is_whole else ""


def survey(checkout: Path, head: str, earlier: Survey) -> Survey | None:
    """Bring an earlier survey, which may be of another branch, up to `head`. None if git cannot list the files."""
    listing = git.run(checkout, "ls-tree", "-r", "-z", "--name-only", head)
    if not listing.is_whole:
        return None
    files = set(listing.text.split("\0")) - {""}
    back = _added(checkout, earlier.head, head) if earlier.head else None
    if back is None:
        earlier, back = Survey(since=earlier.since), set()
    commits = f"{earlier.head}..{head}" if earlier.head else head
    # Along first parents, a change is dated by when it reached this branch.
    log = ("log", *git.DIFF, "--first-parent", "-m", "-M", f"-n{MOST_COMMITS}", f"--max-age={int(earlier.since)}")

    left = {key: at for key, at in earlier.left.items() if key not in back}
    renamed = dict(earlier.renamed)
    present = {name for path in files for name in _names_of(path)}
    for at, old, new in reversed(list(_moves(checkout, log, commits))):
        if new or not os.path.lexists(checkout / old):  # otherwise git has only stopped tracking it
            for name in _names_of(old) - present:
                left[name_key(name)], renamed[name_key(name)] = at, new

    removed = _removed(checkout, log, commits)
    gone = _absent(checkout, head, set(removed) - set(identifiers(listing.text)))
    left |= {name_key(name): removed[name] for name in gone}

    left = dict(sorted(left.items(), key=lambda entry: (-entry[1], entry[0]))[:MOST_NAMES])
    latest = {key: _latest_path(path, renamed, files) for key, path in renamed.items() if key in left}
    return Survey(head, earlier.since, left, {key: path for key, path in latest.items() if path and _is_plain(path)})


def _names_of(path: str) -> set[str]:
    return {f"/{path}", *endings(path)}


def _is_plain(path: str) -> bool:
    """Whether a path may be stored, and shown within a line."""
    return path.isprintable() and redact(path) == path


def _latest_path(path: str, renamed: dict[str, str], files: set[str]) -> str:
    """Follow a file through its renames. Returns "" if it was deleted in the end."""
    seen = set()
    while path and path not in files and path not in seen:
        seen.add(path)
        path = renamed.get(path_key(path), "")
    return path if path in files else ""


def _moves(checkout: Path, log: tuple[str, ...], commits: str) -> Iterator[tuple[int, str, str]]:
    """Yield the time, the old path and the new one ("" if deleted) of each file that moved, newest first."""
    output = git.run(checkout, *log, "--format=%ct", "--name-status", "-z", "--diff-filter=DR", commits, "--")
    fields, at = iter(output.text.split("\0")[:-1]), 0
    for field in map(str.strip, fields):  # "1767225600", "D", "old.py", "R095", "a.py", "b.py"
        if field.isdigit():
            at = int(field)
        elif field and (old := next(fields, "")):
            yield at, old, next(fields, "") if field.startswith("R") else ""


def _removed(checkout: Path, log: tuple[str, ...], commits: str) -> dict[str, int]:
    """Return the identifiers and commands in removed lines, each with the last time that one was removed."""
    skipped = (f":(exclude){pattern}" for pattern in _NOT_CODE)
    output = git.run(checkout, *log, "--format=%x00%ct", "-p", "-U0", commits, "--", *skipped)
    removed: dict[str, int] = {}
    for commit in output.text.split("\0")[1:]:
        at, _, patch = commit.partition("\n")
        if at.isdigit():
            for name in _in_patch(patch, "-"):
                removed.setdefault(name, int(at))
    return removed


def _added(checkout: Path, start: str, end: str) -> set[str] | None:
    """Return the keys of the names that `end` adds to `start`, or None if git cannot tell."""
    if not re.fullmatch(r"[0-9a-f]{40,64}", start):  # it comes from the store, and must not pass for an option
        return None
    paths = git.run(checkout, "diff", *git.DIFF, "--no-renames", "--name-only", "-z", "--diff-filter=A", start, end)
    patch = git.run(checkout, "diff", *git.DIFF, "-M", "-U0", start, end, "--")
    if not (paths.is_whole and patch.is_whole):
        return None
    names = {name for path in paths.text.split("\0") for name in _names_of(path)}
    return set(map(name_key, names.union(identifiers(paths.text), _in_patch(patch.text, "+"))))


def _in_patch(patch: str, sign: str) -> Iterator[str]:
    """Yield the identifiers and commands in a patch's removed ("-") or added ("+") lines."""
    for file in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, _, hunks = file.partition("\n@@")
        lines = "\n".join(line[1:] for line in hunks.split("\n") if line.startswith(sign))
        yield from _identifiers(lines)
        for program, (names, _) in _COMMANDS.items():
            if header.partition("\n")[0].endswith(names):
                yield from _commands(program, lines)


def _identifiers(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        yield from identifiers(text[start:end])
        start = end


def _commands(program: str, text: str) -> set[str]:
    return {f"{program} {name}" for names in _COMMANDS[program][1].findall(text) for name in names.split()}


def _absent(checkout: Path, head: str, names: set[str]) -> set[str]:
    """Return those of the identifiers and commands that are certainly not in the tree."""
    absent = set()
    if wanted := {name for name in names if " " not in name}:
        patterns = [f"-e{name}" for name in wanted] if len(wanted) <= _FEW else ["-e", ""]
        if (found := git.run(checkout, *git.GREP, "-F", *patterns, head, "--")).is_whole:
            absent |= wanted.difference(_identifiers(found.text))
    for program, (files, _) in _COMMANDS.items():
        if wanted := {name for name in names if name.startswith(f"{program} ")}:
            found = git.run(checkout, *git.GREP, "-F", "-e:", head, "--", *(f"*{name}" for name in files))
            if found.is_whole:
                absent |= wanted - _commands(program, found.text)
    return absent
