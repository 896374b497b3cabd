"""Hook handling: parses a hook's input into an event, runs the event's pipeline, and encodes the reply."""

import json
import logging
from collections.abc import Callable, Iterable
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
    combined,
    fitted,
)
from soulgraph.core.failures import note_failure
from soulgraph.core.places import branch_of, locate
from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.steps.capture import may_be_kept
from soulgraph.guards.reminders import Reminders
from soulgraph.hooks.cold import session_start_text
from soulgraph.ingest.privacy import clean_failure
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.files import OpenedFiles
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store
from soulgraph.store.usage import Use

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
    pipeline = pipelines.BY_EVENT[type(event)]
    replies = _run(pipeline.on_device, device, event)
    postponed = agent.postponed_event(event, payload)
    earlier = _answer_postponed(device, _prepared(postponed, interactive=event.interactive)) if postponed else []
    # At other events the store only offers context, and would log as given what the agent then drops.
    needs_store = event.accepts.context or isinstance(event, TurnEnded | SessionEnded)
    if pipeline.in_store and needs_store and not any(reply.final for reply in replies):
        observed = _attempt(pipeline.observe, device, event) if pipeline.observe else None
        replies += _ask_the_store(device, cast(StoreEvent, replace(event, observed=observed or Observed())))
    output = write_output(agent, event, replies, earlier)
    return orjson.dumps(output) if output else b""


def take_back(device: Device, argument: str, raw: bytes, seconds: float) -> None:
    """Tell the store that the answer to this hook call, which began so many seconds ago, never reached the agent."""
    _, event = read_hook(argument, json.loads(raw))
    if event and event.session:
        device.call(
            ops.take_back_answer, session=event.session, subagent=event.subagent, hook=event.hook, seconds=seconds
        )


def answer_in_store(store: Store, event: StoreEvent) -> list[Reply]:
    began = store.now()
    replies = _run(pipelines.BY_EVENT[type(event)].in_store, store, event)
    if event.accepts.context_bytes and not event.accepts.fits(combined(replies).context):
        withdraw(store, event, began)  # its end will be left out
    if replies:
        sent = fitted(combined(replies), event.accepts)
        count_injected(store, event, context_budget.tokens(sent.context + sent.reason), store.now())
    return replies


def count_injected(store: Store, event: StoreEvent, tokens: int, at: float) -> None:
    if tokens:
        project_id = store.projects.id_at(event.place)
        store.usage.add(Use(at, "injected", tokens, 0, project_id, event.kind, event.conversation, event.hook))


def withdraw(store: Store, event: Event, since: float) -> None:
    """Count what this event's hook was given since that time as not given, so that it is offered again."""
    store.cached(InjectionLog).withdraw(event.conversation, event.hook, since)
    store.cached(Reminders).reset((event.session, event.subagent))
    store.cached(OpenedFiles).reset(event.conversation)
    store.cached(Feedback).watch(event.conversation, "", {})


def replay_spool(device: Device) -> None:
    """Run the device's steps for the events that hooks saved while no daemon answered."""
    for path in sorted(device.home.spool.glob("*.json")):
        try:
            payload, at = json.loads(path.read_bytes()), path.stat().st_mtime
            _, event = read_hook(payload["hook_event_name"], payload)
            if event:
                late = replace(_prepared(event, interactive=False), late=True)
                _run(pipelines.BY_EVENT[type(event)].on_device, device, late)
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


def _answer_postponed(device: Device, event: Event) -> list[Reply]:
    """Run the store's steps for an event whose own hook ran only the device's."""
    observe = pipelines.BY_EVENT[type(event)].observe
    observed = _attempt(observe, device, event) if observe else None
    return _ask_the_store(device, cast(StoreEvent, replace(event, observed=observed or Observed())))


def _ask_the_store(device: Device, event: StoreEvent) -> list[Reply]:
    """Send the event to the store, and return the replies of the store's steps.

    Text that may not be stored is not sent, so no step can act on it or invite the agent to save it.
    """
    if isinstance(event, ToolCall) or not may_be_kept(device, event):  # a tool call may hold a secret file's text
        if isinstance(event, PromptSubmitted | ToolFinished):
            return []
        event = replace(event.with_texts(lambda _: ""), transcript="")
    try:
        replies = [Reply(**reply) for reply in device.call(ops.answer_event, event=event)]
    except Exception as error:  # what the device has decided, such as a guard's question, must still be sent
        log.exception("The store failed on %s", event.hook)
        note_failure(device.failures, "recall", "Recall has stopped.", error, device.home)
        return []
    device.failures.pop("recall", None)
    return replies


def _run[T: (Store, Device)](steps: Iterable[Callable[[T, Event], Reply | None]], side: T, event: Event) -> list[Reply]:
    """Run the steps in order and collect their replies, stopping after one that is final."""
    replies = []
    for step in steps:
        if reply := _attempt(step, side, event):
            replies.append(reply)
            if reply.final:
                break
    return replies


def _attempt[T: (Store, Device), R](step: Callable[[T, Event], R], side: T, event: Event) -> R | None:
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
