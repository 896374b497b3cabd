"""Returns memory to the system. Without this, the daemon would stay as large as it was at its busiest."""

import ctypes
import threading

from soulgraph.daemon.write_watch import WriteWatch
from soulgraph.store.store import Store


def keep_small(store: Store, stopping: threading.Event) -> None:
    """Release what is free after the start, and whenever the writing pauses."""
    writes = WriteWatch(store)
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it, and only glibc needs it
    while trim and not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        trim(0)
