"""How a connected device gets through an outage.

Nothing is queued twice: the transcripts are the spool, and their offsets move only once the server has the messages.
"""

import threading
from contextlib import suppress
from typing import Any

from soulgraph.config.errors import SoulgraphError, Unavailable
from soulgraph.config.sections.server import Section
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent
from soulgraph.daemon.remote import RemoteStore
from soulgraph.hooks.cold import standing

LONGEST_PAUSE = 15  # seconds between looks for a lost server


class Link:
    def __init__(self, device: Device) -> None:
        settings = device.settings.section(Section)
        self._home = device.home
        self._server = RemoteStore(settings.url or "", settings.token.get_secret_value() if settings.token else None)
        self._due = threading.Event()  # there is catching up to do
        self._due.set()

    def call(self, op: str, /, **args: Any) -> Any:
        try:
            result = self._server.call(op, **args)
        except Unavailable:
            self._due.set()
            if op == "hook":
                return self._offline_replies(args["event"])
            raise
        if op == "hook" and args["event"].name in ("SessionStart", "SessionEnd"):
            self._due.set()
        return result

    def _offline_replies(self, event: HookEvent) -> list[dict[str, str]]:
        """A session still starts with its principles, as they were when the server last answered."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            if event.name == "SessionStart":
                return [{"context": standing(self._home, event.cwd or "")["hookSpecificOutput"]["additionalContext"]}]
        return []

    def keep_up(self, device: Device, stopping: threading.Event) -> None:
        """Wait out each outage, then send what was said meanwhile and renew the snapshot."""
        pause = 1.0
        while self._due.wait() and not stopping.is_set():
            self._due.clear()
            try:
                self._server.call("ping")
                device.call("capture_now")
                device.call("refresh_snapshot")
            except SoulgraphError:
                self._due.set()
            if self._due.is_set():
                stopping.wait(pause)
            pause = min(2 * pause, LONGEST_PAUSE) if self._due.is_set() else 1.0

    def close(self) -> None:
        self._due.set()
        self._server.close()
