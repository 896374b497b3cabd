"""What a hook does when no daemon answers: note the event for later, start a daemon, and serve the snapshots."""

import json
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.failures import explain, full_disk
from soulgraph.core.paths import Home, write_atomically
from soulgraph.daemon import launch
from soulgraph.guards import approvals
from soulgraph.hooks import notices

# Never the prompt or a tool's input: nothing here has been redacted.
SPOOLED = ("session_id", "transcript_path", "agent_transcript_path", "cwd", "source")
GUARD_SECONDS = 2.7  # with the client's own wait, within the hook's timeout
HUNG_SECONDS = 20  # without one answer


def without_daemon(event: str, root: str, raw: bytes, *, timed_out: bool) -> bytes:
    home = Home(root)
    payload = json.loads(raw)
    note = {key: payload[key][:4096] for key in SPOOLED if isinstance(payload.get(key), str)}
    problem = _problem(home, timed_out)  # before another start clears the last one's error
    try:
        home.create()
        if timed_out and not (home.run / "slow").exists():
            (home.run / "slow").touch(0o600)
        with suppress(OSError):  # a daemon can start on a full disk
            if note and "ToolUse" not in event:  # nothing can be done about a call afterwards
                content = json.dumps(note | {"hook_event_name": event}).encode()
                write_atomically(home.spool / f"{zlib.crc32(content):08x}.json", content)  # a repeat replaces its twin
        launch.start(home)
    except (OSError, SoulgraphError) as error:
        problem = explain(error, home)
    output = {}
    if event == "SessionStart":
        with suppress(OSError, ValueError):
            output = standing(home, note.get("cwd", ""))
    elif event == "PreToolUse":
        output = _guarded(home, payload, raw) or approvals.ask_unparsed(payload) or {}
    if problem and event in notices.EVENTS:
        stopped = [("daemon", f"Capture and recall have stopped. {problem}")]
        if notice := notices.untold(home, note.get("session_id"), stopped):
            output["systemMessage"] = notice
    return json.dumps(output).encode() if output else b""


def _guarded(home: Home, payload: dict[str, Any], raw: bytes) -> dict[str, Any] | None:
    """PreToolUse's output, by the guards as the daemon last wrote them down."""
    if not (home.guards.exists() and isinstance(payload.get("tool_input"), dict)):
        return None
    command = [sys.executable, "-P", "-m", "soulgraph.hooks.cold_guards", str(home.root)]
    try:
        found = json.loads(subprocess.run(command, input=raw, capture_output=True, timeout=GUARD_SECONDS).stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        found = "ask", "soulgraph could not check this call against your guards. `soulgraph doctor` says why."
    if not found:
        return None
    answer = {"hookEventName": "PreToolUse", "permissionDecision": found[0], "permissionDecisionReason": found[1]}
    return {"hookSpecificOutput": answer}


def _problem(home: Home, timed_out: bool) -> str | None:
    """Why no daemon answers. None if it is only starting, or busy for a moment."""
    with suppress(OSError):
        if timed_out and time.time() - (home.run / "slow").stat().st_mtime > HUNG_SECONDS:
            return "The daemon does not answer. `soulgraph stop` ends it, and the next prompt starts another."
    with suppress(OSError):
        if error := home.start_error.read_text():
            return error
    return full_disk(home)


def standing(home: Home, cwd: str) -> Any:
    snapshot = json.loads(home.snapshot.read_bytes())
    for folder in (Path(cwd), *Path(cwd).parents):
        if str(folder) in snapshot:
            return snapshot[str(folder)]
        if (folder / ".git").is_dir():
            break  # a repository that is not known yet, rather than part of a project above it
    return snapshot[""]
