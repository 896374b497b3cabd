"""File locks that say which process owns a home or a database. Standard library only, because hooks import this."""

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path


def try_lock(path: Path) -> int | None:
    """Take the lock without waiting, and return its file descriptor, or None if another process has it.

    The lock is held until the last copy of the descriptor is closed.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    try:
        # Blank the last holder's pid, which another process may have by now. This also allocates disk space for the
        # next pid, so that a full disk fails here, and not after starting a process whose pid cannot be recorded.
        write_pid(descriptor, "")
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def write_pid(descriptor: int, pid: int | str) -> None:
    """Write the holder's pid into the lock file, padded so that it overwrites any earlier one."""
    os.pwrite(descriptor, f"{pid:<12}".encode(), 0)


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def wait_until_free(path: Path, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_held(path):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def end_holder(path: Path, patience: float) -> bool:
    """Send SIGTERM to the lock's holder, then SIGKILL after `patience` seconds. Return whether the lock is free."""
    for sent, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, 10.0)):
        if not is_held(path):
            return True
        with suppress(ValueError, ProcessLookupError, FileNotFoundError):
            pid = int(path.read_text())
            if sent == signal.SIGKILL:
                # A holder leads its own process group. A child, such as the database's log rewrite, may share the lock.
                os.killpg(pid, sent)
            else:
                os.kill(pid, sent)
        wait_until_free(path, seconds)
    return not is_held(path)
