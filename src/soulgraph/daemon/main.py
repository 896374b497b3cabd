"""The daemon's entry point and main loop. `daemon.launch` starts it, and passes it the home's lock.

It never repairs itself in place. When the database dies, or soulgraph or its settings change, it exits and a
fresh daemon takes over, so recovery is the same code as every start.
"""

import gc
import logging
import logging.handlers
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import soulgraph
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain
from soulgraph.core.foreground import USUAL_SWITCH
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.protocol import ops

MIN_UPTIME_SECONDS = 10  # a daemon that ends sooner starts no successor, or a fault could restart it for ever
EXIT_TIMEOUT_SECONDS = 10

log = logging.getLogger("soulgraph.daemon")


class DaemonProcess:
    """One run of the daemon, from its start until it is stopped, idle or out of date."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.ending = threading.Event()
        self.wants_successor = False
        self._started_at = time.monotonic()
        self._mtimes = self._read_mtimes()

    def _read_mtimes(self) -> list[int]:
        """Return the modification times of the settings file and of the installed package."""
        files = (self.home.config, Path(soulgraph.__file__))
        return [file.stat().st_mtime_ns if file.exists() else 0 for file in files]

    def should_retire(self, client_version: str | None) -> bool:
        """Begin to exit if the client is newer, or the settings or code changed.

        Returns whether the daemon is exiting.
        """
        # A newer client starts the next daemon, from its own installation. Otherwise this daemon starts it.
        if client_version and _version_tuple(client_version) > _version_tuple(soulgraph.__version__):
            self.ending.set()
        elif self._read_mtimes() != self._mtimes:
            self.end_and_restart()
        return self.ending.is_set()

    def end_and_restart(self) -> None:
        if not self.ending.is_set():
            self.wants_successor = time.monotonic() - self._started_at > MIN_UPTIME_SECONDS
            self.ending.set()

    def run(self) -> None:
        gc.disable()  # importing makes no garbage
        from soulgraph.config.settings import keep_as_last_good, load_settings
        from soulgraph.daemon.app import App
        from soulgraph.daemon.server import SocketServer
        from soulgraph.llm import claude_cli  # imported here, so that a failure is reported

        gc.freeze()  # a full collection would otherwise go through all the code's objects, and hold up a hook
        gc.enable()
        settings = load_settings(self.home)
        with suppress(OSError):
            keep_as_last_good(self.home)
        app = App(self.home, settings)
        try:
            if database := app.database:

                def supervise() -> None:
                    database.wait()
                    if not self.ending.is_set():
                        log.error("The database exited")
                        self.end_and_restart()

                threading.Thread(target=supervise, daemon=True).start()
            app.prepare()
            server = SocketServer(app, self.home, self.should_retire)
            app.start_services()
            while (seconds_left := settings.idle_minutes * 60 - server.idle_seconds) > 0:
                if self.ending.wait(seconds_left):
                    break
            self.ending.set()
            server.close()
            # Every acknowledged write is on disk. What follows only speeds up the next start, so it may be cut short.
            signal.alarm(EXIT_TIMEOUT_SECONDS)
            app.stopping.set()
            with suppress(Exception):
                app.call(ops.refresh_snapshot)
                if database:
                    database.compact()
        finally:
            app.close()
            claude_cli.end_calls()  # after the store has closed, so that no job is recorded as failed


def _version_tuple(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def main(lock: int) -> None:
    os.set_inheritable(lock, False)
    sys.setswitchinterval(USUAL_SWITCH)
    home = Home()
    process, last_stop = DaemonProcess(home), launch.last_stop(home)
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=process.ending.set).start())
    handler = logging.handlers.RotatingFileHandler(home.log, maxBytes=2**20, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    try:
        process.run()
    except Exception as error:
        log.error("The daemon failed: %s", error, exc_info=not isinstance(error, SoulgraphError))
        with suppress(OSError):
            home.start_error.write_text(explain(error, home))
    os.close(lock)
    if process.wants_successor and home.root.exists() and launch.last_stop(home) == last_stop:
        launch.start(home)
    os._exit(0)  # workers are not waited for: their work can be repeated


if __name__ == "__main__":
    main(int(sys.argv[1]))
