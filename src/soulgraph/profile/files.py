"""Writing the profile's files without ever writing over the person's.

Each file carries a seal, a hash of the rest of it. A file whose seal does not match was edited, or is not ours.
"""

import hashlib
import re
from pathlib import Path
from typing import Literal, get_args

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import write_atomically
from soulgraph.profile.report_types import Section

type State = Literal["missing", "ours", "edited"]

BLANK_SEAL = "soulgraph-profile:" + "0" * 16
_SEAL = re.compile(r"soulgraph-profile:[0-9a-f]{16}(?=\W*\Z)")  # "soulgraph-profile:0123456789abcdef", at the end
SECTIONS: tuple[Section, ...] = get_args(Section.__value__)
SPEC, TWIN = "twin-spec.json", "agents/twin.md"
RULES = tuple(f"rules/{section}.md" for section in SECTIONS)
NAMES = ("PROFILE.md", "PROFILE.html", SPEC, TWIN, *RULES, "CLAUDE-md-patch.md", "gotchas.md", "numbers.md")
# Where files go in Claude Code's folder. The rules get a folder of their own, as their names are common ones.
INSTALLED = {TWIN: TWIN} | {name: name.replace("/", "/soulgraph/") for name in RULES}
FOLDER, ANONYMOUS_FOLDER = "profile", "profile-anonymous"  # in the home


def sealed(text: str) -> str:
    """Replace the seal at the end of the text with the hash of the text."""
    blank = _SEAL.sub(BLANK_SEAL, text)
    return _SEAL.sub(f"soulgraph-profile:{hashlib.blake2b(blank.encode(), digest_size=8).hexdigest()}", blank)


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def state(path: Path) -> State:
    if path.is_symlink():  # such as one into the person's dotfiles
        return "edited"
    if not path.exists():
        return "missing"
    text = read(path) if path.is_file() else ""
    return "ours" if _SEAL.search(text) and sealed(text) == text else "edited"


def write(path: Path, text: str) -> bool:
    """Write a sealed file. Return False, and leave the file alone, if the person has edited or made it."""
    try:
        found, content = state(path), sealed(text)
        if found == "missing" or (found == "ours" and read(path) != content):
            write_atomically(path, content)
    except OSError as error:
        raise SoulgraphError(f"Cannot write {path}: {error.strerror}. Choose a folder that you can write to.") from None
    return found != "edited"


def beside(path: Path) -> Path:
    """Where the new version of an edited file goes."""
    return path.with_name(path.name + ".new")


def paths_in(folder: Path) -> list[Path]:
    return [path for name in NAMES for path in (folder / name, beside(folder / name))]


def installed(claude: Path) -> dict[Path, State]:
    return {claude / name: state(claude / name) for name in INSTALLED.values()}


def uninstall(claude: Path) -> list[Path]:
    """Remove what `--install` wrote and the person has not edited."""
    removed = [path for path, found in installed(claude).items() if found == "ours"]
    for path in removed:
        path.unlink()
    for folder in {path.parent for path in removed}:
        if not any(folder.iterdir()):
            folder.rmdir()
    return removed
