"""Guards and reminders at work in a session. Calls are judged on the device, where the checkout can be read."""

import functools
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from soulgraph.daemon import registry
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import device_hook, hook
from soulgraph.guards import reminders, triggers
from soulgraph.guards.approvals import REASON
from soulgraph.guards.book import Firing, Verdict
from soulgraph.guards.call import Call, Scene, from_tool
from soulgraph.guards.consent import needs_the_person
from soulgraph.guards.disk import Disk
from soulgraph.guards.judge import Guard, breach, claims_done, unmet
from soulgraph.guards.reminders import Reminders
from soulgraph.guards.trail import Recent, Step, Trail, notified, result_of
from soulgraph.guards.triggers import Triggers
from soulgraph.ingest.readers.prompts import is_notice
from soulgraph.recall import principles
from soulgraph.recall.ledger import Ledger
from soulgraph.reflection import budget
from soulgraph.store.store import Store

# How much of a transcript's end is read: for a required command, and for the last turn alone.
LONG_TAIL, SHORT_TAIL = 8 * 1024 * 1024, 512 * 1024
AT_HAND = "soulgraph_at_hand"  # the payload's key for what the device saw coming

log = logging.getLogger(__name__)


def _trails(device: Device) -> Recent[Trail]:
    return Recent(Trail)


def _active(device: Device, event: HookEvent) -> list[Guard]:
    return [Guard.from_json(guard) for guard in device.call("active_guards", place=event.place)]


def _calls(steps: Sequence[Step], event: HookEvent, scene: Scene) -> list[Call]:
    passed = {"ok": True, "failed": False, "unknown": None}
    return [from_tool(step.tool, step.given, step.cwd or event.cwd, scene, passed[step.result]) for step in steps]


def _scenes(event: HookEvent, guards: Sequence[Guard]) -> dict[str | None, Scene]:
    """By root: a guard sees paths from its own project's, which may lie around the session's."""
    return {None: Disk.at(event.place)} | {guard.root: Disk.of(guard.root) for guard in guards if guard.root}


def _broken(guards: Sequence[Guard], judge: Callable[[Guard], str | None]) -> Iterator[tuple[Guard, str]]:
    for guard in guards:
        try:
            if what := judge(guard):
                yield guard, what
        except Exception as error:  # this guard fails open, and the others still hold
            log.error("guard %s failed with %s", guard.id, type(error).__name__)


def _enforced(device: Device, event: HookEvent, broken: Sequence[tuple[Guard, str]]) -> list[tuple[Guard, str]]:
    def verdict(guard: Guard) -> Verdict:
        return "sent back" if guard.form.at_finish else "asked" if guard.form.ask else "denied"

    firings = [Firing(guard.id, verdict(guard), what) for guard, what in broken]
    ids = device.call("guards_fired", firings=firings, session=event.session) if firings else []
    return [(guard, what) for guard, what in broken if guard.id in ids]


def _note_at_hand(event: HookEvent, now: Triggers, scene: Scene) -> None:
    event.payload[AT_HAND] = {"triggers": now.to_json(), "folder": (event.cwd and scene.inside(event.cwd)) or ""}


@device_hook("PreToolUse", order=60)
def guard_the_call(device: Device, event: HookEvent) -> Reply | None:
    tool, given = event.text("tool_name"), event.payload.get("tool_input")
    if event.late or not isinstance(given, dict):
        return None
    guards, trail = _active(device, event), device.part(_trails)[event.session]
    scenes = _scenes(event, guards)
    call = from_tool(tool, given, event.cwd, scenes[None])
    calls = {root: replace(call, scene=scene) for root, scene in scenes.items()}
    _note_at_hand(event, triggers.in_calls([call]), call.scene)

    @functools.cache
    def earlier(root: str | None) -> list[Call]:
        steps, _ = trail.recent(event.text("transcript_path"), LONG_TAIL)
        return _calls([step for step in steps if step.id != event.text("tool_use_id")], event, scenes[root])

    def judge(guard: Guard) -> str | None:
        return breach(guard, calls[guard.root], lambda: earlier(guard.root))

    broken = _enforced(device, event, list(_broken(guards, judge)))
    if denied := [(guard, what) for guard, what in broken if not guard.form.ask]:
        reasons = [
            f'The user\'s rule is: "{guard.rule}" This call was not run: it {what}. Keep to the rule; if that '
            f"cannot be done, tell the user, who can allow one call with `soulgraph guards lift {guard.id} --once`."
            for guard, what in denied[:3]
        ]
        return Reply(decision="deny", reason="\n".join(reasons), final=True)
    if any(guard.form.require for guard in guards):
        call_id = event.text("tool_use_id") or str(time.time())
        trail.steps.append(Step.of(call_id, time.time(), tool, given, event.cwd, event.text("agent_id")))
    if broken:
        return Reply(decision="ask", reason=" ".join(f'Your rule: "{g.rule}" This call {what}.' for g, what in broken))
    if needs_the_person(call, str(device.home.root), guarded=bool(guards)):
        return Reply(decision="ask", reason=REASON)
    return None


@device_hook("PostToolUse", "PostToolUseFailure")
def note_result(device: Device, event: HookEvent) -> None:
    result = result_of(event.payload.get("tool_response")) if event.name == "PostToolUse" else "failed"
    device.part(_trails)[event.session].results.append((event.text("tool_use_id"), result))


@device_hook("UserPromptSubmit", order=60)
def note_endings(device: Device, event: HookEvent) -> None:
    device.part(_trails)[event.session].endings.extend(notified(event.prompt))


@device_hook("Stop", order=60)
def guard_the_finish(device: Device, event: HookEvent) -> Reply | None:
    if event.late:
        return None
    trail, said = device.part(_trails)[event.session], event.text("last_assistant_message")
    trail.last_turn = said[-2000:]
    if event.payload.get("stop_hook_active") or event.payload.get("background_tasks") or not claims_done(said):
        return None
    if not (guards := [guard for guard in _active(device, event) if guard.form.at_finish]):
        return None
    steps, _ = trail.recent(event.text("transcript_path"), LONG_TAIL)
    calls = {root: _calls(steps, event, scene) for root, scene in _scenes(event, guards).items()}
    last_edit = next((step.id for step, call in zip(steps[::-1], calls[None][::-1], strict=True) if call.edits), "")
    unheard = [guard for guard in guards if trail.sent_back.get(guard.id) != last_edit]
    broken = list(_broken(unheard, lambda guard: unmet(guard, calls[guard.root])))
    trail.sent_back |= {guard.id: last_edit for guard, _ in broken}
    reasons = [f'The user\'s rule is: "{g.rule}" So far {what}.' for g, what in _enforced(device, event, broken)]
    closing = "Run it now and report the result, or tell the user why it cannot pass."
    return Reply(decision="block", reason="\n".join([*reasons, closing])) if reasons else None


@device_hook("UserPromptSubmit", order=60)
def see_what_is_at_hand(device: Device, event: HookEvent) -> None:
    if event.late or is_notice(event.prompt):
        return
    scene, trail = Disk.at(event.place), device.part(_trails)[event.session]
    transcript = event.text("transcript_path") if triggers.goes_along(event.prompt) else ""
    steps, last_turn = trail.recent(transcript, SHORT_TAIL)
    trail.last_turn = ""  # an interrupted turn fires no Stop, and must not inherit this one
    recent = _calls(steps[-triggers.RECENT_CALLS :], event, scene)
    _note_at_hand(event, triggers.in_conversation(event.prompt, last_turn, recent), scene)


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
        store.part(Ledger).record(event.session, event.name, project_id, [principle.id for principle, _ in found])
    return Reply(reminders.render(found))


@hook("SessionStart", "SubagentStart", order=21)
def give_inherited_principles(store: Store, event: HookEvent) -> Reply | None:
    lines = [f"- {principles.line(one)}" for one in reminders.inherited(store, event.place)[: principles.MOST]]
    heading = "How this person wants you to work in the project that this repository lies in."
    return Reply(budget.block("principles", "\n".join([heading, *lines]))) if lines else None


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
