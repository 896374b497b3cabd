"""Soul files, the context that starts a session, and the reminder at Stop."""

import os
import re
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from soulgraph.cognition import schedule
from soulgraph.cognition.soul import context, files, reminder
from soulgraph.cognition.soul.contents import GENERATED
from soulgraph.daemon import registry
from soulgraph.daemon.api.cognition import soul_files
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import device_hook, hook, op, open_to_agents, standing
from soulgraph.guards.parsed_call import ParsedCall, Workspace, from_tool
from soulgraph.guards.shell import resolve
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

_NAMES_A_FILE = re.compile("|".join(("soul", *files.EDITABLE, *GENERATED)), re.IGNORECASE)
_ALTERING = ("chmod", "chattr", "chflags", "mv", "rm", "ln", "truncate", "install", "patch", "unlink")


def _principles(store: Store, project_id: str | None) -> str:
    return "\n\n".join(
        filter(None, (part(store, project_id) for part in registry.standing if part is not soul_standing))
    )


def _context(store: Store, project_id: str | None, **options: Any) -> str:
    if not store.settings.cognition.session_context:
        return ""
    return context.text(store, store.part(soul_files), project_id, beside=_principles(store, project_id), **options)


@standing.at(90)
def soul_standing(store: Store, project_id: str | None) -> str:
    return _context(store, project_id)


@hook("SessionStart", order=90)
def start_session(store: Store, event: HookEvent) -> Reply | None:
    """A resumed session still holds what it was told; a compacted one has lost it, but is busy with its own thread."""
    source = event.text("source")
    if source in ("resume", "fork"):
        return None
    notice = schedule.news(store) if source == "startup" and event.interactive else ""
    if notice and store.nudges.take(interactive=True):
        store.state.delete(schedule.NEWS)
    else:
        notice = ""
    return Reply(
        _context(store, store.projects.id_at(event.place), branch=event.branch, threads=source != "compact"), notice
    )


@hook("Stop", order=90)
def remind_to_save(store: Store, event: HookEvent) -> Reply | None:
    is_wanted = store.settings.cognition.stop_reminder and event.interactive and store.nudges.left
    if (
        not (is_wanted and event.session)
        or event.payload.get("stop_hook_active")
        or event.payload.get("background_tasks")
    ):
        return None
    is_due = reminder.is_due(
        store, event.session, store.projects.id_at(event.place), event.text("last_assistant_message")
    )
    if not (is_due and store.nudges.take(interactive=True)):
        return None
    reminder.mark(store, event.session)
    return Reply(decision="block", reason=reminder.TEXT)


def _touched(call: ParsedCall) -> set[str]:
    named = [(one.cwd, word) for one in call.commands if one.program in _ALTERING for word in one.words[1:]]
    written = [(one.cwd, target) for one in call.commands for target in one.outputs]
    paths = [*(edit.path for edit in call.edits), *(resolve(cwd, word) for cwd, word in named + written)]
    return {os.path.realpath(path).casefold() for path in paths if path and "\0" not in path}


@device_hook("PreToolUse", order=20)
def protect_soul_files(device: Device, event: HookEvent) -> Reply | None:
    """File modes alone would not do: an agent's tools can replace a read-only file, or lift the mode."""
    given = event.payload.get("tool_input")
    if not isinstance(given, dict) or not device.settings.cognition.soul_files:
        return None
    if "command" in given and not _NAMES_A_FILE.search(str(given["command"])):
        return None
    touched = _touched(from_tool(event.text("tool_name"), given, event.cwd, Workspace(home=os.path.expanduser("~"))))
    hit = [
        name
        for name in (*GENERATED, *files.EDITABLE)
        if touched and os.path.realpath(files.path(device.home, name)).casefold() in touched
    ]
    if hit and hit[0] in GENERATED:
        reason = (
            f"soulgraph generates {hit[0]}.md and would overwrite the change. Use its `save` tool to keep something."
        )
        return Reply(decision="deny", reason=reason)
    return (
        Reply(decision="ask", reason=f"What {hit[0]}.md says counts as your own word in later sessions.")
        if hit
        else None
    )


@op
@open_to_agents
def soul_read(store: Store, *, file: str) -> dict[str, Any]:
    return store.part(soul_files).show(files.name_of(file))


@op
def soul_write(
    store: Store,
    *,
    view: Visibility,
    file: str,
    content: Annotated[str, StringConstraints(max_length=files.LARGEST // 4)],
    by: files.Writer = "agent",
) -> dict[str, Any]:
    """The earlier text stays in the graph as history."""
    view.refuse_if_confined("a soul file")
    return store.part(soul_files).show(files.name_of(file), redact(content), by)


@op
def soul_sync(store: Store) -> dict[str, Any]:
    return {"problems": store.part(soul_files).sync_all(), "folder": str(files.folder(store.home))}


@op
def soul_context(
    store: Store, *, view: Visibility, project: str | None = None, mode: Literal["full", "slim"] = "full"
) -> str:
    """What a new session in this project is told. `slim` leaves out the open threads."""
    project_id = view.project(project) or view.here
    return f"{_principles(store, project_id)}\n\n{_context(store, project_id, threads=mode == 'full')}".strip()
