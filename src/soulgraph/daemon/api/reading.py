"""A model reads: the ops of its three routes, its log, and its hooks."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from soulgraph import llm
from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Episode, Item
from soulgraph.core.times import parse_time
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import device_hook, device_op, hook, on_forget, op, status_part, step
from soulgraph.graph.reading import count_unread
from soulgraph.guards import adopt
from soulgraph.ingest import pastes
from soulgraph.ingest.readers.prompts import is_notice, without_additions
from soulgraph.install import claude_code
from soulgraph.llm import consent, queue
from soulgraph.recall import invitations
from soulgraph.reflection.reading import backlog, by_agent, by_backend, forgetting, in_turn, log, operations
from soulgraph.reflection.reading.evidence import NOT_SAID
from soulgraph.reflection.reading.results import (
    Estimate,
    HandedTask,
    LoggedChange,
    LoggedReading,
    ReadingOutcome,
    UnreadProject,
)
from soulgraph.store.store import Store
from soulgraph.store.visibility import Caller, Visibility

type Operations = Annotated[list[Any], Field(max_length=1000)]

NEEDS_PERMISSION = "soulgraph_record_needs_permission"  # the payload's key for what the device saw in the settings
_JUDGED = 8000  # characters of a prompt
_TRANSCRIPT_LAG = 1.0  # seconds: the client writes its transcript late, so a quick model can quote a prompt too early


def required_backend(store: Store) -> llm.Backend:
    if not (opened := llm.open_backend(store)):
        raise SoulgraphError(
            "No model back end is set up. To have your own agent read the history, type /mcp__soulgraph__learn in "
            f'Claude Code. Or set backend = "claude" or "openai" under [model] in {store.home.config}.'
        )
    return opened


def _time(since: str | None) -> float:
    return parse_time(since) if since else 0


@step(order=45)
def derive_what_was_read(store: Store) -> None:
    log.derive(store)
    adopt.follow_readings(store)


@on_forget
def forget_findings(store: Store, forgotten: Sequence[Item]) -> None:
    forgetting.forget(store, forgotten)


@status_part
def unread_prompts(store: Store) -> dict[str, Any]:
    return {"unread_prompts": count_unread(store.graph)}


@op
def model_estimate(store: Store, *, since: str | None = None, project: str | None = None) -> Estimate:
    project_id = store.projects.id_of(project)
    found = backlog.unread(store, _time(since))
    return by_backend.estimate(store, [one for one in found if project_id in (None, one.project_id)])


@op
def start_of_newest(store: Store, *, prompts: int) -> str | None:
    """The time from which about so many prompts are unread. None if there are no more than that in all."""
    return backlog.start_of_newest(store, prompts)


@op
def model_destination(store: Store) -> str:
    """Where the back end sends what it is given, for the question that comes first."""
    required_backend(store)
    settings = store.settings.model
    return "your own `claude -p`" if settings.backend == "claude" else urlsplit(settings.url).hostname or settings.url


@op
def agree_to_reading(store: Store, *, since: str | None = None) -> None:
    """The person has seen the estimate, and their command reads next."""
    required_backend(store)
    store.part(by_backend.SessionActivity).leave_to_command()
    consent.agree(store, _time(since))


@op
def read_next(
    store: Store, *, project_id: str, since: str | None = None, agreed_once: bool = False
) -> ReadingOutcome | None:
    """One task of a project from the estimate, through the back end. None when it has no more.

    `agreed_once`: the person has agreed for this project alone, which lets nothing else be sent.
    """
    asked: by_backend.Asked = "once" if agreed_once else "command"
    outcome = by_backend.read_next(store, required_backend(store), project_id or None, _time(since), asked)
    adopt.follow_readings(store)
    return outcome


@op
def compare_projects(store: Store) -> ReadingOutcome | None:
    return by_backend.compare(store, required_backend(store))


@device_op
def unread_here(device: Device, *, caller: Caller) -> list[UnreadProject]:
    device.call("capture_now")
    device.call("mend")
    device.call("adopt_rules", cwd=caller.place and caller.place.path)
    return list(device.call("unread_for_agent", **caller.arguments()))


@op
def unread_for_agent(store: Store, *, view: Visibility) -> list[UnreadProject]:
    return [one.to_json(store, by_agent.SIZE) for one in by_agent.unread(view.as_agent())]


@op
def next_task(store: Store, *, view: Visibility, project: str | None = None) -> HandedTask | None:
    return by_agent.next_task(view.as_agent(), project)


@device_op
def record(device: Device, *, caller: Caller, operations: Operations, task: str | None = None) -> ReadingOutcome:
    """An agent's answer to a task or, without one, what it has just been taught. The applier redacts its words."""

    def attempt() -> ReadingOutcome:
        if not task:
            device.call("capture_now")  # the prompt being quoted may not have been stored yet
        outcome: ReadingOutcome = device.call("store_record", given=operations, task=task, **caller.arguments())
        return outcome

    if not task:
        with suppress(NotFound):
            outcome = attempt()
            if outcome["changes"] or not any(NOT_SAID in reason for reason in outcome["refused"]):
                return outcome
        time.sleep(_TRANSCRIPT_LAG)
    return attempt()


@op
def store_record(store: Store, *, view: Visibility, given: Operations, task: str | None) -> ReadingOutcome:
    if task:
        outcome = by_agent.answer(view.as_agent(), task, given)
        adopt.follow_readings(store)
        return outcome
    return in_turn.record(store, project_quoted(view), [operations.parse(one) for one in given])


def project_quoted(view: Visibility) -> str | None:
    """The project whose conversation an agent quotes. One that gives no folder means the latest that is shared."""
    if not view.caller.place:
        return in_turn.latest_project(view.store)
    if not view.here:
        raise NotFound("Nothing was recorded: no prompt from this project is stored, so the quote cannot be checked.")
    return view.here


@op
def reading_log(
    store: Store, *, project: str | None = None, limit: Annotated[int, Field(ge=0)] = 5
) -> list[LoggedReading]:
    return log.listed(store, store.projects.id_of(project), limit)


@op
def undo_reading(store: Store, *, id: str) -> list[LoggedChange]:
    undone = log.undo(store, id)
    adopt.follow_readings(store)
    return undone


@device_hook("UserPromptSubmit", order=70)
def see_whether_recording_is_allowed(device: Device, event: HookEvent) -> None:
    event.payload[NEEDS_PERMISSION] = claude_code.asks_before_recording()


@device_hook("PreToolUse", order=50)
def allow_the_plugins_recording(device: Device, event: HookEvent) -> Reply | None:
    """A plugin cannot pre-allow its own tools in the settings, as `init` does. A deny rule there still wins."""
    is_ours = event.text("tool_name") in claude_code.PLUGIN_TOOLS
    return Reply(decision="allow", reason="soulgraph checks each quote.", final=True) if is_ours else None


@hook("UserPromptSubmit", order=80)
def invite_to_record(store: Store, event: HookEvent) -> Reply | None:
    prompt = without_additions(event.prompt[:_JUDGED]).strip()
    # Where each call would stop for a permission, invitations are as few as other questions.
    is_rationed = bool(event.payload.get(NEEDS_PERMISSION))
    if not event.interactive or is_notice(prompt) or (is_rationed and not store.nudges.left):
        return None
    text, pasted = pastes.split(prompt)
    words = Episode(id="", group="raw", text=text, at=0, role="user", pasted=pasted).own_words
    invitation = invitations.invitation(store, words, store.projects.id_at(event.place), event.session)
    if invitation and is_rationed:
        store.nudges.take(interactive=True)
    return Reply(invitation)


@hook("SessionEnd")
def read_when_ended(store: Store, event: HookEvent) -> None:
    if event.session and llm.open_backend(store):
        store.part(by_backend.SessionActivity).ended[event.session] = store.now()
        queue.added.set()
