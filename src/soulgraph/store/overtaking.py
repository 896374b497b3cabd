"""Lets a `forget` stop a long job, such as a reflection, which then starts again.

Pausing the job would not do: it may have read the forgotten words already, and would write them back.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Overtaken(BaseException):
    """Ends a job that a `forget` is waiting for. It is no `Exception`, so that no step takes it for a failure."""


class Overtaking:
    """The forgets that are under way, and the job that would stop for them."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._forgets = 0
        self._job: int | None = None  # its thread

    @contextmanager
    def as_forget(self) -> Iterator[None]:
        with self._changed:
            self._forgets += 1
        try:
            yield
        finally:
            with self._changed:
                self._forgets -= 1
                self._changed.notify_all()

    @contextmanager
    def as_job(self) -> Iterator[None]:
        """Make `check` apply to this thread, which must hold `store.reflecting`."""
        self._job = threading.get_ident()
        try:
            yield
        finally:
            self._job = None

    def check(self) -> None:
        """Raise `Overtaken` if this thread runs the job and a `forget` is waiting."""
        if self._forgets and self._job == threading.get_ident():
            raise Overtaken

    def wait_for_forgets(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._forgets)
