"""The decorators with which the modules of `daemon.api` plug features into the daemon.

Store-side functions take the `Store` first; device-side ones take the `Device`. The two sides may run on
different machines, so all that passes between them must survive being sent as JSON.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from soulgraph.core.items import Item
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.store.store import Store


class Handlers[F: Callable[..., Any]]:
    """Functions that run in rising order."""

    def __init__(self) -> None:
        self._ordered: list[tuple[int, F]] = []

    def __call__(self, function: F) -> F:
        return self.at(50)(function)

    def at(self, order: int) -> Callable[[F], F]:
        def add(function: F) -> F:
            self._ordered = sorted([*self._ordered, (order, function)], key=lambda entry: entry[0])
            return function

        return add

    def __iter__(self) -> Iterator[F]:
        return (function for _, function in self._ordered)


class Ops(dict[str, Callable[..., Any]]):
    """Functions called by name (less a trailing underscore), their arguments checked against their annotations.

    An op returns JSON. A client that loses its connection sends the request again, so it must be safe to repeat.
    """

    def __call__[F: Callable[..., Any]](self, function: F) -> F:
        name = function.__name__.removesuffix("_")
        if name in op or name in device_op:
            raise ValueError(f"two ops are called {name}")
        self[name] = function
        return function


type StoreHook = Callable[[Store, HookEvent], Reply | None]
type DeviceHook = Callable[[Device, HookEvent], Reply | None]
type Step = Callable[[Store], object]

op = Ops()
device_op = Ops()
HOOKS: dict[str, Handlers[StoreHook]] = defaultdict(Handlers)
DEVICE_HOOKS: dict[str, Handlers[DeviceHook]] = defaultdict(Handlers)
STEPS = Handlers[Step]()
OPEN_TO_AGENTS: set[Callable[..., Any]] = set()

# Run in turn before the daemon answers. Hooks are served from the snapshots meanwhile.
at_start = Handlers[Step]()
# Each runs on its own thread until the event is set, and uses no CPU while it waits.
service = Handlers[Callable[[Store, threading.Event], None]]()
device_service = Handlers[Callable[[Device, threading.Event], None]]()
# Fields for `status`.
status_part = Handlers[Callable[[Store], dict[str, Any]]]()
device_status_part = Handlers[Callable[[Device], dict[str, Any]]]()
# Given the forgotten episodes and all items derived from them, just before they are deleted: remove what else
# holds their words. Afterwards every `store.part` is made anew, and the steps see those sessions again.
on_forget = Handlers[Callable[[Store, Sequence[Item]], None]]()
# The session-start text for a project's id (None: anywhere else), without side effects. A hook that finds no
# daemon serves it from a snapshot.
standing = Handlers[Callable[[Store, str | None], str]]()


def open_to_agents[F: Callable[..., Any]](function: F) -> F:
    """Marks an op that gives away nothing of any project, and so needs no `view` to answer an agent."""
    OPEN_TO_AGENTS.add(function)
    return function


def _for_events[F: Callable[..., Any]](
    table: dict[str, Handlers[F]], events: tuple[str, ...], order: int
) -> Callable[[F], F]:
    def add(function: F) -> F:
        for event in events:
            table[event].at(order)(function)
        return function

    return add


def hook(*events: str, order: int = 50) -> Callable[[StoreHook], StoreHook]:
    """Answer these hook events, within milliseconds. A handler that raises is skipped, and the person is told."""
    return _for_events(HOOKS, events, order)


def device_hook(*events: str, order: int = 50) -> Callable[[DeviceHook], DeviceHook]:
    """Like `hook`, on the device and before the store is asked. Slow work belongs on a `device_service`."""
    return _for_events(DEVICE_HOOKS, events, order)


def step(order: int = 50) -> Callable[[Step], Step]:
    """Reflection work: run in the background once new episodes have their vectors, and by `reflect`."""
    return STEPS.at(order)
