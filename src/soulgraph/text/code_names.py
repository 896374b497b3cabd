"""Finds the names of a repository's things in a text: paths, code identifiers and project commands."""

import re
from typing import NamedTuple

_WORD = re.compile(r"\w+", re.ASCII)
_JOINED = re.compile(r"[A-Za-z0-9]_+[A-Za-z]|[a-z][A-Z]")  # load_cart, MAX_ITEMS, loadCart: no word of plain English
_SHORTEST, _LONGEST = 6, 60  # characters of an identifier
_TOKEN = re.compile(r"[\w@$+\[\]./~-]+", re.ASCII)
_FILE_NAME = re.compile(r"\w/[\w.\[$@+]|\.[A-Za-z]\w*$")  # bin/deploy, cart.py
# "npm run build:web", "pnpm lint", "`make deploy`". Without the backtick, "make" and "just" are English.
_COMMAND = re.compile(r"(?:\b(?:npm|pnpm|yarn|bun) run|\b(?:pnpm|yarn)|(?<=`)(?:make|just)) (\w(?:[\w:.-]*\w)?)")
_BUILT_IN = frozenset({"install", "add", "remove", "update", "publish", "pack", "version", "link", "audit", "exec"})


class Command(NamedTuple):
    said: str  # "pnpm run lint"
    name: str  # "npm lint", the same for every program that reads package.json


def identifiers(text: str) -> list[str]:
    """Return the identifiers that are made of several words, in order and without repeats."""
    words = dict.fromkeys(_WORD.findall(text))
    return [word for word in words if _SHORTEST <= len(word) <= _LONGEST and _JOINED.search(word)]


def paths(text: str) -> list[str]:
    """Return what may be a file's name or path, in order and without repeats."""
    found = []
    for token in _TOKEN.findall(text):
        if "." in token or "/" in token:
            token = token.rstrip(".]").lstrip("[").removeprefix("@").removeprefix("./")  # "@" attaches a file
            if _FILE_NAME.search(token):
                found.append(token)
    return list(dict.fromkeys(found))


def endings(path: str) -> list[str]:
    """Return the ways to name a file: "src/cart.py" gives "src/cart.py" and "cart.py"."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def commands(text: str) -> list[Command]:
    """Return the calls of package.json scripts, make targets and just recipes."""
    found = []
    for match in _COMMAND.finditer(text):
        program, *rest = match[0].split()
        if program in ("make", "just"):
            found.append(Command(match[0], match[0]))
        elif rest[0] not in _BUILT_IN:
            found.append(Command(match[0], f"npm {match[1]}"))
    return found
