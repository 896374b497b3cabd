"""Guards and reminders at work in a session. Calls are judged on the device, where the checkout can be read."""

import logging
import time
from collections.abc import Sequence
from functools import partial

from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import AT_HAND, HookEvent, Reply
from soulgraph.daemon.hook_events import may_be_kept
from soulgraph.daemon.registry import device_hook, hook
from soulgraph.guards import enforcing, reminders, triggers
from soulgraph.guards.approvals import REASON
from soulgraph.guards.disk_workspace import DiskWorkspace
from soulgraph.guards.enforcing import LONG_TAIL, Breach, calls_of
from soulgraph.guards.judge import Guard, claims_done, unmet
from soulgraph.guards.parsed_call import Workspace
from soulgraph.guards.reminders import Reminders
from soulgraph.guards.repository import Firing, FiringResult
from soulgraph.guards.self_approval import needs_the_person
from soulgraph.guards.session_history import PerSession, SessionHistory, ToolStep, notified, result_of
from soulgraph.guards.triggers import Triggers
from soulgraph.ingest.readers.base import mapping, string
from soulgraph.ingest.readers.prompts import is_notice
from soulgraph.ingest.secret_files import is_secret_file, without_written_text
from soulgraph.recall import principles
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store

SHORT_TAIL = 512 * 1024  # how much of a transcript's end is read for the last turn alone

log = logging.getLogger(__name__)


def _histories(device: Device) -> PerSession[SessionHistory]:
    return PerSession(SessionHistory)


def _active(device: Device, event: HookEvent) -> list[Guard]:
    try:
        found = device.call("active_guards", place=event.place)
    except Exception:
        log.exception("The guards could not be read")
        found = enforcing.last_known(device.home, event.place)
    return [Guard.from_json(guard) for guard in found]


def _failed(device: Device, guard: Guard, error: Exception) -> None:
    log.error("guard %s failed with %s", guard.id, type(error).__name__)
    device.failures[f"guard {guard.id}"] = (
        f"The guard {guard.id} failed on a call, and let it through. `soulgraph guards edit {guard.id}` rewrites it."
    )


def _writes_a_secret_file(event: HookEvent) -> bool:
    given = mapping(event.payload.get("tool_input"))
    command = string(given.get("command"))
    return is_secret_file(string(given.get("file_path"))) or without_written_text(command) != command


def _enforced(device: Device, event: HookEvent, broken: Sequence[Breach]) -> list[Breach]:
    """Log these, and return those that the person has not lifted for one call."""

    def verdict(guard: Guard) -> FiringResult:
        return "sent back" if guard.form.at_finish else "asked" if guard.form.ask else "denied"

    if not broken:
        return []
    is_kept = may_be_kept(device, event) and not _writes_a_secret_file(event)
    firings = [Firing(guard.id, verdict(guard), what if is_kept else "") for guard, what in broken]
    try:
        ids = device.call("guards_fired", firings=firings, session=event.session)
    except Exception:  # a log that cannot be written must not let the call through
        log.exception("A guard's firing could not be logged")
        return list(broken)
    return [one for one in broken if one.guard.id in ids]


def _note_at_hand(event: HookEvent, now: Triggers, workspace: Workspace) -> None:
    event.payload[AT_HAND] = {"triggers": now.to_json(), "folder": (event.cwd and workspace.inside(event.cwd)) or ""}


@device_hook("PreToolUse", order=60)
def guard_the_call(device: Device, event: HookEvent) -> Reply | None:
    tool, given = event.text("tool_name"), event.payload.get("tool_input")
    if event.late or not isinstance(given, dict):
        return None
    guards, history = _active(device, event), device.part(_histories)[event.session]
    call, broken = enforcing.judge_call(event.payload, event.place, guards, history, partial(_failed, device))
    _note_at_hand(event, triggers.in_calls([call]), call.workspace)
    decision, reason = enforcing.decision(broken := _enforced(device, event, broken))
    if decision == "deny":
        return Reply(decision=decision, reason=reason, final=True)
    if any(guard.form.require for guard in guards):
        call_id = event.text("tool_use_id") or str(time.time())
        history.steps.append(ToolStep.of(call_id, time.time(), tool, given, event.cwd, event.text("agent_id")))
    if broken:
        return Reply(decision=decision, reason=reason)
    if needs_the_person(call, str(device.home.root), guarded=bool(guards)):
        return Reply(decision="ask", reason=REASON)
    return None


@device_hook("PostToolUse", "PostToolUseFailure")
def note_result(device: Device, event: HookEvent) -> None:
    result = result_of(event.payload.get("tool_response")) if event.name == "PostToolUse" else "failed"
    device.part(_histories)[event.session].results.append((event.text("tool_use_id"), result))


@device_hook("UserPromptSubmit", order=60)
def note_endings(device: Device, event: HookEvent) -> None:
    device.part(_histories)[event.session].endings.extend(notified(event.prompt))


@device_hook("Stop", order=60)
def guard_the_finish(device: Device, event: HookEvent) -> Reply | None:
    if event.late:
        return None
    history, said = device.part(_histories)[event.session], event.text("last_assistant_message")
    history.last_turn = said[-2000:]
    if event.payload.get("stop_hook_active") or event.payload.get("background_tasks") or not claims_done(said):
        return None
    if not (guards := [guard for guard in _active(device, event) if guard.form.at_finish]):
        return None
    steps, _ = history.recent(event.text("transcript_path"), LONG_TAIL)
    calls = {
        root: calls_of(steps, event.cwd, workspace)
        for root, workspace in enforcing.workspaces_of(event.place, guards).items()
    }
    last_edit = next((step.id for step, call in zip(steps[::-1], calls[None][::-1], strict=True) if call.edits), "")
    unheard = [guard for guard in guards if history.sent_back.get(guard.id) != last_edit]
    broken = list(enforcing.breaches(unheard, lambda guard: unmet(guard, calls[guard.root]), partial(_failed, device)))
    history.sent_back |= {guard.id: last_edit for guard, _ in broken}
    reasons = [f'The user\'s rule is: "{g.rule}" So far {what}.' for g, what in _enforced(device, event, broken)]
    closing = "Run it now and report the result, or tell the user why it cannot pass."
    return Reply(decision="block", reason="\n".join([*reasons, closing])) if reasons else None


@device_hook("UserPromptSubmit", order=60)
def see_what_is_at_hand(device: Device, event: HookEvent) -> None:
    if event.late or is_notice(event.prompt):
        return
    workspace, history = DiskWorkspace.at(event.place), device.part(_histories)[event.session]
    transcript = event.text("transcript_path") if triggers.goes_along(event.prompt) else ""
    steps, last_turn = history.recent(transcript, SHORT_TAIL)
    history.last_turn = ""  # an interrupted turn fires no Stop, and must not inherit this one
    recent = calls_of(steps[-triggers.RECENT_CALLS :], event.cwd, workspace)
    _note_at_hand(event, triggers.in_conversation(event.prompt, last_turn, recent), workspace)


@hook("UserPromptSubmit", "PreToolUse", order=25)
def remind(store: Store, event: HookEvent) -> Reply | None:
    at_hand, thread = event.payload.get(AT_HAND), (event.session, event.text("agent_id"))
    if event.name == "UserPromptSubmit":
        store.part(Reminders).count_prompt(thread)
    if not at_hand or not at_hand["triggers"]:
        return None
    project_id, now = store.projects.id_at(event.place), Triggers.from_json(at_hand["triggers"])
    in_force = [*store.part(Reminders).loaded(project_id), *reminders.inherited(store, event.place)]
    found = store.part(Reminders).take(thread, in_force, now, at_hand["folder"])
    if found and event.session and not event.text("agent_id"):  # so that recall, which comes next, leaves them out
        store.part(InjectionLog).record(event.session, event.name, project_id, [principle.id for principle, _ in found])
    return Reply(reminders.render(found))


@hook("SessionStart", "SubagentStart", order=21)
def give_inherited_principles(store: Store, event: HookEvent) -> Reply | None:
    lines = [f"- {principles.line(one)}" for one in reminders.inherited(store, event.place)[: principles.MOST]]
    heading = "How this person wants you to work in the project that this repository lies in."
    return Reply(context_budget.block("principles", "\n".join([heading, *lines]))) if lines else None


@hook("SessionStart", order=60)
def remind_after_compaction(store: Store, event: HookEvent) -> Reply | None:
    if event.text("source") != "compact":
        return None
    thread = (event.session, event.text("agent_id"))
    lost = store.part(Reminders).given(thread, store.projects.id_at(event.place))
    store.part(Reminders).reset(thread)
    return Reply(reminders.render(lost))


@hook("SubagentStart", order=60)
def brief_the_sub_agent(store: Store, event: HookEvent) -> Reply:
    """It starts with none of what the session was told. Its own tool calls bring reminders as they come."""
    project_id = store.projects.id_at(event.place)
    parts = [part(store, project_id) for part in registry.standing]
    given = store.part(Reminders).given((event.session, ""), project_id)
    parts.append(reminders.render((p, moment) for p, moment in given if not any(p.text in part for part in parts)))
    return Reply("\n\n".join(filter(None, parts)))
