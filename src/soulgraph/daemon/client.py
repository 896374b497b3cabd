"""The daemon's client. It starts the daemon when none is running.

On the socket a request is one line of JSON, `{"op", "args", "version"}`. The daemon acknowledges it with `{"accepted":
true}`. Any number of `{"progress": [label, done, total]}` lines follow, then `{"result": …}` or `{"error": message,
"type": name}`.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from typing import Any

from soulgraph import __version__
from soulgraph.core import errors, progress
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.failures import full_disk
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.protocol.calls import Call

START_SECONDS = 600  # rebuilding the index of a large memory is part of starting
GREETING_SECONDS = 30  # a live daemon acknowledges a request at once, however long the work then takes


def _json_default(value: Any) -> object:
    """Convert an argument that is a path, a time or an object with fields to something that JSON can hold."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.isoformat() if isinstance(value, datetime) else vars(value)


class Client:
    """Sends ops to the daemon of one home, over its Unix socket."""

    def __init__(self, home: Home | None = None, attempts: int = 4, *, is_one_command: bool = False) -> None:
        """`soulgraph stop` cancels the call that is waiting, and with `is_one_command` every later call too."""
        self.home, self._attempts = home or Home(), attempts
        self.call = Call(self.send)
        self._last_stop = launch.last_stop(self.home) if is_one_command else None

    def send(self, op: str, /, **args: Any) -> Any:
        """Run the op with this name. If the daemon goes away meanwhile, send the request again to a new one."""
        request = json.dumps({"op": op, "args": args, "version": __version__}, default=_json_default).encode() + b"\n"
        last_stop = launch.last_stop(self.home) if self._last_stop is None else self._last_stop
        for attempt in range(1, self._attempts + 1):
            try:
                with self._connect(last_stop) as connection:
                    connection.sendall(request)
                    return self._read_result(connection)
            except TimeoutError:
                raise Unavailable("The daemon is hung. Run `soulgraph stop`, then try again.") from None
            except ConnectionError:
                time.sleep(0.2 * attempt)
        stopping = f"The daemon keeps stopping. Run `soulgraph doctor`, and see {self.home.log}."
        raise Unavailable(full_disk(self.home) or stopping)

    def _connect(self, last_stop: int) -> socket.socket:
        deadline = time.monotonic() + START_SECONDS
        started: subprocess.Popen[bytes] | None = None
        while time.monotonic() < deadline:
            if launch.last_stop(self.home) != last_stop:
                raise Unavailable("`soulgraph stop` ended the daemon before this was done. Run it again to carry on.")
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(GREETING_SECONDS)
            try:
                connection.connect(str(self.home.socket()))
                return connection
            except OSError:
                connection.close()
            if started is None:
                started = launch.start(self.home)
            elif started.poll() is not None:
                if self.home.start_error.exists() and self.home.start_error.stat().st_size:
                    raise SoulgraphError(self.home.start_error.read_text())
                raise ConnectionError
            with suppress(OSError, ValueError):  # the file is seldom there, and may be half written
                progress.report(*json.loads(self.home.start_progress.read_bytes()))
            time.sleep(0.02)
        raise Unavailable(f"The daemon did not start in time. Run `soulgraph stop`, and see {self.home.log}.")

    @staticmethod
    def _read_result(connection: socket.socket) -> Any:
        with connection.makefile("rb") as lines:
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                connection.settimeout(None)
                frame = json.loads(line)
                if "result" in frame:
                    return frame["result"]
                if "error" in frame:
                    raise getattr(errors, frame["type"], SoulgraphError)(frame["error"])
                if "progress" in frame:
                    progress.report(*frame["progress"])
        raise ConnectionError
