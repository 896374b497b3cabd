"""File locks that say which process owns a home or a database. Standard library only, because hooks import this."""

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path


def try_lock(path: Path) -> int | None:
    """A descriptor that holds the lock until its last copy is closed, or None when another process has it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    try:
        # The last holder's pid may belong to a stranger by now. Blanking it also claims the room for the next,
        # so that a full disk fails here, and not once a process is running that nobody could find.
        sign(descriptor, "")
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def sign(descriptor: int, pid: int | str) -> None:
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
    """Ask the process that signed a lock to exit, and kill it if it does not. Returns whether the lock is free."""
    for sent, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, 10.0)):
        if not is_held(path):
            return True
        with suppress(ValueError, ProcessLookupError, FileNotFoundError):
            # Holders lead their own process group, and a child such as a log rewrite may share the lock.
            (os.killpg if sent == signal.SIGKILL else os.kill)(int(path.read_text()), sent)
        wait_until_free(path, seconds)
    return not is_held(path)
