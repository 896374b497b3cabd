"""Starting and stopping the daemon. Standard library only, because hooks import this."""

import os
import subprocess
import sys

from soulgraph.config import locks
from soulgraph.config.paths import Home


def start(home: Home) -> subprocess.Popen[bytes] | None:
    """Start the daemon without waiting for it. None when one is running or starting already.

    The lock is taken here and handed over, so ten callers at once start one process.
    """
    home.create()
    lock = locks.try_lock(home.lock)
    if lock is None:
        return None
    try:
        home.start_error.unlink(missing_ok=True)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "soulgraph.daemon.main", str(lock)],
            cwd=home.root,
            env=os.environ | {"SOULGRAPH_HOME": str(home.root), "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            start_new_session=True,
            umask=0o077,
        )
        locks.sign(lock, process.pid)
        return process
    finally:
        os.close(lock)


def stop(home: Home) -> bool:
    """End the daemon, even a hung one, and a database that a killed daemon left. Returns whether either ran."""
    held = [lock for lock in (home.lock, home.database / "lock") if locks.is_held(lock)]
    for lock in (home.lock, home.database / "lock"):
        locks.end_holder(lock, patience=15)
    return bool(held)
