"""The side of the daemon that may read this device's files. It reaches the store only through `call`."""

import threading
from collections.abc import Callable

from soulgraph.config.settings import Settings
from soulgraph.core.paths import Home
from soulgraph.daemon.client import Call


class Device:
    def __init__(self, home: Home, settings: Settings, call: Call) -> None:
        self.home, self.settings, self.call = home, settings, call
        self.failures: dict[str, str] = {}  # by subject: what has stopped working, and the cure
        self._parts: dict[object, object] = {}
        self._making = threading.RLock()

    def part[T](self, make: Callable[["Device"], T]) -> T:
        """A feature's own long-lived object, made on first use."""
        with self._making:
            if make not in self._parts:
                self._parts[make] = make(self)
            return self._parts[make]  # type: ignore[return-value]
