"""A link that puts `soulgraph` on the PATH when it runs from a checkout or a virtual environment."""

import os
import shutil
import sys
from pathlib import Path

from soulgraph.core.paths import Home, write_atomically

SCRIPT = Path(sys.executable).with_name("soulgraph")


def link_path() -> Path:
    return Path.home() / ".local" / "bin" / "soulgraph"


def _record_file(home: Home) -> Path:
    return home.root / "launcher"  # holds the target of the link that we made


def _is_ours(home: Home) -> bool:
    return (
        link_path().is_symlink()
        and _record_file(home).exists()
        and _record_file(home).read_text() == os.readlink(link_path())
    )


def on_path() -> bool:
    """Return whether a new shell would find the command.

    A virtual environment's own folder does not count: `uv run` and `activate` put it on the PATH only temporarily.
    """
    venv_bin = SCRIPT.parent if sys.prefix != sys.base_prefix else None
    folders = [folder for folder in os.get_exec_path() if Path(folder) != venv_bin]
    return shutil.which("soulgraph", path=os.pathsep.join(folders)) is not None


def is_needed(home: Home) -> bool:
    if _is_ours(home):
        return link_path().readlink() != SCRIPT
    return SCRIPT.exists() and not os.path.lexists(link_path()) and not on_path()


def add(home: Home) -> None:
    if is_needed(home):
        remove(home)
        write_atomically(_record_file(home), str(SCRIPT))
        link_path().parent.mkdir(parents=True, exist_ok=True)
        link_path().symlink_to(SCRIPT)


def remove(home: Home) -> list[Path]:
    removed = [link_path()] if _is_ours(home) else []
    for path in (*removed, _record_file(home)):
        path.unlink(missing_ok=True)
    return removed
