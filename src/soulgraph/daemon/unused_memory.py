"""Returns memory to the system. Without this, the daemon would stay as large as it was at its busiest."""

import ctypes
import threading

from soulgraph.daemon.write_watch import WriteWatch
from soulgraph.store.store import Store

LONG_JOB_SECONDS = 1

_trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)  # only glibc has it, and only glibc needs it


def keep_small(store: Store, stopping: threading.Event) -> None:
    """Release what is free after the start, and whenever the writing pauses."""
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        release()


def release() -> None:
    _trim(0)
