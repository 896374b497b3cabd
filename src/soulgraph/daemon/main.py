"""The daemon's life. `daemon.launch` starts it, holding the home's lock.

It never repairs itself in place. When the database dies, or soulgraph or its settings change, it exits and a
fresh daemon takes over, so recovery is the same code as every start.
"""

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
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.protocol import ops

SHORTEST_LIFE = 10  # seconds; a daemon that ends sooner starts no successor, or a fault could spin for ever
LONGEST_EXIT = 10

log = logging.getLogger("soulgraph.daemon")


class DaemonProcess:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.ending = threading.Event()
        self.wants_successor = False
        self._born = time.monotonic()
        self._stamp = self._read_stamp()

    def _read_stamp(self) -> list[int]:
        files = (self.home.config, Path(soulgraph.__file__))
        return [file.stat().st_mtime_ns if file.exists() else 0 for file in files]

    def should_retire(self, client_version: str | None) -> bool:
        # A client from another installation starts its own daemon. Otherwise the successor comes from this one.
        if client_version and _release(client_version) > _release(soulgraph.__version__):
            self.ending.set()
        elif self._read_stamp() != self._stamp:
            self.end_and_restart()
        return self.ending.is_set()

    def end_and_restart(self) -> None:
        if not self.ending.is_set():
            self.wants_successor = time.monotonic() - self._born > SHORTEST_LIFE
            self.ending.set()

    def run(self) -> None:
        from soulgraph.config.settings import keep_as_last_good, load_settings
        from soulgraph.daemon.app import App
        from soulgraph.daemon.server import SocketServer
        from soulgraph.llm import claude_cli  # imported here, so that a failure is reported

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
            while (left := settings.idle_minutes * 60 - server.idle_seconds) > 0 and not self.ending.wait(left):
                pass
            self.ending.set()
            server.close()
            signal.alarm(LONGEST_EXIT)  # all that was acknowledged is on the disk; the rest only speeds the next start
            app.stopping.set()
            with suppress(Exception):
                app.call(ops.refresh_snapshot)
                if database:
                    database.compact()
        finally:
            app.close()
            claude_cli.end_calls()  # after the store has closed, so that no job is blamed


def _release(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def main(lock: int) -> None:
    os.set_inheritable(lock, False)
    sys.setswitchinterval(0.0005)  # a prompt's thread gets the interpreter back quickly from background work
    home = Home()
    life, last_stop = DaemonProcess(home), launch.last_stop(home)
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=life.ending.set).start())
    handler = logging.handlers.RotatingFileHandler(home.log, maxBytes=2**20, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    try:
        life.run()
    except Exception as error:
        log.error("The daemon failed: %s", error, exc_info=not isinstance(error, SoulgraphError))
        with suppress(OSError):
            home.start_error.write_text(explain(error, home))
    os.close(lock)
    if life.wants_successor and home.root.exists() and launch.last_stop(home) == last_stop:
        launch.start(home)
    os._exit(0)  # workers are not waited for: their work can be repeated


if __name__ == "__main__":
    main(int(sys.argv[1]))
