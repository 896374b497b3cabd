"""From the bytes of a hook to the bytes of its answer."""

import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import orjson

from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply, compose
from soulgraph.ingest.places import branch_of, locate
from soulgraph.ingest.redact import redact

LONGEST_TEXT = 200_000  # of any one field; the whole of a longer prompt still arrives through its transcript
DEEPEST = 8
NEVER_REDACTED = ("session_id", "transcript_path", "agent_transcript_path", "cwd")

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
        replies += [Reply(**reply) for reply in device.call("hook", event=event)]
    output = compose(name, replies)
    return orjson.dumps(output) if output else b""


def read_event(name: str, payload: dict[str, Any], *, interactive: bool) -> HookEvent:
    kept = {key: value if key in NEVER_REDACTED else _redacted(value, 1) for key, value in payload.items()}
    event = HookEvent(name, interactive=interactive, payload=kept)
    cwd = event.text("cwd") or None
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
        return redact(value[:LONGEST_TEXT].encode(errors="replace").decode())
    if isinstance(value, dict):
        return {key: _redacted(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_redacted(inner, depth + 1) for inner in value]
    return value


def ask_all[T](handlers: Iterable[Callable[[T, HookEvent], Reply | None]], side: T, event: HookEvent) -> list[Reply]:
    replies = []
    for handler in handlers:
        try:
            reply = handler(side, event)
        except Exception:
            log.exception("%s failed on %s", handler.__name__, event.name)
            continue
        if reply:
            replies.append(reply)
            if reply.final:
                break
    return replies
