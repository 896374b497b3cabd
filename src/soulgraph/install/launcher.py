"""A link that puts `soulgraph` on the PATH when it runs from a checkout or a virtual environment."""

import os
import shutil
import sys
from pathlib import Path

from soulgraph.core.paths import Home, write_atomically

SCRIPT = Path(sys.executable).with_name("soulgraph")


def link_path() -> Path:
    return Path.home() / ".local" / "bin" / "soulgraph"


def _note(home: Home) -> Path:
    return home.root / "launcher"  # holds the target of the link that we made


def _is_ours(home: Home) -> bool:
    return link_path().is_symlink() and _note(home).exists() and _note(home).read_text() == os.readlink(link_path())


def on_path() -> bool:
    """Whether a new shell would find the command. `uv run` and `activate` put its own folder on the PATH for now."""
    passing = SCRIPT.parent if sys.prefix != sys.base_prefix else None
    folders = [folder for folder in os.get_exec_path() if Path(folder) != passing]
    return shutil.which("soulgraph", path=os.pathsep.join(folders)) is not None


def is_needed(home: Home) -> bool:
    if _is_ours(home):
        return link_path().readlink() != SCRIPT
    return SCRIPT.exists() and not os.path.lexists(link_path()) and not on_path()


def add(home: Home) -> None:
    if is_needed(home):
        remove(home)
        write_atomically(_note(home), str(SCRIPT))
        link_path().parent.mkdir(parents=True, exist_ok=True)
        link_path().symlink_to(SCRIPT)


def remove(home: Home) -> list[Path]:
    removed = [link_path()] if _is_ours(home) else []
    for path in (*removed, _note(home)):
        path.unlink(missing_ok=True)
    return removed
