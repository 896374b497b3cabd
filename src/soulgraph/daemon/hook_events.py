"""From the bytes of a hook to the bytes of its answer."""

import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from soulgraph.core.failures import explain
from soulgraph.core.places import branch_of, locate
from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import AT_HAND, HookEvent, Reply, compose
from soulgraph.ingest import privacy
from soulgraph.ingest.readers.claude_folders import opening_field
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store

LONGEST_TEXT = 200_000  # of any one field; the whole of a longer prompt still arrives through its transcript
DEEPEST = 8
NEVER_REDACTED = ("session_id", "transcript_path", "agent_transcript_path", "cwd")
# What the store is still told of an event whose words may not be kept.
WORDLESS = ("source", "agent_id", "stop_hook_active", AT_HAND)

log = logging.getLogger(__name__)


def answer(device: Device, name: str, entrypoint: str, raw: bytes) -> bytes:
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        return b""
    if not isinstance(payload, dict):
        return b""
    event = read_event(name, payload, interactive=not entrypoint.startswith("sdk"))
    replies = ask_all(registry.DEVICE_HOOKS.get(name, ()), device, event)
    if name in registry.HOOKS and not any(reply.final for reply in replies):
        replies += _ask_the_store(device, event)
    output = compose(name, replies)
    return orjson.dumps(output) if output else b""


def may_be_kept(device: Device, event: HookEvent) -> bool:
    """False in a pause and in an excluded project, and whenever that cannot be ruled out."""
    try:
        exclude, transcript = device.settings.ingest.exclude, Path(event.text("transcript_path"))
        began = opening_field(transcript, "cwd") if exclude and transcript.is_file() else None
        is_kept = not device.settings.holds_capture and privacy.is_remembered(device.home, exclude, event.cwd, began)
    except Exception as error:
        log.exception("The privacy filter failed")
        why = explain(error, device.home)
        device.failures["privacy"] = f"Recall is off, since pauses and exclusions cannot be checked. {why}"
        return False
    device.failures.pop("privacy", None)
    return is_kept


def _ask_the_store(device: Device, event: HookEvent) -> list[Reply]:
    """What may not be kept goes no further, so that no feature can act on it or invite saving it."""
    if "tool_input" in event.payload or not may_be_kept(device, event):  # a call may write to a secret file
        if event.name == "UserPromptSubmit":
            return []
        event = replace(event, payload={key: value for key, value in event.payload.items() if key in WORDLESS})
    try:
        replies = [Reply(**reply) for reply in device.call("hook", event=event)]
    except Exception as error:  # what the device has decided, such as a guard's question, must still be sent
        log.exception("The store failed on %s", event.name)
        device.failures["recall"] = f"Recall has stopped. {explain(error, device.home)}"
        return []
    device.failures.pop("recall", None)
    return replies


def read_event(name: str, payload: dict[str, Any], *, interactive: bool) -> HookEvent:
    kept = {key: value if key in NEVER_REDACTED else _redacted(value, 1) for key, value in payload.items()}
    event = HookEvent(name, interactive=interactive, payload=kept)
    cwd = event.text("cwd").encode(errors="replace").decode() or None
    return replace(
        event,
        session=event.text("session_id") or None,
        cwd=cwd,
        place=locate(cwd) if cwd else None,
        branch=branch_of(cwd) if cwd else None,
    )


def _redacted(value: Any, depth: int) -> Any:
    if depth > DEEPEST:
        return None
    if isinstance(value, str):
        return redact(value[:LONGEST_TEXT])
    if isinstance(value, dict):
        return {key: _redacted(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_redacted(inner, depth + 1) for inner in value]
    return value


def ask_all[T: (Store, Device)](
    handlers: Iterable[Callable[[T, HookEvent], Reply | None]], side: T, event: HookEvent
) -> list[Reply]:
    replies = []
    for handler in handlers:
        try:
            reply = handler(side, event)
        except Exception as error:
            log.exception("%s failed on %s", handler.__name__, event.name)
            why = explain(error, side.home)
            side.failures[handler.__name__] = f"The step {handler.__name__} of the {event.name} hook is skipped. {why}"
            continue
        side.failures.pop(handler.__name__, None)
        if reply:
            replies.append(reply)
            if reply.final:
                break
    return replies
