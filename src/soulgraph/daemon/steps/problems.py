"""Reports of what is not working, and how to fix it. Sessions, `status`, `doctor` and the web page all use them."""

import shutil
from collections.abc import Iterable, Iterator

from soulgraph import llm
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.events import Event, Reply, SessionStarted
from soulgraph.core.failures import REPORTED_SEPARATELY, explain
from soulgraph.core.paths import Home
from soulgraph.core.times import day
from soulgraph.daemon import model_worker
from soulgraph.daemon.device import Device
from soulgraph.hooks import notices
from soulgraph.ingest import pauses
from soulgraph.install.context import CheckResult
from soulgraph.store.store import Store

LOW_DISK = 200 * 2**20
_TOLD = "model:told"  # state key: the day on which the person was last told that the model's work is held up


def tell_of_the_device(device: Device, event: Event) -> Reply | None:
    return _notice(device.home, event, of_device(device))


def tell_of_the_store(store: Store, event: Event) -> Reply | None:
    return _notice(store.home, event, of_store(store))


def tell_when_the_model_is_held_up(store: Store, event: SessionStarted) -> Reply | None:
    """Tell the person, at most once a day, if the back end's queue is stuck, so that reading never stalls unnoticed."""
    is_on = llm.open_backend(store) and store.settings.model.background
    if not is_on or not event.interactive or store.state.get(_TOLD) == day(store.now()):
        return None
    if not (problem := model_worker.queue_status(store)["problem"]):
        return None
    store.state.set(_TOLD, day(store.now()))
    return Reply(notice=f"soulgraph's model is held up. {problem}")


def _notice(home: Home, event: Event, found: Iterable[CheckResult]) -> Reply | None:
    """Return one notice for those of the problems that this session has not been told about."""
    text = "" if event.late else notices.new_notice(home, event.session, ((one.subject, one.detail) for one in found))
    return Reply(notice=text) if text else None


def of_device(device: Device) -> Iterator[CheckResult]:
    if device.settings.problems:
        yield CheckResult("failure", "settings", " ".join(device.settings.problems))
    if (free := shutil.disk_usage(device.home.root).free) < LOW_DISK:
        detail = f"The disk that holds {device.home.root} is nearly full ({free >> 20} MB left). Free some space."
        yield CheckResult("failure", "disk", detail)
    try:
        since = pauses.paused_since(device.home)
    except SoulgraphError as error:
        yield CheckResult("failure", "capture", str(error))
        return
    if since:
        detail = f"Capture and recall are paused since {day(since)}. `soulgraph resume` turns them on."
        yield CheckResult("warning", "capture", detail)
    elif device.settings.blocks_capture:
        detail = "Capture and recall wait until config.toml is right, since it may exclude a project. Nothing is lost."
        yield CheckResult("failure", "capture", detail)
    elif (why := capture_error(device)) and not isinstance(device.live_capture.error, REPORTED_SEPARATELY):
        detail = f"The last transcript was not stored: {why} Once that is put right, `soulgraph import` catches up."
        yield CheckResult("failure", "capture", detail)
    yield from (CheckResult("failure", subject, detail) for subject, detail in list(device.failures.items()))


def of_store(store: Store) -> Iterator[CheckResult]:
    if outage := store.graph.outage:
        detail = f"Recall has stopped. {outage} Conversations are stored once it is back."
        yield CheckResult("failure", "database", detail)
    if problem := store.index.problem:
        yield CheckResult("warning", "model", f"{problem}. Recall uses keywords alone, and the model is tried again.")
    for step, why in store.state.get("failed_steps", {}).items():
        detail = f"Reflection failed at {step} ({why}). It is retried; `soulgraph reflect` tries now."
        yield CheckResult("failure", "reflection", detail)
    yield from (CheckResult("failure", subject, detail) for subject, detail in list(store.failures.items()))


def capture_error(device: Device) -> str | None:
    error = device.live_capture.error
    return explain(error, device.home) if isinstance(error, Exception) else error
