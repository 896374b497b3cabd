"""Returns memory to the system. Without this, the daemon would stay as large as it was at its busiest.

Only glibc, Linux's usual C library, needs this and allows it.
"""

import ctypes
import mmap
import threading
from pathlib import Path

from soulgraph.daemon.write_watch import WriteWatch
from soulgraph.store.store import Store

LONG_JOB_SECONDS = 1
ALLOWED_GROWTH = 8 * 2**20  # bytes. One hook uses less, and would be slower if it had to get them anew each time

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
_size_after_release = 0


def _size() -> int:
    """Return the bytes that are resident and belong to no file."""
    _, resident, of_files, *_ = map(int, Path("/proc/self/statm").read_bytes().split())
    return (resident - of_files) * mmap.PAGESIZE


def release() -> None:
    global _size_after_release
    if _trim:
        _trim(0)
        _size_after_release = _size()


def release_if_grown() -> None:
    """Call it after a hook. Each puts its arrays in other free parts of the heap, which then stay resident."""
    if _trim and _size() > _size_after_release + ALLOWED_GROWTH:
        release()


def keep_small(store: Store, stopping: threading.Event) -> None:
    """Release what is free after the start, and whenever the writing pauses."""
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        release()
