"""The daemon's socket. `daemon.client` describes requests; `hooks.relay` describes hook events."""

import json
import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from soulgraph import __version__
from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain
from soulgraph.core.foreground import answering_a_hook
from soulgraph.core.paths import Home
from soulgraph.daemon import hooks, unused_memory
from soulgraph.daemon.app import App
from soulgraph.daemon.wire import encode

LONGEST_REQUEST = 64 * 2**20
HOOK = b"hook "  # how a hook's request starts
HEALTH = b"health\n"  # what the status line asks. It does not keep an idle daemon alive
PROGRESS_SECONDS = 0.1
HOOK_THREADS = 2  # one for the next hook, and one to wait meanwhile
LAST_HOOKS_SECONDS = 2  # how long `close` waits for hooks that are being answered

log = logging.getLogger(__name__)


def _is_hook(connection: socket.socket) -> bool:
    """Wait for the start of a request, without taking it, and return whether it is a hook's."""
    try:
        return connection.recv(len(HOOK), socket.MSG_PEEK) == HOOK
    except OSError:
        return False


class SocketServer:
    """Listens on the home's Unix socket, and serves connections side by side, each in a thread."""

    def __init__(self, app: App, home: Home, should_retire: Callable[[str | None], bool]) -> None:
        """`should_retire` is asked before each op, with the client's version, and after each hook."""
        self._app, self._home, self._should_retire = app, home, should_retire
        self._open: set[socket.socket] = set()
        self._ops: set[socket.socket] = set()  # those of the open connections that are not hooks
        self._last_request = time.monotonic()
        path, usual = home.socket(), home.run / "daemon.sock"
        for stale in (path, usual):
            stale.unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        self._listener.listen(256)
        if path != usual:
            usual.symlink_to(path)  # hooks look only here
        self._free = threading.Semaphore(HOOK_THREADS - 1)  # the last of them takes connections, and serves none
        for _ in range(HOOK_THREADS):
            threading.Thread(target=self._accept, name="server", daemon=True).start()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._open else time.monotonic() - self._last_request

    def close(self) -> None:
        """Remove the socket, then wait briefly for connected hooks.

        A tool call that got no answer would skip its guards.
        """
        for path in (self._home.socket(), self._home.run / "daemon.sock"):
            path.unlink(missing_ok=True)
        deadline = time.monotonic() + LAST_HOOKS_SECONDS
        time.sleep(0.02)  # for a hook that is connecting at this moment
        while self._open - self._ops and time.monotonic() < deadline:
            time.sleep(0.01)

    def _accept(self) -> None:
        """Take connections. A hook is answered here if another thread is left waiting; all else gets a new thread.

        So a hook seldom waits for a thread to start. And as glibc gives each thread a heap of its own, the hook is
        spared the holes that a large import leaves in one, which would slow it and become resident again.
        """
        while True:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # out of descriptors, for the moment
                time.sleep(0.1)
                continue
            self._open.add(connection)
            if not self._free.acquire(blocking=False):
                self._serve_aside(connection)
                continue
            try:
                if _is_hook(connection):
                    self._serve(connection)
                else:
                    self._serve_aside(connection)
            finally:
                self._free.release()

    def _serve_aside(self, connection: socket.socket) -> None:
        threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        line = b""
        try:
            with connection, connection.makefile("rb") as incoming:
                line = incoming.readline(LONGEST_REQUEST)
                if line == HEALTH:
                    connection.sendall(b"problem" if self._app.has_problems() else b"ok")
                elif line.startswith(HOOK):
                    with answering_a_hook():
                        self._answer_hook(connection, line, incoming.read(LONGEST_REQUEST))
                        with suppress(OSError):
                            connection.shutdown(socket.SHUT_WR)  # the hook waits for this
                    self._should_retire(None)
                elif line:
                    self._ops.add(connection)
                    self._run(connection, line)
        except ConnectionError:
            pass  # the client gave up
        except Exception:
            log.exception("A request failed")
        finally:
            self._open.discard(connection)
            self._ops.discard(connection)
            if line != HEALTH:
                self._last_request = time.monotonic()

    def _answer_hook(self, connection: socket.socket, line: bytes, raw: bytes) -> None:
        _, argument, entrypoint = line.decode(errors="replace").rstrip("\n").split(" ", 2)
        began = time.monotonic()
        if output := hooks.answer(self._app.device, argument, entrypoint, raw):
            try:
                connection.sendall(output)
            except ConnectionError:  # the hook's deadline has passed
                hooks.take_back(self._app.device, argument, raw, time.monotonic() - began)

    def _run(self, connection: socket.socket, line: bytes) -> None:
        """Run the op that `line` requests, and send its progress and then its result or error."""
        last_report, began = 0.0, time.monotonic()

        def send(frame: dict[str, Any]) -> None:
            connection.sendall(encode(frame) + b"\n")

        def report(label: str, done: float, total: float) -> None:
            nonlocal last_report
            if done >= total or time.monotonic() - last_report > PROGRESS_SECONDS:
                last_report = time.monotonic()
                with suppress(ConnectionError):  # the op carries on even if the client has gone
                    send({"progress": [label, done, total]})

        try:
            if not line.endswith(b"\n"):
                raise SoulgraphError(f"A request may be {LONGEST_REQUEST >> 20} MB at most. Send it in parts.")
            request = json.loads(line)
            if self._should_retire(request.get("version", __version__)):
                return  # the client sends it again, to this daemon's successor
            send({"accepted": True})
            with progress.listening(report):
                result = self._app.send(request["op"], **request["args"])
            if time.monotonic() - began > unused_memory.LONG_JOB_SECONDS:
                unused_memory.release()
            send({"result": result})
        except ConnectionError:
            raise
        except Exception as error:
            # If the database has died, the daemon is about to exit. Send no error: the client retries with the next.
            database = self._app.database
            if self._app.stopping.wait(0.5 if database and not database.answers() else 0):
                return
            if not isinstance(error, SoulgraphError):
                log.exception("An op failed")
            send({"error": explain(error, self._home), "type": type(error).__name__})
