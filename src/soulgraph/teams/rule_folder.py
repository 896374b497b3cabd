"""Reads the shared rules of a checkout."""

import os
from pathlib import Path
from typing import NamedTuple

from soulgraph.core.encoding import encodable
from soulgraph.teams import FOLDER
from soulgraph.teams.rule_format import HIDDEN, BrokenRule, SharedRule, parse

LARGEST_FILE = 32 * 1024
MOST_FILES = 300


class Problem(NamedTuple):
    """Why a file could not be read."""

    file: str  # from the checkout's root
    line: int
    message: str

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}: {self.message}")


class RuleFolder(NamedTuple):
    rules: dict[str, SharedRule]  # by file, from the checkout's root
    problems: list[Problem]


def printable(text: str) -> str:
    """Return text from a repository on one line, with nothing in it that a terminal would obey."""
    return HIDDEN.sub("?", encodable(text).replace("\n", "?"))


def files_in(root: Path) -> list[str]:
    """Return the folder's Markdown files, as paths from the root. A README is not a rule."""
    try:
        names = sorted(os.listdir(root / FOLDER))
    except (FileNotFoundError, NotADirectoryError):
        return []
    wanted = (name for name in names if name.lower().endswith(".md") and name.lower() != "readme.md")
    return [f"{FOLDER}/{name}" for name in wanted if not name.startswith(".")]


def read(root: Path) -> RuleFolder:
    """Read every rule. A broken file is reported, and does not keep the others from loading."""
    if os.path.islink(root / FOLDER):
        return RuleFolder({}, [Problem(FOLDER, 1, "Links are not followed. Make it a folder.")])
    try:
        files = files_in(root)
    except OSError as error:
        return RuleFolder({}, [Problem(FOLDER, 1, f"It cannot be read: {error.strerror}.")])
    found = RuleFolder({}, [])
    for file in files[:MOST_FILES]:
        try:
            if printable(file) != file:
                raise BrokenRule(1, "Its name has a character that cannot be shown. Rename it.")
            found.rules[file] = parse(_content(f"{root}/{file}"))
        except BrokenRule as error:
            found.problems.append(Problem(printable(file), error.line, error.message))
    if files[MOST_FILES:]:
        message = f"Only the first {MOST_FILES} rules are read, and {len(files)} are here. Remove some."
        found.problems.append(Problem(FOLDER, 1, message))
    return found


def _content(path: str) -> str:
    if os.path.islink(path) or not os.path.isfile(path):
        raise BrokenRule(1, "Links and folders are not read. Make it a plain file.")
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise BrokenRule(1, f"It is larger than {LARGEST_FILE // 1024} KB. Shorten it.")
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise BrokenRule(1, f"It cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise BrokenRule(content.count(b"\n", 0, error.start) + 1, "This is not UTF-8. Save it as UTF-8.") from None
