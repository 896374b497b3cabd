"""The daemon's core, without its socket. It holds the device, and either a local store or a link to a server."""

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from soulgraph.config.settings import Settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain, note_failure
from soulgraph.core.paths import Home
from soulgraph.daemon import services
from soulgraph.daemon.callers import take_caller
from soulgraph.daemon.device import Device
from soulgraph.daemon.ops import OPS
from soulgraph.daemon.secret_erasure import SecretCheck
from soulgraph.daemon.steps import problems
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

if TYPE_CHECKING:
    from soulgraph.daemon.server_link import ServerLink

log = logging.getLogger(__name__)


class App:
    """Dispatches ops to the device or the store, and runs the background services."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self.stopping = threading.Event()
        self.call = Call(self.send)
        self.device = Device(home, settings, self.call)
        self.database: EmbeddedDatabase | None = None
        self._link: ServerLink | None = None
        if settings.server.url:
            from soulgraph.daemon import server_link

            self._link = server_link.ServerLink(self.device)
        else:
            self.store = Store(home, settings)
            self.database = self.store.database
            self._secrets = SecretCheck(self.store, self.stopping)

    def send(self, name: str, /, **args: Any) -> Any:
        """Run the op with this name."""
        if not (op := OPS.get(name)):
            raise SoulgraphError(f"The daemon does not know {name[:40]!r}. Run `soulgraph stop`, then try again.")
        try:
            caller = take_caller(op, args)
            if op.on_device:
                return op.validated(self.device, caller, **args) if caller else op.validated(self.device, **args)
            if self._link:
                return self._link.send(name, **args, **(caller.arguments() if caller else {}))
            op = self._secrets.admit(op, args)
            if caller:
                return op.validated(self.store, Visibility.of(self.store, caller), **args)
            return op.validated(self.store, **args)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SoulgraphError(f"{name}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None

    def has_problems(self) -> bool:
        """Whether any of the daemon's work is failing. It sends no query, and does not ask a server."""
        return any(problems.of_device(self.device)) or (not self._link and any(problems.of_store(self.store)))

    def prepare(self) -> None:
        """Do the upgrade work that must precede the first request.

        A failure, such as a full disk, is recorded and does not stop the daemon from starting.
        """
        if self._link:
            return
        try:
            self.send(ops.note_known_places.name)
        except Exception as error:
            log.exception("A task failed at the start")
            why = explain(error, self.store.home)
            self.store.failures["upgrade"] = (
                f"The memory could not be brought up to date. {why} `soulgraph stop` retries."
            )
        self._secrets.start()

    def start_services(self) -> None:
        if self._link:
            self._spawn(self._link.keep_up, self.device)
        else:
            for service in services.WARMING:
                self._spawn(service, self.store)
            for service in services.OF_STORE:
                self._spawn(service, self.store, after_secret_check=True)
        for device_service in services.OF_DEVICE:
            self._spawn(device_service, self.device)

    def _spawn[T: (Store, Device)](
        self, service: Callable[[T, threading.Event], None], side: T, *, after_secret_check: bool = False
    ) -> None:
        """Run a service in its own thread, and restart it a minute after each failure."""
        name = service.__name__

        def run() -> None:
            while not self.stopping.is_set():
                try:
                    side.failures.pop(name, None)
                    if after_secret_check:
                        self._secrets.wait()
                    return service(side, self.stopping)
                except Exception as error:
                    if not self.stopping.is_set():
                        note_failure(side.failures, name, f"The background job {name} has stopped.", error, side.home)
                        log.exception("%s failed, and starts again in a minute", name)
                    self.stopping.wait(60)
            return None

        threading.Thread(target=run, name=name, daemon=True).start()

    def close(self) -> None:
        self.stopping.set()
        (self._link or self.store).close()
