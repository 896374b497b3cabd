"""Lets a hook go before the daemon's other work.

Python runs one thread at a time, and a hook gives up its turn at each of its hundreds of calls to numpy or the
database. Beside one busy thread it would wait for its turn each time.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

HEAD_START = 0.08  # seconds. Other work waits no longer for a hook, which may itself be waiting for a lock
HOOK_EXIT = 0.002  # seconds. Once it has its answer, the hook's process still needs a core to print it and end
# Seconds that a thread waits for its turn before it interrupts the running one. Python's default is 0.005.
USUAL_SWITCH, HURRIED_SWITCH = 0.0005, 0.00002

_changed = threading.Condition()
_began: dict[int, float] = {}  # for each thread that is answering a hook, when it began


@contextmanager
def answering_a_hook() -> Iterator[None]:
    """While this lasts, the threads that call `let_hooks_go_first` wait."""
    thread = threading.get_ident()
    if thread in _began:
        yield
        return
    with _changed:
        _began[thread] = time.monotonic()
        _set_switch_interval()
    try:
        yield
    finally:
        with _changed:
            del _began[thread]
            _set_switch_interval()
            _changed.notify_all()


def let_hooks_go_first() -> None:
    """Wait for the hooks that other threads have just begun to answer. Call it before each small piece of work."""
    if _began and threading.get_ident() not in _began:
        with _changed:
            if _began:
                _changed.wait_for(lambda: not _began, max(_began.values()) + HEAD_START - time.monotonic())
        time.sleep(HOOK_EXIT)


def _set_switch_interval() -> None:
    # Several hooks at once would only interrupt each other.
    sys.setswitchinterval(HURRIED_SWITCH if len(_began) == 1 else USUAL_SWITCH)
