"""Hook steps for guards and reminders. Calls are judged on the device, where the checkout can be read."""

import logging
import time
from collections.abc import Sequence
from functools import partial

from soulgraph.agents import agent_named
from soulgraph.agents.common.machine_text import is_notice
from soulgraph.core.events import (
    Event,
    Observed,
    PromptSubmitted,
    Reply,
    SessionStarted,
    ToolCall,
    ToolFinished,
    ToolUse,
    TurnEnded,
)
from soulgraph.core.secret_paths import is_secret_file
from soulgraph.core.tools import READ
from soulgraph.daemon.device import Device
from soulgraph.daemon.steps.capture import may_be_kept
from soulgraph.guards import approvals, enforcing, reminders, soul_files, triggers
from soulgraph.guards.disk_workspace import DiskWorkspace
from soulgraph.guards.enforcing import Breach
from soulgraph.guards.judge import Guard, claims_done, unmet_requirement
from soulgraph.guards.parsed_call import ParsedCall, Workspace
from soulgraph.guards.reminders import Reminders
from soulgraph.guards.repository import Firing, FiringResult
from soulgraph.guards.self_approval import needs_the_person
from soulgraph.guards.triggers import Triggers
from soulgraph.ingest.secret_files import without_written_text
from soulgraph.protocol import ops
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.store.store import Store

SHORT_TAIL = 512 * 1024  # bytes read from the end of a transcript when only its last turn is needed

log = logging.getLogger(__name__)


def protect_soul_files(device: Device, event: ToolCall) -> Reply | None:
    return soul_files.objection(device.home, event) if device.settings.cognition.soul_files else None


def allow_the_plugins_tools(device: Device, event: ToolCall) -> Reply | None:
    """Allow calls of the plugin's `record`, `learn`, `search` and `fetch` tools without a permission prompt.

    `init` allows them in the agent's settings, which a plugin cannot do. A deny rule in the settings still wins.
    """
    if event.is_plugin_tool:
        return Reply(decision="allow", reason="This tool only reads the memory, or records checked quotes.", final=True)
    return None


def guard_the_call(device: Device, event: ToolCall) -> Reply | None:
    """Deny a call that breaks a guard, or ask the person about it."""
    if event.use.tool == READ:
        return None
    guards, history = _active_guards(device, event), device.histories[event.session]
    call, broken = enforcing.judge_call(event, guards, history, partial(_note_failed_guard, device))
    broken = _enforced(device, event, broken)
    decision, reason = enforcing.decision(broken, event)
    if decision == "deny":
        return Reply(decision=decision, reason=reason, final=True)
    if any(guard.form.require for guard in guards):
        history.add(event, time.time())
    if broken:
        return Reply(decision=decision, reason=reason)
    if needs_the_person(call, str(device.home.root), guarded=bool(guards)):
        return Reply(decision="ask", reason=approvals.REASON)
    return None


def note_result(device: Device, event: ToolFinished) -> None:
    device.histories[event.session].results.append((event.call_id, event.result))


def note_background_results(device: Device, event: PromptSubmitted) -> None:
    device.histories[event.session].background_results.extend(event.background_results)


def guard_the_finish(device: Device, event: TurnEnded) -> Reply | None:
    """Send the agent back if it calls the work done, and a required command has not passed since its last edit."""
    if event.late:
        return None
    history = device.histories[event.session]
    history.last_words = event.last_words[-2000:]
    if event.was_sent_back or event.has_background_work or not claims_done(event.last_words):
        return None
    if not (guards := [guard for guard in _active_guards(device, event) if guard.form.at_finish]):
        return None
    steps, _ = history.recent(event.agent, event.transcript, enforcing.TRANSCRIPT_TAIL_BYTES)
    workspaces = enforcing.workspaces_of(event.place, guards)
    calls = {root: enforcing.calls_of(steps, event.cwd, workspace) for root, workspace in workspaces.items()}
    edits = [step.use.id for step, call in zip(steps, calls[None], strict=True) if call.edits]
    last_edit = edits[-1] if edits else ""
    due = [guard for guard in guards if history.sent_back.get(guard.id) != last_edit]  # once for each edit
    failed = partial(_note_failed_guard, device)
    broken = list(enforcing.breaches(due, lambda guard: unmet_requirement(guard, calls[guard.root]), failed))
    history.sent_back |= {guard.id: last_edit for guard, _ in broken}
    if not event.accepts.sending_back:  # nothing is stopped, so nothing is logged
        return Reply(
            notice=" ".join(f'soulgraph: Your rule is "{guard.rule}" So far {what}.' for guard, what in broken)
        )
    enforced = _enforced(device, event, broken)
    reasons = [f'The user\'s rule is: "{guard.rule}" So far {what}.' for guard, what in enforced]
    closing = "Run it now and report the result, or tell the user why it cannot pass."
    return Reply(decision="block", reason="\n".join([*reasons, closing])) if reasons else None


def observe_triggers(event: ToolCall, call: ParsedCall) -> Observed:
    """Return the reminder triggers that the tool call matches, and the folder that it runs in."""
    return Observed(tuple(triggers.in_calls([call]).to_json()), _folder(event, call.workspace))


def observe_prompt(device: Device, event: PromptSubmitted) -> Observed:
    """Return the triggers for what the prompt asks for or agrees to, and whether recording needs permission."""
    asks_before_recording = agent_named(event.agent).asks_before_recording()
    if is_notice(event.prompt):
        return Observed(asks_before_recording=asks_before_recording)
    workspace, history = DiskWorkspace.at(event.place), device.histories[event.session]
    transcript = event.transcript if triggers.is_go_ahead(event.prompt) else ""
    steps, last_words = history.recent(event.agent, transcript, SHORT_TAIL)
    history.last_words = ""  # an interrupted turn sends no TurnEnded, and must not keep the previous turn's words
    recent = enforcing.calls_of(steps[-triggers.RECENT_CALLS :], event.cwd, workspace)
    coming = triggers.in_conversation(event.prompt, last_words, recent)
    return Observed(tuple(coming.to_json()), _folder(event, workspace), asks_before_recording)


def remind_of_rules(store: Store, event: PromptSubmitted | ToolCall) -> Reply | None:
    """Give the rules for what the agent is about to do, unless it was reminded of them recently."""
    thread, given = (event.session, event.subagent), store.cached(Reminders)
    if isinstance(event, PromptSubmitted):
        given.count_prompt(thread)
    if not event.observed.triggers:
        return None
    project_id, coming = store.projects.id_at(event.place), Triggers.from_json(list(event.observed.triggers))
    in_force = [*given.loaded(project_id), *reminders.inherited(store, event.place)]
    found = given.take(thread, in_force, coming, event.observed.folder)
    if found and event.session and not event.subagent:
        store.cached(InjectionLog).record(event.session, event.hook, project_id, [one.id for one, _ in found])
    return Reply(reminders.render(found))


def remind_after_compaction(store: Store, event: SessionStarted) -> Reply | None:
    """Repeat the latest reminders, which the compaction removed from the agent's context."""
    if event.source != "compact":
        return None
    thread = (event.session, event.subagent)
    lost = store.cached(Reminders).given(thread, store.projects.id_at(event.place))
    store.cached(Reminders).reset(thread)
    return Reply(reminders.render(lost))


def _folder(event: Event, workspace: Workspace) -> str:
    """Return the working directory relative to the project's root, or "" if it is unknown or outside."""
    if not event.cwd:
        return ""
    return workspace.inside(event.cwd) or ""


def _active_guards(device: Device, event: Event) -> list[Guard]:
    try:
        found = device.call(ops.active_guards, place=event.place)
    except Exception:
        log.exception("The guards could not be read")
        found = enforcing.guards_from_snapshot(device.home, event.place)
    return [Guard.from_json(guard) for guard in found]


def _note_failed_guard(device: Device, guard: Guard, error: Exception) -> None:
    log.error("guard %s failed with %s", guard.id, type(error).__name__)
    device.failures[f"guard {guard.id}"] = (
        f"The guard {guard.id} failed on a call, and let it through. `soulgraph guards edit {guard.id}` rewrites it."
    )


def _enforced(device: Device, event: ToolCall | TurnEnded, broken: Sequence[Breach]) -> list[Breach]:
    """Log the breaches, and return those whose guard the person has not lifted for one call."""

    def result(guard: Guard) -> FiringResult:
        if guard.form.at_finish:
            return "sent back"
        return "asked" if enforcing.asks(guard, event) else "denied"

    if not broken:
        return []
    is_kept = may_be_kept(device, event) and not (isinstance(event, ToolCall) and _writes_a_secret_file(event.use))
    firings = [Firing(guard.id, result(guard), what if is_kept else "") for guard, what in broken]
    try:
        ids = device.call(ops.guards_fired, firings=firings, session=event.session)
    except Exception:  # a log that cannot be written must not let the call through
        log.exception("A guard's firing could not be logged")
        return list(broken)
    return [one for one in broken if one.guard.id in ids]


def _writes_a_secret_file(use: ToolUse) -> bool:
    return any(is_secret_file(edit.path) for edit in use.edits) or without_written_text(use.command) != use.command
