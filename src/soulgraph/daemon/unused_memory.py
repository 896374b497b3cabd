"""Returns memory to the system. Without this, the daemon would stay as large as it was at its busiest."""

import ctypes
import threading

from soulgraph.daemon.launch import KEPT_FREE
from soulgraph.daemon.write_watch import WriteWatch
from soulgraph.index.embedder import on_each_worker
from soulgraph.store.store import Store

LONG_JOB_SECONDS = 1

# Only glibc has these, and only glibc needs them.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)
_set_option = getattr(ctypes.CDLL(None), "mallopt", lambda _option, _value: 0)
_TRIM_THRESHOLD = -1  # the number of an option in malloc.h
_LARGE_BLOCK = 100_000  # bytes; freeing 64 kB or more makes glibc look at the end of that heap


def keep_small(store: Store, stopping: threading.Event) -> None:
    """Release what is free after the start, and whenever the writing pauses."""
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        release()


def release() -> None:
    _trim(0)


def release_after_embedding() -> None:
    """Also release the ends of the embedding threads' heaps, which `release` cannot reach.

    Such an end shrinks only when a block of that heap is freed, so each thread makes one and drops it.
    """
    _set_option(_TRIM_THRESHOLD, 0)
    try:
        on_each_worker(lambda: bytearray(_LARGE_BLOCK))
    finally:
        _set_option(_TRIM_THRESHOLD, KEPT_FREE)
    release()
