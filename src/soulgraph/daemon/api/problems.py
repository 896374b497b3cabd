"""What is not working, and the cure. Sessions, `status`, `doctor` and the web page all get it from here."""

import shutil
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.core.times import day
from soulgraph.daemon.api.cognition import Scheduler
from soulgraph.daemon.api.ingest import capture_error
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import device_hook, device_service, device_status_part, hook, status_part
from soulgraph.hooks import notices
from soulgraph.ingest import pauses
from soulgraph.install import registration
from soulgraph.install.context import CheckResult
from soulgraph.store.store import Store

LOW_DISK = 200 * 2**20


def _of_device(device: Device) -> list[CheckResult]:
    """An outage of the server is one problem, however many parts it stops."""
    found = list(_all_of_device(device))
    if "server" in device.failures and (url := device.settings.server.url):
        return [one for one in found if one.subject == "server" or url not in one.detail]
    return found


def _all_of_device(device: Device) -> Iterator[CheckResult]:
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
    elif device.settings.holds_capture:
        detail = "Capture and recall wait until config.toml is right, since it may exclude a project. Nothing is lost."
        yield CheckResult("failure", "capture", detail)
    elif why := capture_error(device):
        detail = f"The last transcript was not stored: {why} Once that is put right, `soulgraph import` catches up."
        yield CheckResult("failure", "capture", detail)
    yield from (CheckResult("failure", subject, detail) for subject, detail in list(device.failures.items()))


def _of_store(store: Store) -> Iterator[CheckResult]:
    if problem := store.index.problem:
        yield CheckResult("warning", "model", f"{problem}. Recall uses keywords alone, and the model is tried again.")
    for step, why in store.state.get("failed_steps", {}).items():
        detail = f"Reflection failed at {step} ({why}). It is retried; `soulgraph reflect` tries now."
        yield CheckResult("failure", "reflection", detail)
    yield from (CheckResult("failure", subject, detail) for subject, detail in list(store.failures.items()))


def _notice(home: Home, event: HookEvent, found: Iterable[CheckResult]) -> Reply | None:
    text = "" if event.late else notices.untold(home, event.session, ((one.subject, one.detail) for one in found))
    return Reply(notice=text) if text else None


@device_hook(*notices.EVENTS, order=85)
def tell_of_the_device(device: Device, event: HookEvent) -> Reply | None:
    return _notice(device.home, event, _of_device(device))


@hook(*notices.EVENTS, order=100)  # last, so that a failure on this very event is told at once
def tell_of_the_store(store: Store, event: HookEvent) -> Reply | None:
    return _notice(store.home, event, _of_store(store))


@status_part
def store_problems(store: Store) -> dict[str, Any]:
    scheduled = [CheckResult("warning", "scheduled work", problem) for problem in store.part(Scheduler).problems]
    return {"problems": [asdict(one) for one in (*_of_store(store), *scheduled)]}


@device_status_part
def device_problems(device: Device) -> dict[str, Any]:
    hooks = registration.examine(device.home)
    return {"problems": [asdict(one) for one in (hooks, *_of_device(device)) if one.level != "ok"]}


@device_service
def drop_old_marks(device: Device, stopping: threading.Event) -> None:
    notices.drop_old_marks(device.home)
