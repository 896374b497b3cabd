"""The device's half of a hook: it parses the input into an event, runs the pipeline, and encodes the reply."""

import json
import logging
from contextlib import suppress
from dataclasses import replace
from typing import cast

import orjson

from soulgraph.agents import read_hook, write_output
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.events import (
    Event,
    Observed,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    StoreEvent,
    ToolCall,
    ToolFinished,
    TurnEnded,
)
from soulgraph.core.failures import note_failure
from soulgraph.core.places import branch_of, locate
from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.step_runner import attempt, run_steps
from soulgraph.daemon.steps.capture import may_be_kept
from soulgraph.hooks.cold import session_start_text
from soulgraph.ingest.privacy import clean_failure
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.reflection import context_budget

LONGEST_TEXT = 200_000  # of any one field; the whole of a longer prompt still arrives through its transcript

log = logging.getLogger(__name__)


def answer(device: Device, argument: str, entrypoint: str, raw: bytes) -> bytes:
    """Handle one hook call, and return the bytes that the hook should print.

    `argument` names the agent's hook. `entrypoint` is Claude Code's name for how it was started.
    """
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        return b""
    if not isinstance(payload, dict):
        return b""
    agent, event = read_hook(argument, payload)
    if not event:
        return b""
    event = _prepared(event, interactive=event.interactive and not entrypoint.startswith("sdk"))
    replies = run_steps(pipelines.BY_EVENT[type(event)].on_device, device, event)
    earlier = []
    if postponed := agent.postponed_event(event, payload):
        postponed = replace(postponed, accepts=event.accepts)
        earlier = _ask_the_store(device, _prepared(postponed, interactive=event.interactive))
    # At other events the store only offers context, and would log as given what the agent then drops.
    needs_store = event.accepts.context or isinstance(event, TurnEnded | SessionEnded)
    if needs_store and not any(reply.final for reply in replies):
        replies += _ask_the_store(device, event)
    output = write_output(agent, event, replies, earlier)
    return orjson.dumps(output) if output else b""


def take_back(device: Device, argument: str, raw: bytes, seconds: float) -> None:
    """Tell the store that the answer to this hook call, which began so many seconds ago, never reached the agent."""
    _, event = read_hook(argument, json.loads(raw))
    if event and event.session:
        device.call(
            ops.take_back_answer, session=event.session, subagent=event.subagent, hook=event.hook, seconds=seconds
        )


def replay_spool(device: Device) -> None:
    """Run the device's steps for the events that hooks saved while no daemon answered."""
    for path in sorted(device.home.spool.glob("*.json")):
        try:
            payload, at = json.loads(path.read_bytes()), path.stat().st_mtime
            _, event = read_hook(payload["hook_event_name"], payload)
            if event:
                late = replace(_prepared(event, interactive=False), late=True)
                run_steps(pipelines.BY_EVENT[type(event)].on_device, device, late)
                if isinstance(late, SessionStarted) and late.accepts.context:
                    _count_snapshot(device, late, at)
        except (OSError, ValueError, KeyError, ImportError):
            pass  # another thread took it, or it is damaged; the transcript is read at its next event
        path.unlink(missing_ok=True)


def _count_snapshot(device: Device, event: SessionStarted, at: float) -> None:
    """Tell the store the size of the text that a hook served from the snapshot."""
    if tokens := context_budget.tokens(session_start_text(device.home, event.cwd)):
        with suppress(SoulgraphError):  # such as a server of an earlier release
            device.call(ops.count_snapshot, event=replace(event, transcript=""), tokens=tokens, at=at)


def _prepared(event: Event, *, interactive: bool) -> Event:
    """Return the event with its texts clipped and redacted, and its place and branch filled in."""
    if isinstance(event, ToolFinished) and event.command:
        event = clean_failure(event)
    return replace(
        event.with_texts(lambda text: redact(text[:LONGEST_TEXT])),
        interactive=interactive,
        place=locate(event.cwd) if event.cwd else None,
        branch=branch_of(event.cwd) if event.cwd else None,
    )


def _ask_the_store(device: Device, event: Event) -> list[Reply]:
    """Send the event to the store, and return the replies of the store's steps.

    Text that may not be stored is not sent, so no step can act on it or invite the agent to save it.
    """
    pipeline = pipelines.BY_EVENT[type(event)]
    if not pipeline.in_store:
        return []
    if pipeline.observe:
        event = replace(event, observed=attempt(pipeline.observe, device, event) or Observed())
    if isinstance(event, ToolCall) or not may_be_kept(device, event):  # a tool call may hold a secret file's text
        if isinstance(event, PromptSubmitted | ToolFinished):
            return []
        event = replace(event.with_texts(lambda _: ""), transcript="")
    try:
        replies = [Reply(**reply) for reply in device.call(ops.answer_event, event=cast(StoreEvent, event))]
    except Exception as error:  # what the device has decided, such as a guard's question, must still be sent
        log.exception("The store failed on %s", event.hook)
        note_failure(device.failures, "recall", "Recall has stopped.", error, device.home)
        return []
    device.failures.pop("recall", None)
    return replies
