"""How a connected device gets through an outage.

Nothing is queued twice: the transcripts are the spool, and their offsets move only once the server has the messages.
"""

import threading
from contextlib import suppress
from typing import Any

from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.events import SessionEnded, SessionStarted
from soulgraph.daemon.device import Device
from soulgraph.daemon.remote import HURRIED, PATIENT, RemoteStore
from soulgraph.guards.enforcing import last_known
from soulgraph.hooks.cold import session_start_text
from soulgraph.protocol import ops

LONGEST_PAUSE = 15  # seconds between looks for a lost server
FOR_HOOKS = (ops.answer_event.name, ops.active_guards.name, ops.guards_fired.name)  # an agent waits for these


class ServerLink:
    def __init__(self, device: Device) -> None:
        settings = device.settings.server
        self._home, self._failures = device.home, device.failures
        self._server = RemoteStore(settings.url or "", settings.token.get_secret_value() if settings.token else None)
        self._is_lost = False
        self._guards: dict[object, Any] = {}  # by place, as the server last gave them
        self._due = threading.Event()  # there is catching up to do
        self._due.set()

    def send(self, op: str, /, **args: Any) -> Any:
        if op in FOR_HOOKS and self._is_lost:  # only the first hook of an outage waits
            return self._offline(op, args)
        try:
            result = self._server.send(op, args, HURRIED if op in FOR_HOOKS else PATIENT)
        except Unavailable as error:
            self._is_lost = True
            self._failures["server"] = f"Recall has stopped. {error}"
            self._due.set()
            if op in FOR_HOOKS:
                return self._offline(op, args)
            raise
        self._is_lost = False
        self._failures.pop("server", None)
        if op == ops.active_guards.name:
            self._guards[args["place"]] = result
        elif op == ops.answer_event.name and isinstance(args["event"], SessionStarted | SessionEnded):
            self._due.set()
        return result

    def _offline(self, op: str, args: dict[str, Any]) -> list[Any]:
        """Guards still hold, and a session still starts with its principles, both as they were last seen."""
        if op == ops.active_guards.name:
            place = args["place"]
            return list(self._guards[place]) if place in self._guards else last_known(self._home, place)
        if op == ops.guards_fired.name:
            return [firing.id for firing in args["firings"]]
        if isinstance(event := args["event"], SessionStarted):
            return [{"context": session_start_text(self._home, event.cwd)}]
        return []

    def keep_up(self, device: Device, stopping: threading.Event) -> None:
        """Wait out each outage, then send what was said meanwhile and renew the files written from the memory."""
        pause = 1.0
        while self._due.wait() and not stopping.is_set():
            self._due.clear()
            with suppress(SoulgraphError):
                device.call(ops.ping)
                device.call(ops.capture_now)
                device.call(ops.purge)
            pause = min(2 * pause, LONGEST_PAUSE) if self._is_lost else 1.0
            stopping.wait(pause)

    def close(self) -> None:
        self._due.set()
        self._server.close()
