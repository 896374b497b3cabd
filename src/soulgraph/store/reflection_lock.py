"""The lock behind `Store.reflecting`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ReflectionLock:
    """A reentrant lock whose holder can let urgent work through in the middle of a long job.

    Only urgent work gets in then. Anything else waits until the job ends, or a `forget` stops it (`Overtaking`).
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holders: list[int] = []  # the holding thread, once for each time that it has taken the lock
        self._urgent = 0  # threads that wait with urgent work
        self._is_lent = False  # a job is paused in `give_way`

    @contextmanager
    def held(self, *, urgent: bool = False) -> Iterator[bool]:
        """Hold the lock, and yield whether this thread has only just taken it."""
        thread = threading.get_ident()
        with self._changed:
            if is_first := thread not in self._holders:
                self._urgent += urgent
                self._changed.wait_for(lambda: not self._holders and (urgent or not (self._urgent or self._is_lent)))
                self._urgent -= urgent
            self._holders.append(thread)
        try:
            yield is_first
        finally:
            with self._changed:
                self._holders.pop()
                self._changed.notify_all()

    def give_way(self) -> bool:
        """Let the urgent work that waits go first, and return whether there was any.

        A job that runs inside another, such as the reflection that ends a `forget`, never gives way.
        """
        thread = threading.get_ident()
        with self._changed:
            if not self._urgent or self._is_lent or self._holders != [thread]:
                return False
            self._holders, self._is_lent = [], True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._holders and not self._urgent)
            self._holders, self._is_lent = [thread], False
            return True
