"""A connected device's link to its server, with fallbacks for outages.

There is no separate queue for an outage. Unsent messages stay in the transcripts, whose read offsets advance only once
the server has the messages.
"""

import threading
from contextlib import suppress
from typing import Any

from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.events import SessionEnded, SessionStarted
from soulgraph.daemon.device import Device
from soulgraph.daemon.remote import HOOK_TIMEOUT, NORMAL_TIMEOUT, RemoteStore
from soulgraph.guards.enforcing import guards_from_snapshot
from soulgraph.hooks.cold import session_start_text
from soulgraph.protocol import ops

LONGEST_PAUSE = 15  # seconds between attempts to reach the server during an outage
# An agent may be waiting for these.
FOR_HOOKS = (ops.answer_event.name, ops.active_guards.name, ops.guards_fired.name, ops.count_snapshot.name)


class ServerLink:
    """Forwards the store's ops to the server, and answers those that hooks need while it is unreachable."""

    def __init__(self, device: Device) -> None:
        settings = device.settings.server
        self._home, self._failures = device.home, device.failures
        self._server = RemoteStore(settings.url or "", settings.token.get_secret_value() if settings.token else None)
        self._is_offline = False
        self._guards: dict[object, Any] = {}  # by place, as the server last gave them
        self._needs_catch_up = threading.Event()
        self._needs_catch_up.set()

    def send(self, op: str, /, **args: Any) -> Any:
        if op in FOR_HOOKS and self._is_offline:  # only the first hook of an outage waits
            return self._answer_offline(op, args)
        try:
            result = self._server.send(op, args, HOOK_TIMEOUT if op in FOR_HOOKS else NORMAL_TIMEOUT)
        except Unavailable as error:
            self._is_offline = True
            self._failures["server"] = f"Recall has stopped. {error}"
            self._needs_catch_up.set()
            if op in FOR_HOOKS:
                return self._answer_offline(op, args)
            raise
        self._is_offline = False
        self._failures.pop("server", None)
        if op == ops.active_guards.name:
            self._guards[args["place"]] = result
        elif op == ops.answer_event.name and isinstance(args["event"], SessionStarted | SessionEnded):
            self._needs_catch_up.set()
        return result

    def _answer_offline(self, op: str, args: dict[str, Any]) -> list[Any]:
        """Answer a hook's op without the server, from the guards and session-start text that were last fetched."""
        if op == ops.active_guards.name:
            place = args["place"]
            return list(self._guards[place]) if place in self._guards else guards_from_snapshot(self._home, place)
        if op == ops.guards_fired.name:
            return [firing.id for firing in args["firings"]]
        if op == ops.answer_event.name and isinstance(event := args["event"], SessionStarted):
            return [{"context": session_start_text(self._home, event.cwd)}]
        return []

    def keep_up(self, device: Device, stopping: threading.Event) -> None:
        """Wait out each outage, then send what was said meanwhile and renew the files written from the memory."""
        pause = 1.0
        while self._needs_catch_up.wait() and not stopping.is_set():
            self._needs_catch_up.clear()
            with suppress(SoulgraphError):
                device.call(ops.ping)
                device.call(ops.capture_now)
                device.call(ops.purge)
            pause = min(2 * pause, LONGEST_PAUSE) if self._is_offline else 1.0
            stopping.wait(pause)

    def close(self) -> None:
        self._needs_catch_up.set()
        self._server.close()
