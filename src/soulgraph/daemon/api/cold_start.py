"""The daemon's half of `hooks.cold`: replay the spooled events, and keep the session-start snapshot."""

import json
import threading
from dataclasses import replace
from typing import Any

from soulgraph.config.paths import Home, write_atomically
from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply, compose
from soulgraph.daemon.hook_events import ask_all, read_event
from soulgraph.daemon.registry import device_hook, device_op, device_service, op, service
from soulgraph.daemon.workers import Bell
from soulgraph.store.store import Store

ELSEWHERE = ""  # the snapshot's key for a folder in no known project


@op
def standing(store: Store) -> dict[str, Any]:
    """SessionStart's output for each folder that is known to be a project."""

    def output(project_id: str | None) -> dict[str, Any]:
        return compose("SessionStart", (Reply(context=part(store, project_id)) for part in registry.standing))

    snapshot = {ELSEWHERE: output(None)}
    for project in store.projects.all():
        if project.paths:
            snapshot |= dict.fromkeys(project.paths, output(project.id))
    return snapshot


def _save(home: Home, snapshot: dict[str, Any]) -> None:
    content = json.dumps(snapshot).encode()
    if not home.snapshot.exists() or home.snapshot.read_bytes() != content:
        write_atomically(home.snapshot, content)


@device_op
def refresh_snapshot(device: Device) -> None:
    _save(device.home, device.call("standing"))


@service
def keep_snapshot(store: Store, stopping: threading.Event) -> None:
    bell = Bell(store)
    while not stopping.is_set():
        bell.wait()
        bell.wait_for_quiet()
        with store.reflecting:
            _save(store.home, standing(store))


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
