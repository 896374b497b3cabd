"""Judges a live tool call against a session's guards. It needs no store, so a hook can do it while no daemon runs."""

import functools
import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from soulgraph.core.events import Event, ToolCall, ToolStep
from soulgraph.core.messages import Place
from soulgraph.core.paths import Home
from soulgraph.guards.disk_workspace import DiskWorkspace
from soulgraph.guards.judge import Guard, breach
from soulgraph.guards.parsed_call import ParsedCall, Workspace, parse_call
from soulgraph.guards.session_history import SessionHistory
from soulgraph.protocol.results.guards import GuardJson

TRANSCRIPT_TAIL_BYTES = 8 * 1024 * 1024  # bytes at the end of a transcript that are searched for a required command
NO_PROJECT = ""  # a snapshot's key for a folder in no known project


class Breach(NamedTuple):
    guard: Guard
    what: str  # what broke the guard, in words, such as "runs `npm install`"


type OnFailure = Callable[[Guard, Exception], None]


def guards_from_snapshot(home: Home, place: Place | None) -> list[GuardJson]:
    """Return what the op `active_guards` would answer, using the snapshot on this device."""
    with suppress(OSError, ValueError):
        snapshot = json.loads(home.guards.read_bytes())
        repositories = [one.path for one in (place.nesting if place else ()) if one.path]
        if place and place.path and not place.is_root:  # a plain folder belongs to a project that it lies in
            repositories += map(str, Path(place.path).parents)
        guards = {guard["id"]: guard for guard in snapshot[NO_PROJECT]}
        if known := [path for path in repositories if path in snapshot]:
            guards = {guard["id"]: guard for guard in snapshot[known[0]]}
        for path in reversed(known):
            guards |= {guard["id"]: guard | {"root": path} for guard in snapshot[path] if guard["project_id"]}
        return [guard for guard in guards.values() if time.time() < guard.get("ends_at", math.inf)]
    return []


def calls_of(steps: Sequence[ToolStep], cwd: str | None, workspace: Workspace) -> list[ParsedCall]:
    passed = {"ok": True, "failed": False, "unknown": None}
    return [parse_call(step.use, step.cwd or cwd, workspace, passed[step.result]) for step in steps]


def workspaces_of(place: Place | None, guards: Sequence[Guard]) -> dict[str | None, Workspace]:
    """Return a workspace for each guard's root, and the session's own under the key None.

    A guard's paths are relative to its own project, which may be a repository around the session's.
    """
    workspaces: dict[str | None, Workspace] = {None: DiskWorkspace.at(place)}
    for guard in guards:
        if guard.root:
            workspaces[guard.root] = DiskWorkspace.of(guard.root)
    return workspaces


def breaches(guards: Sequence[Guard], judge: Callable[[Guard], str | None], failed: OnFailure) -> Iterator[Breach]:
    for guard in guards:
        try:
            if what := judge(guard):
                yield Breach(guard, what)
        except Exception as error:  # this guard lets the call through, and the others still hold
            failed(guard, error)


def judge_call(
    event: ToolCall, guards: Sequence[Guard], history: SessionHistory, failed: OnFailure
) -> tuple[ParsedCall, list[Breach]]:
    """Parse a live tool call, and return it with the breaches of these guards. `failed` gets any errors."""
    workspaces = workspaces_of(event.place, guards)
    call = parse_call(event.use, event.cwd, workspaces[None])
    calls = {root: replace(call, workspace=workspace) for root, workspace in workspaces.items()}

    @functools.cache
    def earlier(root: str | None) -> list[ParsedCall]:
        steps, _ = history.recent(event.agent, event.transcript, TRANSCRIPT_TAIL_BYTES)
        return calls_of([step for step in steps if step.use.id != event.use.id], event.cwd, workspaces[root])

    def judge(guard: Guard) -> str | None:
        return breach(guard, calls[guard.root], lambda: earlier(guard.root))

    return call, list(breaches(guards, judge, failed))


def asks(guard: Guard, event: Event) -> bool:
    """Whether the person is asked about a breach of this guard. Where the agent cannot ask, the call is denied."""
    return guard.form.ask and event.accepts.question


def decision(broken: Sequence[Breach], event: Event) -> tuple[Literal["deny", "ask"], str]:
    """Return the decision on a call that broke these guards, and the reason.

    The reason is addressed to the agent if the call is denied, and to the person if they are asked.
    """
    if denied := [one for one in broken if not asks(one.guard, event)]:
        return "deny", "\n".join(_refusal(guard, what) for guard, what in denied[:3])
    return "ask", " ".join(f'Your rule: "{guard.rule}" This call {what}.' for guard, what in broken)


def _refusal(guard: Guard, what: str) -> str:
    advice = (
        "It needs the user's consent, and soulgraph cannot ask for that here. Tell the user"
        if guard.form.ask
        else "Keep to the rule; if that cannot be done, tell the user"
    )
    return (
        f'The user\'s rule is: "{guard.rule}" This call was not run: it {what}. {advice}, who can allow one call '
        f"with `soulgraph guards lift {guard.id} --once`."
    )
