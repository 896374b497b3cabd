"""Starting and stopping the daemon. Standard library only, because hooks import this."""

import os
import subprocess
import sys
from contextlib import suppress

from soulgraph.core import locks
from soulgraph.core.paths import Home

KEPT_FREE = 4 * 2**20  # bytes at the end of each heap; with fewer, every prompt would ask the system for them again

# These keep the daemon small. The last three are glibc's: a heap for each thread (see `server`), the size from which an
# array is kept out of the heaps, and how much a heap may keep free at its end.
_LIBRARY_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "NUMPY_MADVISE_HUGEPAGE": "0",
    "MALLOC_ARENA_MAX": "64",
    "MALLOC_MMAP_THRESHOLD_": str(2 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(KEPT_FREE),
}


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
            env=os.environ | _LIBRARY_SETTINGS | {"SOULGRAPH_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            start_new_session=True,
            umask=0o077,
        )
        locks.write_pid(lock, process.pid)
        return process
    finally:
        os.close(lock)


def last_stop(home: Home) -> int:
    """Return a number that changes each time the person runs `soulgraph stop`.

    A process that sees the number change must not restart the daemon.
    """
    try:
        return (home.run / "stopped").stat().st_mtime_ns
    except OSError:
        return 0


def stop(home: Home, *, cancel_waiting: bool = False) -> bool:
    """End the daemon, even a hung one, and a database that a killed daemon left. Returns whether either ran.

    Calls that are waiting on it start another and carry on, unless they are cancelled.
    """
    if cancel_waiting:
        with suppress(OSError):  # there is no home yet, or no room on its disk
            (home.run / "stopped").touch(0o600)
    held = [lock for lock in (home.lock, home.database / "lock") if locks.is_held(lock)]
    for lock in (home.lock, home.database / "lock"):
        locks.end_holder(lock, patience=15)
    return bool(held)
