"""The daemon without its socket: a device, a store or the link to a server's, and the features plugged in."""

import functools
import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import ConfigDict, ValidationError, validate_call

from soulgraph.config.settings import Settings
from soulgraph.core.discovery import modules
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain
from soulgraph.core.paths import Home
from soulgraph.daemon import registry
from soulgraph.daemon.callers import take_caller
from soulgraph.daemon.device import Device
from soulgraph.daemon.wire import encode as encode
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

if TYPE_CHECKING:
    from soulgraph.daemon.server_link import ServerLink

log = logging.getLogger(__name__)


@functools.cache
def _validated(function: Callable[..., Any]) -> Callable[..., Any]:
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)


class App:
    def __init__(self, home: Home, settings: Settings) -> None:
        modules("soulgraph.daemon.api")
        self.stopping = threading.Event()
        self.device = Device(home, settings, self.call)
        self.database: EmbeddedDatabase | None = None
        self._link: ServerLink | None = None
        if settings.server.url:
            from soulgraph.daemon import server_link

            self._link = server_link.ServerLink(self.device)
        else:
            self.store = Store(home, settings)
            self.database = self.store.database

    def call(self, op: str, /, **args: Any) -> Any:
        function = registry.device_op.get(op) or registry.op.get(op)
        if not function:
            raise SoulgraphError(f"The daemon does not know {op[:40]!r}. Run `soulgraph stop`, then try again.")
        try:
            caller = take_caller(function, args)
            if op in registry.device_op:
                return _validated(function)(self.device, **args | ({"caller": caller} if caller else {}))
            if self._link:
                return self._link.call(op, **args | (caller.arguments() if caller else {}))
            view = {"view": Visibility.of(self.store, caller)} if caller else {}
            return _validated(function)(self.store, **args | view)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SoulgraphError(f"{op}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None

    def prepare(self) -> None:
        """What must be done before the first request. A failure here, such as a full disk, must not stop the start."""
        if self._link:
            return
        for task in (*registry.at_start, lambda _: self.call("note_known_places")):
            try:
                task(self.store)
            except Exception as error:
                log.exception("A task failed at the start")
                why = explain(error, self.store.home)
                self.store.failures["upgrade"] = (
                    f"The memory could not be brought up to date. {why} `soulgraph stop` retries."
                )

    def start_services(self) -> None:
        if self._link:
            self._spawn(self._link.keep_up, self.device)
        else:
            for service in registry.service:
                self._spawn(service, self.store)
        for device_service in registry.device_service:
            self._spawn(device_service, self.device)

    def _spawn[T: (Store, Device)](self, service: Callable[[T, threading.Event], None], side: T) -> None:
        def run() -> None:
            while not self.stopping.is_set():
                try:
                    side.failures.pop(service.__name__, None)
                    return service(side, self.stopping)
                except Exception as error:
                    if not self.stopping.is_set():
                        why = explain(error, side.home)
                        side.failures[service.__name__] = f"The background job {service.__name__} has stopped. {why}"
                        log.exception("%s failed, and starts again in a minute", service.__name__)
                    self.stopping.wait(60)
            return None

        threading.Thread(target=run, name=service.__name__, daemon=True).start()

    def close(self) -> None:
        self.stopping.set()
        (self._link or self.store).close()
