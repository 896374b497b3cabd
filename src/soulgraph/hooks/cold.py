"""What a hook does when no daemon answers: note the event for later, start a daemon, and serve the snapshots."""

import json
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from soulgraph.agents import read_hook, write_output
from soulgraph.agents.claude_code.hooks import context_in
from soulgraph.agents.common.agent import Agent
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.events import PromptSubmitted, Reply, SessionStarted, ToolCall, ToolFinished
from soulgraph.core.failures import explain, full_disk
from soulgraph.core.limits import NAME_CHARS
from soulgraph.core.paths import Home, write_atomically
from soulgraph.core.records import Record, mapping
from soulgraph.core.tools import READ
from soulgraph.daemon import launch
from soulgraph.guards import approvals
from soulgraph.hooks import notices

GUARD_SECONDS = 2.7  # with the client's own wait, within the hook's timeout
HUNG_SECONDS = 20  # a daemon that has not answered for this long is reported as hung


def without_daemon(argument: str, root: str, raw: bytes, *, timed_out: bool) -> bytes:
    """Handle a hook without the daemon, given the hook's first argument and its input. Return its output."""
    home = Home(root)
    payload = json.loads(raw)
    agent, event = read_hook(argument, payload)
    problem = _problem(home, timed_out)  # before another start clears the last one's error
    try:
        home.create()
        if timed_out and not (home.run / "slow").exists():
            (home.run / "slow").touch(0o600)
        if event and not isinstance(event, ToolCall | ToolFinished):  # nothing can be done about a call afterwards
            _spool(home, f"{agent.name}:{event.hook}", agent, payload)
        launch.start(home)
    except (OSError, SoulgraphError) as error:
        problem = explain(error, home)

    replies = []
    if event and isinstance(agent.postponed_event(event, payload) or event, SessionStarted):
        replies.append(Reply(session_start_text(home, event.cwd)))
    elif isinstance(event, ToolCall) and event.use.tool != READ:  # no guard is about reading
        replies.append(_check_guards(home, argument, raw, event))
    if problem and isinstance(event, SessionStarted | PromptSubmitted):
        stopped = [("daemon", f"Capture and recall have stopped. {problem}")]
        replies.append(Reply(notice=notices.new_notice(home, event.session, stopped)))
    output = write_output(agent, event, replies) if event else {}
    return json.dumps(output).encode() if output else b""


def _spool(home: Home, argument: str, agent: Agent, payload: Record) -> None:
    """Save the event for the next daemon, without the prompt or a tool's input: nothing here has been redacted."""
    note = {key: payload[key][:NAME_CHARS] for key in agent.spooled_fields if isinstance(payload.get(key), str)}
    if note:
        content = json.dumps(note | {"hook_event_name": argument}).encode()
        with suppress(OSError):  # a full disk must not keep the daemon from being started
            write_atomically(home.spool / f"{zlib.crc32(content):08x}.json", content)  # a repeat replaces the first


def _check_guards(home: Home, argument: str, raw: bytes, event: ToolCall) -> Reply:
    """Check a tool call against the guards that the daemon last saved, in a `cold_guards` process."""
    if home.guards.exists():
        command = [sys.executable, "-P", "-m", "soulgraph.hooks.cold_guards", str(home.root), argument]
        try:
            found = json.loads(subprocess.run(command, input=raw, capture_output=True, timeout=GUARD_SECONDS).stdout)
        except (OSError, ValueError, subprocess.TimeoutExpired):
            found = "ask", "soulgraph could not check this call against your guards. `soulgraph doctor` says why."
        if found:
            decision, reason = found
            return Reply(decision=decision, reason=reason)
    return Reply(decision="ask", reason=approvals.REASON) if approvals.is_mentioned_in(event.use.command) else Reply()


def _problem(home: Home, timed_out: bool) -> str | None:
    """Why no daemon answers. None if it is only starting, or busy for a moment."""
    with suppress(OSError):
        if timed_out and time.time() - (home.run / "slow").stat().st_mtime > HUNG_SECONDS:
            return "The daemon does not answer. `soulgraph stop` ends it, and the next prompt starts another."
    with suppress(OSError):
        if error := home.start_error.read_text():
            return error
    return full_disk(home)


def session_start_text(home: Home, cwd: str | None) -> str:
    """Return the session-start context that `daemon.snapshots` last saved for this folder."""
    try:
        snapshot = mapping(json.loads(home.snapshot.read_bytes()))
    except (OSError, ValueError):
        return ""
    for folder in (Path(cwd or ""), *Path(cwd or "").parents):
        if str(folder) in snapshot:
            return _unexpired(mapping(snapshot[str(folder)]))
        if (folder / ".git").is_dir():
            break  # a repository that is not known yet, rather than part of a project above it
    return _unexpired(mapping(snapshot.get("")))


def _unexpired(saved: Record) -> str:
    """Return a saved context without the rules whose end date has passed since."""
    ended = {line for line, at in mapping(saved.get("ends")).items() if at <= time.time()}
    return "\n".join(line for line in context_in(saved).split("\n") if line not in ended)
