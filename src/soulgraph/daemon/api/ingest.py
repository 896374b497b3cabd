"""Imports and live capture."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain
from soulgraph.core.messages import DocumentVersion, Message, Rewind
from soulgraph.core.times import iso
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent
from soulgraph.daemon.registry import device_hook, device_op, device_service, device_status_part, op, step
from soulgraph.graph import episodes
from soulgraph.ingest import pauses
from soulgraph.ingest.collector import Collector
from soulgraph.ingest.live_capture import SECOND_LOOKS, LiveCapture
from soulgraph.ingest.redact import redact
from soulgraph.ingest.repair import OldImportRepair
from soulgraph.ingest.sources import history_paths
from soulgraph.reflection import rewinds
from soulgraph.reflection.helper_sessions import prompts_of_helpers
from soulgraph.store import documents
from soulgraph.store.store import Store

AFTER_RECALL = 0.3  # seconds; a prompt's own recall goes first


def _collector(device: Device) -> Collector:
    def refuse(op: str, /, **args: Any) -> NoReturn:
        raise SoulgraphError(f"Nothing is stored until the settings are right. {device.settings.problems[0]}")

    call = refuse if device.settings.holds_capture else device.call
    return Collector(device.home, device.settings.ingest, call)


def _live_capture(device: Device) -> LiveCapture:
    return LiveCapture(device.part(_collector))


def _repair(device: Device) -> OldImportRepair:
    return OldImportRepair(device.part(_collector))


@device_op
def import_(device: Device, *, paths: list[Path], wait: bool = True, again: bool = False) -> dict[str, Any]:
    """Takes absolute paths; none means this device's history. Without `wait`, vectors follow in the background."""
    device.part(_repair).mend()
    report = device.part(_collector).collect(paths or history_paths(), again=again)
    device.part(_repair).mend(again="export" in report.formats)  # an export may be one of 0.1.0
    if wait:
        device.call("settle")
    return report.to_json()


@op
def revise_documents(store: Store, *, versions: list[DocumentVersion]) -> None:
    for version in versions:
        documents.revise(store, version)


@op
def abandon(store: Store, *, taken_back: list[Rewind]) -> None:
    rewinds.mark(store, taken_back)


@op
def add_attachments(store: Store, *, messages: list[Message]) -> None:
    """Complete the messages that 0.1.0 stored without their attachments."""
    whole = {message.id: message for message in messages}
    completed = [
        replace(episode, text=message.text, pasted=message.pasted)
        for episode in episodes.by_id(store.graph, whole)
        if (message := whole[episode.id]).text.startswith(f"{episode.text}\n\n")
    ]
    if completed:
        with store.reflecting:
            store.put(one for one in completed if episodes.known(store.graph, [one.id]))  # unless just forgotten


@op
def stored_sessions(store: Store) -> list[str]:
    return [row["session"] for row in episodes.sessions(store.graph)]


@op
def disown(store: Store, *, ids: list[str], without_transcript: list[str]) -> None:
    """Mark these prompts as a program's, and those of any other tool's session among the ones named."""
    rewinds.disown(store, [*ids, *(prompt.id for prompt in prompts_of_helpers(store, without_transcript))])


@device_op
def mend(device: Device) -> None:
    """Returns once all that an earlier version wrongly stored as the person's is marked."""
    if not device.settings.holds_capture:
        device.part(_repair).mend()


@device_service
def mend_at_start(device: Device, stopping: threading.Event) -> None:
    mend(device)


@step(order=5)
def remove_abandoned_evidence(store: Store) -> None:
    rewinds.remove_derived(store)


@device_op
def capture_now(device: Device) -> None:
    """Returns once all that hooks have reported so far is stored."""
    device.part(_live_capture).catch_up(early=True)


@device_hook("SessionStart", "UserPromptSubmit", "Stop", "SubagentStop", "PreCompact", "SessionEnd", order=10)
def capture(device: Device, event: HookEvent) -> None:
    transcript = Path(event.text("transcript_path"))
    if transcript.is_absolute():
        is_start = event.name in ("SessionStart", "UserPromptSubmit")
        device.part(_live_capture).notice(transcript, (AFTER_RECALL,) if is_start else (0.0, *SECOND_LOOKS))


@device_service
def keep_capturing(device: Device, stopping: threading.Event) -> None:
    redact("")  # loads the rules, which the first prompt would otherwise wait for
    capture = device.part(_live_capture)
    capture.sweep()
    capture.run(stopping)


def capture_error(device: Device) -> str | None:
    error = device.part(_live_capture).error
    return explain(error, device.home) if isinstance(error, Exception) else error


@device_status_part
def capture_status(device: Device) -> dict[str, Any]:
    since = None
    with suppress(SoulgraphError):  # it is among the problems
        since = pauses.paused_since(device.home)
    return {"paused_since": since and iso(since), "capture_error": capture_error(device)}
