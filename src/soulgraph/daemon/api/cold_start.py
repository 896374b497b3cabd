"""The daemon's half of `hooks.cold`: replay the spooled events, and keep the snapshots of principles and guards."""

import json
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from soulgraph.core.paths import write_atomically
from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply, compose
from soulgraph.daemon.hook_events import ask_all, read_event
from soulgraph.daemon.registry import device_hook, device_op, device_service, op, service
from soulgraph.daemon.workers import Bell
from soulgraph.guards.enforcing import ELSEWHERE
from soulgraph.guards.repository import GuardRepository
from soulgraph.store.store import Store


@op
def standing(store: Store) -> dict[str, Any]:
    """SessionStart's output for each folder that is known to be a project."""

    def output(project_id: str | None) -> dict[str, Any]:
        return compose("SessionStart", (Reply(context=part(store, project_id)) for part in registry.standing))

    return _by_folder(store, output)


@op
def standing_guards(store: Store) -> dict[str, Any]:
    """The active guards for each such folder. Empty if there is none anywhere."""
    snapshot = _by_folder(
        store, lambda project_id: [one.to_json() for one in store.part(GuardRepository).active(project_id)]
    )
    return snapshot if any(snapshot.values()) else {}


def _by_folder(store: Store, of_project: Callable[[str | None], Any]) -> dict[str, Any]:
    snapshot = {ELSEWHERE: of_project(None)}
    for project in store.projects.all():
        if project.paths:
            snapshot |= dict.fromkeys(project.paths, of_project(project.id))
    return snapshot


def _save(path: Path, snapshot: dict[str, Any]) -> None:
    content = json.dumps(snapshot).encode()
    if not snapshot:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def save_guards(store: Store) -> None:
    _save(store.home.guards, standing_guards(store))


def save_snapshots(store: Store) -> None:
    with store.reflecting:
        save_guards(store)
        _save(store.home.snapshot, standing(store))


@device_op
def refresh_snapshot(device: Device) -> None:
    _save(device.home.guards, device.call("standing_guards"))
    _save(device.home.snapshot, device.call("standing"))


@service
def keep_snapshot(store: Store, stopping: threading.Event) -> None:
    bell = Bell(store)
    while not stopping.is_set():
        bell.wait()
        bell.wait_for_quiet()
        save_snapshots(store)


@device_op
def replay_spool(device: Device) -> None:
    for path in sorted(device.home.spool.glob("*.json")):
        try:
            payload = json.loads(path.read_bytes())
            event = read_event(payload["hook_event_name"], payload, interactive=False)
            ask_all(registry.DEVICE_HOOKS.get(event.name, ()), device, replace(event, late=True))
        except (OSError, ValueError, KeyError):
            pass  # another thread took it, or it is damaged; the transcript is read at its next event
        path.unlink(missing_ok=True)


@device_service
def replay_at_start(device: Device, stopping: threading.Event) -> None:
    replay_spool(device)
    if not stopping.wait(2):  # a hook that found no socket just before it appeared is still writing
        replay_spool(device)


@device_hook("SessionStart", "Stop", order=0)
def replay_after_timeouts(device: Device, event: HookEvent) -> None:
    if not event.late:
        replay_spool(device)
