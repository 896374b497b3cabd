"""Runs the steps of a hook's pipeline, on the device or in the store, so that one step's failure spares the others."""

import logging
from collections.abc import Callable, Iterable

from soulgraph.core.events import Event, Reply
from soulgraph.core.failures import note_failure
from soulgraph.daemon.device import Device
from soulgraph.store.store import Store

log = logging.getLogger(__name__)


def run_steps[T: (Store, Device)](
    steps: Iterable[Callable[[T, Event], Reply | None]], side: T, event: Event
) -> list[Reply]:
    """Run the steps in order and collect their replies, stopping after one that is final."""
    replies = []
    for step in steps:
        if reply := attempt(step, side, event):
            replies.append(reply)
            if reply.final:
                break
    return replies


def attempt[T: (Store, Device), R](step: Callable[[T, Event], R], side: T, event: Event) -> R | None:
    """Run one step. If it raises, record the failure and return None."""
    name = step.__name__
    try:
        result = step(side, event)
    except Exception as error:
        log.exception("%s failed on %s", name, event.hook)
        note_failure(side.failures, name, f"The step {name} of the {event.hook} hook is skipped.", error, side.home)
        return None
    side.failures.pop(name, None)
    return result
