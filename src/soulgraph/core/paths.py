"""The paths of soulgraph's files, and atomic writes. Standard library only, because hooks import this."""

import os
import zlib
from pathlib import Path

from soulgraph.core.errors import SoulgraphError

# macOS allows 103 bytes in a socket's path, Linux 107.
LONGEST_SOCKET_PATH = 100


def folder_from_environment(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def cache_dir() -> Path:
    return folder_from_environment("XDG_CACHE_HOME", "~/.cache") / "soulgraph"


class Home:
    """The folder that holds one memory, and the paths inside it. Only its owner has access."""

    def __init__(self, root: Path | str | None = None) -> None:
        self.root = (
            Path(root).expanduser().absolute() if root else folder_from_environment("SOULGRAPH_HOME", "~/.soulgraph")
        )
        self.config = self.root / "config.toml"
        self.database = self.root / "db"
        self.index = self.root / "index"
        self.backups = self.root / "backups"
        self.spool = self.root / "spool"
        self.snapshot = self.root / "snapshot.json"
        self.guards = self.root / "guards.json"  # exists while any guard is active
        self.reviews = self.root / "reviews"  # the number of proposals that wait, if any do
        self.log = self.root / "daemon.log"
        self.run = self.root / "run"
        self.lock = self.run / "daemon.lock"
        self.last_good_config = self.run / "last-good.toml"
        self.start_error = self.run / "start-error"
        self.start_progress = self.run / "start-progress"  # exists while a start upgrades the memory

    def create(self) -> None:
        try:
            for folder in (self.root, self.run):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if folder.stat().st_mode & 0o077:
                    folder.chmod(0o700)
        except OSError as error:
            raise SoulgraphError(
                f"Cannot use {self.root} as soulgraph's home: {error.strerror}. "
                "Set SOULGRAPH_HOME to a folder that you own."
            ) from None

    def socket(self, name: str = "daemon.sock") -> Path:
        """A socket's path: in the run folder, or in a private folder under /tmp when that would be too long."""
        if len(os.fsencode(self.run / name)) <= LONGEST_SOCKET_PATH:
            return self.run / name
        short = Path(f"/tmp/soulgraph-{os.getuid()}-{zlib.crc32(os.fsencode(self.root)):08x}")
        short.mkdir(mode=0o700, exist_ok=True)
        found = short.lstat()
        if found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise SoulgraphError(f"{short} is not private to you. Remove it, or choose a shorter SOULGRAPH_HOME.")
        return short / name


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one whole."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
