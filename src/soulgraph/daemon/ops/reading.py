"""Ops by which a model reads the history: through the back end, or as the person's own agent."""

import time
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from soulgraph.core.errors import NotFound
from soulgraph.core.times import parse_time
from soulgraph.daemon import model_worker
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.ops.arguments import LimitOrAll
from soulgraph.guards import adopt
from soulgraph.llm import consent, queue, required_backend
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.model import ModelStatus, ModelTest
from soulgraph.protocol.results.reading import (
    Estimate,
    HandedTask,
    LoggedChange,
    LoggedReading,
    ReadingOutcome,
    UnreadProject,
)
from soulgraph.reflection.reading import backlog, by_agent, by_backend, in_turn, log, operations
from soulgraph.reflection.reading.evidence import NOT_SAID
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Operations = Annotated[list[Any], Field(max_length=1000)]

_TRANSCRIPT_LAG = 1.0  # seconds: the client writes its transcript late, so a quick model can quote a prompt too early


def _start_time(since: str | None) -> float:
    return parse_time(since) if since else 0


def _estimate(store: Store, since: str | None, project_id: str | None) -> Estimate:
    found = backlog.unread(store, _start_time(since))
    return by_backend.estimate(store, [one for one in found if project_id in (None, one.project_id)])


@store_op()
def model_estimate(store: Store, *, since: str | None = None, project: str | None = None) -> Estimate:
    return _estimate(store, since, store.projects.id_of(project))


@store_op()
def start_of_newest(store: Store, *, prompts: int) -> str | None:
    """Return the time after which about `prompts` prompts are unread.

    Returns None if no more than that are unread in all.
    """
    return backlog.start_of_newest(store, prompts)


@store_op()
def model_destination(store: Store) -> str:
    """Describe where the back end sends its input, for the question that asks the person's consent."""
    required_backend(store)
    settings = store.settings.model
    return "your own `claude -p`" if settings.backend == "claude" else urlsplit(settings.url).hostname or settings.url


@store_op()
def agree_to_reading(store: Store, *, since: str | None = None) -> None:
    """Record the person's consent. Their command does the reading next, so the background worker holds off."""
    required_backend(store)
    store.cached(by_backend.SessionActivity).pause_for_command()
    consent.agree(store, _start_time(since))


@store_op()
def read_next(
    store: Store, *, project_id: str, since: str | None = None, agreed_once: bool = False
) -> ReadingOutcome | None:
    """Have the back end read a project's next task. Returns None when the project has no more.

    `agreed_once` means that the person has agreed for this project alone, so nothing else may be sent.
    """
    asked: by_backend.Asked = "once" if agreed_once else "command"
    outcome = by_backend.read_next(store, required_backend(store), project_id or None, _start_time(since), asked)
    adopt.readopt_after_reading(store)
    return outcome


@store_op()
def compare_projects(store: Store) -> ReadingOutcome | None:
    return by_backend.compare(store, required_backend(store))


@device_op()
def unread_here(device: Device, caller: Caller) -> list[UnreadProject]:
    """Catch up with the transcripts and rule files, then list what the calling agent has left to read."""
    device.call(ops.capture_now)
    device.call(ops.repair_old_imports)
    device.call(ops.adopt_rules, cwd=caller.place.path if caller.place else None)
    return device.call.on_behalf_of(caller)(ops.unread_for_agent)


@store_op()
def unread_for_agent(store: Store, view: Visibility) -> list[UnreadProject]:
    return [one.to_json(store, by_agent.SIZE) for one in by_agent.unread(view.as_agent())]


@store_op()
def next_task(store: Store, view: Visibility, *, project: str | None = None) -> HandedTask | None:
    return by_agent.next_task(view.as_agent(), project)


@device_op()
def record(device: Device, caller: Caller, *, operations: Operations, task: str | None = None) -> ReadingOutcome:
    """Apply an agent's answer to a task or, with no task, record what it has just been taught.

    The operations are redacted later, when they are applied. With no task, a quote that is not found is tried once
    more, since the transcript may lag.
    """

    def attempt() -> ReadingOutcome:
        if not task:
            device.call(ops.capture_now)  # the prompt being quoted may not have been stored yet
        return device.call.on_behalf_of(caller)(ops.store_record, given=operations, task=task)

    if not task:
        with suppress(NotFound):
            outcome = attempt()
            if outcome["changes"] or not any(NOT_SAID in reason for reason in outcome["refused"]):
                return outcome
        time.sleep(_TRANSCRIPT_LAG)
    return attempt()


@store_op()
def store_record(store: Store, view: Visibility, *, given: Operations, task: str | None) -> ReadingOutcome:
    """The store's half of `record`."""
    if task:
        outcome = by_agent.answer(view.as_agent(), task, given)
        adopt.readopt_after_reading(store)
        return outcome
    return in_turn.record(store, in_turn.project_quoted(view), [operations.parse(one) for one in given])


@store_op(web=True)
def reading_log(store: Store, *, project: str | None = None, limit: LimitOrAll = 5) -> list[LoggedReading]:
    return log.listed(store, store.projects.id_of(project), limit)


@store_op(web=True)
def undo_reading(store: Store, *, id: str) -> list[LoggedChange]:
    undone = log.undo(store, id)
    adopt.readopt_after_reading(store)
    return undone


@store_op()
def model_status(store: Store) -> ModelStatus:
    return model_worker.status(store)


@store_op()
def model_backfill(store: Store, *, since: str | None = None) -> Estimate:
    """Queue the history for the model."""
    required_backend(store)
    consent.agree(store, _start_time(since))
    estimate = _estimate(store, since, None)
    by_backend.enqueue(store, at_once=True)
    return estimate


@store_op()
def model_run(store: Store) -> ModelStatus:
    """Do now all that is waiting or set aside, as far as the daily cap allows."""
    required_backend(store)
    queue.retry_now(store)
    model_worker.run_due_jobs(store, at_once=True)
    queue.added.set()  # the worker takes over whatever failed
    return model_worker.status(store)


class Greeting(BaseModel):
    ok: bool


@store_op()
def model_test(store: Store) -> ModelTest:
    """Make one small call to the back end. The call holds nothing from the memory."""
    opened = required_backend(store)
    opened.ask('Answer with {"ok": true}.', Greeting, said_from=None)
    return {"ok": True, "model": opened.model()}
