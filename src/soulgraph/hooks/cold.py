"""What a hook does when no daemon answers: note the event for later, start a daemon, and serve the snapshot."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from soulgraph.config.paths import Home, write_atomically
from soulgraph.daemon import launch
from soulgraph.guards import approvals

# Never the prompt or a tool's input: nothing here has been redacted.
SPOOLED = ("session_id", "transcript_path", "agent_transcript_path", "cwd", "source")


def without_daemon(event: str, root: str, raw: bytes, *, timed_out: bool) -> bytes:
    home = Home(root)
    payload = json.loads(raw)
    note = {key: payload[key][:4096] for key in SPOOLED if isinstance(payload.get(key), str)}
    with suppress(OSError):  # a full disk must not cost the session its principles
        home.create()
        if timed_out:
            (home.run / "slow").touch(0o600)
        if note and "ToolUse" not in event:  # nothing can be done about a call afterwards
            content = json.dumps(note | {"hook_event_name": event}).encode()
            write_atomically(home.spool / f"{zlib.crc32(content):08x}.json", content)  # a repeat replaces its twin
        launch.start(home)
    output = standing(home, note.get("cwd", "")) if event == "SessionStart" else None
    if event == "PreToolUse":  # guards fail open
        output = approvals.ask_unparsed(payload)
    return json.dumps(output).encode() if output else b""


def standing(home: Home, cwd: str) -> Any:
    snapshot = json.loads(home.snapshot.read_bytes())
    for folder in (Path(cwd), *Path(cwd).parents):
        if str(folder) in snapshot:
            return snapshot[str(folder)]
        if (folder / ".git").is_dir():
            break  # a repository that is not known yet, rather than part of a project above it
    return snapshot[""]
