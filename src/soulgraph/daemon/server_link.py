"""How a connected device gets through an outage.

Nothing is queued twice: the transcripts are the spool, and their offsets move only once the server has the messages.
"""

import threading
from contextlib import suppress
from typing import Any

from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.daemon.device import Device
from soulgraph.daemon.remote import HURRIED, PATIENT, RemoteStore
from soulgraph.guards.enforcing import last_known
from soulgraph.hooks.cold import standing

LONGEST_PAUSE = 15  # seconds between looks for a lost server
FOR_HOOKS = ("hook", "active_guards", "guards_fired")  # an agent waits for these, so each has an answer offline


class ServerLink:
    def __init__(self, device: Device) -> None:
        settings = device.settings.server
        self._home, self._failures = device.home, device.failures
        self._server = RemoteStore(settings.url or "", settings.token.get_secret_value() if settings.token else None)
        self._is_lost = False
        self._guards: dict[object, Any] = {}  # by place, as the server last gave them
        self._due = threading.Event()  # there is catching up to do
        self._due.set()

    def call(self, op: str, /, **args: Any) -> Any:
        if op in FOR_HOOKS and self._is_lost:  # only the first hook of an outage waits
            return self._offline(op, args)
        try:
            result = self._server.call(op, args, HURRIED if op in FOR_HOOKS else PATIENT)
        except Unavailable as error:
            self._is_lost = True
            self._failures["server"] = f"Recall has stopped. {error}"
            self._due.set()
            if op in FOR_HOOKS:
                return self._offline(op, args)
            raise
        self._is_lost = False
        self._failures.pop("server", None)
        if op == "active_guards":
            self._guards[args["place"]] = result
        elif op == "hook" and args["event"].name in ("SessionStart", "SessionEnd"):
            self._due.set()
        return result

    def _offline(self, op: str, args: dict[str, Any]) -> list[Any]:
        """Guards still hold, and a session still starts with its principles, both as they were last seen."""
        if op == "active_guards":
            place = args["place"]
            return list(self._guards[place]) if place in self._guards else last_known(self._home, place)
        if op == "guards_fired":
            return [firing.id for firing in args["firings"]]
        with suppress(OSError, ValueError, KeyError, TypeError):
            if args["event"].name == "SessionStart":
                output = standing(self._home, args["event"].cwd or "")
                return [{"context": output["hookSpecificOutput"]["additionalContext"]}]
        return []

    def keep_up(self, device: Device, stopping: threading.Event) -> None:
        """Wait out each outage, then send what was said meanwhile and renew the files written from the memory."""
        pause = 1.0
        while self._due.wait() and not stopping.is_set():
            self._due.clear()
            with suppress(SoulgraphError):
                self.call("ping")
                device.call("capture_now")
                device.call("purge")
            pause = min(2 * pause, LONGEST_PAUSE) if self._is_lost else 1.0
            stopping.wait(pause)

    def close(self) -> None:
        self._due.set()
        self._server.close()
