"""Daily copies of the embedded database, and putting one back."""

import shutil
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph.embedded import EmbeddedDatabase, create_from_snapshot

KEPT = 5  # backups
INTERVAL = 24 * 3600  # seconds

_lock = threading.RLock()  # a backup begun before a `forget` must not be completed after it


def listed(home: Home) -> list[Path]:
    """Return the backup files, oldest first."""
    return sorted(home.backups.glob("*.rdb"))


def is_due(home: Home) -> bool:
    # A backup dated in the future, by a clock that has since gone back, does not put off the next one.
    return not any(0 <= time.time() - path.stat().st_mtime < INTERVAL for path in listed(home))


def make(home: Home, database: EmbeddedDatabase) -> Path:
    """Make a backup, delete all but the latest `KEPT`, and return the new file."""
    with _lock:
        home.backups.mkdir(mode=0o700, exist_ok=True)
        older = listed(home)
        number = int(older[-1].name[:6]) + 1 if older else 1  # the order does not depend on the clock
        path = home.backups / f"{number:06}-{datetime.now(UTC):%Y-%m-%d}.rdb"
        partial = home.backups / "partial"
        try:
            database.snapshot(partial)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)
        for stale in listed(home)[:-KEPT]:
            stale.unlink()
        return path


def replace_all(home: Home, database: EmbeddedDatabase) -> None:
    """Make a backup, and delete everything else in the backups folder."""
    with _lock:
        fresh = make(home, database)
        for path in home.backups.iterdir():
            if path == fresh:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def put_back(home: Home, backup: Path) -> Path | None:
    """Replace the database with a backup, while no daemon runs. Returns where the old database was moved."""
    trial = home.root / "db.restoring"
    shutil.rmtree(trial, ignore_errors=True)
    try:
        create_from_snapshot(trial, backup)
        EmbeddedDatabase(trial, home.socket("trial.sock")).stop()
    except (SoulgraphError, OSError) as error:
        shutil.rmtree(trial, ignore_errors=True)
        why = error.strerror if isinstance(error, OSError) else "the database cannot load it"
        raise SoulgraphError(
            f"{backup} cannot be restored: {why}. Nothing was changed. `soulgraph restore --list` shows the others."
        ) from None
    aside = None
    if home.database.exists():
        home.backups.mkdir(mode=0o700, exist_ok=True)
        aside = home.database.rename(home.backups / f"replaced-{time.time_ns()}")
    trial.rename(home.database)
    return aside
