"""Code-diff signals from files: at each prompt, see what became of the agent's edits of the turn before."""

import queue
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent
from soulgraph.daemon.registry import device_hook, device_op, device_service, op
from soulgraph.graph import episodes, signals
from soulgraph.ingest.redact import redact
from soulgraph.ingest.secret_files import is_secret_file
from soulgraph.reflection.signals import diffs, step
from soulgraph.reflection.signals.exchanges import EDITS
from soulgraph.store.store import Store

_LARGEST = 200_000  # bytes of one file
_MOST = 12  # files of one turn


class Watch:
    """The files of each session's last turn as the agent left them, held in memory until the next prompt."""

    def __init__(self, device: Device) -> None:
        self.events: queue.Queue[tuple[str, str]] = queue.Queue()
        self.left: dict[str, dict[str, tuple[dict[str, Any], str]]] = {}


@device_hook("Stop", "UserPromptSubmit", order=90)
def note_turn(device: Device, event: HookEvent) -> None:
    if event.session and event.interactive and not event.late:
        device.part(Watch).events.put((event.name, event.session))


@device_service
def watch_files(device: Device, stopping: threading.Event) -> None:
    events = device.part(Watch).events
    while not stopping.is_set():
        _handle(device, *events.get())


@device_op
def compare_files_now(device: Device) -> None:
    events = device.part(Watch).events
    while not events.empty():
        _handle(device, *events.get())


def _read(path: str) -> str | None:
    if is_secret_file(path):
        return None
    try:
        file = Path(path)
        return file.read_text() if file.is_absolute() and file.is_file() and file.stat().st_size <= _LARGEST else None
    except (OSError, ValueError):
        return None


def _handle(device: Device, name: str, session: str) -> None:
    left = device.part(Watch).left
    if name == "Stop":
        device.call("capture_now")
        edits = device.call("last_edits", session=session)
        left.pop(session, None)
        left[session] = {edit["path"]: (edit, text) for edit in edits if (text := _read(edit["path"])) is not None}
        for idle in list(left)[:-20]:
            del left[idle]
        return
    found = []
    for path, (edit, before) in left.pop(session, {}).items():
        now = _read(path)
        if now is not None and now != before:
            written = before if edit["tool"] == "Write" else edit["new"] or ""
            reworks = (
                diffs.compare(path, written, now, replaced=edit["old"] or "", is_whole=True)
                if written in before
                else []
            )
            found += [(path, rework.change, redact(rework.lesson), edit["at"]) for rework in reworks]
    if found:
        device.call("store_reworks", session=session, reworks=found)


@op
def last_edits(store: Store, *, session: str) -> list[dict[str, Any]]:
    """The agent's last edit of each file that it changed since the session's latest prompt."""
    since = max(signals.prompt_times(store.graph, [session]).get(session, [0]))
    done = [
        a
        for a in signals.actions_with_tools(store.graph, [session], EDITS)
        if a.at >= since and a.outcome in ("ok", "unknown")
    ]
    return [asdict(action) for action in {action.path: action for action in done if action.path}.values()][-_MOST:]


@op
def store_reworks(store: Store, *, session: str, reworks: list[tuple[str, str, str, float]]) -> None:
    """Each is cited by the prompt that the reworked edit answered."""
    with store.reflecting:
        prompts = sorted(episodes.prompts_of(store.graph, [session]), key=lambda episode: episode.at)
        for path, change, lesson, at in reworks:
            for episode in [prompt for prompt in prompts if prompt.at <= at][-1:]:
                step.write(store, diffs.signals_of(episode, path, diffs.Rework(change, lesson), seen_in="file"))
