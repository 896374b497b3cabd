"""Progress reporting. Long work calls `report`, and whoever started the work subscribes with `listening`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type Listener = Callable[[str, float, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(label: str, done: float, total: float) -> None:
    if listener := _listener.get():
        listener(label, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
